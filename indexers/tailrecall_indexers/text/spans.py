"""Cut a text into blocks of whole lines, and a block into runs of whole sentences."""

import re
import sys
from collections.abc import Iterator
from string import ascii_letters

Span = tuple[int, int]

MAX_CHARS = 600
_MIN_CHARS = 200
_LAST_SENTENCE_END = re.compile(r".*(?:[.!?;][\"')\]]?\s|[。！？；])", re.DOTALL)
_RUN_CHARS = 200
_WITHIN, _END = r"[^\n.!?。！？]|[.!?](?!\s)", r"[.!?。！？]*"  # of a sentence
SENTENCE = re.compile(rf"(?:{_WITHIN})+{_END}\s*")  # with the space after it
# A passage is not cut after "1.", which is more often a list's number than a sentence's end.
_PIECE = re.compile(rf" *(?:{_WITHIN}|(?<=\d)\.)*{_END}(?:\s*\n| ?)")
_LAST_WORD_END = re.compile(r".*[\W_]", re.DOTALL)


def blocks(text: str) -> list[Span]:
    """Spans that cover `text` in order, with no gap or overlap. There is always at least one."""
    spans = []
    start = 0
    while len(text) - start > MAX_CHARS:
        # Leave enough text over that the last block is not tiny.
        latest = min(start + MAX_CHARS, len(text) - _MIN_CHARS // 2)
        end = _best_end(text, start + _MIN_CHARS, latest)
        spans.append((start, end))
        start = end
    spans.append((start, len(text)))
    return spans


def _best_end(text: str, earliest: int, latest: int) -> int:
    if (line_end := text.rfind("\n", earliest, latest)) >= 0:
        return line_end + 1
    if sentence := _LAST_SENTENCE_END.match(text, earliest, latest):
        return sentence.end()
    if (space := text.rfind(" ", earliest, latest)) >= 0:
        return space + 1
    word = _LAST_WORD_END.match(text, earliest, latest)
    return word.end() if word else latest


def sentence_spans(text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[Span]:
    """Yield the span of each sentence or line in that range, without the space around it."""
    for match in SENTENCE.finditer(text, start, end):
        if said := match[0].strip():
            yield (first := match.end() - len(match[0].lstrip())), first + len(said)


def sentence_runs(text: str, block: Span) -> list[Span]:
    """Runs of whole sentences or lines, of about 200 characters, that cover the block."""
    spans: list[Span] = []
    start, end = block
    for piece in _PIECE.finditer(text, start, end):
        if piece.end() - start > _RUN_CHARS and piece.start() - start >= _RUN_CHARS // 3:
            spans.append((start, piece.start()))
            start = piece.start()
    if spans and end - start < _RUN_CHARS // 5:
        start = spans.pop()[0]
    return [*spans, (start, end)]


def both_ends(text: str, chars: int) -> str:
    """Shorten the text to about `chars` characters, by cutting out its middle.

    Both ends are kept because people say what they want before or after what they paste.
    """
    if len(text) <= chars:
        return text
    # Words that were cut in half are dropped, because a search would take them for rare words.
    head, tail = text[: chars * 3 // 4].rstrip(ascii_letters), text[-chars // 4 :]
    return f"{head}\n…\n{tail.lstrip(ascii_letters)}"
