"""Read rows straight out of a SQLite file's pages, whatever has become of the rest of it.

SQLite gives up on a table at its first bad page, and on the file if that is the first. Its shell
has `.recover`, but that fails in Debian's and conda-forge's builds, which lack `sqlite_dbpage`.
The format is at https://sqlite.org/fileformat2.html.
"""

import mmap
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_MAGIC = b"SQLite format 3\0"
_USUAL_PAGE = 4096
_TABLE_LEAF = 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_WAL_HEADER, _FRAME_HEADER = 32, 24

Place = tuple[int, int]  # a page, and where a row begins in it


class Pages:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            is_empty = not path.stat().st_size
            self._data = b"" if is_empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        has_header = self._data[: len(_MAGIC)] == _MAGIC
        self._size = int.from_bytes(self._data[16:18]) if has_header else _USUAL_PAGE
        self._size = self._size if self._size >= 512 else _USUAL_PAGE
        self._newer = self._committed(Path(f"{path}-wal"))

    def close(self) -> None:
        if isinstance(self._data, mmap.mmap):
            self._data.close()

    def rows(self) -> Iterator[tuple[Place, int, list[Any]]]:
        """Every row of every table that can be read whole, with its rowid."""
        last = max(len(self._data) // self._size, *self._newer, 0)
        for number in sorted({*range(2, last + 1)} - self._free()):
            if (page := self._page(number))[:1] == bytes([_TABLE_LEAF]):
                count = min(int.from_bytes(page[3:5]), self._size // 2 - 4)
                for start in struct.unpack_from(f">{count}H", page, 8):
                    with suppress(ValueError, IndexError, struct.error):
                        yield (number, start), *self.row((number, start))

    def row(self, place: Place) -> tuple[int, list[Any]]:
        page = self._page(place[0])
        length, at = _varint(page, place[1])
        rowid, at = _varint(page, at)
        here = self._bytes_on_its_page(length)
        parts, link = [page[at : at + here]], page[at + here : at + here + 4]
        left = length - here
        if length > len(self._data) + len(self._newer) * self._size:
            raise ValueError("no row is longer than its file")
        while left > 0:
            if not (overflow := self._page(int.from_bytes(link))):
                raise ValueError("the row breaks off")
            link, left = overflow[:4], left - (self._size - 4)
            parts.append(overflow[4:])
        return rowid, _values(b"".join(parts)[:length])

    def _bytes_on_its_page(self, length: int) -> int:
        most, least = self._size - 35, (self._size - 12) * 32 // 255 - 23
        even = least + (length - least) % (self._size - 4)
        if length <= most:
            return length
        return even if even <= most else least

    def _page(self, number: int) -> bytes:
        start = (number - 1) * self._size
        page = self._newer.get(number, b"")
        if not page and number:
            page = self._data[start : start + self._size]
        return page if len(page) == self._size else b""

    def _free(self) -> set[int]:
        """Return the numbers of the free pages, which can still hold deleted or outdated rows."""
        free, first = set[int](), self._page(1)
        trunk = int.from_bytes(first[32:36]) if first.startswith(_MAGIC) else 0
        while trunk not in free and (page := self._page(trunk)):
            count = min(int.from_bytes(page[4:8]), self._size // 4 - 2)
            free.update((trunk, *struct.unpack_from(f">{count}I", page, 8)))
            trunk = int.from_bytes(page[:4])
        return free

    def _committed(self, wal: Path) -> dict[int, bytes]:
        """Return, by page number, the newer versions that are committed in the write-ahead log."""
        log, committed, pending = wal.read_bytes() if wal.exists() else b"", {}, {}
        for start in range(_WAL_HEADER, len(log) - self._size, _FRAME_HEADER + self._size):
            frame = log[start : start + _FRAME_HEADER + self._size]
            if frame[8:16] != log[16:24]:  # left over from before the log was started afresh
                break
            pending[int.from_bytes(frame[:4])] = frame[_FRAME_HEADER:]
            if int.from_bytes(frame[4:8]):
                committed.update(pending)
                pending.clear()
        return committed


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[at + 8], at + 9


def _values(record: bytes) -> list[Any]:
    body, at = _varint(record, 0)
    values: list[Any] = []
    header_end = body
    while at < header_end:
        kind, at = _varint(record, at)
        size = _INTEGER_BYTES.get(kind, max(kind - 12, 0) // 2)
        raw, body = record[body : body + size], body + size
        if kind in _INTEGER_BYTES:
            values.append(int.from_bytes(raw, signed=True))
        elif kind >= 12:
            values.append(raw.decode() if kind % 2 else raw)
        else:  # the ledger has no floats
            values.append({8: 0, 9: 1}.get(kind))
    if body != len(record):
        raise ValueError("the row is not as long as it says")
    return values
