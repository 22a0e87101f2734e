"""Keep one copy of each thing said."""

import re
from dataclasses import dataclass

from tailrecall.ranking.ranker import Ranked
from tailrecall.results import Dropped, Hit
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.passages import Span

# Line numbers as `cat -n` and the hosts' read tools print them.
_GUTTER = re.compile(r"\n *(\d+)(?:→|\t|: ?|\| ?)")
_SENTENCE_END = re.compile(r"(?<=[^\W\d])[.!。！]+(?=\s|$)")
_INDENT = re.compile(r"\n([ \t]+)(?=\S)")
_TELLING_LINES = 4
_COMPARED_CHARS = 200_000


@dataclass(slots=True)
class Found:
    """A ranked event with its text."""

    entry: Entry
    score: float
    passages: list[tuple[Span, float]]
    signals: dict[str, float]
    seen: int = 1

    @property
    def text(self) -> str:
        start, end = self.passages[0][0]
        return self.entry.event.text[start:end].strip()

    def hit(self, text: str | None = None) -> Hit:
        quoted = self.text if text is None else text
        return Hit(self.entry.event, quoted, self.score, self.entry.ref, self.seen, self.signals)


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


def deduplicate(
    ranked: list[Ranked], entries: dict[int, Entry]
) -> tuple[list[Found], list[Dropped]]:
    kept: list[Found] = []
    dropped: list[Dropped] = []
    keepers: dict[int, Found] = {}
    alike: dict[tuple[str | None, str], list[Found]] = {}
    for each in ranked:
        entry = entries[each.seq]
        if each.copy_of is not None:
            dropped.append(Dropped(entry.ref, f"duplicate of {keepers[each.copy_of].entry.ref}"))
            continue
        found = Found(entry, each.score, each.passages, each.signals, each.seen)
        # Whole texts are compared only where their endings agree.
        ending = "".join(_print(entry, entry.event.text[-200:]).split())[-12:]
        others = alike.setdefault((entry.event.speaker, ending), [])
        twin = next((other for other in others if _same(other.entry, entry)), None)
        keepers[each.seq] = twin or found
        if twin:
            twin.seen += each.seen
            dropped.append(Dropped(entry.ref, f"near-duplicate of {twin.entry.ref}"))
        else:
            others.append(found)
            kept.append(found)
    return kept, dropped


def _print(entry: Entry, text: str) -> str:
    return fingerprint(text, prose=entry.event.role != "tool" and not entry.event.tool)


def _same(first: Entry, second: Entry) -> bool:
    sizes = sorted(len(entry.event.text) for entry in (first, second))
    if first.event.role != second.event.role or sizes[1] > min(_COMPARED_CHARS, sizes[0] * 2 + 20):
        return False
    return _print(first, first.event.text) == _print(second, second.event.text)
