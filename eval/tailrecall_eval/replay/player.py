"""Play recorded sessions through the hooks' own code, with the clock set to the recorded times.

The player yields a `Beat` wherever a host would call, and every measure observes those beats.
"""

import heapq
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import accumulate, groupby
from typing import Any, Literal

from tailrecall import Event, Memory, Pack
from tailrecall.harness import Moments, clock_at
from tailrecall_eval.progress import progress
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.scratch import scratch_memory

Kind = Literal["start", "prompt", "call", "batch", "end"]
Lessons = Mapping[str, Sequence[Mapping[str, Any]]]  # by session


@dataclass
class _Archive:
    """Holds events back until a hook would archive them: at a start or a prompt, not at a call."""

    memory: Memory
    waiting: list[Event] = field(default_factory=list)

    def caught_up(self) -> Memory:
        self.memory.add(self.waiting)
        self.waiting.clear()
        return self.memory


@dataclass
class Beat:
    """A moment at which a host would call. Nothing is run until `pack` is asked for.

    At a prompt or a call, `position` is that of the prompt or the result. A batch ends there.
    """

    kind: Kind
    recording: Recording
    position: int
    time: datetime | None
    call: Event | None
    _archive: _Archive
    milliseconds: float = 0.0

    @property
    def event(self) -> Event:
        return self.recording.events[self.position]

    @cached_property
    def memory(self) -> Memory:
        """The memory as the hook would have found it at this moment, without any later event."""
        with clock_at(self.time):
            return self._archive.memory if self.kind == "call" else self._archive.caught_up()

    @cached_property
    def pack(self) -> Pack:
        memory, started = self.memory, time.perf_counter()
        pack = self.run(memory)
        self.milliseconds = (time.perf_counter() - started) * 1000
        return pack

    def run(self, memory: Memory, *, dry_run: bool = False) -> Pack:
        moments, session = Moments(memory), self.recording.session
        with clock_at(self.time):
            if self.call:
                return moments.call(self.call, self.event)
            if self.kind in ("start", "prompt"):
                text = self.event.text if self.kind == "prompt" else ""
                return moments.prompt(session, text, dry_run=dry_run)
            return memory.step(session) if self.kind == "batch" else Pack()

    def try_out(self, settings: Mapping[str, Any]) -> Pack:
        """What a start or a prompt would get with other settings. The session stays as it was."""
        return self.run(self.memory.using(**settings), dry_run=True)


def play(
    recordings: Sequence[Recording],
    settings: Mapping[str, Any],
    lessons: Lessons | None = None,
    *,
    by_batch: bool = False,
    quietly: bool = False,
) -> Iterator[Beat]:
    """Yield the beats of all the sessions, interleaved by time within each workspace.

    Each session's `lessons` are filed when it ends. With `by_batch`, this plays a host that calls
    before each request to its model, rather than at each result.
    """
    total = sum(len(recording.events) for recording in recordings)
    by_workspace = sorted(recordings, key=lambda recording: recording.workspace)
    with progress("replaying", total, "events", quietly=quietly) as bar:
        for _, group in groupby(by_workspace, lambda recording: recording.workspace):
            with scratch_memory(settings, "replay") as memory:
                archive = _Archive(memory)
                sessions = [
                    _Session(recording, archive, lessons or {}, by_batch) for recording in group
                ]
                for moment, session, position in heapq.merge(*sessions, key=lambda at: at[0]):
                    yield from session.beats(position, moment if moment.year > 1 else None)
                    bar.update()


def is_prompt(event: Event) -> bool:
    return event.is_persons and not event.result_of


@dataclass
class _Session:
    recording: Recording
    archive: _Archive
    lessons: Lessons
    by_batch: bool
    calls: dict[str | None, Event] = field(default_factory=dict)

    def __iter__(self) -> Iterator[tuple[datetime, "_Session", int]]:
        times = accumulate(map(self.recording.time_of, range(len(self.recording.events))), max)
        return ((moment, self, position) for position, moment in enumerate(times))

    def beats(self, position: int, moment: datetime | None) -> Iterator[Beat]:
        recording, archive = self.recording, self.archive
        event, name = recording.events[position], recording.session

        def beat(kind: Kind, call: Event | None = None) -> Beat:
            return Beat(kind, recording, position, moment, call, archive)

        if not position:
            with clock_at(moment):
                self._start()
            yield beat("start")
        elif position in recording.compactions:
            with clock_at(moment):
                archive.caught_up().compacted(name)
            yield beat("start")
        if is_prompt(event) and not self.by_batch:
            yield beat("prompt")
        elif event.role == "tool" and event.result_of in self.calls and not self.by_batch:
            yield beat("call", self.calls.pop(event.result_of))
        archive.waiting.append(event)
        if event.is_call:
            self.calls[event.id] = event
        following = recording.events[position + 1 : position + 2]
        if self.by_batch and following and following[0].role == "assistant" != event.role:
            yield beat("batch")
        if not following:
            if lessons := self.lessons.get(name):
                with clock_at(moment):
                    archive.caught_up().notes.learn(name, lessons)
            yield beat("end")

    def _start(self) -> None:
        """Start the session, after doing the background work that the service does between two."""
        memory, recording = self.archive.caught_up(), self.recording
        memory.embed()
        memory.notes.distil()
        facts = {"branch": recording.branch, "subagent_of": recording.subagent_of}
        memory.describe(recording.session, folder=recording.folder, **facts)
