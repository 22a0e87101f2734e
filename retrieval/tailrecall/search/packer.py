"""The packer: one greedy loop that fills a budget with what is worth the most for each token."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from tailrecall.base.results import Dropped, Hit, Pack
from tailrecall.base.tokens import TokenCounter
from tailrecall.search.candidate import CERTAIN, EVIDENCE, Candidate, Quote, Section
from tailrecall.search.dedup import excerpt_key
from tailrecall.search.narrowing import smaller
from tailrecall.search.rendering import (
    DOUBT,
    INDEX,
    SHARED_HEADINGS,
    VOID,
    block,
    label_group,
    render,
    text_of,
)
from tailrecall_indexers.index import Array
from tailrecall_indexers.text import STOPWORDS, framed, terms

LABEL_TOKENS = 22
BYTES_PER_TOKEN = 4
_REPEATING = 0.85  # the share of its worth that a text loses for having just another's terms
_SHORT_LABEL_TOKENS = 9  # one that goes on with the session and day of the one above
_SMALLEST = 8  # tokens, which nothing fits in


class Packer:
    """Each call of `fill` adds to the same pack, so its `budget` is that of the whole."""

    def __init__(self, count: TokenCounter, *, weak: bool = False, closing: str = "") -> None:
        """`closing` is a last line of fixed words, which a pack with nothing else goes without."""
        self.count, self.weak, self.closing = count, weak, closing
        self.chosen: list[Candidate] = []
        self.text, self.tokens = "", 0
        self._reasons: dict[str, str] = {}  # why each event that was offered is left out

    @property
    def sections(self) -> list[Section]:
        return [section for candidate in self.chosen for section in candidate.sections]

    def fill(
        self,
        candidates: Sequence[Candidate],
        budget: int,
        price: float = 0.0,
        weights: Mapping[str, float] | None = None,
    ) -> bool:
        """Add what is worth more than `price` a token, in probability. True if anything was added.

        With the `weights` of the request's terms, a first passage that is too long is cut to fit.
        """
        if not candidates:
            return False
        before, draft = len(self.chosen), _Draft(self.count, self.sections)
        left = budget - (
            self.tokens or self.count(framed((DOUBT if self.weak else "") + self.closing))
        )
        self._reasons |= {
            candidate.quote.entry.ref: "is not worth its tokens" for candidate in candidates
        }
        worth = np.array([candidate.probability for candidate in candidates])
        sizes, likeness = np.array(list(map(_estimate, candidates))), _likeness(candidates)
        refs = np.array([hash(candidate.quote.entry.ref) for candidate in candidates])
        groups = np.array([hash(label_group(c.sections[0].heading, c.quote)) for c in candidates])
        labels = np.full(len(worth), LABEL_TOKENS)
        repeats, waiting = np.zeros(len(worth)), np.ones(len(worth), bool)
        while waiting.any():
            values = worth * (1 - _REPEATING * repeats) / (sizes + labels) * waiting
            # What is certain goes in the order given, and then the likeliest of all the others.
            is_first = len(self.chosen) == before or (worth * waiting).max() > _SURE
            row = int((worth * waiting).argmax() if is_first else values.argmax())
            waiting[row], candidate = False, candidates[row]
            if values[row] < price:
                continue
            ref = candidate.quote.entry.ref
            if twin := draft.repeated_by(candidate):
                self._reasons[ref] = f"already quoted from {twin}"
                continue
            self._reasons[ref] = "does not fit the budget"
            for version in _ever_smaller(candidate, None if self.chosen else weights):
                if left >= _SMALLEST and (tokens := draft.cost(version)) <= left:
                    draft.add(version.sections)
                    self.chosen.append(version)
                    left, repeats = left - tokens, np.maximum(repeats, likeness[row])
                    labels = np.where(
                        groups == groups[row], labels.clip(max=_SHORT_LABEL_TOKENS), labels
                    )
                    labels[refs == refs[row]] = 1
                    break
        self._settle(before, budget)
        return len(self.chosen) > before

    def pack(self) -> Pack:
        items = _items(self.chosen)
        given = {hit.ref for hit in items}
        dropped = [Dropped(ref, why) for ref, why in self._reasons.items() if ref not in given]
        return Pack(self.text, self.tokens, items, dropped, weak=self.weak and bool(items))

    def _settle(self, before: int, budget: int) -> None:
        """Render the pack, dropping the newest candidates until the text fits the budget.

        A host's token counter may give more for the whole text than for the sum of its parts. The
        first `before` candidates are never dropped.
        """
        while len(self.chosen) > before:
            text = render(self.sections, self.closing, weak=self.weak)
            if (tokens := self.count(text)) <= budget:
                self.text, self.tokens = text, tokens
                return
            self.chosen.pop()


_SURE = Candidate((), CERTAIN - 1).probability


def whole(candidates: Sequence[Candidate], count: TokenCounter, closing: str) -> Pack:
    """Return a pack of all the candidates, with no budget. It serves to rebuild a recorded pack."""
    text = render((section for candidate in candidates for section in candidate.sections), closing)
    return Pack(text, count(text) if text else 0, _items(candidates))


class _Draft:
    """What a pack holds so far, and so what more would cost, given the labels it could share."""

    def __init__(self, count: TokenCounter, sections: Iterable[Section]) -> None:
        self._count = count
        self._quotes: dict[str, dict[str, Quote]] = {}  # by ref and heading
        self._said: dict[object, str] = {}  # refs, by the fingerprint of what they say
        self._openings: set[object] = set()  # headings, and labels with a day and a session
        self.add(sections)

    def add(self, sections: Iterable[Section]) -> None:
        for section in sections:
            for quote in section.quotes:
                known = self._quotes.setdefault(quote.entry.ref, {})
                before = known.get(section.heading)
                known[section.heading] = before.joined(quote) if before else quote
                self._said[excerpt_key(quote)] = quote.entry.ref
                self._openings |= {section.heading, label_group(section.heading, quote)}

    def repeated_by(self, candidate: Candidate) -> str | None:
        """Return the ref of a packed quote that the candidate overlaps or duplicates, or None."""
        for quote in (
            q for section in candidate.sections if not section.listed for q in section.quotes
        ):
            if any(map(quote.overlaps, self._quotes.get(quote.entry.ref, {}).values())):
                return quote.entry.ref
        is_text = candidate.sections[0].heading in SHARED_HEADINGS - {VOID, INDEX}
        return self._said.get(excerpt_key(candidate.quote)) if is_text else None

    def cost(self, candidate: Candidate) -> int:
        heading, quote, count = candidate.sections[0].heading, candidate.quote, self._count
        if heading not in SHARED_HEADINGS:
            return count(text_of(candidate.sections))
        if before := self._quotes.get(quote.entry.ref, {}).get(heading):
            old, new = (block(heading, q, continues=True) for q in (before, before.joined(quote)))
            return count(new) - count(old)
        is_headed = heading in self._openings or (heading == EVIDENCE and not self._openings)
        text = block(heading, quote, continues=label_group(heading, quote) in self._openings)
        return count(text if is_headed else f"{heading}:\n{text}")


def _estimate(candidate: Candidate) -> float:
    """Estimate the candidate's tokens from its size in bytes, not counting its label.

    `fill` counts the tokens exactly only when it is about to add the candidate.
    """
    quotes = (q for s in candidate.sections for q in s.quotes if s.heading not in (VOID, INDEX))
    return sum(len(quote.text.encode()) for quote in quotes) / BYTES_PER_TOKEN


def _likeness(candidates: Sequence[Candidate]) -> Array:
    """For each pair, the squared cosine of their terms, of which the common ones count less."""
    said = [set(terms(candidate.quote.text)) - STOPWORDS for candidate in candidates]
    sizes = np.array(list(map(len, said)))
    keys = np.fromiter(map(hash, chain.from_iterable(said)), np.int64)
    _, columns, holders = np.unique(keys, return_inverse=True, return_counts=True)
    vectors = np.zeros((len(said), len(holders)), np.float32)
    vectors[np.repeat(np.arange(len(said)), sizes), columns] = 1
    vectors = vectors[:, holders > 1]
    unshared = sizes - vectors.sum(axis=1)
    vectors *= np.log1p(len(said) / holders[holders > 1]) / np.log1p(len(said))
    vectors /= np.sqrt((vectors**2).sum(axis=1) + unshared).clip(min=1e-6)[:, None]
    likeness: Array = (np.einsum("ik,jk->ij", vectors, vectors) ** 2).round(4)
    return likeness


def _ever_smaller(candidate: Candidate, weights: Mapping[str, float] | None) -> Iterator[Candidate]:
    yield candidate
    quote = candidate.quote
    if weights is not None and candidate.sections[0].heading == EVIDENCE:
        for span in smaller(quote.entry.event.text, quote.spans[0], weights):
            yield candidate.quoting(replace(quote, spans=[span]))


def _items(chosen: Sequence[Candidate]) -> list[Hit]:
    """One for each event under each heading. The passages that a search found go best first."""
    found: dict[object, tuple[Candidate, Quote]] = {}
    for candidate in sorted(chosen, key=lambda candidate: -candidate.score):
        for section in (s for s in candidate.sections if s.heading not in (VOID, INDEX)):
            for quote in section.quotes:
                is_shared = section.heading in SHARED_HEADINGS
                key = (section.heading, quote.entry.ref) if is_shared else len(found)
                best, before = found.get(key, (candidate, None))
                found[key] = best, before.joined(quote) if before else quote
    return [candidate.hit(quote) for candidate, quote in found.values()]
