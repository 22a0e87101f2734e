"""Vectors at rest: one LanceDB table for each model, keyed by content hash."""

import warnings
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# Unit vectors as 16-bit integers: half the size of float32, and within 0.00002 of it.
Packed = NDArray[np.int16]

_MAX_VERSIONS = 32


class VectorTable:
    """Callers hold the store's embedding lock while they write."""

    def __init__(self, location: str, model_key: str) -> None:
        self._database = lancedb.connect(location, read_consistency_interval=timedelta(0))
        self._name = model_key
        self._table: Any = None
        self.untidy = False

    def get(self, hashes: Sequence[int]) -> dict[int, Packed]:
        if not hashes or not self._open():
            return {}
        found = self._table.search().where(_among(hashes)).limit(None).to_arrow()
        if not len(found):
            return {}
        vectors = found["packed"].combine_chunks().flatten().to_numpy().reshape(len(found), -1)
        return dict(zip(found["hash"].to_pylist(), vectors, strict=True))

    def add(self, hashes: Sequence[int], vectors: Packed) -> None:
        column = pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), vectors.shape[1])
        rows = pa.table({"hash": pa.array(hashes, pa.int64()), "packed": column})
        if not self._open():
            self._table = self._database.create_table(self._name, schema=rows.schema, exist_ok=True)
        self._table.add(rows)
        self.untidy = True
        if self._table.version % _MAX_VERSIONS == 0:
            self.compact()

    def compact(self) -> None:
        """Merge fragments and drop old versions, which LanceDB never does by itself."""
        if self._open():
            # It warns of other readers and writers, which the lock rules out.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self._table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)
        self.untidy = False

    def _open(self) -> bool:
        if self._table is None and self._name in self._database.list_tables().tables:
            self._table = self._database.open_table(self._name)
        return self._table is not None


def erase(location: str, hashes: Sequence[int]) -> None:
    """A deleted row stays in its file until that is rewritten, so the whole table is."""
    database = lancedb.connect(location)
    for name in database.list_tables().tables:
        table = database.open_table(name)
        if table.count_rows(_among(hashes)):
            kept = table.search().where(f"NOT {_among(hashes)}").limit(None).to_batches()
            table.add(kept, mode="overwrite")
        VectorTable(location, name).compact()


def _among(hashes: Sequence[int]) -> str:
    return f"hash IN ({','.join(str(int(value)) for value in hashes)})"
