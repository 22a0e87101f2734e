"""What a call and its result say of an operation: the files it touched, and its exit code."""

import re
from typing import NamedTuple

from tailrecall_indexers.core.events import MAX_NAME_CHARS, Event
from tailrecall_indexers.text.shell import commands_in

_MAX_FILES = 50
_ENDS_CHARS = 300
_PATH_ARGUMENT = re.compile(r"^(?:file_?path|notebook_path|absolute_path|path): (.+)$", re.M | re.I)
_CHANGING_TOOL = re.compile(  # as a word of the name: "workflow_dispatch" patches nothing
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?<=multi))"
    r"(?i:(?:edit(?:or)?|write|replace|(?:apply)?patch|create_?file)(?:file)?)(?![a-z])"
)
_READING_TOOL = re.compile(r"read|view|open_?file", re.IGNORECASE)
_FILE_TOOL = re.compile(
    rf"{_CHANGING_TOOL.pattern}|(?i:^(?:read|view|open)_?(?:file)?$|^(?:grep|glob)$)"
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_PRINTING_COMMAND = re.compile(r"(?:cat|head|tail|nl|sed -n) [^\n<>$*`]+")
# Few commands print a file, so only those that match this are parsed.
_MAY_PRINT = re.compile(r"\b(?:cat|head|tail|nl|sed -n) [^\n|;&]*\.[A-Za-z]")
_FILE_NAME = re.compile(r"[\w~./@+][\w~./@+ -]*\.[A-Za-z]\w*")
_EXIT_CODE = re.compile(
    r"^\[?(?:exit code:?|process exited with code) (-?\d{1,9})\b", re.IGNORECASE | re.MULTILINE
)


class Files(NamedTuple):
    """Paths as the call spelled them."""

    read: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()


def is_file_tool(tool: str | None) -> bool:
    return bool(_FILE_TOOL.search(tool or ""))


def files_of(call: Event) -> Files:
    """Return the files that a file tool or a patch names, or that a plain command prints.

    What else a shell command does to files cannot be told from its text.
    """
    tool = call.tool or ""
    if "*** Begin Patch" in call.text and not _PATH_ARGUMENT.search(call.text):
        return Files(changed=_tidy(_PATCHED_FILE.findall(call.text)))
    named = _PATH_ARGUMENT.findall(call.text)
    # A file's new content can hold such a line too. The target tells which one is the argument.
    paths: list[str] = [path for path in named if path == call.target] or named[:1]
    if not paths and _FILE_NAME.fullmatch(call.target or ""):
        paths = [call.target or ""]
    if _READING_TOOL.search(tool) or call.text.startswith("command: view\n"):
        return Files(read=_tidy(paths))
    if _CHANGING_TOOL.search(tool):
        return Files(changed=_tidy(paths))
    return Files(read=_tidy(_printed(call.target or "")))


def _printed(command: str) -> list[str]:
    parts = (part.words for part in commands_in(command)) if _MAY_PRINT.search(command) else ()
    printing = (words for words in parts if _PRINTING_COMMAND.fullmatch(" ".join(words)))
    return [word for words in printing for word in words if _FILE_NAME.fullmatch(word)]


def _tidy(paths: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path.strip()[:MAX_NAME_CHARS] for path in paths))[:_MAX_FILES]


def exit_code_in(text: str) -> int | None:
    """The exit code that a host wrote at the start or the end of a command's output."""
    codes = _EXIT_CODE.findall(f"{text[:_ENDS_CHARS]}\n{text[-_ENDS_CHARS:]}")
    return int(codes[-1]) if codes else None
