"""Whether a candidate bears on the query at all. Scores only say which of two is better."""

import numpy as np

from tailrecall.ranking.candidates import Candidates
from tailrecall.ranking.query import Terms
from tailrecall.ranking.signals import in_window, neighbour_rows
from tailrecall.ranking.weights import Gate
from tailrecall_indexers.index.records import Array
from tailrecall_indexers.index.view import View

_TELLING_TERMS = 8  # no passage holds all of a long prompt


def evidence(view: View, found: Candidates, terms: Terms) -> dict[str, Array]:
    """`coverage`: how much of the query's rarity is matched. `closeness`: 0 if unrelated, to 1."""
    rarity = np.array([terms.rarity.get(term, 0.0) for term in found.traced])
    whole = sum(sorted(terms.rarity.values())[-_TELLING_TERMS:]) or 1.0
    around = in_window(found, neighbour_rows(view.catalog, found.events)) > 0
    matched = ((found.by_term > 0) @ rarity + around @ rarity) / 2
    floor = view.model.unrelated_cosine if view.model else 0.0
    return {
        "coverage": (matched / whole).clip(max=1),
        "closeness": (found.cosine - floor) / (1 - floor),
    }


def relevance(coverage: Array, closeness: Array, gate: Gate) -> Array:
    with_vector = gate.bias + gate.closeness * closeness + gate.coverage * coverage
    without = gate.bias_without_vector + gate.coverage_without_vector * coverage
    chance: Array = 1 / (1 + np.exp(-np.where(np.isnan(closeness), without, with_vector)))
    return chance
