"""Moments: real prompts, judged with hindsight, that needed something earlier or nothing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import mean
from typing import Any

from tailrecall import Pack
from tailrecall_eval.metrics import holds_answer
from tailrecall_eval.replay import recordings
from tailrecall_eval.replay.player import Beat, Lessons, play
from tailrecall_eval.replay.recordings import Recording, is_named_by
from tailrecall_eval.statistics import Json, estimate
from tailrecall_eval.suites import Haystack
from tailrecall_eval.suites.suite import Moment, RecordedLesson

_CHARS_PER_TOKEN = 4  # the same for every tokenizer, so that figures can be compared


@dataclass
class MomentsObserver:
    """Watches a replay, and scores the packs given at the labelled prompts.

    A prompt that needed something is met if the session's packs hold its answer by the end of
    its turn. For a prompt that needed nothing, any pack counts as needless.
    """

    moments: Sequence[Moment]
    lessons: Sequence[RecordedLesson]
    # By moment: whether its need was met or, if it needed nothing, whether it got a pack anyway.
    outcomes: dict[str, bool] = field(default_factory=dict)
    misses: list[Json] = field(default_factory=list)
    given: dict[str, list[Pack]] = field(default_factory=lambda: defaultdict(list))
    _open: dict[str, list[tuple[Moment, str]]] = field(default_factory=dict)

    def see(self, beat: Beat, pack: Pack | None) -> None:
        if pack is None:
            return
        session = beat.recording.session
        if beat.kind in ("prompt", "end"):
            self._close(session)
        self.given[session].append(pack)
        for moment in moments_at(beat, self.moments):
            if moment.answers:
                self._open.setdefault(session, []).append((moment, beat.event.text))
            else:
                self.outcomes[moment.id] = bool(pack.text)

    @property
    def met(self) -> list[float]:
        return [self.outcomes[m.id] for m in self.moments if m.answers and m.id in self.outcomes]

    def summary(self) -> Json:
        by_kind = defaultdict[str, list[float]](list)
        for moment in (moment for moment in self.moments if moment.id in self.outcomes):
            for name in ("met", f"met, {moment.kind}") if moment.answers else ("needless",):
                by_kind[name].append(self.outcomes[moment.id])
        chars = [sum(len(pack.text) for pack in packs) for packs in self.given.values()]
        return {
            "shares": {name: estimate(values) for name, values in sorted(by_kind.items())},
            "tokens_a_session": round(mean(chars) / _CHARS_PER_TOKEN),
            "sessions": len(chars),
            "not_played": [moment.id for moment in self.moments if moment.id not in self.outcomes],
            "misses": self.misses,
        }

    def _close(self, session: str) -> None:
        for moment, prompt in self._open.pop(session, ()):
            text = "\n".join(pack.text for pack in self.given[session] if pack.text)
            self.outcomes[moment.id] = holds_answer(
                text, moment.answers, moment.lessons, self.lessons
            )
            if not self.outcomes[moment.id]:
                evidence = [" | ".join(part) for part in moment.answers]
                self.misses.append(
                    {
                        "id": moment.id,
                        "query": prompt[:1200],
                        "evidence": evidence,
                        "pack": text,
                        "in_pack": 0.0,
                    }
                )


def moments_at(beat: Beat, moments: Iterable[Moment]) -> list[Moment]:
    is_prompt = beat.kind == "prompt"
    return [
        moment
        for moment in moments
        if is_prompt
        and beat.event.id.startswith(moment.prompt)
        and is_named_by(beat.recording.session, moment.session)
    ]


def recorded(haystack: Haystack, settings: Mapping[str, Any]) -> tuple[list[Recording], Lessons]:
    """The history's sessions, and the lessons that were recorded for each."""
    found = recordings.read(haystack.logs, settings, haystack.withheld, "suite")[0]
    return found, lessons_by_session(found, haystack.lessons)


def lessons_by_session(found: Iterable[Recording], lessons: Sequence[RecordedLesson]) -> Lessons:
    return {
        recording.session: lessons_of(recording.session, lessons)
        for recording in found
        if not recording.subagent_of
    }


def lessons_of(session: str, lessons: Iterable[RecordedLesson]) -> list[Mapping[str, Any]]:
    return [lesson.fields for lesson in lessons if is_named_by(session, lesson.session)]


def measure(haystack: Haystack, settings: Mapping[str, Any]) -> Json:
    found, lessons = recorded(haystack, settings)
    observer = MomentsObserver(haystack.moments, haystack.lessons)
    for beat in play(found, settings, lessons):
        observer.see(beat, beat.pack)
    return observer.summary()
