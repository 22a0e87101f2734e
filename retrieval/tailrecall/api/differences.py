"""How one text differs from another, word by word."""

import re
from difflib import SequenceMatcher

_TOKEN = re.compile(r"[0-9A-Za-z_À-ӿ]+|\s+|.")
_MOST_TOKENS = 4000  # matching takes quadratic time
_CONTEXT_CHARS = 200

Piece = tuple[str, str]  # "same", "gap", "removed" or "added", and the text


def difference(before: str, after: str) -> list[Piece]:
    """Return the pieces of a diff. Changes are complete, but long unchanged text is shortened.

    A "gap" piece stands for the unchanged text that was left out.
    """
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    opening, closing = "".join(old[:start]), "".join(old[len(old) - end :])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) + len(new) > _MOST_TOKENS:
        old, new = ("".join(tokens).splitlines(keepends=True) for tokens in (old, new))
    pieces = _unchanged(opening)
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    for kind, old_start, old_end, new_start, new_end in opcodes:
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        pieces += _unchanged(added) if kind == "equal" else [("removed", removed), ("added", added)]
    return [piece for piece in pieces + _unchanged(closing) if piece[1]]


def _shared(old: list[str], new: list[str]) -> int:
    unlike = (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unlike, min(len(old), len(new)))


def _unchanged(text: str) -> list[Piece]:
    if len(text) <= 3 * _CONTEXT_CHARS:
        return [("same", text)]
    return [("same", text[:_CONTEXT_CHARS]), ("gap", " … "), ("same", text[-_CONTEXT_CHARS:])]
