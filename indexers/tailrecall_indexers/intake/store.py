"""A store's folder: the ledger, the vectors at rest, and each workspace's indexes."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.core.places import Places
from tailrecall_indexers.index.manager import IndexManager
from tailrecall_indexers.index.vector_store import ModelChoice, VectorStore
from tailrecall_indexers.ledger import Database, Ledger
from tailrecall_indexers.ledger.copying import LEDGER
from tailrecall_indexers.text.redaction import Redactor

_OWN_FOLDERS = ("index", "notes")
_OWN_FILES = (f"{LEDGER}*", "vectors", "hooks.log", "service.log")


class Store:
    """An open store, which threads may share. Any number of processes may open the same folder."""

    def __init__(
        self,
        folder: Path,
        model: ModelChoice,
        redact: Redactor,
        vectors: str = "",
        url: str | None = None,
    ) -> None:
        """With `url`, the ledger is in PostgreSQL, and the folder holds what can be rebuilt."""
        self._scratch: TemporaryDirectory[str] | None = None
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            original, folder = folder, folder if url else self._writable(folder)
            _keep_private(folder)
            self.database = Database(url or folder / LEDGER)
        except OSError as error:
            raise StoreError(f"cannot open a store at {folder}: {error.strerror}") from error
        self.database.read_only = str(original) if self._scratch else None
        self.folder, self.url = folder, url
        self.places = Places(folder)
        self.redact = redact
        self.vectors = VectorStore(model, folder, vectors, self.database)
        self._index_managers: dict[str, IndexManager] = {}

    def index_manager(self, workspace: str) -> IndexManager:
        if workspace not in self._index_managers:
            folder = self.folder / "index" / short_id(workspace)
            ledger = Ledger(self.database, workspace)
            index_manager = IndexManager(folder, ledger, self.vectors.model)
            self._index_managers.setdefault(workspace, index_manager)
        return self._index_managers[workspace]

    def close(self) -> None:
        self._index_managers.clear()
        self.database.close()
        if self._scratch:
            self._scratch.cleanup()

    def _writable(self, folder: Path) -> Path:
        """Return the folder, or a temporary copy of the store if it is read-only.

        SQLite and the indexes need to write files even when they are only being read.
        """
        ledger = folder / LEDGER
        if not ledger.exists() or all(os.access(path, os.W_OK) for path in (folder, ledger)):
            return folder
        self._scratch = TemporaryDirectory(prefix="tailrecall-", ignore_cleanup_errors=True)
        for path in filter(Path.exists, (ledger, folder / f"{LEDGER}-wal", folder / "places.json")):
            shutil.copyfile(path, Path(self._scratch.name, path.name))
        return Path(self._scratch.name)


def _keep_private(folder: Path) -> None:
    """Remove group and other permissions from the store's own files and subfolders.

    The folder itself is left as it is, since the user may have made it before the store.
    """
    for name in _OWN_FOLDERS:
        (folder / name).mkdir(mode=0o700, exist_ok=True)
    for path in (path for pattern in (*_OWN_FOLDERS, *_OWN_FILES) for path in folder.glob(pattern)):
        with suppress(FileNotFoundError, PermissionError):  # gone meanwhile, or another user's
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)
