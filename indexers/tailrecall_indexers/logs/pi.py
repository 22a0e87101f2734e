"""pi's sessions, whose entries form a tree."""

import re
from collections.abc import Iterator
from pathlib import Path

from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.logs.reader import Item, Json, Reader, ancestry, text_of

_EXIT = re.compile(r"^Command exited with code (\d{1,9})$", re.MULTILINE)
_SKILL = re.compile(r'\A<skill name="([^"]*)"[^>]*>\n.*?\n</skill>\s*', re.DOTALL)


class Pi(Reader):
    format = "pi"
    copies_ids = True
    left_out = re.compile(
        r"(?:model|thinking_level)_change|usage|label|custom|context_edit|branch_summary|system"
        r"|hookMessage|(?:branch|compaction)Summary"
    )

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session" and {"id", "cwd", "timestamp"} <= record.keys()

    def copied_from(self, record: Json) -> Path | None:
        parent = record.get("parentSession")
        return Path(parent) if isinstance(parent, str) else None

    def read(self, record: Json, line: int) -> Iterator[Item]:
        kind, id = record["type"], _id(record, line)
        self.set_time(record.get("timestamp"))
        if kind == "session":
            self.state.session, self.state.folder = record["id"], record.get("cwd")
            yield from self.describe()
            return
        yield from self._follow(record, id, line)
        if kind == "message":
            yield from self._message(id, record["message"])
        elif kind == "custom_message":
            yield from self.packs(id, record["content"])
        elif kind == "compaction":
            yield self.change(id, Compacted(keep_from=self._first_kept(record, line)))
        elif kind == "session_info":
            yield from self.describe(title=record.get("name"))
        else:
            yield from self.pass_over(kind)

    def _follow(self, record: Json, id: str, line: int) -> Iterator[Item]:
        """Yield a `Rewind` if this entry's parent is not the previous entry.

        Such an entry begins a new branch of the tree, or returns to an old one.
        """
        leaf, self.state.extra["leaf"] = self.state.extra.get("leaf"), record.get("id")
        if leaf and record.get("parentId", leaf) != leaf:
            entries = {entry["id"]: entry for entry in self.earlier_records(line) if "id" in entry}
            parents = {key: entry.get("parentId") for key, entry in entries.items()}
            kept = ancestry(parents, record["parentId"])
            yield from self.rewind(id, (_id(entries[key], 0) for key in kept if key in entries))

    def _first_kept(self, compaction: Json, line: int) -> str | None:
        entries = list(self.earlier_records(line))
        ids = [entry.get("id") for entry in entries]
        first = compaction.get("firstKeptEntryId")
        rest = entries[ids.index(first) :] if first and first in ids else []
        said = (entry for entry in rest if entry.get("message", {}).get("role") == "user")
        return next((_id(entry, 0) for entry in said), None)

    def _message(self, id: str, message: Json) -> Iterator[Item]:
        role, content = message["role"], message.get("content")
        if role == "user":
            yield from self.message(id, role, _SKILL.sub(r"/skill:\1 ", text_of(content)).strip())
        elif role == "assistant":
            yield from self.message(id, role, text_of(content))
            for block in content if isinstance(content, list) else ():
                if block.get("type") == "toolCall":
                    call, arguments = block["id"], block.get("arguments")
                    yield from self.call(f"{id}/{call}", call, block["name"], arguments)
        elif role == "toolResult":
            text, failed = text_of(content), bool(message.get("isError"))
            code = int(codes[-1]) if failed and (codes := _EXIT.findall(text)) else None
            call, tool = message["toolCallId"], message.get("toolName")
            yield from self.result(id, call, text, failed, tool, code)
        elif role != "bashExecution":
            yield from self.pass_over(role)
        elif not message.get("excludeFromContext"):  # `!!` hides a command from the model
            command, output = message["command"], message.get("output", "")
            yield from self.typed_command(id, command, output, message.get("exitCode"))


def _id(entry: Json, line: int) -> str:
    """Return an event id hashed from the entry's id and timestamp, which a fork's copy shares.

    pi's own id is too short to identify a copy by itself.
    """
    return short_id(str(entry.get("id", line)), str(entry.get("timestamp")))
