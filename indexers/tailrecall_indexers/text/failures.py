"""Find the line that names a result's error, and give the same error the same key."""

import re
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import hash64
from tailrecall_indexers.text.analysis import TERMINAL_CODE
from tailrecall_indexers.text.commands import is_shell, simple_commands
from tailrecall_indexers.text.operations import exit_code_in, is_file_tool
from tailrecall_indexers.text.spans import Span

_ENDS_CHARS = 6000
_LINE_CHARS = 240
_OPENING_CHARS = 400
_END_LINES = 10
_LINE = re.compile(r"^[^\S\n]*(?:<tool_use_error>)?(\S[^\n]*)", re.MULTILINE)
_DRESSING = re.compile(TERMINAL_CODE.pattern + r"|</tool_use_error>|^(?:\[[^\]]{1,30}\] )+|^E +")
_PLACE = r"\S+\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+:(?= error)) "
_IN_THE_CODE = re.compile(
    rf"{_PLACE}|(?:--- FAIL:|FAILED|\(fail\)|✕) \S|AssertionError|error: expect\(|error\[E\d|panic:"
)
_EXCEPTION = re.compile(r"[\w.]+(?:Error|Exception)\b")
_NAMED = re.compile(
    r"(?:[\w./-]+: )?(?:(?i:error|fatal)(?: \w+)?:|npm (?:ERR!|error)|× |错误[:：])"
    r"|.{0,140}(?i:command not found|no such file or dir|permission denied|is not recognized as"
    r"|(?:illegal|invalid|unknown|unrecognized) (?:option|flag|argument|(?:sub)?command)"
    r"|\(HTTP \d{3}\)|connection refused|address already in use"
    r"|operation not permitted|no matches found:)"
)
# These end every failure of their program, whatever its cause.
_SUMMARY = re.compile(
    r"(?i:.*(?:exited with (?:code|status)|s were emitted|task failed|exit status \d"
    r"|complete log of this run|could not compile))"
)
_HOSTS_OWN = re.compile(
    r"(?i:(?:error: )?\[?exit code|process exited|wall time|chunk id|original token|output:)"
    r"|\$ |Traceback \("
)
_MERGE_CONFLICT = re.compile(r"^CONFLICT \(", re.MULTILINE)  # no two have the same fix
# How hosts say that a person, a hook or a policy stopped a call, or that it never ran
_REFUSAL = re.compile(
    r"\s*(?:<tool_use_error>|Error: )?(?:the user (?:doesn't|does not|rejected|denied|cancel)"
    r"|\[?request interrupted|sibling tool call|cancell?ed\b|\[?operation cancell?ed|blocked\b"
    r"|permission (?:to use|for this)|(?:hook )?(?:PreToolUse|BeforeTool)\b|execution stopped by"
    r"|(?:user|tool (?:call|execution|use)|command|exec command|request) (?:was |is )?"
    r"(?:rejected|denied|blocked|aborted|cancell?ed|not allowed)|(?:rejected|aborted|denied) by"
    r"|this (?:command|action|tool) requires approval|.{0,60} requested permissions? to"
    r"|.{0,60} is temporarily unavailable, so)",
    re.IGNORECASE,
)
_UNMATCHED_PATTERN = re.compile(r"(?<=no matches found:)[^*]*[\[(?][^*]*$")  # each needs quotes
_SWALLOWED = re.compile(r"[|;]")
_PATH = re.compile(r"(?:[\w.~@+:-]*[/\\])+")
_NUMBER = re.compile(r"(?<![A-Za-z\d])(?<!HTTP )(?:\d[\da-f.:]*[a-zµ]{0,2}|[a-f]+\d[\da-f]{4,})\b")


class Clarity(IntEnum):
    """How much a line tells of what went wrong."""

    VAGUE = 0
    NAMED = 1
    IN_THE_CODE = 2  # the command itself ran, and found fault with the project


class Failure(NamedTuple):
    key: int
    span: Span
    clarity: Clarity


def has_failed(result: Event) -> bool:
    code = exit_code_in(result.text) if result.exit_code is None else result.exit_code
    return result.failed or bool(code)


def was_refused(result: Event) -> bool:
    return result.failed and bool(_REFUSAL.match(result.text, 0, _OPENING_CHARS))


def failure_of(result: Event) -> Failure | None:
    """Return the result's error line as a `Failure`, whose key is the same for the same error.

    Returns None for a success, or if no error line is found. It also does so for a refused call,
    a merge conflict and a file tool's error, none of which has a fix that could be reused.
    """
    if result.role != "tool" or is_file_tool(result.tool):
        return None
    if _MERGE_CONFLICT.search(result.text, 0, _ENDS_CHARS) or was_refused(result):
        return None
    if has_failed(result):
        lines = _lines(result.text, 0, _ENDS_CHARS)
        if (rest := max(len(result.text) - _ENDS_CHARS, _ENDS_CHARS)) < len(result.text):
            lines += _lines(result.text, rest, len(result.text))
    elif is_shell(result.tool) and _SWALLOWED.search(result.target or ""):
        # A pipe such as `| tail` hides the exit code, so an output that opens with an error counts
        # as a failure.
        lines = _lines(result.text, 0, _OPENING_CHARS)[:1]
        lines = [line for line in lines if _clarity(line[0]) == Clarity.NAMED]
    else:
        return None
    if not (found := _most_telling(lines)):
        return None
    (line, span), text = found, result.text
    line = _UNMATCHED_PATTERN.sub("", line)
    shape = _NUMBER.sub("0", _PATH.sub("", re.sub(f"^{_PLACE}", "", line)))
    # If the line is vague or only introduces a list, the key also includes the command's first two
    # words.
    is_whole = _clarity(line) and not text[slice(*span)].endswith(":")
    ran = () if is_whole else next(iter(simple_commands(result.target or "")), ())[:2]
    return Failure(hash64("failure", *shape.split(), *ran), span, _clarity(line))


def _most_telling(lines: list[tuple[str, Span]]) -> tuple[str, Span] | None:
    """Return the line that best names the error, with its span, or None.

    A compiler error, failed test or exception counts anywhere. Other error lines count only near
    either end, since in the middle of a long output a passing test may have logged them. If
    there is neither, a short output gives its first line.
    """
    verdicts = (line for line in lines if _IN_THE_CODE.match(line[0]) or _EXCEPTION.match(line[0]))
    named = (line for line in lines[:_END_LINES] + lines[-_END_LINES:] if _clarity(line[0]))
    return next(chain(verdicts, named, lines if len(lines) <= _END_LINES else ()), None)


def _lines(text: str, start: int, end: int) -> list[tuple[str, Span]]:
    found = []
    for match in _LINE.finditer(text, start, end):
        line = _DRESSING.sub("", raw := match[1][:_LINE_CHARS].removesuffix("</tool_use_error>"))
        if line.strip() and not _HOSTS_OWN.match(line):
            found.append((line.strip(), (match.start(1), match.start(1) + len(raw.rstrip()))))
    return found


def _clarity(line: str) -> Clarity:
    if _IN_THE_CODE.match(line):
        return Clarity.IN_THE_CODE
    is_named = (_NAMED.match(line) or _EXCEPTION.match(line)) and not _SUMMARY.match(line)
    return Clarity.NAMED if is_named else Clarity.VAGUE
