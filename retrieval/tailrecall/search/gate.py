"""Whether a candidate bears on the query at all. Scores only say which of two is better."""

import math
from collections.abc import Mapping

import numpy as np

from tailrecall.base.weights import Bearing, Gate
from tailrecall.search.candidate import Candidate
from tailrecall_indexers.index import Array

JUDGED = 5  # the best events, one of which must pass the threshold


def relevance(coverage: Array, closeness: Array, gate: Gate) -> Array:
    with_vector = gate.bias + gate.closeness * closeness + gate.coverage * coverage
    without = gate.bias_without_vector + gate.coverage_without_vector * coverage
    chance: Array = 1 / (1 + np.exp(-np.where(np.isnan(closeness), without, with_vector)))
    return chance


def bearing(signs: Mapping[str, float], model: Bearing) -> float:
    """For a history of work, whose gate judges the query as a whole."""
    weights = model.with_vectors if "nearness" in signs else model.words_alone
    odds = weights.get("bias", 0.0) + model.in_view * signs["in_view"]
    odds += sum(weights.get(name, 0.0) * value for name, value in signs.items())
    return 1 / (1 + math.exp(-min(max(odds, -30), 30)))


def best_relevance(found: list[Candidate]) -> float:
    """A baseline ranker measures none, and so passes."""
    return max((each.signals.get("relevance", 1.0) for each in found[:JUDGED]), default=0.0)
