"""What a damaged ledger still holds. Its tables are told apart by the shapes of their rows."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from tailrecall_indexers.core.errors import InputError, StoreError
from tailrecall_indexers.core.hashing import content_hash
from tailrecall_indexers.ledger import changes, schema
from tailrecall_indexers.ledger.pages import Pages, Place
from tailrecall_indexers.ledger.rows import (
    Change,
    Entry,
    SessionFacts,
    change_from_row,
    entry_from_row,
)
from tailrecall_indexers.ledger.writing import Writer

_EVENT_COLUMNS = schema.events.columns.keys()
# SQLite leaves a row as it is when a column is added, so a row may end at the text or after it.
_EVENT_LENGTHS = range(_EVENT_COLUMNS.index("text") + 1, len(_EVENT_COLUMNS) + 1)


class Remains:
    def __init__(self, path: Path) -> None:
        self._pages = Pages(path)
        self._names: dict[int, str] = {}
        self._places = defaultdict[int, dict[tuple[int, int, int], Place]](dict)
        self._facts = defaultdict[int, dict[str, SessionFacts]](dict)
        self._counts: dict[int, int] = {}
        self._changes: dict[int, int] = {}
        self.tokens: list[dict[str, Any]] = []
        self.merged: dict[str, str] = {}
        for place, rowid, row in self._pages.rows():
            with suppress(ValueError, TypeError, OverflowError, InputError, StoreError):
                self._sort(place, rowid, row)

    def close(self) -> None:
        self._pages.close()

    @property
    def lost_events(self) -> int:
        """How many events are known to be lost. More may be, since the count itself can be lost."""
        return self._lost(1, self._counts)

    @property
    def lost_changes(self) -> int:
        return self._lost(0, self._changes)

    def items(self) -> Iterator[tuple[str, Change | Entry, SessionFacts | None]]:
        """Yield each workspace's events and changes in the order of time, as in an export."""
        for number, places in self._places.items():
            name, notes = self._names.get(number, f"salvaged-{number}"), set[str]()
            for (_, is_event, _), place in sorted(places.items()):
                row = self._pages.row(place)[1]
                if is_event:
                    notes.add((entry := _entry(row)).ref)
                    yield name, entry, self._facts[number].pop(entry.event.session, None)
                elif _stands(change := _change(row), notes):
                    yield name, change, None

    def _lost(self, is_event: int, counts: dict[int, int]) -> int:
        lost = 0
        for number in {*counts, *self._places}:
            seqs = [seq for _, kind, seq in self._places.get(number, ()) if kind == is_event]
            lost += max(counts.get(number, 0), max(seqs, default=-1) + 1) - len(seqs)
        return lost

    def _sort(self, place: Place, rowid: int, row: list[Any]) -> None:
        match row:
            case [int(number), int(seq), *_] if len(row) in _EVENT_LENGTHS:
                if content_hash((entry := _entry(row)).event.text) == entry.hash:
                    self._places[number][seq, 1, seq] = place
            case [int(number), int(seq), int(position), str(), str(), str(), str(), int(), str()]:
                _change(row)
                self._places[number][position, 0, seq] = place
            case [int(number), str(session), *facts, _] if len(row) == len(schema.sessions.columns):
                self._facts[number][session] = SessionFacts(session, *facts)
            case [None, str(name), int(events), int(changed), int(), *more]:
                self._names[rowid] = name
                self._counts[rowid] = events
                self._changes[rowid] = changed
                if len(more) > 1 and more[1]:
                    self.merged[name] = more[1]
            case [str(), str(), str(reach), int(), int(), *_]:
                given = dict(zip(schema.tokens.columns.keys(), row, strict=False))
                self.tokens.append(given | {"workspaces": json.loads(reach)})


def _entry(row: list[Any]) -> Entry:
    values = dict(zip_longest(_EVENT_COLUMNS, row))
    values |= {name: bool(values[name]) for name in ("failed", "delegated", "redacted")}
    return entry_from_row(list((values | {"files": None}).values()))


def _change(row: list[Any]) -> Change:
    return change_from_row([*row[:-1], json.loads(row[-1])])


def _stands(change: Change, refs: set[str]) -> bool:
    """Return whether a salvaged change is worth keeping.

    An unreadable change is not, and nor is a note's revision whose text is missing from `refs`.
    """
    if isinstance(change.body, changes.NoteWritten):
        return change.body.ref in refs
    return not isinstance(change.body, changes.Unreadable)


def restore_access(connection: sql.Connection, remains: Remains) -> None:
    """Restore the tokens and the names of merged workspaces, which an export does not include."""
    for token in remains.tokens:
        connection.execute(schema.tokens.insert().prefix_with("OR IGNORE"), token)
    for name, target in remains.merged.items():
        Writer(connection, name).close_into(target)
