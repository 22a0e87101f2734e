"""Change a JSON document that may have comments, and leave the rest of its text as it is."""

import json
import re
from collections.abc import Iterator
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser

_JSON = Language(tree_sitter_json.language())
_INDENT = re.compile(rb"^[ \t]+(?=\S)", re.MULTILINE)
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)

Splice = tuple[int, int, bytes]  # the bytes to take out, and what goes in their place


def loads(text: str) -> Any:
    """Parse JSON that may have comments. An empty text counts as an empty object.

    Comments are replaced with spaces, so that an error reports the right line and column.
    """
    bare = _COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
    return json.loads(bare if bare.strip() else "{}")


def rewritten(text: str, wanted: Any) -> str:
    """Edit the text so that it parses as `wanted`, touching as few members as possible.

    A new member is added at the end of its object or array.
    """
    data = text.encode()
    if not _members(Parser(_JSON).parse(data).root_node):
        data += b"{}\n" if data[-1:] in (b"", b"\n") else b"\n{}\n"
    unit = found[0] if (found := _INDENT.search(data)) else b"  "
    # Make one edit and parse again, since each edit moves the commas and offsets that the next one
    # depends on.
    while splices := next(_steps(data, _root(data), wanted, unit), None):
        for start, end, new in sorted(splices, reverse=True):
            data = data[:start] + new + data[end:]
    return data.decode()


def _root(data: bytes) -> Node:
    root = Parser(_JSON).parse(data).root_node
    if root.has_error:
        raise ValueError("its JSON cannot be edited safely")
    return _members(root)[0]


def _members(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _value(node: Node) -> Any:
    return loads((node.text or b"").decode())


def _steps(data: bytes, node: Node, wanted: Any, unit: bytes) -> Iterator[list[Splice]]:
    if (current := _value(node)) == wanted:
        return
    members = _members(node)
    if isinstance(current, dict) and isinstance(wanted, dict):
        pairs = {_value(_members(member)[0]): member for member in members}
        for key, pair in pairs.items():
            if key in wanted:
                yield from _steps(data, _members(pair)[1], wanted[key], unit)
            else:
                yield _removal(data, node, pair)
        for key in (key for key in wanted if key not in pairs):
            new_pair = _dumped(key, unit) + b": " + _dumped(wanted[key], unit)
            yield _addition(data, node, new_pair, unit)
    elif isinstance(current, list) and isinstance(wanted, list):
        items = enumerate(zip(current, wanted, strict=False))
        at = next((index for index, (old, new) in items if old != new), None)
        if at is None and len(current) < len(wanted):
            yield _addition(data, node, _dumped(wanted[len(current)], unit), unit)
        elif at is None or len(current) > len(wanted):
            yield _removal(data, node, members[len(wanted) if at is None else at])
        else:
            yield from _steps(data, members[at], wanted[at], unit)
    else:
        text = _dumped(wanted, unit).replace(b"\n", b"\n" + _indent_at(data, node))
        yield [(node.start_byte, node.end_byte, text)]


def _addition(data: bytes, parent: Node, member: bytes, unit: bytes) -> list[Splice]:
    """Add a member at the end, after any comment, so that the comment stays beside its member."""
    members, outer = _members(parent), b"\n" + _indent_at(data, parent)
    end = parent.children[-2].end_byte
    text = outer + unit + member.replace(b"\n", outer + unit)
    if not members:
        if b"\n" not in data[end : parent.end_byte]:
            text += outer  # put the closing bracket on a line of its own
        return [(end, end, text)]
    last = members[-1].end_byte
    return [(last, end, b"," + data[last:end] + text)]


def _removal(data: bytes, parent: Node, member: Node) -> list[Splice]:
    """Remove a member, together with the space before it and one comma."""
    children = parent.children
    at = children.index(member)
    commas = [node for node in children if node.type == ","]
    if len(children) == 3:
        return [(parent.start_byte + 1, parent.end_byte - 1, b"")]
    start = children[at - 1].end_byte
    follows_comment = children[at - 1].type == "comment"
    if follows_comment and b"\n" not in data[member.end_byte : children[-1].end_byte]:
        start = member.start_byte  # keep the line break, since it ends that comment
    later = [node for node in commas if node.start_byte > member.start_byte]
    comma = later[:1] or commas[-1:]
    return [(start, member.end_byte, b""), *((c.start_byte, c.end_byte, b"") for c in comma)]


def _indent_at(data: bytes, node: Node) -> bytes:
    found = _INDENT.match(data, data.rfind(b"\n", 0, node.start_byte) + 1)
    return found[0] if found else b""


def _dumped(value: Any, unit: bytes) -> bytes:
    text = json.dumps(value, indent=unit.decode(), ensure_ascii=False)
    return text.encode(errors="backslashreplace")  # a lone surrogate stays a \u escape
