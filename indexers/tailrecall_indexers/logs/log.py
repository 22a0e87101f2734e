"""Read one log file, in whichever format it is, from where the last reading stopped."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import READING, storable
from tailrecall_indexers.logs.aider import Aider
from tailrecall_indexers.logs.atif import Atif
from tailrecall_indexers.logs.chat import Chat
from tailrecall_indexers.logs.claude_code import ClaudeCode
from tailrecall_indexers.logs.cline import Cline
from tailrecall_indexers.logs.codex import Codex
from tailrecall_indexers.logs.copilot_cli import CopilotCli
from tailrecall_indexers.logs.dsh import Dsh
from tailrecall_indexers.logs.gemini_cli import GeminiCli
from tailrecall_indexers.logs.opencode import OpenCode
from tailrecall_indexers.logs.parsing import Position, records
from tailrecall_indexers.logs.pi import Pi
from tailrecall_indexers.logs.plain import Plain
from tailrecall_indexers.logs.qwen_code import QwenCode
from tailrecall_indexers.logs.reader import Item, Reader, ReaderState, read_record
from tailrecall_indexers.text.redaction import Redactor

_IN_ORDER: tuple[type[Reader], ...] = (
    *(Dsh, Pi, Plain, GeminiCli, QwenCode, ClaudeCode, CopilotCli, Cline, Atif, Codex, OpenCode),
    *(Chat, Aider),
)
READERS = {reader.format: reader for reader in _IN_ORDER}
_PROBE_RECORDS = 200
_PROBE_FOR_ORIGIN = 30


@dataclass(slots=True)
class Reading:
    """The items that one record yielded, and the problem with it if there was one."""

    line: int
    items: list[Item] = field(default_factory=list)
    problem: str | None = None


class Source(Protocol):
    """Gives one log's records, from where the last reading stopped."""

    reader: Reader
    position: Position
    unchanged: bool
    resumed: bool
    is_from_start: bool  # if true, its records may have been archived by an earlier reading

    def __iter__(self) -> Iterator[Reading]: ...

    def cursor(self, *, finished: bool) -> Any: ...


class Log:
    """A `Source` that reads a log file."""

    def __init__(self, file: BinaryIO, path: Path, redact: Redactor, cursor: Any = None) -> None:
        self._file, self._redact = file, redact
        status = os.fstat(file.fileno())
        self._stamp = [status.st_size, status.st_mtime_ns]
        is_current = bool(cursor) and cursor.get("reading") == READING
        self.unchanged = is_current and cursor["stamp"] == self._stamp
        self.position = Position(*cursor["position"]) if cursor else Position()
        self.resumed = is_current and bool(self.position.offset) and cursor["seal"] == self._seal()
        self.is_from_start = not self.resumed or cursor["interrupted"]
        stem = Path(path.name.removesuffix(".zstd").removesuffix(".zst")).stem
        self.name: str = (cursor or {}).get("name") or storable(stem)
        if self.resumed:
            kind, state = READERS[cursor["format"]], ReaderState(**cursor["state"])
        else:
            self.position = Position()
            kind = self._recognise(path.name, cursor and READERS.get(cursor["format"]))
            state = ReaderState(self.name)
        self.reader = kind(state, redact, path)
        self._at_position = True

    def rename(self, session: str) -> None:
        """Set the session's name, for a log that does not give one. Call this before reading."""
        self.name = self.reader.state.session = session

    def copied_from(self) -> Path | None:
        if self.resumed:
            return None
        opening = islice(self.reader.records(self._file, Position()), _PROBE_FOR_ORIGIN)
        origins = (self.reader.copied_from(r.value) for r in opening if isinstance(r.value, dict))
        return next(filter(None, origins), None)

    def from_start(self) -> Iterator[Reading]:
        """Yield all the log's records, using a separate reader so that this one keeps its state."""
        reader = type(self.reader)(ReaderState(self.name), self._redact, self.reader.path)
        for record in reader.records(self._file, Position()):
            yield Reading(record.line, read_record(reader, record.value, record.line)[0])

    def __iter__(self) -> Iterator[Reading]:
        for record in self.reader.records(self._file, self.position):
            reading = Reading(record.line, problem=record.error)
            if record.value is not None:
                self.reader.glued = record.glued
                reading.items, reading.problem = read_record(self.reader, record.value, record.line)
                self._at_position = False
            if record.resume:
                self.position, self._at_position = record.resume, True
            yield reading

    def cursor(self, *, finished: bool) -> Any:
        """Return the cursor to resume from, or None if the reader is not at a resumable point."""
        if not (self._at_position or (finished and not self.position.offset)):
            return None
        return {
            "format": self.reader.format,
            "reading": READING,
            "name": self.name,
            "interrupted": self.is_from_start and not finished,
            "position": list(self.position),
            "state": asdict(self.reader.state),
            "seal": self._seal(),
            "stamp": self._stamp if finished else None,
        }

    def _seal(self) -> str:
        """Return a hash of the first and the last 4 KiB that have been read so far.

        The hash stays the same when the log is appended to, so a change means it was rewritten.
        """
        here, size = self._file.tell(), min(self.position.offset, 4096)
        digest = hashlib.sha256()
        for start in (0, self.position.offset - size):
            self._file.seek(start)
            digest.update(self._file.read(size))
        self._file.seek(here)
        return digest.hexdigest()[:16]

    def _recognise(self, name: str, before: type[Reader] | None) -> type[Reader]:
        """Return the reader class for this log's format.

        The reader that was used `before` is kept if it still recognises the log, because another
        reader would archive the same events a second time.
        """
        if before:
            for record in islice(records(self._file, Position()), _PROBE_RECORDS):
                if isinstance(record.value, dict) and before.recognises(record.value):
                    return before
        for reader in _IN_ORDER:
            if reader.file_name == name or reader.opens(self._file):
                return reader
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
