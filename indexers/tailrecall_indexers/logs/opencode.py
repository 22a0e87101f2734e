"""OpenCode's messages, each given as one record with its parts and its session's row."""

import re
from collections.abc import Iterator

from tailrecall_indexers.core.hashing import handle
from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.logs.blocks import without_reminders
from tailrecall_indexers.logs.reader import Item, Json, Reader
from tailrecall_indexers.text.frame import packs_in

_UNNAMED = re.compile(r"(?:New|Child) session - \d{4}-")


class OpenCode(Reader):
    format = "opencode"
    copies_ids = True
    left_out = re.compile("step-(?:start|finish)|reasoning|snapshot|patch|file|agent|subtask|retry")

    @staticmethod
    def recognises(record: Json) -> bool:
        return False

    def read(self, record: Json, line: int) -> Iterator[Item]:
        if session := record.get("session"):
            self.state.session, self.state.folder = session["id"], session["directory"]
            self.state.delegated = bool(parent := session["parent_id"])
            title = None if _UNNAMED.match(session["title"]) else session["title"]
            yield from self.describe(title=title, parent=parent, relation=parent and "subagent")
            return
        message, parts = record["message"], record["parts"]
        id, role = self.id_of(message), message["role"]
        self.set_milliseconds(message["time"]["created"])
        if role == "assistant" and message.get("summary"):
            yield from () if message.get("error") else [self.change(id, Compacted())]
            return
        texts = (each for each in parts if each["type"] == "text" and not each.get("ignored"))
        said = (packs_in(each["text"]) if each.get("synthetic") else each["text"] for each in texts)
        yield from self.message(id, role, "\n".join(filter(None, said)))
        for part in parts:
            if part["type"] == "tool":
                yield from self._operation(f"{id}/{part['callID']}", part["tool"], part["state"])
            elif part["type"] not in ("text", "compaction"):
                yield from self.pass_over(part["type"])

    def id_of(self, message: Json) -> str:
        """A fork gives its copies new ids, and keeps their times. Subagents can start together."""
        own = self.state.session * self.state.delegated
        return handle(own, message["role"], str(message["time"]["created"]))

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
