"""The values that go into the ledger and come out of it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from tailrecall_indexers.events import Event
from tailrecall_indexers.times import from_micros, now


class Heads(NamedTuple):
    """How many events and changes a workspace has, and which generation of indexes is valid."""

    id: int = 0
    events: int = 0
    changes: int = 0
    generation: int = 0


class Draft(NamedTuple):
    """An event that is fit to be written. `ref` and `recorded` come only with an import.

    `redacted` says that the text is not exactly what was given, and so cannot stand in for it.
    """

    event: Event
    redacted: bool = False
    ref: str | None = None
    recorded: datetime | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """An event as the ledger holds it. `seq` counts from 0 within the workspace."""

    seq: int
    ref: str
    hash: str
    recorded: datetime
    redacted: bool
    event: Event

    @property
    def time(self) -> datetime:
        return self.event.time or self.recorded


@dataclass(frozen=True, slots=True)
class Change:
    """A change of state. One whose `key` the workspace already has is not recorded again."""

    kind: str
    data: dict[str, Any]
    session: str = ""
    actor: str = ""
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    time: datetime = field(default_factory=now)
    seq: int = -1
    position: int = -1


def entry_from_row(row: Sequence[Any]) -> Entry:
    _, seq, ref, session, id, role, time, recorded, *details, redacted, hash, text = row
    event = Event(session, id, role, text, None if time is None else from_micros(time), *details)
    return Entry(seq, ref, hash, from_micros(recorded), redacted, event)


def change_from_row(row: Sequence[Any]) -> Change:
    _, seq, position, key, session, kind, actor, time, data = row
    return Change(kind, data, session, actor, key, from_micros(time), seq, position)
