"""Anthropic-style message content, as in Claude Code's transcripts and in message lists."""

import re
from collections.abc import Iterator
from typing import Any

from tailrecall_indexers.core.events import Event, Role
from tailrecall_indexers.logs.reader import Reader, text_blocks, text_of

_REMINDER = re.compile(r"^<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL | re.MULTILINE)
_BOILERPLATE = (
    *("<command-name>", "<command-message>", "<local-command-", "<bash-notification>"),
    *("<task-notification>", "<ide_opened_file>", "<ide_selection>", "<user-prompt-submit-hook>"),
    *("[Request interrupted by user", "Caveat: The messages below were generated"),
)
_COMMAND_ARGUMENTS = re.compile(r"<command-name>(.*?)</.*?<command-args>(.+?)</command-args>", re.S)


def read_content(
    reader: Reader, id: str, role: Role, content: Any, speaker: str | None = None
) -> Iterator[Event]:
    """The message's own words, then one event for each call or result in it."""
    said = "\n".join(filter(None, map(_own_words, text_blocks(content))))
    yield from reader.message(id, role, said, speaker)
    for block in content if isinstance(content, list) else []:
        kind = block.get("type") if isinstance(block, dict) else None
        if kind == "tool_use":
            yield from reader.call(block["id"], block["id"], block["name"], block.get("input"))
        elif kind == "tool_result":
            call, text = block["tool_use_id"], _without_reminders(text_of(block.get("content")))
            yield from reader.result(f"{call}/result", call, text, bool(block.get("is_error")))


def _own_words(text: str) -> str:
    if not text.lstrip().startswith(_BOILERPLATE):
        return _without_reminders(text)
    command = _COMMAND_ARGUMENTS.search(text[:20_000])
    return f"{command[1]} {command[2]}" if command and command[2].strip() else ""


def _without_reminders(text: str) -> str:
    return _REMINDER.sub("", text).strip("\n") if "<system-reminder>" in text else text
