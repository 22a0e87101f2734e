"""Lists of chat messages, in OpenAI's style or Anthropic's, and of Responses items."""

import json
from collections.abc import Iterator
from dataclasses import replace

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import Event, Role
from tailrecall_indexers.core.hashing import handle
from tailrecall_indexers.logs import responses
from tailrecall_indexers.logs.blocks import MCP_BLOCKS, own_words, read_block, without_reminders
from tailrecall_indexers.logs.reader import (
    DERIVED,
    Item,
    Json,
    Misread,
    Reader,
    text_blocks,
    text_of,
)

# An item, and the text by which it joins the chain of ids. None for one that stays outside it.
Link = tuple[Item, str | None]

# Format 1 left out a text that began with one of these.
_ONCE_DROPPED = (
    *("<command-name>", "<command-message>", "<local-command-", "<bash-notification>"),
    *("<task-notification>", "<ide_opened_file>", "<ide_selection>", "<user-prompt-submit-hook>"),
    *("[Request interrupted by user", "Caveat: The messages below were generated"),
)


class Chat(Reader):
    """Messages have no ids. A chain of hashes gives each one that holds as the list grows.

    The chain is made of what format 1 read, so that stored ids stay as they are.
    """

    format = "openai-chat"
    named_by_file = reads_documents = True

    @staticmethod
    def recognises(record: Json) -> bool:
        return "role" in record and ("content" in record or "tool_calls" in record)

    def read(self, record: Json, line: int) -> Iterator[Item]:
        extra = self.state.extra
        if "document" in record:  # a file may hold several conversations
            count = extra["documents"] = extra.get("documents", 0) + 1
            first = extra.setdefault("first", self.state.session)
            self.state.session = first if count == 1 else f"{first}-{count}"
            extra["chain"], extra["beside"] = "", 0
            return
        last = ""
        for item, text in self._links(record):
            if not isinstance(item, Event):
                yield item
                continue
            is_reply = item.role == "user" and item.result_of
            last = (
                f"{last}{DERIVED}reply"
                if is_reply
                else self._id(item, None if self.glued else text)
            )
            if item.is_call:  # its result will name it by this id
                for call in self.state.calls.values():
                    call[2:] = [last] if call[2:] == [item.id] else call[2:]
            yield replace(item, id=last)

    def _id(self, event: Event, text: str | None) -> str:
        extra = self.state.extra
        said = json.dumps(
            [event.role, event.tool, self._redact.for_ids(event.text if text is None else text)]
        )
        id = handle(extra.get("chain", ""), said)
        if text is None:
            extra["beside"] = extra.get("beside", 0) + 1
            return f"{id}-{extra['beside']}"
        extra["chain"] = id
        return id

    def _links(self, message: Json) -> Iterator[Link]:
        if "role" not in message and responses.is_item(message):
            yield from ((item, None) for item in responses.read_item(self, "-", message))
            return
        role, content, name = message["role"], message.get("content"), message.get("name")
        if role in ("tool", "function"):
            call, text = message.get("tool_call_id") or name or "", text_of(content)
            yield from ((event, text) for event in self.result("-", call, text, tool=name))
        elif role in ("user", "assistant"):
            yield from self._content(role, content, name)
            legacy = (
                [{"function": message["function_call"]}] if message.get("function_call") else []
            )
            for call in message.get("tool_calls") or legacy:
                function = call.get("function") or call["custom"]
                tool, arguments = function["name"], function.get("arguments", function.get("input"))
                yield from (
                    (e, e.text) for e in self.call("-", call.get("id") or tool, tool, arguments)
                )
        elif role not in ("system", "developer"):
            raise InputError(f"unknown role {role!r:.40}")

    def _content(self, role: Role, content: object, speaker: str | None) -> Iterator[Link]:
        texts = text_blocks(content)
        said = "\n".join(
            filter(None, map(own_words if role == "user" else without_reminders, texts))
        )
        first_read = "\n".join(filter(None, map(_as_first_read, texts)))
        for event in self.message("-", role, said, speaker):
            yield event, first_read if first_read.strip() else None
        if first_read.strip() and not said.strip():
            yield Misread(self.state.session, self._id(Event("-", "-", role, ""), first_read)), None
        for block in content if isinstance(content, list) else []:
            for item in read_block(self, block):
                if not isinstance(item, Event) or block["type"] in MCP_BLOCKS:
                    yield item, None
                else:
                    yield (
                        item,
                        item.text
                        if item.is_call
                        else without_reminders(text_of(block.get("content"))),
                    )


def _as_first_read(text: str) -> str:
    if not text.lstrip().startswith(_ONCE_DROPPED):
        return without_reminders(text)
    return own_words(text) if "<command-args>" in text else ""
