"""Cline's sessions: a list of messages that is rewritten whole, and a description beside it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.logs.reader import Item, Json, Reader, text_blocks, text_of
from tailrecall_indexers.logs.tags import Tags

_HOST_TAGS = Tags("environment_details", "mode_notice", "file_content")
_TYPED = re.compile(r"<(user_input|task|feedback|answer|user_message)\b[^>]*>(.*?)</\1>", re.DOTALL)
_RESULT_OF = re.compile(r"\[(\w+)(?: for '(.*)')?.*\] Result:")
_EXIT = re.compile(r"Command exited with code (\d{1,9})")


class Cline(Reader):
    format = "cline"
    reads_documents = True
    file_name = "api_conversation_history.json"  # the name that the older editor extension uses

    @staticmethod
    def recognises(record: Json) -> bool:
        header = record.get("document")
        return isinstance(header, dict) and {"sessionId", "agent"} <= header.keys()

    def read(self, record: Json, line: int) -> Iterator[Item]:
        if "document" in record:
            yield from self._start(record["document"])
            return
        id = short_id(self.state.session, str(record.get("id", line)))
        role, content = record["role"], record.get("content")
        self.set_milliseconds(record.get("ts"))
        if role == "user":
            yield from self._from_user(id, text_blocks(content))
        elif role == "assistant":
            yield from self.message(id, role, text_of(content))
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_use":
                call = block["id"]
                yield from self.call(
                    f"{id}/{call}", call, block["name"], _arguments(block["input"])
                )
            elif block.get("type") == "tool_result":
                yield from self._result(id, block)

    def _start(self, header: Json) -> Iterator[Item]:
        state, folder = self.state, self.path.absolute().parent if self.path else Path()
        state.session = header.get("sessionId") or folder.name
        state.delegated = header.get("agent", "lead") != "lead"
        about = _json(folder / f"{folder.name}.json") or {}
        tasks = _json(folder / "../../state/taskHistory.json") or ()
        task: Json = next((task for task in tasks if task.get("id") == folder.name), {})
        state.folder = about.get("cwd") or task.get("cwdOnTaskInitialization")
        if state.delegated:
            yield from self.describe(parent=folder.name, relation="subagent")
        else:
            yield from self.describe(title=(about.get("metadata") or {}).get("title"))

    def _from_user(self, id: str, texts: list[str]) -> Iterator[Item]:
        text = _HOST_TAGS.strip("\n".join(texts))
        typed = "\n".join(words.strip() for _, words in _TYPED.findall(text))
        if result := _RESULT_OF.match(text):  # the extension's calls are in the reply's own text
            self.state.calls[id] = [result[1], result[2] and self.label(result[2]), None]
            yield from self.result(f"{id}/result", id, _TYPED.sub("", text[result.end() :]).strip())
        yield from self.message(id, "user", typed if typed or result else text)

    def _result(self, id: str, block: Json) -> Iterator[Item]:
        content, call = block.get("content"), block["tool_use_id"]
        with suppress(ValueError, TypeError):
            content = [parsed] if isinstance(parsed := json.loads(content), dict) else content  # type: ignore[arg-type]
        entries = content if isinstance(content, list) else []
        listed = [entry for entry in entries if "success" in entry]
        said = (entry.get("result") or entry.get("error") for entry in listed)
        text = "\n".join(map(text_of, said)) if listed else text_of(block.get("content"))
        failed = bool(block.get("is_error")) or not all(entry["success"] for entry in listed)
        code = int(found[1]) if failed and (found := _EXIT.search(text)) else None
        if self.state.calls.get(call, [None])[0] == "ask_question" and not failed:
            text = f"<answer>{text}</answer>"  # the form in which Cline's extension logs an answer
        yield from self.result(f"{id}/{call}", call, text, failed, block.get("name"), code)


def _arguments(given: Any) -> Any:
    """Convert Cline's list of commands, or list of one file, to the form that other hosts use."""
    match given:
        case {"commands": [*commands]} if all(isinstance(command, str) for command in commands):
            return {"command": "; ".join(commands)}
        case {"files": [{"path": _} as only]}:
            return only
    return given


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
