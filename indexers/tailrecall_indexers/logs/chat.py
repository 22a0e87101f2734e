"""Lists of chat messages, in OpenAI's style or Anthropic's."""

import json
from collections.abc import Iterator
from dataclasses import replace

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import handle
from tailrecall_indexers.logs.blocks import read_content
from tailrecall_indexers.logs.reader import Json, Reader, text_of


class Chat(Reader):
    format = "openai-chat"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "role" in record and ("content" in record or "tool_calls" in record)

    def read(self, record: Json, line: int) -> Iterator[Event]:
        extra = self.state.extra
        if "document" in record:  # a file may hold several conversations
            count = extra["documents"] = extra.get("documents", 0) + 1
            first = extra.setdefault("first", self.state.session)
            self.state.session, extra["chain"] = first if count == 1 else f"{first}-{count}", ""
            return
        for event in self._events(record):
            # Messages have no ids. A chain of hashes gives each one that holds as the list grows,
            # and that differs between two conversations saved under one file name.
            said = json.dumps([event.role, event.tool, self._redact(event.text)])
            extra["chain"] = handle(extra.get("chain", ""), said)
            if event.is_call:  # its result will name it by this id
                for call in self.state.calls.values():
                    call[2:] = [extra["chain"]] if call[2:] == ["-"] else call[2:]
            yield replace(event, id=extra["chain"])

    def _events(self, message: Json) -> Iterator[Event]:
        role, content, name = message["role"], message.get("content"), message.get("name")
        if role in ("tool", "function"):
            call = message.get("tool_call_id") or name or ""
            yield from self.result("-", call, text_of(content), tool=name)
        elif role in ("user", "assistant"):
            yield from read_content(self, "-", role, content, name)
            legacy = (
                [{"function": message["function_call"]}] if message.get("function_call") else []
            )
            for call in message.get("tool_calls") or legacy:
                function = call.get("function") or call["custom"]
                tool, arguments = function["name"], function.get("arguments", function.get("input"))
                yield from self.call("-", call.get("id") or tool, tool, arguments)
        elif role not in ("system", "developer"):
            raise InputError(f"unknown role {role!r:.40}")
