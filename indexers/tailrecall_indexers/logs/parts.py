"""Content in the Gemini API's parts, as Gemini CLI and Qwen Code log it."""

import re
from collections.abc import Iterator
from typing import Any

from tailrecall_indexers.logs.blocks import own_words, without_reminders
from tailrecall_indexers.logs.reader import Item, Json, Reader, text_of
from tailrecall_indexers.logs.tags import Tags
from tailrecall_indexers.text.frame import packs_in, without_packs

_HOST_TAGS = Tags(
    "session_context", "loaded_context", "hook_context", "qwen:user-prompt-submit-context"
)
_FROM_A_HOOK = re.compile(r"\s*<hook_context>(?:(?!<hook_context>).)*</hook_context>\Z", re.DOTALL)
_UNTRUSTED = re.compile(r"<untrusted_context>\n(.*)\n</untrusted_context>", re.DOTALL)
_OUTPUT = re.compile(r"(?:Command: .*?\nDirectory: [^\n]*\n)?Output: ", re.DOTALL)
_STATUS = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_ATTACHMENTS = "--- Content from referenced files ---"
_HOSTS_OWN = re.compile(
    r"\s*(?:Here is (?:a summary of changes in )?the user's (?:current )?editor context"
    r"|System: Please continue\.\s*\Z)"
)
_SHELL = re.compile(
    r"\s*I ran the following shell command:\n```sh\n(.*?)\n```\s*"
    r"This produced the following result:\n```\n(.*?)\n?(?:```\s*)?",
    re.DOTALL,
)


def parts_of(content: Any) -> list[Json]:
    listed = content if isinstance(content, list) else [content] if content else []
    return [{"text": part} if isinstance(part, str) else part for part in listed]


def text_in(content: Any) -> str:
    """Return the text of the content's parts, leaving out the model's thoughts."""
    return "".join(p["text"] for p in parts_of(content) if "text" in p and not p.get("thought"))


def persons_words(content: Any) -> str:
    """Return what the user typed, followed by any packs that the message held.

    Intake later removes the packs from the text, and records that the model has seen them.
    """
    texts = [part["text"] for part in parts_of(content) if "text" in part]
    own = (_HOST_TAGS.strip(text) for text in texts if not _HOSTS_OWN.match(text))
    typed = "\n".join(own).partition(_ATTACHMENTS)[0]
    return _with_packs(own_words(typed).strip(), "\n".join(texts))


def read_prompt(reader: Reader, id: str, content: Any) -> Iterator[Item]:
    """Yield the events of a user's message.

    The host logs a `!` command and its output together as one such message, so those are split.
    """
    if shell := _SHELL.fullmatch(text_in(content)):
        yield from reader.typed_command(id, shell[1], shell[2], None)
    else:
        yield from reader.message(id, "user", persons_words(content))


def outcome(response: Json) -> tuple[str, bool, int | None]:
    """Return a function response's text, whether it failed, and the exit code if it has one."""
    given = response.get("error") or response.get("output") or response.get("content") or ""
    whole = given if isinstance(given, str) else text_of(given)
    text, code = bare_output(without_reminders(without_packs(_FROM_A_HOOK.sub("", whole))))
    return _with_packs(text, whole), bool(response.get("error") or code), code


def bare_output(text: str) -> tuple[str, int | None]:
    """What a command printed, without the report that the host wraps it in, and its exit code."""
    text = wrapped[1] if (wrapped := _UNTRUSTED.fullmatch(text)) else text
    if not (opening := _OUTPUT.match(text)):
        return text, None
    lines, status = text[opening.end() :].split("\n"), {}
    while len(lines) > 1 and (line := _STATUS.fullmatch(lines[-1])) and line[1] not in status:
        status[line[1]] = line[2]
        lines.pop()
    if not status:  # the text only happens to begin like the host's report
        return text, None
    if lines == ["(empty)"]:
        lines = []
    if (error := status.get("Error", "(none)")) != "(none)":
        lines.append(error)
    code = status.get("Exit Code", "0")
    return "\n".join(lines), int(code) if re.fullmatch(r"-?\d{1,9}", code) else None


def _with_packs(text: str, whole: str) -> str:
    return "\n".join(filter(None, [text, packs_in(whole)]))
