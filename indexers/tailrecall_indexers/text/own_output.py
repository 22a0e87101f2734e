"""Recognise what tailrecall itself printed, so that the archive holds no copies of the archive."""

import re

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.frame import without_packs

_QUOTING = "search|recall|read|grep|ls|notes|remember|history|expand|inbox|forget|audit"
_QUOTING += "|sessions|digest|edits|fixes|close|rollback|redact|replay|tune|eval"
_OWN_COMMAND = re.compile(
    r"(?:\w+=\S* |(?:uvx?|pipx|poetry|run|env|time|timeout \S+|\S*python\S*|-[EIPm]) )*"
    rf"\S*\btailrecall(?:\.exe)?(?: --store[ =].+?)? (?:{_QUOTING})\b"
)
_ANY_OWN_COMMAND = re.compile(
    rf"(?<![\w.-])tailrecall(?:\.exe)?(?: --store[ =].+?)? ({_QUOTING})\b((?:(?!&&|\|\||;).)*)"
)
_QUOTED_WORDS = re.compile(
    r"""(?<!\S)(?:'[^']* [^']*'|"(?:(?!\$\(|`)[^"])* (?:(?!\$\(|`)[^"])*")"""
)
_RUNS_WORDS = re.compile(r"\b(?:\w*sh -l?c|eval|ssh|watch) ")
_SHELL = re.compile(r"^\S*sh -l?c ")
_NOTHING_TO_TELL = re.compile(r"(?:cd|echo|export|source|\.|true|sleep)(?: |$)|$")
_COMMAND_END = re.compile(r"&&|\|\||[;\n]")
_REF = r"(?:[a-z][a-z0-9-]*:)?[a-z2-7]{8}(?:[a-z2-7]{8})?"
# A hit of `search` with its excerpt, a line of `grep`, and an event or a note in a list.
_OWN_LINES = re.compile(
    rf"^{_REF}(?::\d+: | +(?:-?\d+\.\d\d  )?(?:\d{{4}}-\d\d-\d\d|undated)  ).*(?:\n    .*)*\n?",
    re.MULTILINE,
)
_KEPT = re.compile(rf'(?:(?:Kept|Proposed) as |"ref": "|^)({_REF})(?:[,;"]|  \S+  \d{{4}}-)', re.M)
_LEFT_OUT = "[left out: it quotes the archive]"


def without_own_output(event: Event, text: str) -> str | None:
    """Return the text without tailrecall's own output, or None if it holds nothing else."""
    command = event.target or ""
    if _is_own(event.tool, command):
        return None
    left = without_packs(text)
    if event.role == "tool" and "tailrecall" in command:
        left = _OWN_LINES.sub("", left) if _prints_known_lines(command) else _LEFT_OUT
    return left if left or not text else None


def kept_note(result: Event) -> str | None:
    """Return the note's ref if this is the result of an agent's `remember` tool or command."""
    asked = f"{result.tool} {result.target}" if result.role == "tool" else ""
    found = "tailrecall" in asked and "remember" in asked and _KEPT.search(result.text)
    return found[1] if found else None


def target_to_keep(tool: str | None, target: str | None) -> str | None:
    """Return the target that a reader should save for a call until its result comes.

    A call to tailrecall is never archived, so a purge would not find its words. Its target is
    therefore replaced by a fixed one, which only shows that the result is tailrecall's, and whether
    the result holds a note's ref.
    """
    if not (target and _is_own(tool, target)):
        return target
    return "tailrecall remember" if "remember" in f"{tool} {target}" else "tailrecall recall"


def _is_own(tool: str | None, command: str) -> bool:
    return "tailrecall" in (tool or "") or ("tailrecall" in command and _only_asks(command))


def _prints_known_lines(command: str) -> bool:
    """Whether what the command line prints of the archive can be told from the rest."""
    words = command if _RUNS_WORDS.search(command) else _QUOTED_WORDS.sub("WORDS", command)
    return all(
        name in ("search", "grep", "recall") and not re.search(r"[|>)`]|--json", rest)
        for name, rest in _ANY_OWN_COMMAND.findall(words.replace('"', "").replace("'", ""))
    )


def _only_asks(command: str) -> bool:
    """Whether all that the command line prints comes from the archive."""
    unquoted = _SHELL.sub("", command).replace('"', "").replace("'", "")
    parts = [part.strip("( ") for part in _COMMAND_END.split(unquoted)]
    telling = [part for part in parts if not _NOTHING_TO_TELL.match(part)]
    return bool(telling) and all(map(_OWN_COMMAND.match, telling))
