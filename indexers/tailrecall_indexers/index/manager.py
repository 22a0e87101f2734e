"""Keep a workspace's indexes level with its ledger, and rebuild them when they are damaged."""

import gc
import logging
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.core.files import LOCK_SECONDS
from tailrecall_indexers.index.catalog import content_key
from tailrecall_indexers.index.indexes import Indexes
from tailrecall_indexers.index.records import DamagedIndexError
from tailrecall_indexers.ledger import Ledger
from tailrecall_indexers.models.prepared import Prepared

T = TypeVar("T")

LAYOUT = 9  # raise it when terms, passages, highlights or the catalog change: indexes then rebuild
_ABANDONED = "abandoned"

log = logging.getLogger("tailrecall")


def indexed_workspaces(store: Path) -> list[str]:
    """Return the sorted names of the workspaces that have an index on this machine."""
    names = (path.read_bytes().decode(errors="replace") for path in store.glob("index/*.built"))
    return sorted(filter(None, names))


class IndexManager:
    def __init__(self, folder: Path, ledger: Ledger, model: Callable[[], Prepared | None]) -> None:
        self._base = folder
        self.ledger = ledger
        self._model = model
        self._indexes: Indexes | None = None
        self._thread_lock = threading.RLock()
        self._file_lock = FileLock(folder.with_suffix(".lock"), timeout=LOCK_SECONDS)

    @property
    def folder(self) -> Path:
        """The index's folder: the base path, with `_` added for each folder that was abandoned."""
        folder = self._base
        while (folder / _ABANDONED).exists():
            folder = folder.with_name(f"{folder.name}_")
        return folder

    def read(self, use: Callable[[Indexes], T], indexes: Indexes | None = None) -> T:
        """Call `use` on the indexes, and again on rebuilt ones if they turn out to be damaged."""
        indexes = indexes or self.current()
        try:
            with indexes.lock.read_lock():
                return use(indexes)
        except DamagedIndexError as damage:
            with self.exclusive():
                self._discard(f"damaged ({damage})")
        indexes = self.current()
        with indexes.lock.read_lock():
            return use(indexes)

    def current(self, upto: int | None = None) -> Indexes:
        """Indexes that hold every event, or at least the first `upto`."""
        version, indexes = self.ledger.version(), self._indexes
        needed = version.events if upto is None else upto
        if (
            indexes is not None
            and len(indexes.catalog.events) >= needed
            and indexes.stamp == self._stamp(version.generation)
            and indexes.model == self._model()
            and not (indexes.vectors is not None and indexes.vectors.behind)
        ):
            return indexes
        with self.exclusive():
            try:
                return self._catch_up(upto)
            except DamagedIndexError as damage:
                self._discard(f"damaged ({damage})")
            try:
                return self._catch_up(upto)
            except DamagedIndexError as damage:  # one that was just made is not the fault
                raise OSError(f"is the disk full? ({damage})") from damage

    def rebuild(self) -> Indexes:
        with self.exclusive():
            self._discard(None)
            return self._catch_up(None)

    def remove(self) -> None:
        with self.exclusive():
            self._discard(None)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """One writer at a time, among threads and processes."""
        try:
            with self._thread_lock, self._file_lock:
                yield
        except OSError as error:
            raise StoreError(f"cannot write the index at {self.folder}: {error}") from error

    def _catch_up(self, upto: int | None) -> Indexes:
        version = self.ledger.version()
        stamp = self._stamp(version.generation)
        if stamp is None:
            # A marker beside the folder says whether there ever was an index.
            lost = self._base.with_suffix(".built").exists() and not self.folder.exists()
            self._discard("missing" if lost else None)
            self.folder.mkdir(parents=True)
            stamp = f"{LAYOUT} {version.generation} {uuid.uuid4().hex}"
            (self.folder / "stamp").write_bytes(stamp.encode())
            self._base.with_suffix(".built").write_bytes(self.ledger.workspace.encode())
        indexes = self._indexes
        if indexes is None or indexes.stamp != stamp:
            indexes = Indexes(self.folder, stamp)
            indexes.load(self._model())
            self._check_against_ledger(indexes)
        else:
            indexes.load(self._model())
        if len(indexes.catalog.events) < (version.events if upto is None else upto):
            indexes.append(self.ledger.follow(len(indexes.catalog.events)))
            indexes.load(self._model())
        self._indexes = indexes
        return indexes

    def _check_against_ledger(self, indexes: Indexes) -> None:
        """A ledger restored from a backup may be shorter than its indexes, or another one."""
        if (last := len(indexes.catalog.events) - 1) >= 0:
            entry = self.ledger.by_seq([last]).get(last)
            if entry is None or content_key(entry) != indexes.catalog.events["content"][last]:
                raise DamagedIndexError("it does not match the ledger")

    def _stamp(self, generation: int) -> str | None:
        """Names this build of the indexes, if it is of today's layout and generation."""
        try:
            stamp = (self.folder / "stamp").read_bytes().decode(errors="replace")
        except FileNotFoundError:
            return None
        return stamp if stamp.startswith(f"{LAYOUT} {generation} ") else None

    def _discard(self, reason: str | None) -> None:
        if reason:
            message = "the index of %s is %s; rebuilding it from the ledger"
            log.warning(message, self.ledger.workspace, reason)
        self._indexes = None
        self._base.with_suffix(".built").unlink(missing_ok=True)
        (self.folder / "stamp").unlink(missing_ok=True)
        for folder in self._base.parent.glob(f"{self._base.name}*/"):
            _remove(folder)


def leftover_indexes(store: Path) -> list[Path]:
    """The files of abandoned indexes that still cannot be deleted."""
    left = []
    for marker in store.glob(f"index/*/{_ABANDONED}"):
        for path in [
            path for path in marker.parent.rglob("*") if path != marker and path.is_file()
        ]:
            try:
                path.unlink()
            except PermissionError:
                left.append(path)
    return left


def _remove(folder: Path) -> None:
    """Windows cannot delete a file that a process has mapped. Its folder is then abandoned."""
    try:
        shutil.rmtree(folder)
    except PermissionError:
        gc.collect()  # this process may be the one, through indexes that it has just let go of
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():
            (folder / _ABANDONED).touch()
