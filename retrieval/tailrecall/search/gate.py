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
    weights = model.words_alone if math.isnan(signs["nearest"]) else model.with_vectors
    odds = sum(weight * signs.get(name, 1.0) for name, weight in weights.items())
    return 1 / (1 + math.exp(-min(max(odds, -30), 30)))


def best_relevance(found: list[Candidate]) -> float:
    """A baseline ranker measures none, and so passes."""
    return max((each.signals.get("relevance", 1.0) for each in found[:JUDGED]), default=0.0)
