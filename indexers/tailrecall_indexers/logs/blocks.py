"""Anthropic-style message content, as in Claude Code's transcripts and in message lists."""

import re
from collections.abc import Iterator
from typing import Any

from tailrecall_indexers.core.events import Event, Role
from tailrecall_indexers.logs.reader import Reader, Unknown, text_blocks, text_of
from tailrecall_indexers.logs.tags import WRAPPERS, Tags, inside

_LEFT_OUT = re.compile(
    r"(?:input_|output_)?(?:text|image|image_url|audio|file)|document|(?:redacted_)?thinking"
    r"|refusal|tool_reference|server_tool_use|\w+_tool_result"
)
_REMINDER = re.compile(r"^<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL | re.MULTILINE)
_HOST_TAGS = Tags(
    *(r"command-(?:name|message|args|contents)", r"local-command-\w+", r"ide_\w+"),
    *(r"(?:bash|task|agent)-notification", "user-prompt-submit-hook"),
)
_HOST_SENTENCES = re.compile(
    r"\A\s*(?:\[Request interrupted by user[^\]\n]*\]|Caveat: The messages below were generated.*)"
    r"|\AOperation stopped by hook: (?s:.*)|\ATool loaded\.\s*\Z"
    r"|^If you need specific details from before exiting plan mode.*"
    r"|^If this plan can be broken down into multiple independent tasks, consider using the.*"
    r"|^(?:Read the output file to retrieve the result|Full transcript available at): \S+$",
    re.MULTILINE,
)
_AGENTS_TAG = r'<((?:teammate|cross-session|agent)-message)((?: (?:[^<>"\n]|"[^"]*")*)?)>'
_FROM_AN_AGENT = re.compile(rf"\s*(?:Another Claude session sent[^\n]*\s*)?{_AGENTS_TAG}")
_AGENTS_MESSAGE = re.compile(rf"{_AGENTS_TAG}(.*?)(?:</\1>|\Z)", re.DOTALL)
_SENDER = re.compile(r'(?:teammate_id|from)="([^"]{1,200})"')


def read_content(
    reader: Reader, id: str, role: Role, content: Any, speaker: str | None = None
) -> Iterator[Event | Unknown]:
    """The message's own words, then one event for each call or result in it."""
    words = map(own_words if role == "user" else without_reminders, text_blocks(content))
    yield from reader.message(id, role, "\n".join(filter(None, words)), speaker)
    for block in content if isinstance(content, list) else []:
        yield from read_block(reader, block)


def read_block(reader: Reader, block: Any) -> Iterator[Event | Unknown]:
    kind = block.get("type") if isinstance(block, dict) else "text"
    if kind in ("tool_use", "mcp_tool_use"):
        server = f"mcp__{block.get('server_name')}__" if kind == "mcp_tool_use" else ""
        yield from reader.call(block["id"], block["id"], server + block["name"], block.get("input"))
    elif kind in ("tool_result", "mcp_tool_result"):
        call, text = block["tool_use_id"], reader.whole(text_of(block.get("content")))
        failed = bool(block.get("is_error"))
        yield from reader.result(f"{call}/result", call, without_reminders(text), failed)
    elif not _LEFT_OUT.fullmatch(str(kind)):
        yield Unknown(f"{reader.format} block {kind!s:.60}")


def own_words(text: str) -> str:
    """Return what the user typed in a message, without the tags and notices that the host added.

    The result is empty for another agent's message, and for a slash command without arguments:
    only the records that follow such a command show whether it was a prompt.
    """
    if text.lstrip().startswith("<command-") and (given := inside("command-args", text)).strip():
        return f"{inside('command-name', text)} {given}"
    if _FROM_AN_AGENT.match(text):
        return ""
    left, found = _HOST_SENTENCES.subn("", _HOST_TAGS.strip(WRAPPERS.strip(text)))
    return left.strip() if found else left


def agents_messages(text: str) -> list[tuple[str | None, str]]:
    """Return the sender and text of each message from another agent, skipping JSON signals."""
    found = _AGENTS_MESSAGE.findall(text) if _FROM_AN_AGENT.match(text) else []
    return [
        (next(iter(_SENDER.findall(attributes)), None), said)
        for _, attributes, said in found
        if not said.lstrip().startswith('{"type":')
    ]


def without_reminders(text: str) -> str:
    return _REMINDER.sub("", text).strip("\n") if "<system-reminder>" in text else text
