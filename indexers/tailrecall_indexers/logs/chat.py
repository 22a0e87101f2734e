"""Lists of messages in the style of OpenAI, Anthropic, Gemini or Bedrock, or Responses items."""

import json
from collections.abc import Iterator
from dataclasses import replace

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.logs import responses
from tailrecall_indexers.logs.blocks import read_content
from tailrecall_indexers.logs.reader import DERIVED, Item, Json, Reader, text_of
from tailrecall_indexers.logs.shapes import in_anthropics_form


class Chat(Reader):
    """Reads a list of messages, which have no ids of their own.

    Each event's id is a hash of the conversation up to it, which stays the same as the list grows.
    """

    format = "openai-chat"
    named_by_file = reads_documents = hashes_ids = True

    @staticmethod
    def recognises(record: Json) -> bool:
        return "role" in record and bool({"content", "tool_calls", "parts"} & record.keys())

    def read(self, record: Json, line: int) -> Iterator[Item]:
        extra = self.state.extra
        if "document" in record:  # a file may hold several conversations
            count = extra["documents"] = extra.get("documents", 0) + 1
            first = extra.setdefault("first", self.state.session)
            self.state.session = first if count == 1 else f"{first}-{count}"
            extra["chain"] = ""
            return
        for item in self._message(in_anthropics_form(record)):
            yield self._identified(item) if isinstance(item, Event) else item

    def id_of(self, event: Event) -> str:
        chain = self.state.extra.get("chain", "")
        if event.role == "user" and event.result_of:
            return f"{chain}{DERIVED}reply"
        # The hash of a text with its secret in it would confirm a guess at the secret.
        said = json.dumps([event.role, event.tool, self._redact(event.text)])
        self.state.extra["chain"] = id = short_id(chain, said)
        return id

    def _identified(self, event: Event) -> Event:
        id = self.id_of(event)
        if event.is_call:
            for call in self.state.calls.values():
                if call[2] == event.id:
                    call[2] = id  # the call's result will refer to it by this id
        return replace(event, id=id)

    def _message(self, message: Json) -> Iterator[Item]:
        if "role" not in message and responses.is_item(message):
            yield from responses.read_item(self, "-", message)
            return
        role, content, name = message["role"], message.get("content"), message.get("name")
        if role == "user" and "content" not in message:
            raise InputError("a user's message needs its `content`, or its `parts`")
        if role in ("tool", "function"):
            call = message.get("tool_call_id") or name or ""
            yield from self.result("-", call, text_of(content), tool=name)
        elif role in ("user", "assistant"):
            yield from read_content(self, "-", role, content, name)
            function_call = message.get("function_call")
            legacy = [{"function": function_call}] if function_call else []
            for call in message.get("tool_calls") or legacy:
                function = call.get("function") or call["custom"]
                tool, arguments = function["name"], function.get("arguments", function.get("input"))
                yield from self.call("-", call.get("id") or tool, tool, arguments)
        elif role not in ("system", "developer"):
            raise InputError(f"unknown role {role!r:.40}")
