"""Keep a workspace's indexes level with its ledger, and rebuild them when they are damaged.

Each build of the indexes has a new folder. The one in use is the one that holds a stamp.
"""

import logging
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.core.files import LOCK_SECONDS
from tailrecall_indexers.index.catalog import content_key
from tailrecall_indexers.index.indexes import Indexes
from tailrecall_indexers.index.records import DamagedIndexError
from tailrecall_indexers.index.reindexing import copy_with_changes
from tailrecall_indexers.ledger import Ledger
from tailrecall_indexers.models.prepared import Prepared

T = TypeVar("T")

LAYOUT = 10  # raise it when terms, passages, highlights or the catalog change: indexes then rebuild
_STAMP = "stamp"  # a file with the layout, and the generation of the ledger that was indexed

log = logging.getLogger("tailrecall")


def indexed_workspaces(store: Path) -> list[str]:
    """Return the sorted names of the workspaces that have an index on this machine."""
    names = (path.read_bytes().decode(errors="replace") for path in store.glob("index/*.built"))
    return sorted(filter(None, names))


def remove_old_indexes(store: Path) -> list[Path]:
    """Delete the builds that are no longer in use, and return those that could not be deleted.

    Windows does not let a file be deleted while a process has it mapped. No `rewriting` may be
    under way, since its new build has no stamp yet.
    """
    old = [folder for folder in store.glob("index/*/") if not (folder / _STAMP).exists()]
    for folder in old:
        shutil.rmtree(folder, ignore_errors=True)
    return [folder for folder in old if folder.exists()]


class IndexManager:
    def __init__(self, base: Path, ledger: Ledger, model: Callable[[], Prepared | None]) -> None:
        """The names of this workspace's folders and marker files all begin with `base`."""
        self._base = base
        self.ledger = ledger
        self._model = model
        self._indexes: Indexes | None = None
        self._was_built = base.with_suffix(".built")
        self._thread_lock = threading.RLock()
        self._file_lock = FileLock(base.with_suffix(".lock"), timeout=LOCK_SECONDS)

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
            and _is_stamped(indexes.folder, version.generation)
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

    @contextmanager
    def rewriting(self, seqs: Sequence[int]) -> Iterator[None]:
        """The block rewrites those events in the ledger, which raises its generation by one.

        Afterwards the indexes hold nothing of their old text. Only the part that held it is made
        again, unless something else has changed too.
        """
        with self.exclusive():
            old, generation = None, self.ledger.version().generation
            if self._build_for(generation):
                old = self.current()
            yield
            is_stale = self._builds() and not old  # an earlier rewriting was cut short
            if self.ledger.version().generation == generation and not is_stale:
                return
            with suppress(StoreError, OSError):  # `current` then rebuilds them
                if old and self.ledger.version().generation == generation + 1:
                    copy_with_changes(old, new := self._new_folder(), self.ledger, seqs)
                    self._discard(None, keep=new)
                    self._stamp(new, generation + 1)
            self.current()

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
            raise StoreError(f"cannot write the index in {self._base.parent}: {error}") from error

    def _catch_up(self, upto: int | None) -> Indexes:
        version = self.ledger.version()
        if not (folder := self._build_for(version.generation)):
            self._discard("missing" if self._was_built.exists() and not self._builds() else None)
            self._stamp(folder := self._new_folder(), version.generation)
        indexes = self._indexes
        if indexes is None or indexes.folder != folder:
            indexes = Indexes(folder)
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

    def _builds(self) -> list[Path]:
        return list(self._base.parent.glob(f"{self._base.name}*/"))

    def _build_for(self, generation: int) -> Path | None:
        return next((folder for folder in self._builds() if _is_stamped(folder, generation)), None)

    def _new_folder(self) -> Path:
        folder = self._base.with_name(f"{self._base.name}-{uuid.uuid4().hex[:12]}")
        folder.mkdir(parents=True)
        return folder

    def _stamp(self, folder: Path, generation: int) -> None:
        (folder / _STAMP).write_bytes(_stamp_of(generation))
        self._was_built.write_bytes(self.ledger.workspace.encode())

    def _discard(self, reason: str | None, keep: Path | None = None) -> None:
        if reason:
            message = "the index of %s is %s; rebuilding it from the ledger"
            log.warning(message, self.ledger.workspace, reason)
        self._indexes = None
        self._was_built.unlink(missing_ok=True)
        for folder in set(self._builds()) - {keep}:
            (folder / _STAMP).unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)  # a purge checks that it is gone


def _stamp_of(generation: int) -> bytes:
    return f"{LAYOUT} {generation}".encode()


def _is_stamped(folder: Path, generation: int) -> bool:
    try:
        return (folder / _STAMP).read_bytes() == _stamp_of(generation)
    except FileNotFoundError:
        return False
