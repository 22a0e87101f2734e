"""The forward index: which terms each passage of prose holds, as 32-bit keys.

With it, ranking measures a thousand passages on arrays, and reads the text of only the best few.
"""

from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

import numpy as np

from tailrecall_indexers.index.records import Array, RecordFile, ranges

_WIDTH = 7  # keys in a record, which with its checksum takes 32 bytes. Zeros fill the last one.
BUCKETS = 1 << 18


def term_keys(terms: Iterable[str]) -> list[int]:
    return list(map(crc32, map(str.encode, terms)))


class ForwardIndex:
    def __init__(self, folder: Path) -> None:
        self.file = RecordFile(folder / "terms.bin", [("keys", "<u4", (_WIDTH,))])
        self._records = self.file.blank(0)
        self._waiting: list[int] = []
        self._written = 0
        # How many passages hold a term, by its key modulo `BUCKETS`. Rare terms may share a count.
        self.frequencies = np.zeros(BUCKETS, np.int64)

    def load(self, records: int) -> None:
        if records > len(self._records):
            for some in self.file.read(len(self._records), records):
                self.frequencies += np.bincount(some["keys"].ravel() % BUCKETS, minlength=BUCKETS)
            self._records = self.file.mapped(records)

    def begin(self) -> None:
        """Go on after the last loaded record, and drop what an interrupted writer left."""
        self._waiting, self._written = [], len(self._records)

    def add(self, terms: Iterable[str]) -> int:
        """Take one passage's terms, and return the number of the record that follows them."""
        keys = sorted(set(term_keys(terms)))
        self._waiting += keys + [0] * (-len(keys) % _WIDTH)
        return self._written + len(self._waiting) // _WIDTH

    def flush(self) -> None:
        if self._waiting:
            keys = np.array(self._waiting, np.uint32).reshape(-1, _WIDTH)
            self.file.write(self._written, {"keys": keys})
            self._waiting, self._written = [], self._written + len(keys)

    def keys(self, starts: Array, stops: Array) -> tuple[Array, Array]:
        """The keys in those ranges of records, and for each the number of its range."""
        records, owners = ranges(starts, stops)
        keys = self._records["keys"][records].ravel()
        used = np.flatnonzero(keys)
        return keys[used], owners[used // _WIDTH]
