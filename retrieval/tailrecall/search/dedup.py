"""Keep one copy of each thing said. Every stage that meets duplicates decides here."""

import re

import numpy as np

from tailrecall.base.results import Dropped
from tailrecall.search.candidate import Candidate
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
    """Equal for texts that differ only in spacing. A word, number, operator or indent is more."""
    text = _SENTENCE_END.sub("", text[:1].lower() + text[1:]) if prose else without_gutter(text)
    return " ".join(_INDENT.sub(lambda m: f" \0{len(m[1])} ", text.strip()).split())


def deduplicate(ranked: list[Candidate]) -> tuple[list[Candidate], list[Dropped]]:
    """Keep the best copy of each event, and give the reason for each other one."""
    kept: list[Candidate] = []
    dropped: list[Dropped] = []
    keepers: dict[int, Candidate] = {}  # by content hash
    alike: dict[tuple[str | None, str], list[Candidate]] = {}
    for candidate in ranked:
        entry = candidate.entry
        if keeper := keepers.get(key := content_key(entry)):  # its `seen` counts this one already
            dropped.append(Dropped(entry.ref, f"duplicate of {keeper.entry.ref}"))
            continue
        others = alike.setdefault((entry.event.speaker, _ends(entry)), [])
        twin = next((other for other in others if _same(other.entry, entry)), None)
        keepers[key] = twin or candidate
        if twin:
            twin.seen += candidate.seen
            dropped.append(Dropped(entry.ref, f"near-duplicate of {twin.entry.ref}"))
        else:
            others.append(candidate)
            kept.append(candidate)
    return kept, dropped


def deduplicate_excerpts(ranked: list[Candidate]) -> tuple[list[Candidate], list[Dropped]]:
    """For hits from several stores, of which only the best passages are here to compare."""
    said, kept, dropped = Said(), [], []
    for candidate in ranked:
        if twin := said.by(candidate, candidate.text):
            twin.seen += candidate.seen
            dropped.append(Dropped(candidate.entry.ref, f"duplicate of {twin.entry.ref}"))
        else:
            said.add(candidate, candidate.text)
            kept.append(candidate)
    return kept, dropped


class Said:
    """The excerpts that were taken so far. Another speaker's same words are not a duplicate."""

    def __init__(self) -> None:
        self._holders: dict[tuple[str | None, str], Candidate] = {}

    def add(self, candidate: Candidate, text: str) -> None:
        self._holders[candidate.entry.event.speaker, _print(candidate.entry, text)] = candidate

    def by(self, candidate: Candidate, text: str) -> Candidate | None:
        """Which candidate gave these words before, if any did."""
        return self._holders.get((candidate.entry.event.speaker, _print(candidate.entry, text)))


def _print(entry: Entry, text: str) -> str:
    return fingerprint(text, prose=entry.event.role != "tool" and not entry.event.tool)


def _ends(entry: Entry) -> str:
    """Whole texts are compared only where these agree. A listing's opening may have a gutter."""
    text, is_prose = entry.event.text, entry.event.role != "tool" and not entry.event.tool
    if is_prose:
        opening, ending = ("".join(_LETTERS.findall(each)) for each in (text[:200], text[-200:]))
        return (opening[:12] + ending[-12:]).lower()
    return "".join(_print(entry, text[-200:]).split())[-12:]


def _same(first: Entry, second: Entry) -> bool:
    sizes = sorted(len(entry.event.text) for entry in (first, second))
    if first.event.role != second.event.role or sizes[1] > min(_COMPARED_CHARS, sizes[0] * 2 + 20):
        return False
    return _print(first, first.event.text) == _print(second, second.event.text)
