"""The scoring model: a weighted sum of signals, for an event and for each of its passages."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel

from tailrecall.base.weights import Weights
from tailrecall.search.matching import MatchTable, maxima
from tailrecall.search.signals import passage_signals
from tailrecall_indexers.index import Array


def score(signals: Mapping[str, Array], weights: BaseModel) -> Array:
    total: Array = np.add.reduce([values * getattr(weights, n) for n, values in signals.items()])
    return total


def score_passages(found: MatchTable, event_scores: Array, weights: Weights) -> Array:
    """An event's best passage has the event's score, and the others less as they match less."""
    own = score(passage_signals(found), weights)
    best = maxima(found.owners, own, len(found.events), -np.inf)
    scores: Array = event_scores[found.owners] - (best[found.owners] - own)
    return scores
