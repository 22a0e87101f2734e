"""Whether two texts under one key can be the same event, read twice."""

from tailrecall_indexers.text.frame import without_packs
from tailrecall_indexers.text.previews import is_preview
from tailrecall_indexers.text.redaction.values import MARKER


def agree(stored: str, given: str) -> bool:
    """Return whether the two texts can be the same event.

    They may differ where one has a redaction marker, and packs in `stored` are ignored. They also
    agree if just one is a preview of a long result, whose full text the host may have deleted.
    """
    stored = without_packs(stored)
    if is_preview(stored) != is_preview(given):
        return True
    return _covers(stored, given) or _covers(given, stored)


def _covers(redacted: str, other: str) -> bool:
    first, *pieces = redacted.split(MARKER)
    if not pieces or not other.startswith(first):
        return redacted == other
    position = len(first)
    for piece in pieces[:-1]:
        if (position := other.find(piece, position)) < 0:
            return False
        position += len(piece)
    return other[position:].endswith(pieces[-1])
