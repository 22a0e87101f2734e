"""Needs that show without labels: what had to be said, learned or put right a second time.

Each is judged by whether the earlier words were in the session's view by then.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tailrecall import Event, Pack
from tailrecall.harness import Wording, sentences_in
from tailrecall_eval.replay import fixed_failures
from tailrecall_eval.replay.player import Beat, Lessons, is_prompt
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.statistics import Json, estimate
from tailrecall_eval.suites.suite import bare

LEARNED, SAID, FAILED = "learned again", "said again", "failed again"

_SAME_LESSON, _SAME_SENTENCE = 0.3, 0.6  # overlap of their terms
_FEWEST_TERMS = 4
_MISSES = 12


@dataclass(frozen=True)
class Need:
    kind: str
    session: str
    position: int  # the position of the event that shows the need
    query: str
    earlier: tuple[str, ...]  # the need is met if any one of these texts was in view


def needs_in(history: Sequence[Recording], lessons: Lessons) -> dict[str, list[Need]]:
    """Return each session's needs, judged against the earlier sessions of its workspace.

    Only the sessions that had ended before it began count.
    """
    found, pasts = {}, defaultdict[str, _Past](lambda: _Past(lessons))
    moments = (
        (time, number, is_end)
        for number, recording in enumerate(history)
        for is_end, time in enumerate(recording.start_and_end)
    )
    for _, number, is_end in sorted(moments):
        recording = history[number]
        past, session = pasts[recording.workspace], recording.session
        if is_end:
            past.remember(session, recording.events)
        else:
            found[session] = past.repeated_in(session, recording.events)
    return found


@dataclass
class _Past:
    """What was said, learned and fixed in the sessions that have ended."""

    lessons: Lessons
    _known: dict[str, list[tuple[Wording, str]]] = field(default_factory=lambda: defaultdict(list))
    _fixes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by error

    def _statements(self, session: str, events: list[Event]) -> list[tuple[str, int, str]]:
        """The session's lessons and the person's sentences, each with its kind and its place."""
        found = [
            (SAID, position, sentence.strip())
            for position, event in enumerate(events)
            if is_prompt(event)
            for sentence in sentences_in(event.text)
            if len(Wording.of(sentence).terms) >= _FEWEST_TERMS
        ]
        for lesson in self.lessons.get(session, ()):
            holders = (
                n for n, event in enumerate(events) if bare(lesson["quote"]) in bare(event.text)
            )
            found.append((LEARNED, next(holders, len(events)), lesson["lesson"]))
        return found

    def repeated_in(self, session: str, events: list[Event]) -> list[Need]:
        found: dict[object, Need] = {}
        for kind, position, text in self._statements(session, events):
            said, least = Wording.of(text), _SAME_LESSON if kind == LEARNED else _SAME_SENTENCE
            earlier = tuple(t for wording, t in self._known[kind] if said.overlap(wording) >= least)
            if earlier:
                found.setdefault(earlier, Need(kind, session, position, text, earlier))
        places = {id(event): position for position, event in enumerate(events)}
        for call in fixed_failures.operations_of(events):
            if call.error and (commands := self._fixes.get(call.error)):
                need = Need(
                    FAILED,
                    session,
                    places[id(call.result)] + 1,
                    call.error,
                    tuple(sorted(commands)),
                )
                found.setdefault(call.error, need)
        return list(found.values())

    def remember(self, session: str, events: list[Event]) -> None:
        for kind, _, text in self._statements(session, events):
            self._known[kind].append((Wording.of(text), text))
        operations = fixed_failures.operations_of(events)
        for at, call in enumerate(operations):
            if not call.error:
                continue
            if command := fixed_failures.command_that_worked(call, operations[at + 1 :]):
                self._fixes[call.error].add(command)


@dataclass
class Repeats:
    """Judges whether the packs of a replay met the needs that `needs_in` found."""

    needs: Mapping[str, list[Need]]  # by session
    outcomes: list[tuple[Need, bool]] = field(default_factory=list)
    misses: list[Json] = field(default_factory=list)
    _given: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))

    def see(self, beat: Beat, pack: Pack | None) -> None:
        session = beat.recording.session
        if pack and pack.text:
            # A pack given at a prompt or a result counts only from the next event on, since it
            # came too late to prevent that prompt or result.
            self._given[session].append((beat.position + (beat.kind != "start"), pack.text))
        if pack and beat.kind == "end":
            given = self._given.pop(session, [])
            for need in self.needs[session]:
                self._judge(need, "\n".join(text for at, text in given if at <= need.position))

    @property
    def met(self) -> list[float]:
        return [is_met for _, is_met in self.outcomes]

    def summary(self) -> Json:
        kinds = sorted({need.kind for need, _ in self.outcomes})
        held = {k: estimate([met for need, met in self.outcomes if need.kind == k]) for k in kinds}
        return {"held": held | ({"all": estimate(self.met)} if held else {}), "misses": self.misses}

    def _judge(self, need: Need, given: str) -> None:
        letters = bare(given)
        self.outcomes.append((need, is_met := any(bare(text) in letters for text in need.earlier)))
        if not is_met and len(self.misses) < _MISSES:
            miss = {"query": need.query[:1200], "evidence": need.earlier[:3], "pack": given}
            self.misses.append({"id": f"{need.kind} in {need.session}", "in_pack": 0.0} | miss)
