"""Keep one copy of each thing said. Every stage that meets duplicates decides here."""

import re
from dataclasses import replace

import numpy as np

from tailrecall.base.results import Dropped
from tailrecall.search.candidate import Candidate, Quote
from tailrecall_indexers.index import Array, content_key
from tailrecall_indexers.ledger import Entry

# Line numbers as `cat -n` and the hosts' read tools print them.
_GUTTER = re.compile(r"\n *(\d+)(?:→|\t|: ?|\| ?)")
_SENTENCE_END = re.compile(r"(?<=[^\W\d])[.!。！]+(?=\s|$)")
_INDENT = re.compile(r"\n([ \t]+)(?=\S)")
_LETTERS = re.compile(r"\w+")
_TELLING_LINES = 4
_COMPARED_CHARS = 200_000


def first_copies(hashes: Array) -> Array:
    """The positions at which each content hash first occurs, in order."""
    return np.sort(np.unique(hashes, return_index=True)[1])


def without_gutter(text: str) -> str:
    """Only consecutive numbers are line numbers; any others are data."""
    parts = _GUTTER.split("\n" + text)
    numbers = parts[1::2]
    if len(numbers) < 2 or len(max(numbers, key=len)) > 7:
        return text
    if len(numbers) < _TELLING_LINES and "→" not in text and int(numbers[0]) != 1:
        return text
    consecutive = int(numbers[-1]) - int(numbers[0]) == len(numbers) - 1
    return "\n".join(parts[::2]) if consecutive else text


def fingerprint(text: str, *, prose: bool) -> str:
    """Return a normalised form of the text, by which near-duplicates compare equal.

    It ignores spacing other than indentation. In prose it also ignores the case of the first letter
    and the marks that end sentences; in other text, line numbers. Texts that differ in a word, a
    number, an operator or an indent stay different.
    """
    text = _SENTENCE_END.sub("", text[:1].lower() + text[1:]) if prose else without_gutter(text)
    return " ".join(_INDENT.sub(lambda m: f" \0{len(m[1])} ", text.strip()).split())


def deduplicate(ranked: list[Candidate]) -> tuple[list[Candidate], list[Dropped]]:
    """Keep the passages of the best copy of each event, and give the reason for each other copy."""
    dropped: list[Dropped] = []
    keepers: dict[int, Entry] = {}  # by content hash
    alike: dict[tuple[str | None, str], list[Entry]] = {}
    seen: dict[str, int] = {}  # for each kept event, by its ref
    for quote in {candidate.quote.entry.ref: candidate.quote for candidate in ranked}.values():
        entry = quote.entry
        if keeper := keepers.get(key := content_key(entry)):
            # Within one store, its `seen` counts this one already.
            seen[keeper.ref] += quote.seen if _store(keeper) != _store(entry) else 0
            dropped.append(Dropped(entry.ref, f"duplicate of {keeper.ref}"))
            continue
        others = alike.setdefault((entry.event.speaker, _ends(entry)), [])
        keepers[key] = keeper = next((other for other in others if _same(other, entry)), entry)
        seen[keeper.ref] = seen.get(keeper.ref, 0) + quote.seen
        if keeper is entry:
            others.append(entry)
        else:
            dropped.append(Dropped(entry.ref, f"near-duplicate of {keeper.ref}"))
    kept = [(candidate, seen.get(candidate.quote.entry.ref)) for candidate in ranked]
    return [
        candidate
        if count == candidate.quote.seen
        else candidate.quoting(replace(candidate.quote, seen=count))
        for candidate, count in kept
        if count
    ], dropped


def excerpt_key(quote: Quote) -> tuple[str | None, str]:
    """Equal for quotes that say the same. Another speaker's same words are another statement."""
    return quote.entry.event.speaker, _fingerprint_of(quote.entry, quote.text)


def _store(entry: Entry) -> str:
    return entry.ref.rpartition(":")[0]


def _fingerprint_of(entry: Entry, text: str) -> str:
    return fingerprint(text, prose=entry.event.role != "tool" and not entry.event.tool)


def _ends(entry: Entry) -> str:
    """Return a short key from the ends of the text. Only texts with equal keys are compared fully.

    For calls and results only the ending is used, since they may start with line numbers.
    """
    text, is_prose = entry.event.text, entry.event.role != "tool" and not entry.event.tool
    if is_prose:
        opening, ending = ("".join(_LETTERS.findall(end)) for end in (text[:200], text[-200:]))
        return (opening[:12] + ending[-12:]).lower()
    return "".join(_fingerprint_of(entry, text[-200:]).split())[-12:]


def _same(first: Entry, second: Entry) -> bool:
    sizes = sorted(len(entry.event.text) for entry in (first, second))
    if first.event.role != second.event.role or sizes[1] > min(_COMPARED_CHARS, sizes[0] * 2 + 20):
        return False
    return _fingerprint_of(first, first.event.text) == _fingerprint_of(second, second.event.text)
