"""A store's embedding model, and that model's vectors at rest."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from filelock import FileLock, Timeout

from tailrecall_indexers.core.errors import ModelError, StoreError
from tailrecall_indexers.core.files import LOCK_SECONDS, cache_folder
from tailrecall_indexers.ledger import Database
from tailrecall_indexers.models import prepared
from tailrecall_indexers.models.interface import Embedder, load_embedder

if TYPE_CHECKING:  # LanceDB is slow to import, and words do not need it
    from tailrecall_indexers.index.vector_table import VectorTable


def harness_vectors() -> Path:
    """Where `eval`, `replay` and `tune` keep vectors between their runs."""
    return cache_folder() / "vectors"


class ModelChoice(NamedTuple):
    """A prefix of None is the model's own."""

    name: str
    query_prefix: str | None = None
    passage_prefix: str | None = None


class VectorStore:
    def __init__(self, model: ModelChoice, store: Path, location: str, database: Database) -> None:
        """`location` is a URL, a folder, or empty for one inside the store."""
        self.model_name, *self._prefixes = model
        self._database = database
        self._model: prepared.Prepared | None = None
        self._remote = location if "://" in location else None
        self._folder = (
            store / Path("vectors" if self._remote else location or "vectors").expanduser()
        )
        self._table: VectorTable | None = None
        self._loading = threading.Lock()
        self._may_renew = True
        self._at_work = store / "embedding.lock"

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Lets every process see that embedding is under way. It keeps nobody out."""
        lock = FileLock(self._at_work, mode=0o600)
        with suppress(Timeout):
            lock.acquire(timeout=0.1)
        try:
            yield
        finally:
            lock.release()

    def is_at_work(self) -> bool:
        try:
            with FileLock(self._at_work, timeout=0, mode=0o600):
                return False
        except OSError as error:  # any other says that the store is read-only
            return isinstance(error, Timeout)

    def model(self) -> prepared.Prepared | None:
        """The embedding model, if this machine has it prepared. Never downloads."""
        if self._model is None and self.model_name:
            found = prepared.find_model(self.model_name)
            self._model = found and found.with_prefixes(*self._prefixes)
        return self._model

    def prepare_model(self) -> prepared.Prepared:
        if not self.model_name:
            raise ModelError("the settings name no embedding model")
        model = self.model() or prepared.prepare(self.model_name, "embedding")
        return model.with_prefixes(*self._prefixes)

    def renew_model(self) -> None:
        """Prepare the model again if an earlier version did. That is tried once in a process."""
        if self._may_renew and self.model() and not prepared.is_current(self.model_name):
            self._may_renew = False
            prepared.prepare(self.model_name, "embedding")
            self._model = self._table = None

    def embedder(self) -> Embedder:
        with self._loading:
            return load_embedder(self.prepare_model())

    @contextmanager
    def table(self) -> Iterator["VectorTable"]:
        """The model's vectors at rest, for one user at a time."""
        from tailrecall_indexers.index.vector_table import VectorTable

        key = self.prepare_model().key
        with self._at_rest() as location:
            self._table = self._table or VectorTable(location, key)
            yield self._table

    def erase(self, hashes: Sequence[int]) -> None:
        """Delete the vectors with these content hashes from every model's table.

        That includes the tables' old versions, and the cache that `eval`, `replay` and `tune` use.
        """
        if hashes:
            self._erase(hashes)
            self._harness_cache._erase(hashes)

    def empty_harness_cache(self) -> None:
        """The tables stay, since a `tune` that is running may have one open."""
        self._harness_cache._erase(None)

    @property
    def _harness_cache(self) -> "VectorStore":
        return VectorStore(ModelChoice(""), harness_vectors().parent, "", self._database)

    def _erase(self, hashes: Sequence[int] | None) -> None:
        if self._remote or self._folder.exists():
            from tailrecall_indexers.index.vector_table import erase

            with self._at_rest() as location:
                self._table = None
                erase(location, hashes)

    def exists(self) -> bool:
        """Whether the model is here and may have vectors at rest, without importing LanceDB."""
        model = self.model()
        return model is not None and bool(
            self._remote or (self._folder / f"{model.key}.lance").exists()
        )

    @contextmanager
    def _at_rest(self) -> Iterator[str]:
        location = self._remote or str(self._folder)
        local = FileLock(self._folder / "embed.lock", timeout=LOCK_SECONDS)
        try:
            if not self._remote:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._database.lock("vectors") if self._remote else local:
                yield location
        except (OSError, RuntimeError, ValueError) as error:  # as LanceDB reports storage faults
            self._table = None
            raise StoreError(f"cannot use the vectors at {location}: {error}") from error
