"""Fixes, file history and digests, all read from one snapshot of the history."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from tailrecall.base.caching import SharedCache
from tailrecall.state.history import History
from tailrecall.state.workspace import Workspace
from tailrecall.work.digests import SessionSlice
from tailrecall.work.file_log import FileLog, FileLogs
from tailrecall.work.files import Staleness
from tailrecall.work.fixes import Fixes, Followed
from tailrecall_indexers.core import NotFoundError, Places, branch_of
from tailrecall_indexers.index import Indexes, IndexManager

T = TypeVar("T")


@dataclass
class Caches:
    """Shared by all callers of one open store."""

    file_logs: FileLogs = field(default_factory=FileLogs)
    episodes: SharedCache[object, Followed] = field(default_factory=lambda: SharedCache(5000))


@dataclass(frozen=True)
class WorkSnapshot:
    history: History
    caches: Caches
    checkout: Path | None

    @cached_property
    def log(self) -> FileLog:
        return self.caches.file_logs.current(self.history)

    @cached_property
    def fixes(self) -> Fixes:
        """The known errors and their fixes.

        They come from the injectable history even when a person asks for them, so that a command
        that bypassed a check is never presented as a fix.
        """
        return Fixes(self.history.injectable, self.caches.episodes)

    @property
    def staleness(self) -> Staleness:
        return Staleness(self.history, self.log, self.checkout)

    def session_slice(self, session: str) -> SessionSlice:
        if not len(events := self.history.of_session(session)):
            raise NotFoundError(f"the session {session!r:.60} has nothing that can be shown")
        return SessionSlice(self.history, self.log, session, events)


@dataclass(frozen=True)
class Work:
    space: Workspace
    index: IndexManager
    places: Places
    caches: Caches

    def read(
        self,
        use: Callable[[WorkSnapshot], T],
        own: Iterable[str] = (),
        *,
        until: datetime | None = None,
        indexed: int | None = None,
    ) -> T:
        """Call `use` with a snapshot of the history, and return its result.

        `indexed` is how many events the index must hold. By default it must hold all of them.
        """

        def on(indexes: Indexes) -> T:
            history = History.of(self.space, indexes, own, until)
            return use(WorkSnapshot(history, self.caches, self.checkout))

        return self.index.read(on, self.index.current(indexed))

    @cached_property
    def checkout(self) -> Path | None:
        """The project's repository, if it is on this machine and this machine is the user's."""
        folder = self.places.folder(self.space.name)
        is_here = (
            not self.space.shared and folder.is_absolute() and os.path.lexists(folder / ".git")
        )
        return folder if is_here else None

    def branch(self, history: History, session: str | None) -> str | None:
        """Return the session's branch, or else the branch that is checked out."""
        facts = history.facts.get(session or "")
        return (facts and facts.branch) or (self.checkout and branch_of(self.checkout)) or None
