"""One model's vectors for one workspace: compact codes to search, finer vectors to rescore."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tailrecall_indexers.index.records import Array, Column, RecordFile

_SCALE = 32767
EXACT_ROWS = 2048  # up to here, scoring every vector is as quick as going through codes
_OVERSAMPLING = 4


def packed(vectors: Array) -> Array:
    return np.round(vectors * _SCALE).astype(np.int16)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Idle OpenMP threads spin for a while, which doubles the time to embed the next query."""
    import faiss  # small workspaces never pay for this import

    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(threads)


class VectorIndex:
    def __init__(self, folder: Path, model_key: str, dimensions: int) -> None:
        self._fields = [("passage", "<i4"), ("scale", "<f4"), ("vector", "i1", (dimensions,))]
        self._file = RecordFile(folder / f"vectors-{model_key}.bin", self._fields)
        self._records = self._file.blank(0)
        self._coding = threading.Lock()
        self._passages = Column(np.int32)
        self._rows = Column(np.int32)
        self._codes: Any = None
        self.centre: Array = np.zeros(dimensions, np.float32)

    def __len__(self) -> int:
        return len(self._passages.values)

    @property
    def rows(self) -> Array:
        """For each passage, the row of its vector, or -1."""
        return self._rows.values

    @property
    def behind(self) -> bool:
        return len(self._file) != len(self)

    def append(self, passages: Array, vectors: Array) -> None:
        """`vectors` are packed. A byte for each dimension moves a cosine by about 0.001."""
        steps = np.abs(vectors).max(axis=1).clip(min=1) / np.float32(127)
        rounded = np.round(vectors / steps[:, None])
        columns = {"passage": passages, "scale": steps / _SCALE, "vector": rounded}
        self._file.write(len(self._file), columns)

    def copy_to(self, folder: Path, numbers: Array) -> None:
        """`numbers` has each passage's number in that folder's catalog, or -1 to leave it out."""
        copy = RecordFile(folder / self._file.path.name, self._fields)
        for records in self._file.read(0, len(self)):
            records["passage"] = numbers[records["passage"]]
            copy.write(len(copy), records[records["passage"] >= 0])

    def load(self, passages: int) -> None:
        """Take in the rows that were written since, given how many passages there are."""
        self._rows.extend(np.full(passages - len(self.rows), -1))
        start, stop = len(self), len(self._file)
        if start == stop:
            return
        for records in self._file.read(start, stop):
            self.rows[records["passage"]] = np.arange(len(self), len(self) + len(records))
            self._passages.extend(records["passage"])
        self._records = self._file.mapped(stop)
        # Taken from a fixed sample, the centre is the same in every process that has these rows.
        if start < EXACT_ROWS:
            self.centre = _unit(self._records[:EXACT_ROWS]).mean(axis=0)

    def cosines(self, query: Array, rows: Array) -> Array:
        """Rounded, so that they do not depend on how the product was summed."""
        # einsum stays on this thread, where BLAS would wake others and leave them spinning.
        vectors = self._records["vector"][rows].astype(np.float32)
        products: Array = np.einsum("ij,j->i", vectors, query) * self._records["scale"][rows]
        return products.round(5)

    def search(self, query: Array, limit: int, among: Array | None = None) -> tuple[Array, Array]:
        """The nearest passages and their cosines, best first. `among` names rows to scan."""
        if among is None and len(self) > max(EXACT_ROWS, limit * _OVERSAMPLING):
            with _one_thread():
                _, found = self._caught_up_codes().search(query[None], limit * _OVERSAMPLING)
            among = np.sort(found[0][found[0] >= 0])
        rows = np.arange(len(self)) if among is None else among
        cosines, passages = self.cosines(query, rows), self._passages.values[rows]
        best = np.lexsort((passages, -cosines))[:limit]
        return passages[best].astype(np.int64), cosines[best]

    def _caught_up_codes(self) -> Any:
        import faiss

        with self._coding:
            if self._codes is None:
                self._codes = faiss.IndexRaBitQFastScan(len(self.centre), faiss.METRIC_L2)
                self._codes.train(_unit(self._records[:EXACT_ROWS]))
            if self._codes.ntotal < len(self):
                for records in self._file.read(self._codes.ntotal, len(self)):
                    self._codes.add(_unit(records))
            return self._codes


def _unit(records: Array) -> Array:
    vectors: Array = records["vector"] * records["scale"][:, None]
    return vectors
