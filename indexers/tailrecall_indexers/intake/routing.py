"""Which workspace a log goes to, and under which name."""

import filecmp
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tailrecall_indexers.core.events import READING, check_name, storable
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.core.places import is_excluded
from tailrecall_indexers.core.repositories import checkout_of, workspace_of
from tailrecall_indexers.intake.store import Store
from tailrecall_indexers.ledger import cursors
from tailrecall_indexers.ledger.reading import current_name
from tailrecall_indexers.logs.reader import ReaderState


@dataclass(frozen=True)
class Router:
    """With `by_folder`, a log that records a folder goes to that folder's workspace."""

    store: Store
    default: str
    by_folder: bool = False
    exclude: Sequence[str] = ()

    def cursor(self, log: str) -> Any:
        """Return the log's saved cursor, or None if it has none.

        If records were skipped for an excluded project and the list of exclusions has changed
        since, the cursor comes back marked as out of date, so that the log is read again.
        """
        database = self.store.database
        routed = self.by_folder and cursors.load_cursor(database, log, "")
        found = routed or cursors.load_cursor(database, log, self.default)
        excluded = found and found["state"]["extra"].get("excluded")
        is_stale = excluded and excluded != list(self.exclude)
        return found | {"reading": None} if is_stale else found

    def cursors(self, within: str) -> dict[str, Any]:
        """Return the cursors of the logs whose names contain `within`, keyed by the log's name."""
        found = cursors.namesakes(self.store.database, self.default, within)
        if self.by_folder:
            found |= cursors.namesakes(self.store.database, "", within)
        return found

    def placed(self, cursor: Any) -> str:
        """Return the current name of the workspace that the log with this cursor was put in."""
        return current_name(self.store.database, cursor.get("workspace") or self.default)

    def routes(self, state: ReaderState) -> bool:
        return self.by_folder and bool(state.folder)

    def workspace(self, state: ReaderState, branch: str | None, cursor: Any) -> str:
        """Return the workspace that the log belongs to.

        A log that has been placed keeps its workspace, even if its folder was moved or deleted.
        The workspace changes only between the log's starting folder and a repository inside that
        folder, or to another repository at the same path.
        """
        if not self.routes(state):
            return self.default
        database, placed = self.store.database, cursor and cursor.get("workspace")
        entered = state.extra.get("entered", [])
        is_current = placed and cursor.get("reading") == READING
        before = cursor.get("entered", []) if is_current else []
        if is_current and entered == before:
            return current_name(database, placed)
        check_name("the recorded folder", state.folder)
        folder = storable(str(entered[0] if len(entered) == 1 else state.folder))
        name = self.store.places.workspace(folder, branch, state.remote)
        stays = placed and not (before or name.startswith((f"{placed}{os.sep}", f"{placed}~")))
        return current_name(database, placed if stays else name)

    def begins_above(self, state: ReaderState) -> bool:
        """Whether the session began in a folder of this machine that is in no repository."""
        with suppress(OSError, ValueError):
            folder = Path(str(state.folder))
            is_here = self.routes(state) and folder.is_absolute() and folder.is_dir()
            return is_here and checkout_of(folder) in (None, Path.home())
        return False

    def excludes(self, state: ReaderState, branch: str | None, workspace: str) -> bool:
        folder = storable(str(state.folder or ""))
        own = [folder, self.store.places.workspace(folder, branch)] if folder else []
        return is_excluded(self.exclude, workspace, *own)

    def excludes_path(self, path: Path) -> bool:
        """Return whether the path is in an excluded project, its worktree, or a link to it."""
        return is_excluded(self.exclude, str(path), os.path.realpath(path), workspace_of(path))

    def session_name(self, path: Path, stem: str) -> str:
        """The file's name, with a suffix if another file that is still there has that name."""
        for other, cursor in cursors.namesakes(self.store.database, self.default, stem).items():
            is_namesake = cursor.get("name", Path(other).stem) == stem and Path(other).is_file()
            if is_namesake and not filecmp.cmp(other, path, shallow=False):
                return f"{stem}-{short_id(str(path.resolve()))[:6]}"
        return stem
