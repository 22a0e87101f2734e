"""The candidate: something that a pack could say. It holds spans of events, and no text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tailrecall.base.results import Hit
from tailrecall_indexers.core import local_day
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import Span

GAP = "…"
EVIDENCE = "From earlier"  # the heading of the passages that a search found
CERTAIN = 10.0  # the log-odds of what is given whenever it fits, such as a fix


@dataclass(frozen=True)
class Quote:
    entry: Entry
    spans: Sequence[Span]
    seen: int = 1  # with its duplicates
    quarantined: bool = False
    revised_by: str | None = None  # the ref of the note by which the person overruled it
    stale: Mapping[str, str] = field(default_factory=dict)  # files it names: changed or deleted

    @cached_property
    def text(self) -> str:
        """Adjacent spans run together, and a mark stands between the others."""
        text = self.entry.event.text
        return (
            f"\n{GAP}\n".join(text[a:b].strip("\r\n") for a, b in merged(self.spans))
            .strip("\n")
            .rstrip()
        )

    @cached_property
    def day(self) -> str:
        return local_day(self.entry.event.time)

    def hit(self) -> Hit:
        return Hit(self.entry.event, self.text, 0.0, self.entry.ref, self.seen)

    def joined(self, other: "Quote") -> "Quote":
        """With another part of the same event."""
        return replace(self, spans=[*self.spans, *other.spans], stale={**self.stale, **other.stale})

    def overlaps(self, other: "Quote") -> bool:
        return self.entry.ref == other.entry.ref and any(
            start < stop and begin < end for start, end in self.spans for begin, stop in other.spans
        )


@dataclass(frozen=True)
class Section:
    """A heading holds only fixed words and numbers, so that it can be stored and never purged."""

    heading: str
    quotes: Sequence[Quote]
    listed: bool = False  # the quotes stand in one line, with no labels
    topics: tuple[int, ...] = ()  # keys by which a session knows that it has been told


@dataclass(frozen=True)
class Candidate:
    """One item that the packer may add: a passage, a note, a digest, or an error with its fix.

    The packer adds either all of a candidate's sections or none of them.
    """

    sections: Sequence[Section]
    score: float = CERTAIN  # the log-odds that it is useful
    parts: Mapping[str, float] = field(default_factory=dict)  # of the score, by feature
    relevance: float | None = None  # that its store has something for the request at all

    @property
    def quote(self) -> Quote:
        """The first, which for a passage or a note is the only one."""
        return self.sections[0].quotes[0]

    @property
    def probability(self) -> float:
        return 1 / (1 + math.exp(-max(self.score, -40)))

    def quoting(self, quote: Quote) -> "Candidate":
        return replace(self, sections=[replace(self.sections[0], quotes=[quote])])

    def hit(self, quote: Quote | None = None) -> Hit:
        quote = quote or self.quote
        marks = quote.seen, self.parts, self.relevance, quote.quarantined, quote.revised_by
        return Hit(quote.entry.event, quote.text, self.score, quote.entry.ref, *marks)


def merged(spans: Sequence[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def opening_of(text: str, span: Span, chars: int) -> Span:
    """At most so many characters of the span, cut at the end of a word."""
    start, end = span
    if end - start <= chars:
        return span
    space = text.rfind(" ", start + chars // 2, start + chars)
    return start, space if space >= 0 else start + chars
