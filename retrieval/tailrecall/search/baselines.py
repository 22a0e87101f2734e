"""Simple rankers that the default is measured against."""

import numpy as np

from tailrecall.search import channels
from tailrecall.search.query_terms import Terms
from tailrecall.search.request import Request
from tailrecall.search.scope import Scope
from tailrecall_indexers.index import Array, Indexes

_RRF_K = 60  # Cormack, Clarke and Büttcher (2009)


def baseline(
    name: str, indexes: Indexes, scope: Scope, request: Request, terms: Terms, depth: int
) -> tuple[Array, Array]:
    """Passages, best first, with log-odds that fall with the rank as the default's do."""
    if name == "newest":
        events = np.flatnonzero(scope.events)
        newest = events[np.argsort(indexes.catalog.events["time"][events], kind="stable")[::-1]]
        lists = [indexes.catalog.passages_of(newest[:depth])[0]]
    else:
        lists = []
        if name != "vectors":
            lists.append(channels.by_words(indexes, scope, terms.weights, depth).passages)
        if name != "words":
            lists.append(channels.by_meaning(indexes, scope, request.vector(), depth).passages)
    passages, owners = np.unique(np.concatenate(lists), return_inverse=True)
    votes = np.concatenate([1 / (_RRF_K + 1 + np.arange(len(ranked))) for ranked in lists])
    scores = np.bincount(owners, votes, len(passages))
    order = np.argsort(-scores, kind="stable")
    order = order[scope.allows(passages[order])]
    return passages[order], -np.log(np.arange(len(order)) + 2.0)
