"""Read one log file, in whichever format it is, from where the last reading stopped."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import storable
from tailrecall_indexers.logs.atif import Atif
from tailrecall_indexers.logs.chat import Chat
from tailrecall_indexers.logs.claude_code import ClaudeCode
from tailrecall_indexers.logs.codex import Codex
from tailrecall_indexers.logs.dsh import Dsh
from tailrecall_indexers.logs.parsing import Position, records
from tailrecall_indexers.logs.plain import Plain
from tailrecall_indexers.logs.reader import Item, Reader, ReaderState
from tailrecall_indexers.text.redaction import Redactor

_IN_ORDER: tuple[type[Reader], ...] = (Dsh, Plain, ClaudeCode, Atif, Codex, Chat)
READERS = {reader.format: reader for reader in _IN_ORDER}
_PROBE_RECORDS = 200


@dataclass(slots=True)
class Reading:
    """What one record gave."""

    line: int
    items: list[Item] = field(default_factory=list)
    problem: str | None = None


class Log:
    def __init__(self, file: BinaryIO, path: Path, redact: Redactor, cursor: Any = None) -> None:
        self._file = file
        status = os.fstat(file.fileno())
        self._stamp = [status.st_size, status.st_mtime_ns]
        self.unchanged = bool(cursor) and cursor["stamp"] == self._stamp
        self.position = Position(*cursor["position"]) if cursor else Position()
        self.resumed = bool(self.position.offset) and cursor["seal"] == self._seal()
        if self.resumed:
            kind = READERS[cursor["format"]]
            state = ReaderState(**cursor["state"])
        else:
            self.position = Position()
            name = path.name.removesuffix(".zstd").removesuffix(".zst")
            kind, state = self._recognise(), ReaderState(storable(Path(name).stem))
        self.reader = kind(state, redact)
        self._at_position = True

    def __iter__(self) -> Iterator[Reading]:
        for record in records(self._file, self.position):
            reading = Reading(record.line, problem=record.error)
            if record.value is not None:
                reading.items, reading.problem = read_record(self.reader, record.value, record.line)
                self._at_position = False
            if record.resume:
                self.position, self._at_position = record.resume, True
            yield reading

    def cursor(self, *, finished: bool) -> Any:
        """What to resume from, or None where the reader has gone past the last such place."""
        if not (self._at_position or (finished and not self.position.offset)):
            return None
        return {
            "format": self.reader.format,
            "position": list(self.position),
            "state": asdict(self.reader.state),
            "seal": self._seal(),
            "stamp": self._stamp if finished else None,
        }

    def _seal(self) -> str:
        """Tells a log that has grown from one that was rewritten."""
        here, size = self._file.tell(), min(self.position.offset, 4096)
        digest = hashlib.sha256()
        for start in (0, self.position.offset - size):
            self._file.seek(start)
            digest.update(self._file.read(size))
        self._file.seek(here)
        return digest.hexdigest()[:16]

    def _recognise(self) -> type[Reader]:
        error, found_json = None, False
        for record in islice(records(self._file, Position()), _PROBE_RECORDS):
            error = error or (record.error and f"line {record.line}: {record.error}")
            found_json |= record.value is not None
            for reader in _IN_ORDER if isinstance(record.value, dict) else ():
                if reader.recognises(record.value):
                    return reader
        if found_json:
            formats = ", ".join(sorted(READERS))
            raise InputError(f"unknown format: its JSON records are none of {formats}")
        raise InputError(f"unknown format: {error}" if error else "the file is empty")


def read_record(reader: Reader, record: object, line: int) -> tuple[list[Item], str | None]:
    """The record's items, and what was odd about it. Items before the odd part are kept."""
    items: list[Item] = []
    if not isinstance(record, dict):
        return items, f"expected a JSON object, found {type(record).__name__}"
    try:
        items.extend(reader.read(record, line))
    except InputError as error:
        return items, str(error)
    except KeyError as error:
        return items, f"the record has no {error}"
    except (TypeError, AttributeError, IndexError, ValueError, OverflowError, RecursionError):
        return items, f"not the shape of a {reader.format} record"
    return items, None
