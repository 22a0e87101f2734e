"""OpenCode's messages, each given as one record with its parts and its session's row."""

import re
from collections.abc import Iterator

from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.logs.blocks import without_reminders
from tailrecall_indexers.logs.reader import Item, Json, Reader, text_of
from tailrecall_indexers.text.frame import packs_in

_UNNAMED = re.compile(r"(?:New|Child) session - \d{4}-")


class OpenCode(Reader):
    format = "opencode"
    copies_ids = True
    left_out = re.compile(
        r"step-(?:start|finish)|reasoning|snapshot|patch|file|agent|subtask|retry|system|\w+-switched"
    )

    @staticmethod
    def recognises(record: Json) -> bool:
        """Return whether the record is an entry of what `opencode export` prints."""
        return isinstance(record.get("info"), dict) and "parts" in record

    def read(self, record: Json, line: int) -> Iterator[Item]:
        if exported := record.get("info"):
            self.state.session = exported.get("sessionID") or self.state.session
            self.state.folder = self.state.folder or (exported.get("path") or {}).get("cwd")
            yield from self.describe()
            record = {"message": exported, "parts": record["parts"]}
        if session := record.get("session"):
            self.state.session, self.state.folder = session["id"], session["directory"]
            self.state.delegated = bool(parent := session["parent_id"])
            title = None if _UNNAMED.match(session["title"] or "") else session["title"]
            yield from self.describe(title=title, parent=parent, relation=parent and "subagent")
            return
        message = record["message"]
        id, role = self.id_of(message), message["role"]
        self.set_milliseconds(message["time"]["created"])
        if role not in ("user", "assistant"):
            yield from self._other(id, role, message)
            return
        parts = record["parts"] if "parts" in record else _parts_within(message)
        if role == "assistant" and message.get("summary"):
            if not message.get("error"):
                yield self.change(id, Compacted())
            return
        texts = (part for part in parts if part["type"] == "text" and not part.get("ignored"))
        said = (packs_in(text["text"]) if text.get("synthetic") else text["text"] for text in texts)
        yield from self.message(id, role, "\n".join(filter(None, said)))
        for part in parts:
            if part["type"] == "tool":
                yield from self._operation(f"{id}/{part['callID']}", part["tool"], part["state"])
            elif part["type"] not in ("text", "compaction"):
                yield from self.pass_over(part["type"])

    def _other(self, id: str, kind: str, message: Json) -> Iterator[Item]:
        """Read one of the kinds of message that OpenCode 2 has besides `user` and `assistant`."""
        if kind == "shell":
            output = message.get("output") or ""
            output = output.get("output", "") if isinstance(output, dict) else output
            yield from self.typed_command(id, message["command"], output, message.get("exit"))
        elif kind == "compaction":
            yield self.change(id, Compacted())
        elif kind == "synthetic":
            yield from self.packs(id, message["text"])
        else:
            yield from self.pass_over(kind)

    def id_of(self, message: Json) -> str:
        """Return an event id made from the message's role and creation time.

        OpenCode's own ids are not used, because a fork's copies get new ids but keep their times.
        A subagent's session is hashed in too, since several subagents can start at one instant.
        """
        own = self.state.session if self.state.delegated else ""
        return short_id(own, message["role"], str(message["time"]["created"]))

    def _operation(self, id: str, tool: str, state: Json) -> Iterator[Item]:
        times = state.get("time") or {}
        if "start" in times:
            self.set_milliseconds(times["start"])
        yield from self.call(id, id, tool, state.get("input"))
        if state["status"] in ("completed", "error"):
            code = (state.get("metadata") or {}).get("exit")
            text = without_reminders(state.get("output") or state.get("error") or "")
            if "end" in times:
                self.set_milliseconds(times["end"])
            failed = state["status"] == "error" or bool(code)
            yield from self.result(f"{id}/result", id, text, failed, exit_code=code)


def _parts_within(message: Json) -> list[Json]:
    """Return the parts of an OpenCode 2 message, in the form that OpenCode 1 uses."""
    if message["role"] == "user":
        return [{"type": "text", "text": message["text"]}]
    return [_tool_part(part) if part["type"] == "tool" else part for part in message["content"]]


def _tool_part(part: Json) -> Json:
    state, times = part["state"], part.get("time") or {}
    time_keys = (("start", "created"), ("end", "completed"))
    said = {
        "output": text_of(state.get("content")),
        "error": (state.get("error") or {}).get("message"),
        "metadata": state.get("metadata") or state.get("structured"),
        "time": {old_key: times[new_key] for old_key, new_key in time_keys if new_key in times},
    }
    return {"type": "tool", "callID": part["id"], "tool": part["name"], "state": state | said}
