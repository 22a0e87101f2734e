"""Read a command line by bash's grammar, into the simple commands that it runs."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

Words = tuple[str, ...]  # the words of one simple command

_BASH = Language(tree_sitter_bash.language())
_READ_CHARS = 8000
_WRAPPER = re.compile(r"\S*sh -l?c (?:(['\"])((?s:.*))\1$)?")  # hosts record it with no quoting too
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_WRITES = re.compile(r"1?>>?\s*(?!&|/dev/null)(\S.*)")


class Command(NamedTuple):
    """One simple command, with its words unquoted.

    A redirection into a file comes at the end of the words, as ">" and the file's name.
    """

    words: Words
    is_piped_into: bool


def commands_in(line: str) -> tuple[Command, ...]:
    """Return the line's commands in order, except those in a substitution or a here-document."""
    return _parsed(line[:_READ_CHARS].strip())


@lru_cache(maxsize=4096)
def _parsed(line: str) -> tuple[Command, ...]:
    if wrapper := _WRAPPER.match(line):
        line = wrapper[2] or line[wrapper.end() :]
    found: list[Command] = []
    piped = False
    for node in _in_order(Parser(_BASH).parse(line.encode(errors="replace")).root_node):
        if node.type in ("|", "|&"):
            piped = True
        elif node.type == "file_redirect":
            if found and (writes := _WRITES.match(_text(node))):
                found[-1] = found[-1]._replace(words=(*found[-1].words, ">", writes[1]))
        elif words := tuple(
            _word(child) for child in node.children if "redirect" not in child.type
        ):
            found.append(Command(words, piped))
            piped = False
    return tuple(found)


def _in_order(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in ("command", "declaration_command", "file_redirect", "|", "|&"):
            yield node
        elif node.type not in ("heredoc_body", "command_substitution"):
            waiting += reversed(node.children)


def _word(node: Node) -> str:
    if node.type in ("command_name", "concatenation", "variable_assignment"):
        return "".join(map(_word, node.children))
    if node.type in ("string", "raw_string"):
        return _text(node)[1:-1]
    return _ESCAPED.sub(r"\1", _text(node)) if node.type == "word" else _text(node)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
