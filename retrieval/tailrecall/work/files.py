"""A file's history: the turns that changed it, and whether an excerpt about it is out of date."""

import os
import posixpath
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from tailrecall.base.results import Hit
from tailrecall.search.candidate import Candidate, Section
from tailrecall.state.history import History
from tailrecall.work.file_log import FileLog
from tailrecall.work.turns import TurnInBrief
from tailrecall_indexers.core import check_bits, to_micros
from tailrecall_indexers.index import Array
from tailrecall_indexers.ledger import Change, Entry, changes
from tailrecall_indexers.text import FILE_MENTION, Trait

CHANGED, DELETED = "changed", "deleted"


@dataclass(frozen=True)
class Edit:
    """One turn's work on one file. `ref` and `time` are those of the last of its `calls`."""

    path: str
    session: str
    time: datetime
    ref: str
    calls: int
    deleted: bool
    request: Hit | None
    outcome: Hit | None
    refs: tuple[str, ...] = ()  # of all its calls, in order
    commit: str | None = None  # known from a repository's checkpoints


def edits(history: History, log: FileLog, path: str) -> list[Edit]:
    """Return each turn's work on the file at `path`, newest first."""
    by_turn: dict[tuple[int, int], list[int]] = {}
    for row in log.rows(history, log.meant_by(path)).tolist():
        key = int(log.files[row]), int(history.column("turn")[log.seqs[row]])
        by_turn.setdefault(key, []).append(row)
    found, commits = [], history.space.ledger.changes_of_kind(changes.Committed)
    for (file, _), rows in by_turn.items():
        calls = history.entries(dict.fromkeys(log.seqs[rows].tolist()))
        call, refs = calls[-1], tuple(entry.ref for entry in calls)
        turn = TurnInBrief(history, history.turn_of(call.seq))
        request = reason.hit() if (reason := turn.reason) else None
        outcome = turn.outcome.hit() if turn.outcome else None
        details = call.ref, len(calls), bool(log.removes[rows[-1]]), request, outcome, refs
        sessions = history.state.lineage.ancestors(call.event.session)
        commit = _commit_of(call, log.paths[file], [c for c in commits if c.session in sessions])
        found.append(Edit(log.paths[file], call.event.session, call.time, *details, commit))
    return sorted(found, key=lambda edit: edit.time)[::-1]


def _commit_of(call: Entry, path: str, commits: list[Change]) -> str | None:
    """Return the commit of the first checkpoint since the call that includes the file, if any."""
    name = check_bits(posixpath.basename(path))
    later = (
        change for change in commits if change.time >= call.time and name in change.data["files"]
    )
    first = min(later, key=lambda change: change.time, default=None)
    return first.data["commit"] if first else None


def edited_files(history: History, log: FileLog) -> list[str]:
    return [
        log.paths[file] for file, _ in changed_in(history, log, np.flatnonzero(history.visible))
    ]


def changed_in(history: History, log: FileLog, events: Array) -> list[tuple[int, int]]:
    """The project's files that those events changed, the most worked on first, each with a call."""
    rows = log.rows_of(history, events)
    calls = dict(zip(log.files[rows].tolist(), log.seqs[rows].tolist(), strict=True))
    counts = Counter(log.files[rows].tolist()).most_common()
    return [(file, calls[file]) for file, _ in counts if log.roots.is_inside(log.paths[file])]


def file_line(
    history: History, log: FileLog, heading: str, files: list[tuple[int, int]]
) -> Section:
    calls = history.entries(seq for _, seq in files)
    quotes = [log.quote(call, file) for call, (file, _) in zip(calls, files, strict=True)]
    return Section(heading, quotes, listed=True)


@dataclass(frozen=True)
class Staleness:
    """Tells which of the files that an event names have been changed or deleted since its turn.

    `checkout` is the project's folder on this machine, if it has one: a file that is not there is
    deleted, whoever did it.
    """

    history: History
    log: FileLog
    checkout: Path | None

    def marked(self, found: list[Candidate]) -> list[Candidate]:
        last_touch = cache(self._last_touch)

        def mark(candidate: Candidate) -> Candidate:
            quote = candidate.quote
            if ":" in quote.entry.ref:  # a source's excerpt is about another store's files
                return candidate
            names = FILE_MENTION.findall(f"{quote.entry.event.target or ''}\n{quote.text}")
            rows = {name: row for name in names if (row := last_touch(name)) is not None}
            fates = {name: self._fate(quote.entry, row) for name, row in rows.items()}
            # A lesson is meant to outlast edits of the files that it names.
            telling = (DELETED,) if quote.entry.event.is_note else (CHANGED, DELETED)
            stale = {name: fate for name, fate in fates.items() if fate and fate in telling}
            return candidate.quoting(replace(quote, stale=stale)) if stale else candidate

        return list(map(mark, found)) if self.log.paths else found

    def _last_touch(self, name: str) -> int | None:
        """Return the row of the named file's last touch, or None unless exactly one file fits."""
        rows = (self.log.latest(self.history, file) for file in self.log.matching(name))
        found = list(islice((row for row in rows if row is not None), 2))
        return found[0] if len(found) == 1 else None

    def _fate(self, entry: Entry, row: int) -> str | None:
        seq, path = int(self.log.seqs[row]), self.log.paths[self.log.files[row]]
        turns = self.history.column("turn")
        is_later = self.history.column("time")[seq] >= to_micros(entry.time) and seq > entry.seq
        is_later |= self.history.column("time")[seq] > to_micros(entry.time)
        if self.log.removes[row]:
            return DELETED if is_later else None
        if (
            self.checkout
            and not posixpath.isabs(path)
            and not (os.path.lexists(self.checkout / path) or self.log.roots.has_on_disk(path))
        ):
            return DELETED
        # A turn's own edits do not make its messages stale, since those are about the edits. They
        # do make the file contents that it read stale.
        is_file = self.history.column("traits")[entry.seq] & Trait.FILE.value
        was_read = is_file and entry.event.role == "tool"
        is_own = turns[seq] == turns[entry.seq] and not was_read
        return CHANGED if is_later and not is_own else None
