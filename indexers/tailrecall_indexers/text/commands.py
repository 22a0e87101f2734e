"""Find what a shell call runs, leaving out the parts that differ from one run to the next."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.shell import Words, commands_in
from tailrecall_indexers.text.spans import Span

_SHELL_TOOL = re.compile(r"bash|shell|^(?:pw|z)?sh$|exec|command|terminal|^run$|^cmd$", re.I)
_ARGUMENT = re.compile(r"^(?:command|cmd): ((?s:.*?))(?=\n[a-z_]+: |\Z)", re.MULTILINE)
_SETS_THE_SCENE = frozenset({"cd", "pushd", "echo", "sleep", "true"})
_FILTERS = frozenset({"head", "tail", "grep", "wc", "sort", "uniq", "less", "tee", "cut", "tr"})
_ONLY_LOOKS = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|find|pwd|which|type|wc|nl|od|xxd|stat|file|tree|diff|ps|env|awk"
    r"|printf|lsof|jq|sed(?! -i))(?: |$)|.* (?:--help|--version)$"
    r"|(?:\S+ )?git (?:-C \S+ )?(?:status|diff|log|show|branch|blame|rev-parse|ls-\w+|remote -v)\b"
)


def is_shell(tool: str | None) -> bool:
    return bool(_SHELL_TOOL.search(tool or ""))


def command_span(call: Event) -> Span:
    """Where the command line stands among the call's arguments."""
    argument = _ARGUMENT.search(call.text)
    return argument.span(1) if argument else (0, len(call.text))


def command_of(call: Event) -> str:
    """Return the command line of a shell call, or "" for a call of any other tool."""
    if not is_shell(call.tool):
        return ""
    argument = _ARGUMENT.search(call.text)
    return argument[1] if argument else call.target or call.text


@lru_cache(maxsize=4096)
def simple_commands(command: str) -> tuple[Words, ...]:
    """Return the line's simple commands, without set-up like `cd` or filters like `| head`."""
    return tuple(
        words
        for words, is_piped_into in commands_in(command)
        if words[0] not in _SETS_THE_SCENE and not (is_piped_into and words[0] in _FILTERS)
    )


def moves_in(command: str) -> Iterator[tuple[str, bool]]:
    """In order, the paths that `rm` and `mv` name, each with whether it is gone afterwards."""
    folder = ""
    for words, _ in commands_in(command):
        program, *rest = words[1:] if words[0] == "git" and words[1:] else words
        paths = [posixpath.join(folder, word) for word in rest if not word.startswith("-")]
        if program in ("cd", "pushd"):
            folder = paths[0] if paths else "~"
        elif program in ("rm", "mv") and not {"--cached", "--dry-run"}.intersection(rest):
            kept = paths[-1:] if program == "mv" else []
            yield from ((path, path not in kept) for path in paths)


def only_looks(part: Words) -> bool:
    return ">" not in part and bool(_ONLY_LOOKS.match(" ".join(part)))
