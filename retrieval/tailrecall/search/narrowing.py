"""Cut a passage down to the part that matches."""

import re
from collections.abc import Iterator, Mapping

from tailrecall_indexers.text import SENTENCE, Span, terms

_LINE = re.compile(r"[^\n]+\n*")
_FEW_WORDS = re.compile(r"(?:\S{1,24}\s*){1,4}")
_CONTEXT_LINES = 3


def matching_lines(text: str, span: Span, weights: Mapping[str, float]) -> Span:
    """From the first matching line to the last, with a few lines either side."""
    lines = [match.span() for match in _LINE.finditer(text, *span)]

    def first_match(order: range) -> int | None:
        return next((n for n in order if _worth(text, lines[n], weights)), None)

    first = first_match(range(len(lines)))
    last = first_match(range(len(lines) - 1, -1, -1)) if first is not None else None
    if first is None or last is None:
        return span
    first, last = first - _CONTEXT_LINES, last + _CONTEXT_LINES
    return span[0] if first <= 0 else lines[first][0], lines[min(last, len(lines) - 1)][1]


def smaller(text: str, span: Span, weights: Mapping[str, float]) -> Iterator[Span]:
    """Ever smaller cuts around the best match: a line, a sentence, a few words."""
    for pattern in (_LINE, SENTENCE, _FEW_WORDS):
        pieces = [match.span() for match in pattern.finditer(text, *span)]
        if len(pieces) > 1:
            best = max(range(len(pieces)), key=lambda n: _worth(text, pieces[n], weights))
            yield pieces[max(best - 1, 0)][0], pieces[min(best + 1, len(pieces) - 1)][1]
            yield (span := pieces[best])


def _worth(text: str, span: Span, weights: Mapping[str, float]) -> float:
    return sum(weights[term] for term in weights.keys() & terms(text[span[0] : span[1]]))
