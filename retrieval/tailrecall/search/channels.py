"""The best passages in scope, by words and by meaning."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from tailrecall.search.dedup import first_copies
from tailrecall.search.scope import Scope
from tailrecall_indexers.index import EXACT_ROWS, Array, Indexes, Partition, distinct

_MOST = 0.8


class Matches(NamedTuple):
    """Passages and their scores, best first."""

    passages: Array = np.empty(0, np.int64)
    scores: Array = np.empty(0)

    def where(self, keep: Array | slice) -> "Matches":
        return Matches(self.passages[keep], self.scores[keep])


def joined(matches: Iterable[Matches]) -> Matches:
    return Matches(*map(np.concatenate, zip(Matches(), *matches, strict=True)))


def by_words(
    indexes: Indexes,
    scope: Scope,
    weights: Mapping[str, float],
    depth: int,
    partition: Partition | None = None,
) -> Matches:
    if not (weights and scope.count):
        return Matches()
    search = partial(indexes.lexical.search, weights, within=_narrow(scope), partition=partition)
    return _overfetch(search, scope, depth)


def by_meaning(
    indexes: Indexes, scope: Scope, vector: Array | None, depth: int, *, exact: bool = False
) -> Matches:
    """`exact` scans every vector in scope, which suits a small part of a large index."""
    index = indexes.vectors
    if vector is None or index is None or not (len(index) and scope.count):
        return Matches()
    among = None
    if exact or scope.count <= min(EXACT_ROWS, len(scope.events) // 2):
        rows = index.rows[scope.catalog.passages_of(np.flatnonzero(scope.events))[0]]
        among = rows[rows >= 0]
    return _overfetch(lambda limit: index.search(vector, limit, among), scope, depth)


def _narrow(scope: Scope) -> range | None:
    """Return the range of events to limit the search to, or None to search the whole index.

    Limiting a search slows it down, unless the range excludes a good part of the index.
    """
    if scope.count > _MOST * len(scope.events):
        return None
    return scope.span if len(scope.span) < _MOST * len(scope.events) else None


def _fetch(search: Callable[[int], tuple[Array, Array]], limit: int) -> tuple[Matches, bool]:
    """The matches, and whether they are all there is."""
    found = Matches(*search(limit))
    complete = len(found.passages) < limit
    if not complete:  # which of those tied at the cut come back depends on the index's history
        found = found.where(found.scores > found.scores[-1])
    return found, complete


def _overfetch(search: Callable[[int], tuple[Array, Array]], scope: Scope, depth: int) -> Matches:
    """Return the best matches in scope, with up to `depth` distinct texts among them.

    The search is repeated with a higher limit until it has that many or there are no more, so that
    duplicates and passages outside the scope cannot crowd out the other matches.
    """
    limit = depth * 2
    while True:
        found, complete = _fetch(search, limit)
        found = found.where(scope.allows(found.passages))
        found = found.where(np.lexsort((-found.passages, -found.scores)))
        contents = scope.catalog.passages["content"][found.passages]
        firsts = first_copies(contents)
        if complete or len(firsts) >= depth:
            # Copies stay in while there is room: their sessions differ, and context tells.
            end = firsts[depth - 1] + 1 if len(firsts) >= depth else len(contents)
            return found.where(distinct(firsts[:depth], np.arange(min(end, depth * 2))))
        limit *= 6
