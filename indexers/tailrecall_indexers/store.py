"""A store's folder: the ledger, the vectors at rest, and each workspace's indexes."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from tailrecall_indexers.errors import ModelError, StoreError
from tailrecall_indexers.hashing import handle
from tailrecall_indexers.index.follower import Follower
from tailrecall_indexers.ledger import Database, Ledger
from tailrecall_indexers.models import prepared
from tailrecall_indexers.redaction import Redactor

if TYPE_CHECKING:  # ONNX Runtime and LanceDB are slow to import, and words need neither
    from tailrecall_indexers.models.embedder import Embedder
    from tailrecall_indexers.models.runtime import Matrix
    from tailrecall_indexers.vector_table import VectorTable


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
        self.model_name = model_name
        self.redact = redact
        self._model: prepared.Prepared | None = None
        self._followers: dict[str, Follower] = {}
        self._remote = vectors if "://" in vectors else None
        self._vectors = (
            folder / Path("vectors" if self._remote else vectors or "vectors").expanduser()
        )
        self._table: VectorTable | None = None
        self._loading = threading.Lock()

    def follower(self, workspace: str) -> Follower:
        if workspace not in self._followers:
            folder = self.folder / "index" / handle(workspace)
            follower = Follower(folder, Ledger(self.database, workspace), self.model)
            self._followers.setdefault(workspace, follower)
        return self._followers[workspace]

    def model(self) -> prepared.Prepared | None:
        """The embedding model, if this machine has it prepared. Never downloads."""
        if self._model is None and self.model_name:
            self._model = prepared.find(self.model_name)
        return self._model

    def prepare_model(self) -> prepared.Prepared:
        if not self.model_name:
            raise ModelError("the settings name no embedding model")
        return self.model() or prepared.prepare(self.model_name, "embedding")

    def embedder(self) -> "Embedder":
        from tailrecall_indexers.models import embedder

        with self._loading:
            return embedder.load(self.prepare_model())

    def query_vector(self, text: str, max_tokens: int) -> "Matrix":
        return self.embedder().query(text, max_tokens)

    @contextmanager
    def vector_table(self) -> Iterator["VectorTable"]:
        """The model's vectors at rest, for one user at a time."""
        from tailrecall_indexers.vector_table import VectorTable

        key = self.prepare_model().key
        with self._at_rest() as location:
            self._table = self._table or VectorTable(location, key)
            yield self._table

    def erase_vectors(self, hashes: Sequence[int]) -> None:
        """From every model's table, and from its old versions."""
        if hashes and (self._remote or self._vectors.exists()):
            from tailrecall_indexers.vector_table import erase

            with self._at_rest() as location:
                self._table = None
                erase(location, hashes)

    def has_vectors(self) -> bool:
        """Whether the model is here and may have vectors at rest, without importing LanceDB."""
        model = self.model()
        return model is not None and bool(
            self._remote or (self._vectors / f"{model.key}.lance").exists()
        )

    @contextmanager
    def _at_rest(self) -> Iterator[str]:
        location = self._remote or str(self._vectors)
        local = FileLock(self._vectors / "embed.lock")
        try:
            with self.database.lock("vectors") if self._remote else local:
                yield location
        except (OSError, RuntimeError, ValueError) as error:  # as LanceDB reports storage faults
            self._table = None
            raise StoreError(f"cannot use the vectors at {location}: {error}") from error

    def close(self) -> None:
        self._followers.clear()
        self.database.close()
