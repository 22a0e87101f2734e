"""Which calls changed or removed which files, by their paths within the project."""

import os
import posixpath
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tailrecall.search.candidate import Quote
from tailrecall.state.history import History
from tailrecall_indexers.index import Array, ranges
from tailrecall_indexers.ledger import Entry, FileChange
from tailrecall_indexers.text import is_shell, moves_in

_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:/")
_WORKTREE = re.compile(r"(?:^|/)\.?(?:[\w-]*worktrees?[\w-]*|wt)/")
_DELETED = re.compile(r"^\*\*\* Delete File: (.+)$", re.MULTILINE)


class Touch(NamedTuple):
    seq: int
    path: str
    removes: bool
    is_file: bool = True  # a shell's commands also take folders and patterns


class Roots:
    """The folders that the project was checked out in, worktrees within them included."""

    def __init__(self, folders: Iterable[str]) -> None:
        self._folders: list[str] = []  # the longest first
        for folder in sorted({_posix(folder) for folder in folders if folder}, key=len):
            within = self.relative(folder)
            if _ABSOLUTE.match(folder) and (within == folder or _WORKTREE.search(within)):
                self._folders.insert(0, folder)

    def relative(self, path: str, folder: str | None = None) -> str:
        """Return the path relative to the project, or whole if it is outside the project.

        A relative path is taken to be in `folder`.
        """
        path = _posix(path)
        if folder and not _ABSOLUTE.match(path):
            path = _posix(f"{folder}/{path}")
        within = self._folders if _ABSOLUTE.match(path) else ()
        root = next((checkout for checkout in within if path.startswith(f"{checkout}/")), None)
        return path[len(root) + 1 :] if root else path

    def has_on_disk(self, path: str) -> bool:
        return any(os.path.lexists(f"{root}/{path}") for root in self._folders)

    def is_inside(self, path: str) -> bool:
        """Return whether a path that `relative` returned is inside the project.

        If none of the project's folders is known, every path counts as inside.
        """
        return not (self._folders and _ABSOLUTE.match(path))


@dataclass(frozen=True)
class FileLog:
    """An immutable table of which call changed or removed which file.

    It includes forgotten calls, so readers must ask `History` what is visible.
    """

    roots: Roots = field(default_factory=lambda: Roots(()))
    paths: list[str] = field(default_factory=list)
    by_name: dict[str, list[int]] = field(default_factory=dict)  # positions in `paths`
    # A row for each touch, in the ledger's order
    seqs: Array = field(default_factory=lambda: np.empty(0, np.int64))
    files: Array = field(default_factory=lambda: np.empty(0, np.int64))
    removes: Array = field(default_factory=lambda: np.empty(0, bool))

    def matching(self, given: str) -> list[int]:
        """The file with that path, or else those whose paths end so."""
        if not (named := self.by_name.get(posixpath.basename(_posix(given)))):
            return []
        path = self.roots.relative(given)
        exact = [file for file in named if self.paths[file] == path]
        return exact or [file for file in named if self.paths[file].endswith(f"/{path}")]

    def meant_by(self, given: str) -> list[int]:
        """Return the files that a path means, as `matching` does, but also for other checkouts.

        An absolute path may be in a checkout that no session used. It then means the known file
        whose path is its longest suffix.
        """
        parts = _posix(given).split("/")
        starts = range(len(parts) if _ABSOLUTE.match(given.strip()) else 0)
        endings = ("/".join(parts[start:]) for start in starts)
        exact = (self.paths.index(ending) for ending in endings if ending in self.paths)
        return self.matching(given) or list(islice(exact, 1))

    def rows(self, history: History, files: Iterable[int] | None = None) -> Array:
        """The visible touches of those files, or of all."""
        end = int(np.searchsorted(self.seqs, len(history.visible)))
        wanted = history.visible[self.seqs[:end]]
        if files is not None:
            wanted = wanted & np.isin(self.files[:end], list(files))
        return np.flatnonzero(wanted)

    def rows_of(self, history: History, events: Array) -> Array:
        """The visible touches that those events made."""
        events = np.sort(events[history.visible[events]])
        return ranges(self.seqs.searchsorted(events), self.seqs.searchsorted(events, "right"))[0]

    def latest(self, history: History, file: int) -> int | None:
        """The row of the file's last visible touch."""
        rows = self._by_file[file][::-1]
        rows = rows[self.seqs[rows] < len(history.visible)]
        rows = rows[history.visible[self.seqs[rows]]]
        return int(rows[history.column("time")[self.seqs[rows]].argmax()]) if len(rows) else None

    @cached_property
    def _by_file(self) -> list[Array]:
        order = np.argsort(self.files, kind="stable")
        return np.split(order, np.bincount(self.files, minlength=len(self.paths)).cumsum())

    def quote(self, call: Entry, file: int) -> Quote:
        """Return a quote of the file's path in the call, or of as much of it as the call has."""
        text, parts = call.event.text.replace("\\", "/"), self.paths[file].split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        found = next((ending for ending in endings if ending in text), None)
        start = text.find(found) if found else 0
        return Quote(call, [(start, start + len(found or text[:80]))])


class FileLogs:
    """Each workspace's file log, kept up with its index."""

    def __init__(self) -> None:
        self._builders: dict[str, _Builder] = {}
        self._lock = threading.Lock()

    def current(self, history: History) -> FileLog:
        with self._lock:
            builder = self._builders.get(name := history.space.name)
            if builder is None or builder.index != history.indexes.folder:
                builder = self._builders[name] = _Builder(history.indexes.folder)
            return builder.advance(history)


class _Builder:
    def __init__(self, index: Path) -> None:
        self.index = index  # the build of the indexes that it follows
        self._log, self._seen = FileLog(), 0
        self._calls: dict[tuple[str, str | None], list[Touch]] = {}  # by session and id
        self._folders: dict[str, str | None] = {}
        self._relative: dict[tuple[str, str | None], str] = {}

    def advance(self, history: History) -> FileLog:
        ledger, end, has_changed = history.space.ledger, len(history.visible), False
        for row in ledger.file_changes(self._seen, end) if end > self._seen else ():
            if row.role == "tool" and (row.failed or row.exit_code):
                has_changed |= bool(self._calls.pop((row.session, row.result_of), None))
            elif row.role == "assistant" and (touches := list(_touches(row, history))):
                self._calls[row.session, row.id], has_changed = touches, True
        self._seen = max(self._seen, end)
        if has_changed:
            self._log = self._built(history)
        return self._log

    def _built(self, history: History) -> FileLog:
        folders = {name: facts.folder for name, facts in history.facts.items()}
        if set(folders.values()) != set(self._folders.values()):
            self._relative.clear()
        self._folders = folders
        roots = Roots([history.space.name, *filter(None, folders.values())])
        numbers: dict[str, int] = {}
        rows: list[tuple[int, int, bool]] = []
        for (session, _), touches in self._calls.items():
            for seq, given, removes, is_file in touches:
                if (key := (given, folders.get(session))) not in self._relative:
                    self._relative[key] = roots.relative(*key)
                path = self._relative[key]
                if path in numbers or (is_file and not removes):
                    rows.append((seq, numbers.setdefault(path, len(numbers)), removes))
        by_name = defaultdict[str, list[int]](list)
        for path, number in numbers.items():
            by_name[posixpath.basename(path)].append(number)
        seqs, files, removals = np.array(rows, np.int64).reshape(-1, 3).T
        return FileLog(roots, list(numbers), dict(by_name), seqs, files, removals.astype(bool))


def _touches(call: FileChange, history: History) -> Iterator[Touch]:
    deleted = _DELETED.findall(history.entries([call.seq])[0].event.text) if call.deletes else []
    for path in call.files[1] if call.files else ():
        yield Touch(call.seq, path, path in map(str.strip, deleted))
    for path, is_gone in moves_in(call.target or "") if is_shell(call.tool) else ():
        yield Touch(call.seq, path, is_gone, is_file=False)


def _posix(path: str) -> str:
    return posixpath.normpath(path.strip().replace("\\", "/"))
