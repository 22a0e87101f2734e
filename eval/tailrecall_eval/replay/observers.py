"""What a replay can measure without labels: what was injected, and what the work went on to use."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field

from tailrecall_eval.replay import fixed_failures
from tailrecall_eval.replay.player import Beat
from tailrecall_eval.statistics import Json, estimate, latency, percentiles

FIX_HELD = "a failure that was mended before: the pack holds the command that worked"
FIX_MATCHED = "fixes offered that match what the agent then did, where it mended it"
CALLS = "tool calls that get an injection"
DAYS = "a question about a day: excerpts from that day"
CARDS = "sessions that start with a card"
_ABOUT_A_DAY = (
    "What did I do on {day.day} {day:%B}?",
    "What did we work on on {day:%B} {day.day}, {day.year}?",
    "What changed on {day:%Y-%m-%d}?",
)


@dataclass
class Cost:
    """Every token that the hooks inject, by the moment at which they do."""

    tokens: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    timings: list[dict[str, float]] = field(default_factory=list)
    sessions: set[str] = field(default_factory=set)
    rows: list[Json] = field(default_factory=list)  # one for each prompt

    def see(self, beat: Beat) -> None:
        self.sessions.add(beat.recording.session)
        if beat.kind != "end":
            self.tokens[beat.kind].append(beat.pack.tokens)
        if beat.kind == "prompt":
            self.timings.append({**beat.pack.timings, "total": beat.milliseconds})
            where = {"session": beat.recording.session, "prompt": beat.event.id}
            given = {"tokens": beat.pack.tokens, "silence": beat.pack.silence}
            self.rows.append(where | given | {"ms": round(beat.milliseconds, 2)})

    @property
    def tokens_a_session(self) -> float:
        return sum(map(sum, self.tokens.values())) / max(len(self.sessions), 1)

    def summary(self) -> Json:
        by_moment = {
            kind: {"count": len(sizes), "packs": sum(map(bool, sizes)), "tokens": sum(sizes)}
            | percentiles(sizes)
            for kind, sizes in self.tokens.items()
        }
        injected = {
            "tokens": sum(moment["tokens"] for moment in by_moment.values()),
            "by_moment": by_moment,
        }
        return {
            "sessions": len(self.sessions),
            "batches": len(self.timings),
            "injected": injected | {"tokens_a_session": round(self.tokens_a_session)},
            "rows": self.rows,
            "latency": latency(self.timings),
            "batch_ms": [round(timing["total"], 2) for timing in self.timings],
        }


@dataclass
class Work:
    """Measures fixes, cards and questions about a day.

    It learns from every session, but scores only the sessions in `scored`.
    """

    scored: Container[str]
    scores: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    _operations: dict[str, list[fixed_failures.RecordedCall]] = field(default_factory=dict)
    _worked: dict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(dict))
    _met: set[tuple[str, str]] = field(default_factory=set)  # sessions and errors
    _days: set[object] = field(default_factory=set)

    def see(self, beat: Beat) -> None:
        session = beat.recording.session
        is_scored = session in self.scored
        if beat.kind == "start" and not beat.position:
            self._operations[session] = fixed_failures.operations_of(beat.recording.events)
            if is_scored:
                self.scores[CARDS].append(bool(beat.pack.text))
        elif beat.kind == "call":
            self._at_result(beat, is_scored)
        elif beat.kind == "end" and is_scored and beat.time:
            self._ask_about_the_day(beat)

    def summary(self) -> Json:
        order = FIX_HELD, FIX_MATCHED, CALLS, DAYS, CARDS
        return {
            "shares": {name: estimate(self.scores[name]) for name in order if self.scores[name]}
        }

    def _ask_about_the_day(self, beat: Beat) -> None:
        if beat.time and (day := beat.time.astimezone().date()) not in self._days:
            self._days.add(day)
            question = _ABOUT_A_DAY[len(self._days) % len(_ABOUT_A_DAY)].format(day=day)
            times = [hit.event.time for hit in beat.memory.recall(question).items]
            days = [time and time.astimezone().date() for time in times]
            self.scores[DAYS].append(days.count(day) / (len(days) or 1))

    def _at_result(self, beat: Beat, is_scored: bool) -> None:
        session, operations = beat.recording.session, self._operations[beat.recording.session]
        at = next(n for n, call in enumerate(operations) if call.result is beat.event)
        done, later = operations[at], operations[at + 1 :]
        if is_scored:
            self.scores[CALLS].append(bool(beat.pack.text))
            offered = [hit for hit in beat.pack.items if hit.event.is_call]
            if offered and (mending := fixed_failures.what_mended(done, later)):
                self.scores[FIX_MATCHED].append(fixed_failures.matches(offered[0], done, mending))
        if error := done.error:
            earlier = [
                c for name, some in self._worked[error].items() if name != session for c in some
            ]
            # A fix is given once, so only a session's first meeting with the error counts.
            if is_scored and earlier and (session, error) not in self._met:
                self.scores[FIX_HELD].append(any(command in beat.pack.text for command in earlier))
            self._met.add((session, error))
            if command := fixed_failures.command_that_worked(done, later):
                self._worked[error].setdefault(session, set()).add(command)
