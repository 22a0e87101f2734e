"""Find a text's secrets by every rule, and put a marker in their place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress

from ahocorasick_rs import AhoCorasick

from tailrecall_indexers.core.events import storable
from tailrecall_indexers.text.redaction.names import STEMS, named_secrets
from tailrecall_indexers.text.redaction.patterns import PATTERNS
from tailrecall_indexers.text.redaction.providers import possible_keys, provider_keys
from tailrecall_indexers.text.redaction.sentences import told_secrets
from tailrecall_indexers.text.redaction.values import MARKER, PLACEHOLDER
from tailrecall_indexers.text.spans import Span

_CUES = list(dict.fromkeys([*STEMS, *PATTERNS]))
_CUE_FINDER = AhoCorasick(_CUES)
_COLOUR = re.compile(r"(?:\x1b|\\u001[bB]|\\x1[bB]|\\033)\[[0-9;]*[mK]")
# An escape such as `\n` or `%3D` joins up with the text after it, and hides the sign before a
# value.
_ESCAPE = re.compile(r"\\[nrt]|%(?:25)?(?:[23][\dA-Fa-f]|0[AaDd]|40)|\\u00[23][\dA-Fa-f]")
_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"
_PHONE = (
    r"(?<![\w.+/-])(?:\+\d{1,3}(?:[ -]?\(?\d{2,4}\)?){3,5}|\(\d{3}\) ?\d{3}-\d{4}"
    r"|\d{3}-\d{3}-\d{4}|1[3-9]\d{9})(?![\w/-]|\.\d)"
)


class Redactor:
    def __init__(
        self, patterns: Sequence[str] = (), *, emails: bool = False, phones: bool = False
    ) -> None:
        personal = compress((_EMAIL, _PHONE), (emails, phones))
        self._patterns = [*(re.compile(p, re.ASCII) for p in personal), *map(re.compile, patterns)]

    def __call__(self, text: str) -> str:
        spans = self._secrets(text)
        if "[" in text and ("\x1b" in text or "\\" in text) and len(parts := _uncoloured(text)) > 1:
            plain = "".join(text[start:end] for start, end in parts)
            spans += _placed(self._secrets(plain), parts)
        return _marked(text, spans)

    def _secrets(self, text: str) -> list[Span]:
        cues, stems = _cues_in(text)
        spans = [match.span() for pattern in self._patterns for match in pattern.finditer(text)]
        spans += [*_matches(text, cues), *named_secrets(text, stems), *told_secrets(text, stems)]
        keys = list(possible_keys(text))
        if (cues or keys) and ("\\" in text or "%" in text) and _ESCAPE.search(text):
            text = _ESCAPE.sub(_unescaped, text)
            spans += [*_matches(text, cues), *named_secrets(text, stems)]
            keys = list(possible_keys(text)) if keys else []
        unknown = _outside(keys, spans)
        return [*spans, *provider_keys(text, unknown)]


def _cues_in(text: str) -> tuple[set[str], list[Span]]:
    """Return the cues that the text holds, and the spans of those that are `STEMS`.

    Finding all the cues in one pass saves running every pattern on the text.
    """
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    found = _CUE_FINDER.find_matches_as_indexes(
        storable(lowered.replace("\0", " ")), overlapping=True
    )
    stems = [(start, end) for cue, start, end in found if cue < len(STEMS)]
    return {_CUES[cue] for cue, _, _ in found}, stems


def _matches(text: str, cues: set[str]) -> Iterator[Span]:
    for pattern in (pattern for cue in cues for pattern in PATTERNS.get(cue, ())):
        for match in pattern.finditer(text):
            if not (match.lastindex and PLACEHOLDER.fullmatch(match[match.lastindex])):
                yield match.span(match.lastindex or 0)


def _outside(spans: list[Span], others: list[Span]) -> list[Span]:
    ordered = sorted(others)
    reach = [0, *accumulate((end for _, end in ordered), max)]
    return [span for span in spans if reach[bisect_left(ordered, (span[1], 0))] <= span[0]]


def _unescaped(escape: re.Match[str]) -> str:
    """Decode an escape, padded to its original length so that positions in the text do not move."""
    sign = "\n" if escape[0][1] in "nrt" else chr(int(escape[0][-2:], 16))
    return (" " if sign.isalnum() else sign).rjust(len(escape[0]))


def _uncoloured(text: str) -> list[Span]:
    edges = [0, *(edge for code in _COLOUR.finditer(text) for edge in code.span()), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _placed(spans: Iterable[Span], parts: list[Span]) -> Iterator[Span]:
    """Convert spans in the text made by joining `parts` to spans in the original text."""
    starts = [0, *accumulate(end - start for start, end in parts)]
    for span in spans:
        first, last = (bisect_right(starts, at) - 1 for at in (span[0], span[1] - 1))
        if span[1] > span[0]:
            yield parts[first][0] + span[0] - starts[first], parts[last][0] + span[1] - starts[last]


def _marked(text: str, spans: Iterable[Span]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position and end > start:
            kept += [text[position:start], MARKER]
        position = max(position, end) if end > start else position
    return "".join(kept) + text[position:]
