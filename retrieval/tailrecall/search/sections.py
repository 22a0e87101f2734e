"""A part of a pack that is put together from the work itself, and not found by searching."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tailrecall.base.results import Hit
from tailrecall.base.tokens import TokenCounter
from tailrecall.search.rendering import GAP, excerpt, label_of, quoted
from tailrecall_indexers.core import local_day
from tailrecall_indexers.ledger import Entry, changes
from tailrecall_indexers.text import Span, framed


class Quote(NamedTuple):
    entry: Entry
    spans: Sequence[Span]

    @property
    def text(self) -> str:
        return excerpt(self.entry.event.text, self.spans)

    def block(self, *, continues: bool = False) -> str:
        """Only a line that breaks off is marked: a command has to read as it was run."""
        event, end = self.entry.event, max(span[1] for span in self.spans)
        is_cut = bool(event.text[end : end + 2].partition("\n")[0].strip())
        label = label_of(event, self.entry.ref, continues=continues)
        return label + quoted(self.text + f" {GAP}" * is_cut)

    def hit(self) -> Hit:
        return Hit(self.entry.event, self.text, 0.0, self.entry.ref)


@dataclass(frozen=True)
class Section:
    """A heading holds only fixed words and numbers, so that it can be stored and never purged."""

    heading: str
    quotes: Sequence[Quote]
    listed: bool = False  # the quotes stand in one line, with no labels
    topics: tuple[int, ...] = ()  # keys by which a session knows that it has been told

    @property
    def text(self) -> str:
        opening = f"{self.heading}:\n" if self.heading else ""
        if self.listed:
            return opening + quoted(", ".join(each.text for each in self.quotes))
        sittings = [(e.event.session, local_day(e.event.time)) for e, _ in self.quotes]
        return opening + "".join(
            each.block(continues=place > 0 and sittings[place - 1] == sittings[place])
            for place, each in enumerate(self.quotes)
        )

    def stored(self) -> changes.StoredSection:
        quotes = [(each.entry.ref, list(each.spans)) for each in self.quotes]
        return changes.StoredSection(heading=self.heading, quotes=quotes, listed=self.listed)


def restored(
    stored: Iterable[changes.StoredSection], entries: Mapping[str, Entry]
) -> list[Section]:
    """With the quotes of those entries alone."""
    found = (
        Section(s.heading, [Quote(entries[r], at) for r, at in s.quotes if r in entries], s.listed)
        for s in stored
    )
    return [each for each in found if each.quotes]


def text_of_sections(sections: Iterable[Section]) -> str:
    return "".join(each.text for each in sections)


def hits_of(sections: Iterable[Section]) -> list[Hit]:
    return [quote.hit() for each in sections for quote in each.quotes]


def fitting(
    groups: Iterable[Sequence[Section]], budget: int, count: TokenCounter, before: str = ""
) -> list[Section]:
    """The groups that fit a pack which opens with `before`, each whole or not at all."""
    chosen: list[Section] = []
    for group in groups:
        if count(framed(before + text_of_sections([*chosen, *group]))) <= budget:
            chosen += group
    return chosen


def opening_of(text: str, span: Span, chars: int) -> Span:
    """At most so many characters of the span, cut at the end of a word."""
    start, end = span
    if end - start <= chars:
        return span
    space = text.rfind(" ", start + chars // 2, start + chars)
    return start, space if space >= 0 else start + chars
