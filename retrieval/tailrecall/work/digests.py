"""A session in a few cited lines: what was asked, what came of it, and what was left open."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np

from tailrecall.base.results import Hit
from tailrecall.search.candidate import Quote, Section
from tailrecall.search.rendering import render
from tailrecall.state.history import History
from tailrecall.work.file_log import FileLog
from tailrecall.work.files import changed_in, file_line
from tailrecall.work.turns import TurnInBrief, turns_of
from tailrecall_indexers.core import from_micros
from tailrecall_indexers.index import Array, name_key

_TURNS = 6
_FILES = 12
_EDIT_WEIGHT = 3  # what an edit adds to a turn's weight, where any operation adds 1
_CHANGED, _LEFT_OPEN = "Files changed", "Left open"


@dataclass(frozen=True)
class Statement:
    """A sentence that a model wrote, with the refs of the events that it rests on."""

    text: str
    citations: list[str]


@dataclass(frozen=True)
class Digest:
    """A session in brief. `text` is the whole digest, rendered as one block.

    `asked` and `outcomes` come from the turns with the most work. `summary` is empty unless a model
    was asked for one.
    """

    session: str
    title: str | None
    first: datetime
    last: datetime
    branch: str | None
    turns: int
    asked: list[Hit]
    outcomes: list[Hit]
    files: list[str]
    left_open: list[Hit]
    text: str
    summary: list[Statement] = field(default_factory=list)


@dataclass(frozen=True)
class SessionSlice:
    """A session's events, or those of them in some period. There is at least one."""

    history: History
    log: FileLog
    session: str
    events: Array

    @cached_property
    def turns(self) -> list[TurnInBrief]:
        return turns_of(self.history, self.events)

    @cached_property
    def files(self) -> list[tuple[int, int]]:
        """The files that the session and its subagents changed in this period, each with a call."""
        history, times = self.history, self.history.column("time")
        helpers = history.state.lineage.with_subagents([self.session])[1:]
        keys = np.array(list(map(name_key, helpers)), np.int64)
        theirs = history.catalog.events.having("session", keys)
        theirs = theirs[times[theirs] >= times[self.events].min()]
        theirs = theirs[times[theirs] <= times[self.events].max()]
        return changed_in(history, self.log, np.concatenate([self.events, theirs]))

    def by_weight(self) -> list[TurnInBrief]:
        """Return the turns, those with the most edits and calls first. The first counts double."""

        def weight(turn: TurnInBrief) -> float:
            work = turn.operations + _EDIT_WEIGHT * self._edits_in(turn)
            return float((1 + work) * (2 if turn is self.turns[0] else 1))

        return sorted(self.turns, key=weight, reverse=True)

    def last_at_work(self) -> TurnInBrief:
        """The last turn that changed a file. One that only commits says less of the work."""
        return next(filter(self._edits_in, reversed(self.turns)), self.turns[-1])

    def _edits_in(self, turn: TurnInBrief) -> int:
        return len(set(self.log.seqs[self.log.rows_of(self.history, turn.events)]))

    def sections(
        self, turns: Sequence[TurnInBrief], files: int, elsewhere: Sequence[Section] = ()
    ) -> list[Section]:
        """Return sections that quote `turns` in order, and list up to `files` changed files.

        Text that the sections in `elsewhere` already quote is left out.
        """
        quotes = [q for t in self.turns if any(t is turn for turn in turns) for q in _told(t)]
        for later in (quote for section in elsewhere for quote in section.quotes):
            quotes = [kept for quote in quotes if (kept := _before(quote, later))]
        more = f", {files} of {len(self.files)}" if len(self.files) > files else ""
        changed = file_line(self.history, self.log, _CHANGED + more, self.files[:files])
        return [section for section in (Section("", quotes), changed) if section.quotes]

    def left_open(self) -> list[Section]:
        quotes = self.turns[-1].left_open()
        return [Section(_LEFT_OPEN, quotes)] if quotes else []

    def digest(self, title: str | None) -> Digest:
        chosen = sorted(self.by_weight()[:_TURNS], key=lambda turn: turn.start)
        still = self.left_open()
        times = self.history.column("time")[self.events]
        facts = self.history.space.ledger.session_facts([self.session]).get(self.session)
        return Digest(
            self.session,
            title,
            from_micros(int(times.min())),
            from_micros(int(times.max())),
            (facts and facts.branch) or None,
            len(self.turns),
            [turn.request.hit() for turn in chosen if turn.request],
            [turn.outcome.hit() for turn in chosen if turn.outcome],
            [self.log.paths[file] for file, _ in self.files],
            [quote.hit() for section in still for quote in section.quotes],
            render([*self.sections(chosen, _FILES, still), *still]),
        )


def _told(turn: TurnInBrief) -> list[Quote]:
    return [quote for quote in (turn.request, turn.outcome) if quote]


def _before(quote: Quote, later: Quote) -> Quote | None:
    if not quote.overlaps(later):
        return quote
    start, end = quote.spans[0][0], min(later.spans)[0]
    return Quote(quote.entry, [(start, end)]) if quote.entry.event.text[start:end].strip() else None
