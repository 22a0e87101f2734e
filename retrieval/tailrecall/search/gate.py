"""Whether a candidate bears on the query at all. Scores only say which of two is better."""

import numpy as np

from tailrecall.base.weights import Gate
from tailrecall_indexers.index import Array


def relevance(coverage: Array, closeness: Array, gate: Gate) -> Array:
    with_vector = gate.bias + gate.closeness * closeness + gate.coverage * coverage
    without = gate.bias_without_vector + gate.coverage_without_vector * coverage
    chance: Array = 1 / (1 + np.exp(-np.where(np.isnan(closeness), without, with_vector)))
    return chance
