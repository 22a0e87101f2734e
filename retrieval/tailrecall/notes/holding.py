"""Hold a call back, once, if a rule of the person's is against its command."""

import re
from fnmatch import fnmatchcase

from tailrecall.search.candidate import Candidate, Quote, Section, opening_of
from tailrecall.state.note import Note
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall_indexers.core import hash64, now
from tailrecall_indexers.text import RULES, Words, simple_commands

HELD = "This call was held because of that rule. If it is right even so, make it again.\n"

_QUOTED_CHARS = 1000
_WRAPPERS = frozenset({"sudo", "env", "command", "time", "nohup", "exec", "xargs"})
_WITH_A_VALUE = frozenset({"-C", "-c", "--git-dir", "--work-tree"})  # before a subcommand
_FORBIDDEN = re.compile(
    r"\b(?:never|not|don['’]?t|avoid|stop)\b[^`.;]{0,24}`([^`\n]+ [^`\n]+)`", re.IGNORECASE
)


def rules_against(state: WorkspaceState, command: str) -> list[Candidate]:
    rules = [note for note in state.holding(now()) if note.command and note.trusted]
    return [
        Candidate([Section(RULES, [_quote(state, note)], topics=(hash64("held", note.ref),))])
        for note in rules
        if runs(command, note.command)
    ]


def runs(command: str, pattern: str) -> bool:
    parts = map(_unwrapped, simple_commands(command))
    return any(_matches(wanted, part) for part in parts for wanted in simple_commands(pattern))


def suggested_command(note: Note) -> str:
    """Return the command in backticks that a rule's text forbids, or "" if there is none.

    This is only a suggestion: no call is held until the person sets it as the note's `command`.
    A note that already has a `command` gets no suggestion.
    """
    forbidden = _FORBIDDEN.search(note.text) if note.is_rule and not note.command else None
    return forbidden[1] if forbidden else ""


def _quote(state: WorkspaceState, note: Note) -> Quote:
    return Quote(
        state.entries[note.ref], [opening_of(note.text, (0, len(note.text)), _QUOTED_CHARS)]
    )


def _unwrapped(part: Words) -> Words:
    while len(part) > 1 and (part[0] in _WRAPPERS or re.match(r"\w+=", part[0])):
        part = part[1:]
    rest = part[1:]
    while len(rest) > 2 and rest[0] in _WITH_A_VALUE:
        rest = rest[2:]
    return part[0].rpartition("/")[2], *rest


def _matches(pattern: Words, part: Words) -> bool:
    """Return whether the simple command `part` matches the pattern.

    The command must start with the pattern's program and subcommand. The pattern's other words and
    its options must all be present, in any order.
    """
    (wanted, wanted_options), (words, options) = _split(_unwrapped(pattern)), _split(part)
    leading = zip(words, wanted[:2], strict=False)
    return (
        len(words) >= len(wanted)
        and all(fnmatchcase(word, glob) for word, glob in leading)
        and all(any(fnmatchcase(word, glob) for word in words[2:]) for glob in wanted[2:])
        and wanted_options <= options
    )


def _split(part: Words) -> tuple[list[str], set[str]]:
    """Split a command into its plain words and its options. `-rf` counts as `-r` and `-f`."""
    options = {word.partition("=")[0] for word in part if word.startswith("--")}
    options |= {f"-{letter}" for word in part if re.fullmatch(r"-\w+", word) for letter in word[1:]}
    return [word for word in part if not word.startswith("-")], options
