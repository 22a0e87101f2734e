"""Fit the ranker's weights and the gate to the signals that `Memory.search` reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from tailrecall.ranking.weights import Weights
from tailrecall_eval.cases import Case
from tailrecall_indexers.index.records import Array

SIGNALS = tuple(Weights.model_fields)
_CANDIDATES = 110
_RIDGE = 0.004


@dataclass(frozen=True)
class Example:
    """One question's candidates, and for each piece of evidence the rows that would supply it."""

    signals: Array
    evidence: list[Array]


def example(case: Case) -> Example:
    hits = case.memory.search(case.question.query, _CANDIDATES)
    signals = np.array([[hit.signals[name] for name in SIGNALS] for hit in hits])
    if case.evidence:
        marks = [[hit.event == event for hit in hits] for event in case.evidence]
    else:
        marks = [[hit.event.session == name for hit in hits] for name in sorted(case.sessions)]
    return Example(signals, [np.flatnonzero(each) for each in marks])


def fit_weights(sets: Sequence[tuple[Sequence[Example], float]]) -> dict[str, float]:
    """Listwise softmax with a ridge. Each set counts by its given share, whatever its size.

    A piece of evidence competes with the wrong candidates only, not with the other pieces.
    """
    lists = [
        (each.signals[right], np.delete(each.signals, np.concatenate(each.evidence), 0), weight)
        for examples, share in sets
        for each in examples
        for right in each.evidence
        if len(right) and (weight := share / len(examples) / len(each.evidence))
    ]
    rows = np.concatenate([np.r_[right, wrong] for right, wrong, _ in lists])
    is_right = np.concatenate([np.arange(len(r) + len(w)) < len(r) for r, w, _ in lists])
    owner = np.repeat(np.arange(len(lists)), [len(r) + len(w) for r, w, _ in lists])
    shares = np.array([weight for *_, weight in lists])
    shares /= shares.sum()

    def loss(weights: Array) -> tuple[float, Array]:
        scores = rows @ weights
        odds = np.exp(scores - logsumexp(scores)) + 1e-300
        whole, right = np.bincount(owner, odds), np.bincount(owner, odds * is_right)
        slopes = shares[owner] * odds * (1 / whole[owner] - is_right / right[owner])
        value = shares @ np.log(whole / right) + _RIDGE * weights @ weights
        return value, slopes @ rows + 2 * _RIDGE * weights

    best = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(SIGNALS, best.round(2).tolist(), strict=True))


def fit_logistic(features: Array, labels: Array, shares: Array) -> Array:
    """The bias, then a weight for each column."""
    rows = np.c_[np.ones(len(features)), features]

    def loss(weights: Array) -> tuple[float, Array]:
        logits = rows @ weights
        value = shares @ (np.logaddexp(0, logits) - labels * logits) + 1e-5 * weights @ weights
        return value, (shares * (expit(logits) - labels)) @ rows + 2e-5 * weights

    best: Array = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    return best


def as_vector(weights: Mapping[str, float]) -> Array:
    return np.array([weights[name] for name in SIGNALS])
