"""Append-only arrays: in a file of checksummed records, and in memory."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tailrecall_indexers.core.errors import StoreError

Array = NDArray[Any]

_READ_BYTES = 8 << 20
_UNSORTED_ROWS = 2048


class DamagedIndexError(StoreError):
    """An index does not hold what was written to it."""


class RecordFile:
    """Fixed-size records. Callers hold the index's lock while they append."""

    def __init__(self, path: Path, fields: list[Any]) -> None:
        self.path = path
        self._fields = [field[0] for field in fields]
        self.dtype = np.dtype([*fields, ("check", "<u4")], align=True)

    def __len__(self) -> int:
        """Whole records: a torn last one does not count, and the next append overwrites it."""
        try:
            return self.path.stat().st_size // self.dtype.itemsize
        except FileNotFoundError:
            return 0

    def blank(self, count: int) -> Array:
        return np.zeros(count, self.dtype)

    def write(self, at: int, columns: Array | Mapping[str, Any]) -> None:
        """Put records at position `at`, and drop whatever an interrupted writer left there.

        `columns` gives each field's values by its name, as an array of records also does.
        """
        # Filled field by field, so that the padding is zeros and not whatever the memory held.
        records = self.blank(len(columns[self._fields[0]]))
        for name in self._fields:
            records[name] = columns[name]
        records["check"] = self._sums(records)
        with self.path.open("ab") as file:
            if file.tell() != at * self.dtype.itemsize:  # Windows refuses this for a mapped file
                file.truncate(at * self.dtype.itemsize)
            file.write(records.tobytes())
            file.flush()
            os.fsync(file.fileno())

    def read(self, start: int, stop: int) -> Iterator[Array]:
        if stop > len(self):
            raise DamagedIndexError(f"{self.path.name} is too short")
        size = self.dtype.itemsize
        for first in range(start, stop, _READ_BYTES // size):
            count = min(stop - first, _READ_BYTES // size)
            records = np.fromfile(self.path, self.dtype, count, offset=first * size)
            if (self._sums(records) - records["check"] != records["check"]).any():
                raise DamagedIndexError(f"{self.path.name} fails its checksum")
            yield records

    def mapped(self, count: int) -> Array:
        return np.asarray(np.memmap(self.path, self.dtype, "r", shape=(count,)))

    def _sums(self, records: Array) -> Array:
        words = records.view("<u4").reshape(len(records), self.dtype.itemsize // 4)
        sums: Array = words.sum(axis=1, dtype=np.uint32) + np.uint32(1)  # so that zeros fail
        return sums


class Column:
    """An array that grows without being copied each time."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: Array = np.empty(0, dtype)
        self.values: Array = self._buffer

    def extend(self, values: Array) -> None:
        start, stop = len(self.values), len(self.values) + len(values)
        if stop > len(self._buffer):
            self._buffer = np.resize(self._buffer, stop + stop // 2)
        self._buffer[start:stop] = values
        self.values = self._buffer[:stop]


class Lookup:
    """Finds the rows of a growing column that hold given values, without reading all of it."""

    def __init__(self) -> None:
        self._sorted: tuple[Array, Array] = np.empty(0, np.int64), np.empty(0, np.int32)

    def rows(self, column: Array, wanted: Array) -> Array:
        """In ascending order."""
        values, order = self._sorted
        if len(column) - len(order) > max(_UNSORTED_ROWS, len(order) // 64):
            order = np.argsort(column).astype(np.int32)
            values, _ = self._sorted = column[order], order
        wanted = distinct(wanted)
        starts, stops = values.searchsorted(wanted), values.searchsorted(wanted, "right")
        older = np.sort(order[ranges(starts, stops)[0]])
        if len(column) == len(order):
            return older.astype(np.int64)
        newer = len(order) + np.flatnonzero(np.isin(column[len(order) :], wanted))
        return np.concatenate([older, newer])


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """The numbers of all those ranges, one range after another, and for each which it is from."""
    counts = stops - starts
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owners)) + (stops - counts.cumsum())[owners], owners


def distinct(*arrays: Array) -> Array:
    """The arrays' different values, sorted. `np.unique` hashes, which takes ten times as long."""
    values = np.sort(np.concatenate(arrays))
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])
