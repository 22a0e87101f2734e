"""Vectors at rest: one LanceDB table for each model, keyed by content hash."""

import re
import warnings
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# Unit vectors as 16-bit integers: half the size of float32, and within 0.00002 of it.
Packed = NDArray[np.int16]

_MAX_VERSIONS = 32
_CACHE_BYTES = 1 << 20
_FRAGMENT_ROWS = 16_384  # a fuller fragment is left alone, so that compacting rewrites little
_MODEL_KEY = re.compile(r"[a-z2-7]{16}")


class VectorTable:
    """Callers hold the store's embedding lock while they write."""

    def __init__(self, location: str, model_key: str) -> None:
        # LanceDB caches each version that it has seen, and by default up to a gigabyte of them.
        caches = lancedb.Session(_CACHE_BYTES, _CACHE_BYTES)
        always = timedelta(0)
        self._database = lancedb.connect(location, read_consistency_interval=always, session=caches)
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

    def compact(self, *, purging: bool = False) -> None:
        """Merge fragments and drop old versions, which LanceDB never does by itself.

        Files that no version names may be another writer's, so only a purge deletes those.
        """
        if self._open():
            # It warns of other readers and writers, which the lock rules out.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self._table.optimize(
                    cleanup_older_than=timedelta(0),
                    delete_unverified=purging,
                    compaction_options={"target_rows_per_fragment": _FRAGMENT_ROWS},
                )
        self.untidy = False

    def _open(self) -> bool:
        if self._table is None and self._name in _tables(self._database):
            self._table = self._database.open_table(self._name)
        return self._table is not None


def erase(location: str, hashes: Sequence[int] | None) -> None:
    """Remove the vectors with these hashes, or all, from each of tailrecall's tables at `location`.

    LanceDB leaves a deleted row in its data file, so a table that has any is rewritten whole.
    """
    database, going = lancedb.connect(location), "true" if hashes is None else _among(hashes)
    for name in filter(_MODEL_KEY.fullmatch, _tables(database)):
        if not _is_ours((table := database.open_table(name)).schema):
            continue
        if table.count_rows(going):
            kept = table.search().where(f"NOT {going}").limit(None).to_batches()
            table.add(kept, mode="overwrite")
        VectorTable(location, name).compact(purging=True)


def _tables(database: Any) -> Iterator[str]:
    page = database.list_tables()
    yield from page.tables
    while page.page_token:
        yield from (page := database.list_tables(page_token=page.page_token)).tables


def _is_ours(schema: pa.Schema) -> bool:
    """Other programs may keep their tables in the same place."""
    if schema.names != ["hash", "packed"]:
        return False
    hash, packed = schema.types
    return bool(hash == pa.int64() and getattr(packed, "value_type", None) == pa.int16())


def _among(hashes: Sequence[int]) -> str:
    return f"hash IN ({','.join(str(int(value)) for value in hashes)})"
