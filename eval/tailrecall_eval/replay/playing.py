"""Play recordings through `Memory.step`, in the order things happened."""

import heapq
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple
from uuid import uuid4

from tqdm import tqdm

from tailrecall import Event, Memory, Pack
from tailrecall_eval.replay.needs import EDITED, Need, needs
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.scratch import scratch_memory

AT_INTENT = f"{EDITED}, intent known"


class Moment(NamedTuple):
    """The end of a batch: `upcoming` is what the model did in reply."""

    recording: Recording
    batch: range
    upcoming: range
    first_in_view: int


class Outcome(NamedTuple):
    kind: str
    held: float
    session: str
    query: str
    need: Need
    pack: Pack


@dataclass
class Played:
    outcomes: list[Outcome] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    timings: list[dict[str, float]] = field(default_factory=list)
    excerpts: int = 0
    repeats: int = 0  # excerpts that a session had been given before
    repeats_in_view: int = 0  # those of them that the model could still see
    needless: list[int] = field(default_factory=list)  # tokens, for each step that needed nothing


def moments(
    recordings: list[Recording], settings: Mapping[str, Any], in_view: int
) -> Iterator[tuple[Memory, Moment]]:
    """A workspace's sessions are interleaved by time, so that none sees another's future."""

    def of(recording: Recording) -> Iterator[Moment]:
        for batch, upcoming in pairwise([*recording.batches(), range(0)]):
            yield Moment(recording, batch, upcoming, recording.first_in_view(batch.stop, in_view))

    ordered = sorted(recordings, key=lambda each: each.workspace)
    total = sum(len(each.events) for each in recordings)
    with tqdm(
        total=total, desc="replaying", unit=" events", delay=2, leave=False, disable=None
    ) as bar:
        for _, group in groupby(ordered, lambda each: each.workspace):
            with scratch_memory(settings, "replay") as memory:
                merged = heapq.merge(*map(of, group), key=lambda m: m.recording.time_of(m.batch))
                for moment in merged:
                    yield memory, moment
                    bar.update(len(moment.batch))


class _Host:
    """One session's host, which lets all but the last few operations fall out of view."""

    def __init__(self, played: Played) -> None:
        self._played = played
        self._packs: list[tuple[int, Pack]] = []  # with how many events came before each
        self._first_in_view = self._embedded = 0

    def take(self, memory: Memory, moment: Moment) -> None:
        recording, batch, upcoming, first = moment
        events, session = recording.events, recording.session
        if first != self._first_in_view:
            self._first_in_view = first
            memory.add(events[batch.start : first + 1])
            memory.compacted(session, events[first].id)
        # A service indexes and embeds between batches, so neither is on the clock.
        if first > self._embedded:
            self._embedded = batch.start
            catch_up(memory)
        started = time.perf_counter()
        pack = memory.step(session, events[batch.start : batch.stop])
        total = (time.perf_counter() - started) * 1000
        self._played.timings.append({**pack.timings, "total": total})
        self._count(pack, batch.stop)
        shown = "\n".join(pack.text for at, pack in self._packs if at > first and pack.text)
        said = _last_words(events[: batch.stop])
        if not (found := needs(events, range(first), batch.stop, upcoming)):
            self._played.needless.append(pack.tokens)
        for need in found:
            outcome = Outcome(need.kind, need.met_by(shown), session, said, need, pack)
            self._played.outcomes.append(outcome)
        if not upcoming:
            catch_up(memory)

    def _count(self, pack: Pack, position: int) -> None:
        given = {(item.ref, item.text): at for at, each in self._packs for item in each.items}
        earlier = [given[key] for item in pack.items if (key := (item.ref, item.text)) in given]
        self._played.tokens.append(pack.tokens)
        self._played.excerpts += len(pack.items)
        self._played.repeats += len(earlier)
        self._played.repeats_in_view += sum(at > self._first_in_view for at in earlier)
        self._packs.append((position, pack))


def play(recordings: list[Recording], settings: Mapping[str, Any], in_view: int) -> Played:
    """One step a batch, before the model has said what it will do."""
    played, hosts = Played(), dict[tuple[str, str], _Host]()
    for memory, moment in moments(recordings, settings, in_view):
        key = moment.recording.workspace, moment.recording.session
        hosts.setdefault(key, _Host(played)).take(memory, moment)
        if not moment.upcoming:
            del hosts[key]
    return played


class Intent(NamedTuple):
    """An edit that the agent announced, in a memory that holds all up to the announcement."""

    memory: Memory
    session: str
    text: str
    need: Need


def intents(
    recordings: list[Recording], settings: Mapping[str, Any], in_view: int
) -> Iterator[Intent]:
    waiting: list[Event] = []
    current = None
    for memory, (recording, batch, upcoming, first) in moments(recordings, settings, in_view):
        events, waiting = recording.events, waiting if memory is current else []
        current = memory
        waiting += events[batch.start : batch.stop]
        for need in needs(events, range(first), batch.stop, upcoming):
            before = events[need.call - 1]
            if need.kind == EDITED and before.role == "assistant" and not before.is_call:
                memory.add(waiting)
                waiting.clear()
                memory.compacted(recording.session, events[first].id)
                catch_up(memory)
                yield Intent(memory, recording.session, before.text, need)


def at_intent(intent: Intent, settings: Mapping[str, Any]) -> Outcome:
    """One pack for the agent's own words. It goes to a fork, so it leaves the session as it was."""
    fork = uuid4().hex
    intent.memory.forked(fork, intent.session)
    pack = intent.memory.using(**settings).step(
        fork, [Event(fork, "intent", "assistant", intent.text)]
    )
    held = intent.need.met_by(pack.text)
    return Outcome(AT_INTENT, held, intent.session, intent.text, intent.need, pack)


def catch_up(memory: Memory) -> None:
    memory.index()
    memory.embed()


def _last_words(events: list[Event]) -> str:
    return next((e.text for e in reversed(events) if e.role != "tool" and not e.tool), "")
