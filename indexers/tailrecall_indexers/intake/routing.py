"""Which workspace a log goes to, and under which name."""

import filecmp
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tailrecall_indexers.core.events import check_name, storable
from tailrecall_indexers.core.hashing import handle
from tailrecall_indexers.core.places import is_excluded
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
        database = self.store.database
        routed = self.by_folder and cursors.load_cursor(database, log, "")
        return routed or cursors.load_cursor(database, log, self.default)

    def cursors(self, within: str) -> dict[str, Any]:
        """By log, the cursors of those whose names hold that."""
        found = cursors.namesakes(self.store.database, self.default, within)
        return found | (
            cursors.namesakes(self.store.database, "", within) if self.by_folder else {}
        )

    def placed(self, cursor: Any) -> str:
        """Where the log with that cursor has gone."""
        return current_name(self.store.database, cursor.get("workspace") or self.default)

    def routes(self, state: ReaderState) -> bool:
        return self.by_folder and bool(state.folder)

    def workspace(self, state: ReaderState, branch: str | None, cursor: Any) -> str:
        """A log stays where its first part went, whatever has become of its folder since."""
        if not self.routes(state):
            return self.default
        database = self.store.database
        if cursor and cursor.get("workspace"):
            return current_name(database, cursor["workspace"])
        check_name("the recorded folder", state.folder)
        return current_name(
            database, self.store.places.workspace(storable(str(state.folder)), branch)
        )

    def excludes(self, state: ReaderState, branch: str | None, workspace: str) -> bool:
        if not self.exclude:
            return False
        folder = storable(str(state.folder or ""))
        own = [folder, self.store.places.workspace(folder, branch)] if folder else []
        return is_excluded(self.exclude, workspace, *own)

    def session_name(self, path: Path, stem: str) -> str:
        """The file's name, with a suffix if another file that is still there has that name."""
        for other, cursor in cursors.namesakes(self.store.database, self.default, stem).items():
            is_namesake = cursor.get("name", Path(other).stem) == stem and Path(other).is_file()
            if is_namesake and not filecmp.cmp(other, path, shallow=False):
                return f"{stem}-{handle(str(path.resolve()))[:6]}"
        return stem
