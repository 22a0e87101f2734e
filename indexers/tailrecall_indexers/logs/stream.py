"""A log's records as a host hands them over, in place of its file."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from tailrecall_indexers.logs.log import READERS, Reading
from tailrecall_indexers.logs.parsing import Position
from tailrecall_indexers.logs.reader import ReaderState, read_record
from tailrecall_indexers.text.redaction import Redactor


class Stream:
    """A `Source` for records that a host hands over, the first of which has the number `start`.

    Records that were read before are skipped. If there is a gap before `start`, all are skipped.
    """

    resumed = True
    is_from_start = False

    def __init__(
        self, format: str, start: int, records: Sequence[Any], redact: Redactor, cursor: Any
    ) -> None:
        state = ReaderState(**cursor["state"]) if cursor else ReaderState("stream")
        self.reader = READERS[format](state, redact)
        self.position = Position(line=cursor["count"] if cursor else 0)
        self._new = records[self.position.line - start :] if start <= self.position.line else []
        self.unchanged = not self._new

    def __iter__(self) -> Iterator[Reading]:
        for line, record in enumerate(self._new, self.position.line + 1):
            self.position = Position(line=line)
            yield Reading(line, *read_record(self.reader, record, line))

    def cursor(self, *, finished: bool) -> Any:
        return {"count": self.position.line, "state": asdict(self.reader.state)}
