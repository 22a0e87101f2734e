"""What the ranker needs to know of every event and passage, as arrays.

An event's position is its sequence number. Passages are numbered in the same order.
"""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from tailrecall_indexers.core.events import ROLES, Event
from tailrecall_indexers.core.hashing import hash64
from tailrecall_indexers.core.times import to_micros
from tailrecall_indexers.index.records import Array, Column, Lookup, RecordFile, ranges
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text.analysis import terms
from tailrecall_indexers.text.failures import failure_of
from tailrecall_indexers.text.highlighting import highlights
from tailrecall_indexers.text.kinds import EventKind, is_prose, kind_of
from tailrecall_indexers.text.passages import cues
from tailrecall_indexers.text.spans import Span
from tailrecall_indexers.text.templates import EDGE_LINES, edge_keys
from tailrecall_indexers.text.traits import traits

MANY_SESSIONS = 3

_TEMPLATE_SHARE = 0.05
_EDGES = [f"edge{n}" for n in range(2 * EDGE_LINES)]
_EVENT = [
    *((name, "<i8") for name in ("session", "turn", "time", "content", "tool", "speaker")),
    ("failure", "<i8"),
    *(("chars", "<i4"), ("role", "u1"), ("traits", "u1"), ("kind", "u1")),
    *((name, "<i4") for name in _EDGES),
]
_PASSAGE = [
    *(("content", "<i8"), ("highlight", "<i8")),
    *(("event", "<i4"), ("start", "<i4"), ("end", "<i4"), ("terms_end", "<i4")),
    *(("priority", "u1"), ("cues", "<u2"), ("prose", "?")),
]


@lru_cache(maxsize=4096)
def name_key(name: str | None) -> int:
    return hash64(name) if name else 0


@lru_cache(maxsize=4096)
def speaker_key(speaker: str | None) -> int:
    """The key of the name's first term, which is how a query would mention the speaker."""
    return name_key(next(iter(terms(speaker or "")), None))


def content_key(entry: Entry) -> int:
    """Equal for exact duplicates. The same words from someone else are another statement."""
    return hash64(entry.event.role, entry.event.speaker or "", entry.hash)


def passage_key(event: Event, span: Span) -> int:
    return hash64(event.speaker or "", event.text[span[0] : span[1]].strip())


class Table:
    """A record file, and a contiguous column in memory for each of its fields."""

    def __init__(self, path: Path, fields: list[Any]) -> None:
        self.file = RecordFile(path, fields)
        self._columns = {name: Column(kind) for name, kind in fields}
        self._lookups = defaultdict[str, Lookup](Lookup)

    def __len__(self) -> int:
        return len(self["content"])

    def __getitem__(self, name: str) -> Array:
        return self._columns[name].values

    def having(self, name: str, values: Array) -> Array:
        """The rows that have one of the values in that column, in ascending order."""
        return self._lookups[name].rows(self[name], values)

    def load(self, count: int) -> None:
        for records in self.file.read(len(self), count):
            for name, column in self._columns.items():
                column.extend(records[name])

    def write(self, at: int, rows: list[tuple[int, ...]]) -> None:
        columns = zip(*rows, strict=True)
        self.file.write(at, dict(zip(self._columns, columns, strict=True)))


class Catalog:
    def __init__(self, folder: Path) -> None:
        self.events = Table(folder / "events.bin", _EVENT)
        self.passages = Table(folder / "passages.bin", _PASSAGE)
        self._previous, self._following = Column(np.int32), Column(np.int32)
        self._first_passage = Column(np.int32)
        self.speakers: set[int] = set()
        self.newest = np.iinfo(np.int64).min  # the latest time of any event
        self.operations = 0  # how many events are calls or results
        self.templates: set[int] = set()  # lines that many sessions' different prompts have
        self._edge_holders = defaultdict[int, dict[int, int]](dict)  # sessions, by content
        self._repeated: dict[int, int] = {}  # in how many sessions
        self._last_of_session: dict[int, int] = {}
        self.session_starts: Array = np.empty(0, np.int64)  # of those that a person opened, sorted
        self._sessions = 0  # without those of notes

    @property
    def previous(self) -> Array:
        """For each event, the one before it in its session, or -1."""
        return self._previous.values

    @property
    def following(self) -> Array:
        return self._following.values

    def turns_before(self, events: Array, most: int) -> Array:
        """How many events precede each in its session, counted up to `most`."""
        count = np.zeros(len(events))
        for _ in range(most):
            events = np.where(events >= 0, self.previous[events], -1)
            count += events >= 0
        return count

    def passages_of(self, events: Array) -> tuple[Array, Array]:
        """All passages of the events, and for each the position of its event in `events`."""
        first = self._first_passage.values
        after = np.where(
            events + 1 < len(first), first.take(events + 1, mode="clip"), len(self.passages)
        )
        return ranges(first[events], after)

    def passage_at(self, events: Array, positions: Array) -> Array:
        """The number of the passage that each event has at that position."""
        passages: Array = self._first_passage.values[events] + positions
        return passages

    def ends_turn(self, events: Array) -> Array:
        following, turn = self.following[events], self.events["turn"]
        ends: Array = (following < 0) | (turn[following] != turn[events])
        return ends

    def load(self, passages: int) -> None:
        """Take in the first `passages` passages, and their events."""
        old_passages, old_events = len(self.passages), len(self.events)
        if passages <= old_passages:
            return
        self.passages.load(passages)
        self.events.load(int(self.passages["event"][-1]) + 1)
        openings = np.flatnonzero(self.passages["start"][old_passages:] == 0)
        self._first_passage.extend(old_passages + openings)
        self.newest = int(self.events["time"][old_events:].max(initial=self.newest))
        self._link(old_events)
        openers = old_events + np.flatnonzero(self.previous[old_events:] < 0)
        kinds = self.events["kind"][openers]
        self._sessions += int(np.count_nonzero(kinds != EventKind.NOTE))
        starts = self.events["time"][openers[kinds == EventKind.PROMPT]]
        self.session_starts = np.sort(np.concatenate([self.session_starts, starts]))
        self._find_templates(old_events)
        is_result = self.events["role"][old_events:] == ROLES.index("tool")
        self.operations += int(
            np.count_nonzero(is_result | (self.events["tool"][old_events:] != 0))
        )
        self.speakers.update(np.unique(self.events["speaker"][old_events:]).tolist())

    def _find_templates(self, start: int) -> None:
        """An error that was pasted a few times in a long history is no template."""
        for name in _EDGES:
            rows = start + np.flatnonzero(self.events[name][start:])
            columns = (
                self.events[column][rows].tolist() for column in (name, "content", "session")
            )
            for key, content, session in zip(*columns, strict=True):
                self._edge_holders[key].setdefault(content, session)
                if (sessions := len({*self._edge_holders[key].values()})) >= MANY_SESSIONS:
                    self._repeated[key] = sessions
        enough = _TEMPLATE_SHARE * self._sessions
        self.templates = {key for key, sessions in self._repeated.items() if sessions >= enough}

    def _link(self, start: int) -> None:
        sessions = self.events["session"][start:]
        order = np.argsort(sessions, kind="stable")
        events, sessions = order + start, sessions[order]
        previous = np.roll(events, 1)
        firsts = np.flatnonzero(np.r_[True, sessions[1:] != sessions[:-1]])
        lasts = np.r_[firsts[1:], len(events)] - 1
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
            previous[first] = self._last_of_session.get(int(sessions[first]), -1)
            self._last_of_session[int(sessions[first])] = int(events[last])
        self._previous.extend(previous[np.argsort(order)])
        self._following.extend(np.full(len(events), -1))
        self.following[previous[previous >= 0]] = events[previous >= 0]


def event_row(entry: Entry) -> tuple[int, ...]:
    event = entry.event
    return (
        *(
            name_key(event.session),
            hash64(event.session, entry.turn or ""),
            to_micros(entry.time),
            content_key(entry),
        ),
        *(
            name_key(event.tool and event.tool.casefold()),
            0 if event.is_from_git else speaker_key(event.speaker),
        ),
        failure.key if (failure := failure_of(event)) else 0,
        *(len(event.text), ROLES.index(event.role), traits(event), kind_of(event)),
        *edge_keys(event.text if event.is_persons else ""),
    )


def passage_rows(entry: Entry, spans: list[Span], terms_ends: list[int]) -> list[tuple[int, ...]]:
    """`terms_ends` says where each passage's terms end in the forward index."""
    event = entry.event
    chosen, kind = highlights(event, spans), kind_of(event)
    rows: list[tuple[int, ...]] = []
    for position, (span, terms_end) in enumerate(zip(spans, terms_ends, strict=True)):
        priority, text = chosen.get(position, (0, ""))
        keys = passage_key(event, span), hash64(text) if priority else 0
        prose = is_prose(kind, span[0])
        wording = cues(event, span) if prose else 0
        rows.append((*keys, entry.seq, *span, terms_end, priority, wording, prose))
    return rows
