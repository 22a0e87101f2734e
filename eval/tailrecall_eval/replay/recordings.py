"""Recorded sessions."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tailrecall import Event, InputError
from tailrecall.harness import Withheld, compactions, hash64
from tailrecall_eval.scratch import scratch_memory
from tailrecall_eval.suites.suite import PARTS

_SHORT_ID = 8
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Recording:
    workspace: str
    session: str
    events: list[Event]
    folder: str | None = None
    branch: str | None = None
    subagent_of: str | None = None
    # The positions at which all earlier events left the model's view.
    compactions: Collection[int] = ()

    def batches(self) -> Iterator[range]:
        """A batch ends where the model is asked: after a prompt, or after a run of results."""
        start = 0
        for end in range(1, len(self.events) + 1):
            last = end == len(self.events)
            if last or (self.events[end].role == "assistant" != self.events[end - 1].role):
                yield range(start, end)
                start = end

    def time_of(self, position: int) -> datetime:
        return self.events[position].time or _NEVER

    @property
    def start_and_end(self) -> list[datetime]:
        times = list(map(self.time_of, range(len(self.events))))
        return times and [times[0], max(times)]


def is_named_by(session: str, label: str) -> bool:
    """Return whether the label is the session's id, or a log's name with the start of that id."""
    return label == session or (len(session) > _SHORT_ID and session[:_SHORT_ID] in label)


def read(
    paths: Sequence[Path],
    settings: Mapping[str, Any],
    withheld: Withheld,
    workspace: str | None = None,
) -> tuple[list[Recording], list[str]]:
    """The sessions, and what could not be read. One bad file does not stop the others."""
    with scratch_memory(settings, workspace) as memory:
        report = memory.ingest(paths)
        for name in report.workspaces:
            withheld.hide_in(memory.using(name))
        problems = [f"{path}: {reason}" for path, reason in report.errors.items()]
        problems += [f"{skip.path}:{skip.line}: {skip.reason}" for skip in report.skipped]
        found = [
            Recording(
                name,
                summary.session,
                [event for _, event in space.events(summary.session)],
                summary.folder,
                summary.branch,
                summary.parent if summary.relation == "subagent" else None,
                compacted.get(summary.session, ()),
            )
            for name, space in ((name, memory.using(name)) for name in report.workspaces)
            for compacted in [compactions(space)]
            for summary in reversed(space.sessions())
        ]
    if not found:
        raise InputError(next(iter(problems), "there are no sessions to replay"))
    return found, problems


def shuffled(recordings: list[Recording]) -> list[Recording]:
    return sorted(recordings, key=lambda recording: hash64(recording.session))


def part(recordings: list[Recording], name: str) -> list[Recording]:
    return shuffled(recordings)[PARTS.index(name) :: 2]
