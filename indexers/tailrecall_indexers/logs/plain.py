"""The plain event log: JSON Lines, one event a line."""

from collections.abc import Iterator

from tailrecall_indexers.core.events import event_from_json
from tailrecall_indexers.logs.reader import Item, Json, Reader


class Plain(Reader):
    format = "plain"
    is_verbatim = True

    @staticmethod
    def recognises(record: Json) -> bool:
        return "text" in record and ("role" in record or "session" in record)

    def read(self, record: Json, line: int) -> Iterator[Item]:
        yield event_from_json(record)
