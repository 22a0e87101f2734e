"""Qwen Code's chats: Claude Code's envelope around the Gemini API's parts."""

import re
from collections.abc import Iterator
from pathlib import Path

from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.logs import parts
from tailrecall_indexers.logs.reader import Item, Json, Reader, RecordKey, ancestry


class QwenCode(Reader):
    format = "qwen-code"
    copies_ids = True
    left_out = re.compile("goal_runtime|cron|realtime_message")

    @staticmethod
    def recognises(record: Json) -> bool:
        message = record.get("message")
        is_its_own = "systemPayload" in record or (isinstance(message, dict) and "parts" in message)
        return is_its_own and {"uuid", "sessionId"} <= record.keys()

    def copied_from(self, record: Json) -> Path | None:
        origin = record.get("forkedFrom")
        if not (self.path and isinstance(origin, dict)):
            return None
        return self.path.parent / f"{origin.get('sessionId')}.jsonl"

    def read(self, record: Json, line: int) -> Iterator[Item]:
        state, id, kind, main = self.state, record["uuid"], record["type"], record["sessionId"]
        state.folder = state.folder or record.get("cwd")
        state.delegated = bool(record.get("isSidechain"))
        state.session = f"{main}/{record.get('agentId', 'subagent')}" if state.delegated else main
        lineage = {"parent": main, "relation": "subagent"} if state.delegated else {}
        self.set_time(record.get("timestamp"))
        yield from self.visit(record.get("cwd"))
        yield from self.describe(branch=record.get("gitBranch"), **lineage)
        yield RecordKey(state.session, id)
        content, subtype = (record.get("message") or {}).get("parts"), record.get("subtype")
        if kind == "system":
            yield from self._system(record, line)
        elif kind == "user" and subtype in (None, "mid_turn_user_message"):
            yield from parts.read_prompt(self, id, content)
        elif kind == "user" and subtype == "notification":  # of a subagent in the background
            yield from self.report(id, parts.text_in(content))
        elif kind in ("assistant", "tool_result"):
            text = parts.text_in(content)
            if kind == "assistant":
                yield from self.message(id, "assistant", text)
            for part in parts.parts_of(content):
                yield from self._operation(id, part, record.get("toolCallResult") or {})
        else:
            yield from self.pass_over(subtype or kind)

    def _system(self, record: Json, line: int) -> Iterator[Item]:
        id, subtype, said = record["uuid"], record.get("subtype"), record.get("systemPayload")
        if subtype == "chat_compression":
            yield self.change(id, Compacted())
        elif subtype == "custom_title":
            yield from self.describe(title=said["customTitle"])  # type: ignore[index]
        elif subtype == "parent_session":
            yield from self.describe(parent=said["parentSessionId"], relation="subagent")  # type: ignore[index]
        elif subtype == "rewind":
            parents = {e.get("uuid", ""): e.get("parentUuid") for e in self.earlier_records(line)}
            yield from self.rewind(id, ancestry(parents, record.get("parentUuid")))

    def _operation(self, id: str, part: Json, summary: Json) -> Iterator[Item]:
        if call := part.get("functionCall"):
            key, name, arguments = call.get("id") or call["name"], call["name"], call.get("args")
            if name == "tool_call":  # a tool that is not declared is called through this one
                name, arguments = arguments.get("name", name), arguments.get("arguments")
            yield from self.call(f"{id}/{key}", key, name, arguments)
        elif result := part.get("functionResponse"):
            key, name = result.get("id") or result["name"], result.get("name")
            text, failed, code = parts.outcome(result["response"])
            failed |= summary.get("status") == "error"
            yield from self.result(f"{id}/{key}", key, text, failed, name, code)
