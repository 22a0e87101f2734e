"""A store's folder: the ledger, the vectors at rest, and each workspace's indexes."""

from pathlib import Path

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.core.hashing import handle
from tailrecall_indexers.core.places import Places
from tailrecall_indexers.index.follower import Follower
from tailrecall_indexers.index.vector_store import VectorStore
from tailrecall_indexers.ledger import Database, Ledger
from tailrecall_indexers.text.redaction import Redactor


class Store:
    """Safe to share between threads. Any number of processes may open the same folder."""

    def __init__(
        self,
        folder: Path,
        model_name: str,
        redact: Redactor,
        vectors: str = "",
        url: str | None = None,
    ) -> None:
        """With `url`, the ledger is in PostgreSQL, and the folder holds what can be rebuilt."""
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.database = Database(url or folder / "ledger.db")
        except OSError as error:
            raise StoreError(f"cannot open a store at {folder}: {error.strerror}") from error
        self.folder = folder
        self.places = Places(folder)
        self.redact = redact
        self.vectors = VectorStore(model_name, folder, vectors, self.database)
        self._followers: dict[str, Follower] = {}

    def follower(self, workspace: str) -> Follower:
        if workspace not in self._followers:
            folder = self.folder / "index" / handle(workspace)
            follower = Follower(folder, Ledger(self.database, workspace), self.vectors.model)
            self._followers.setdefault(workspace, follower)
        return self._followers[workspace]

    def close(self) -> None:
        self._followers.clear()
        self.database.close()
