"""Try several choices of settings in one play of a history, by dry runs of its prompts."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any, Generic, Protocol, TypeVar

from tailrecall import Pack
from tailrecall_eval.replay.player import Beat

Name = TypeVar("Name", bound=Hashable)


class Judge(Protocol):
    """Decides whether needs were met. In a session that is not scored, `see` gets no pack."""

    def see(self, beat: Beat, pack: Pack | None) -> None: ...

    @property
    def met(self) -> list[float]: ...


class Variants(Generic[Name]):
    """Dry-runs each start and prompt under every choice of settings, and scores the packs.

    A dry run does not record what it gave, so it can repeat an excerpt within a session. The
    tokens of such an excerpt are counted once. Tool calls are not run: with nothing recorded as
    given, their packs would supply what the card lacks, and hide the effect of its size.
    """

    def __init__(
        self, choices: Mapping[Name, Mapping[str, Any]], judges: Mapping[str, Callable[[], Judge]]
    ) -> None:
        self.choices = choices
        self._judges = {name: {kind: new() for kind, new in judges.items()} for name in choices}
        self._tokens = dict.fromkeys(choices, 0.0)
        self._given = defaultdict[tuple[Name, str], set[tuple[str, str]]](set)
        self._sessions: set[str] = set()

    def see(self, beat: Beat, *, is_scored: bool = True) -> None:
        session, tried = beat.recording.session, dict[str, Pack]()
        if is_scored:
            self._sessions.add(session)
        for name, settings in self.choices.items():
            pack = self._pack(beat, settings, tried) if is_scored else None
            if pack and pack.items:
                new = {(item.ref, item.text) for item in pack.items} - self._given[name, session]
                self._given[name, session] |= new
                self._tokens[name] += pack.tokens * len(new) / len(pack.items)
            for judge in self._judges[name].values():
                judge.see(beat, pack)

    def met(self, name: Name, judge: str) -> list[float]:
        return self._judges[name][judge].met

    def tokens_a_session(self, name: Name) -> float:
        return self._tokens[name] / max(len(self._sessions), 1)

    def _pack(self, beat: Beat, settings: Mapping[str, Any], tried: dict[str, Pack]) -> Pack:
        """Return the pack that the beat would get with these settings.

        `tried` caches the runs, so that choices share one if they differ only in the threshold or,
        at a prompt, in the card's budget.
        """
        if beat.kind not in ("start", "prompt"):
            return Pack()
        threshold = settings.get("threshold", beat.memory.settings.threshold)
        own = {**settings, "threshold": 0.0}
        if beat.kind == "prompt":
            own["notes"] = {"card_budget": 0}
        if (key := repr(sorted(own.items()))) not in tried:
            tried[key] = beat.try_out(own)
        pack = tried[key]
        is_held_back = beat.kind == "prompt" and any(
            item.relevance is not None and item.relevance < threshold for item in pack.items
        )
        return replace(pack, text="", tokens=0, items=[]) if is_held_back else pack
