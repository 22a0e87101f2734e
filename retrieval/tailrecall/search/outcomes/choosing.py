"""Order the excerpts so that each adds to those before it, and make candidates of them."""

from collections.abc import Mapping

import numpy as np

from tailrecall.search.candidate import Candidate
from tailrecall.search.dedup import count_copies
from tailrecall.search.outcomes.excerpts import Excerpts
from tailrecall.search.packer import cost_of
from tailrecall.search.scope import Scope
from tailrecall_indexers.index import Array

_REPEATING = 4.0  # what an excerpt loses for saying just what a better one says
_SAME_TURN = 0.1  # and for each better one from its turn


def candidates(
    scope: Scope, table: Excerpts, scores: Array, count: int, shared: Mapping[str, float]
) -> list[Candidate]:
    """The events of the best `count` excerpts. Each also gets the `shared` signals."""
    found: dict[int, Candidate] = {}
    for row, value in _varied(scope, table, scores, count):
        excerpt = table.found[row]
        signals = {name: float(values[row]) for name, values in table.signals.items()}
        first = Candidate(
            excerpt.entry, value, [], signals | {"repeats": value - scores[row], **shared}
        )
        found.setdefault(excerpt.entry.seq, first).passages.append((excerpt.span, value))
    contents = scope.catalog.events["content"]
    for each, seen in zip(
        found.values(), count_copies(contents[list(found)], contents, scope.events), strict=True
    ):
        each.seen = int(seen)
    return sorted(found.values(), key=lambda each: -each.score)


def _varied(scope: Scope, table: Excerpts, scores: Array, count: int) -> list[tuple[int, float]]:
    """Maximal marginal relevance, by value per token."""
    events = np.array([each.entry.seq for each in table.found])
    turns = scope.catalog.events["turn"][events]
    costs = np.log([cost_of(each.span) for each in table.found])
    directions = table.rarities / table.lengths.clip(min=1e-6)[:, None]
    left, likeness, order = scores.copy(), np.zeros(len(scores)), []
    for _ in range(min(count, len(scores))):
        values = (left - _REPEATING * likeness).round(4)
        row = len(values) - 1 - int((values - costs)[::-1].argmax())  # the newer of two equals
        order.append((row, float(values[row])))
        likeness = np.maximum(likeness, directions @ directions[row])
        left -= _SAME_TURN * (turns == turns[row])
        left[row] = -np.inf
    return order
