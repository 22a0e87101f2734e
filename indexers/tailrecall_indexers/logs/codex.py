"""Codex rollouts: current ones wrap each record in `payload`, early ones do not."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.logs.reader import Item, Json, Reader, text_blocks, text_of

_BOILERPLATE = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>"),
    *("<turn_aborted>", "<subagent_notification>", "<hook_prompt", "<recommended_plugins>"),
)
_IDE_REQUEST = "## My request for Codex:\n"
_FOLDER = re.compile(r"<cwd>(.+?)</cwd>|Current working directory: (.+)")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")


class Codex(Reader):
    format = "codex"

    @staticmethod
    def recognises(record: Json) -> bool:
        wrapped = record.get("type") in ("session_meta", "response_item") and "payload" in record
        bare = record.get("type") in _CALLS or (
            record.get("type") == "message" and "role" in record
        )
        return wrapped or bare or "record_type" in record or _is_early_header(record)

    def read(self, record: Json, line: int) -> Iterator[Item]:
        if _is_early_header(record) or record.get("type") == "session_meta":
            yield from self._start(record.get("payload", record))
        elif "record_type" not in record:
            self.set_time(record.get("timestamp") or self.state.extra.get("started"))
            # Few records have ids, and a rollout only grows: their count is a stable one.
            count = self.state.extra["count"] = self.state.extra.get("count", 0) + 1
            if record["type"] == "compacted":
                yield self.change(str(count), Compacted())
            elif record["type"] == "response_item" or "payload" not in record:
                yield from self._item(record.get("payload", record), str(count))

    def _start(self, meta: Json) -> Iterator[Item]:
        if "started" in self.state.extra:  # a fork repeats its parent's header after its own
            return
        self.state.session = meta["id"]
        self.state.folder = meta.get("cwd")
        self.state.delegated = isinstance(meta.get("source"), dict) and "subagent" in meta["source"]
        self.state.extra["started"] = meta.get("timestamp")
        yield from self.describe(branch=(meta.get("git") or {}).get("branch"))

    def _item(self, item: Json, id: str) -> Iterator[Item]:
        kind = item["type"]
        if kind == "message" and item["role"] in ("user", "assistant"):
            said = filter(None, map(self._own_words, text_blocks(item["content"])))
            yield from self.message(id, item["role"], "\n".join(said))
        elif kind == "message":
            yield from self.packs(id, item["content"])
        elif kind in _CALLS:
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            yield from self.call(id, item.get("call_id", id), item.get("name", "shell"), arguments)
        elif kind == "web_search_call":
            yield from self.call(id, id, "web_search", item.get("action"))
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self.result(id, item["call_id"], *_output(item["output"]))

    def _own_words(self, text: str) -> str:
        if text.lstrip().startswith(_BOILERPLATE):
            if not self.state.folder and (folder := _FOLDER.search(text)):
                self.state.folder = folder[1] or folder[2].strip()
            return ""
        return text.rpartition(_IDE_REQUEST)[2]


def _is_early_header(record: Json) -> bool:
    return {"id", "timestamp"} <= record.keys() and not {"type", "role", "text"} & record.keys()


def _output(output: Any) -> tuple[str, bool]:
    """The text, and whether the command failed."""
    text = text_of(output.get("content", output) if isinstance(output, dict) else output)
    if text.startswith('{"output":'):
        try:
            wrapped = json.loads(text)
            return text_of(wrapped["output"]), bool(wrapped["metadata"]["exit_code"])
        except (ValueError, KeyError, TypeError):  # a tool's own JSON, not Codex's wrapper
            pass
    code = _EXIT_CODE.search(text, 0, 200)
    return text, bool(code and code[1] != "0")
