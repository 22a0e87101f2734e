"""Cut an event into passages: the spans that are indexed by words and quoted."""

import re

Span = tuple[int, int]

MAX_CHARS = 600
_MIN_CHARS = 200
_LAST_SENTENCE_END = re.compile(r".*(?:[.!?;][\"')\]]?\s|[。！？；])", re.DOTALL)
_LAST_WORD_END = re.compile(r".*[\W_]", re.DOTALL)


def cut(text: str) -> list[Span]:
    """Spans that cover `text` in order, with no gap or overlap. There is always at least one."""
    spans = []
    start = 0
    while len(text) - start > MAX_CHARS:
        # Leave enough behind that the last passage is no scrap.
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
