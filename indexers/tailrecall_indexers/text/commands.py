"""What a shell call runs, less the trimmings that differ from one run to the next."""

import re
import shlex
from functools import lru_cache

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.spans import Span

Words = tuple[str, ...]  # the words of one simple command

_READ_CHARS = 1000
_SHELL_TOOL = re.compile(r"bash|shell|^(?:pw|z)?sh$|exec|command|terminal|^run$|^cmd$", re.I)
_ARGUMENT = re.compile(r"^(?:command|cmd): ((?s:.*?))(?=\n[a-z_]+: |\Z)", re.MULTILINE)
_WRAPPER = re.compile(r"\S*sh -l?c (?:(['\"])((?s:.*))\1$)?")
_REDIRECTION = re.compile(r"\d?>&\d|[\d&]>>? ?/dev/null|>>? ?/dev/null")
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
    """Empty for a call of any other tool."""
    if not is_shell(call.tool):
        return ""
    argument = _ARGUMENT.search(call.text)
    return argument[1] if argument else call.target or call.text


@lru_cache(maxsize=4096)
def _parsed(command: str) -> tuple[Words, ...]:
    if wrapper := _WRAPPER.match(command):
        command = wrapper[2] or command[wrapper.end() :]
    line = _REDIRECTION.sub(" ", command.partition("<<")[0]).replace("\\\n", " ")
    lexer = shlex.shlex(line.replace("\n", " ; "), posix=True, punctuation_chars="&|;()")
    lexer.whitespace_split, lexer.commenters = True, ""
    found: list[tuple[str, list[str]]] = [("", [])]
    try:
        for word in lexer:
            if word and not word.strip("&|;()"):
                found.append((word, []))
            else:
                found[-1][1].append(word)
    except ValueError:  # a quotation that was cut off holds no command
        pass
    return tuple(
        tuple(words)
        for joint, words in found
        if words and words[0] not in _SETS_THE_SCENE and not (joint == "|" and words[0] in _FILTERS)
    )


def simple_commands(command: str) -> tuple[Words, ...]:
    """Without changes of folder, redirections, and filters of the output."""
    return _parsed(command[:_READ_CHARS].strip())


def only_looks(part: Words) -> bool:
    return ">" not in part and ">>" not in part and bool(_ONLY_LOOKS.match(" ".join(part)))
