"""Requests that the labels lack, made from those that they have.

Labelled questions are long, and everyday orders are short. With nothing else to go by, a fit
concludes that a short request needs no answer.
"""

import re
from collections import Counter
from collections.abc import Iterable
from random import Random

from tailrecall import Event
from tailrecall_indexers.text import FILLER, terms

_WORD = re.compile(r"[A-Za-z][\w.-]*\w")
_RAREST = 2  # words that a short form always keeps


class Vocabulary:
    """In how many of a history's events each term stands."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._counts, self._spoken = Counter[str](), Counter[str]()
        self._holders: dict[str, Event] = {}  # by word
        for event in events:
            said = set(terms(event.text))
            self._counts.update(said)
            self._spoken.update(() if event.tool else said)
            for word in _WORD.findall(event.text[:2000]):
                self._holders.setdefault(word.lower(), event)

    def shortened(self, query: str) -> str | None:
        """Two to four of its words, as someone in a hurry would put it."""
        rng, counts = Random(query), dict[str, int]()
        for word in _WORD.findall(query):
            if own := set(terms(word)) - FILLER:
                counts[word] = min(self._spoken[term] for term in own)
        known = sorted((word for word in counts if counts[word]), key=counts.__getitem__)
        others = [word for word in counts if word not in known[:_RAREST]]
        if min(len(known), len(others)) < _RAREST:
            return None
        kept = {*known[:_RAREST], *rng.sample(others, rng.randrange(_RAREST + 1))}
        short = " ".join(word for word in counts if word in kept)
        return f"{short}?" if query.rstrip().endswith("?") else short

    def unique_words(self, count: int) -> list[str]:
        """Words that only one event has, as many from each role as there are."""
        by_role: dict[tuple[str, bool, bool], list[str]] = {}
        for word, event in self._holders.items():
            if word.isalpha() and [self._counts[term] for term in terms(word)] == [1]:
                by_role.setdefault((event.role, event.is_call, event.failed), []).append(word)
        rng, each = Random(0), count // max(len(by_role), 1)
        return [w for words in by_role.values() for w in rng.sample(words, min(each, len(words)))]
