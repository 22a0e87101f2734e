"""The values that go into the ledger and come out of it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from tailrecall_indexers.core.events import READING, Event
from tailrecall_indexers.core.times import from_micros, now
from tailrecall_indexers.ledger import changes
from tailrecall_indexers.ledger.compression import text_of
from tailrecall_indexers.text.operations import Files

CLOCK_SKEW = timedelta(minutes=5)

_NO_FILES = Files()


class LedgerVersion(NamedTuple):
    """A workspace's counters. A cache is valid for as long as they stay the same."""

    id: int = 0
    events: int = 0
    changes: int = 0
    generation: int = 0  # rises when stored events change, so that indexes must start again
    links: int = 0  # how many sessions have a parent


Relation = Literal["fork", "subagent"]


@dataclass(frozen=True, slots=True)
class SessionFacts:
    """What a host's log says of a session. None stands for not known."""

    session: str
    host: str | None = None
    folder: str | None = None
    branch: str | None = None
    title: str | None = None
    parent: str | None = None
    relation: Relation | None = None  # to the parent


class Draft(NamedTuple):
    """An event that is fit to be written. The last three fields come only with an import.

    `redacted` says that the text is not exactly what was given, and so cannot stand in for it.
    """

    event: Event
    redacted: bool = False
    ref: str | None = None
    recorded: datetime | None = None
    reading: int = READING


@dataclass(frozen=True, slots=True)
class Entry:
    """An event as the ledger holds it. `seq` counts from 0 within the workspace.

    `turn` is the id of the prompt that opened its turn. A call has the `files` that it touched.
    """

    seq: int
    ref: str
    hash: str
    recorded: datetime
    redacted: bool
    event: Event
    turn: str | None = None
    files: Files = _NO_FILES
    reading: int = READING

    @property
    def time(self) -> datetime:
        """The event's time, or the time at which it was archived if it has none.

        A time more than `CLOCK_SKEW` after archiving must come from a wrong clock. It is replaced
        by the time `CLOCK_SKEW` before archiving.
        """
        time = self.event.time or self.recorded
        return self.recorded - CLOCK_SKEW if time > self.recorded + CLOCK_SKEW else time

    def as_draft(self) -> Draft:
        """Return the entry in a form that another ledger can take, under the same ref."""
        return Draft(self.event, self.redacted, self.ref, self.recorded, self.reading)

    @property
    def provisional(self) -> bool:
        """Whether older readers made the event, so that reading its log again may correct it."""
        return self.reading < READING

    @property
    def purged(self) -> bool:
        return self.redacted and not self.event.text


@dataclass(frozen=True, slots=True)
class Change:
    """A change of state. One whose `key` the workspace already has is not recorded again."""

    body: changes.Body
    session: str = ""
    actor: str = ""
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    time: datetime = field(default_factory=now)
    seq: int = -1
    position: int = -1  # how many events came before it

    @property
    def kind(self) -> str:
        return self.body.kind if isinstance(self.body, changes.Unreadable) else self.body.KIND

    @property
    def data(self) -> dict[str, Any]:
        """The body as JSON."""
        if isinstance(self.body, changes.Unreadable):
            return self.body.data
        return self.body.model_dump(mode="json", exclude_unset=True)

    def edited(self, **fields: Any) -> "Change":
        """The same change, with other values in its body."""
        return replace(self, body=self.body.model_copy(update=fields))


def in_order(item: Change | Entry) -> tuple[int, int]:
    """Sorts events and changes into the order in which they happened."""
    return (item.position, 0) if isinstance(item, Change) else (item.seq, 1)


def entry_from_row(row: Sequence[Any]) -> Entry:
    _, seq, ref, session, id, role, time, recorded, *details, redacted, hash, text = row[:-5]
    turn, result_of, exit_code, files, reading = row[-5:]
    moment = None if time is None else from_micros(time)
    event = Event(session, id, role, text_of(text), moment, *(*details, result_of, exit_code))
    touched = Files(*map(tuple, files)) if files else _NO_FILES
    recorded_at = from_micros(recorded)
    return Entry(seq, ref, hash, recorded_at, redacted, event, turn, touched, reading or 0)


def change_from_row(row: Sequence[Any]) -> Change:
    _, seq, position, key, session, kind, actor, time, data = row
    return Change(changes.stored(kind, data), session, actor, key, from_micros(time), seq, position)
