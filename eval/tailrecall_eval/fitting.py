"""Fit the ranker's weights and the gate to the signals that `Memory.search` reports."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from tailrecall import Memory
from tailrecall.harness import FAMILIES, JUDGED, Array, Gate, Weights, relevance
from tailrecall_eval.cases import Case

_UNFITTED = ("note", *FAMILIES["own session"])  # a suite has no notes and no live session
SIGNALS = tuple(name for name in Weights.model_fields if name not in _UNFITTED)
_CANDIDATES = 110
_RIDGE = 0.001
_GATE_RIDGE = 0.00002


@dataclass(frozen=True)
class Example:
    """One question's candidates, and for each piece of evidence the rows that would supply it."""

    signals: Array
    evidence: list[Array]


def example(case: Case) -> Example:
    hits = case.memory.search(case.question.query, _CANDIDATES, as_of=case.question.asked)
    signals = np.array([[hit.signals[name] for name in SIGNALS] for hit in hits])
    if case.evidence:
        marks = [[hit.event == event for hit in hits] for event in case.evidence]
    else:
        marks = [[hit.event.session == name for hit in hits] for name in sorted(case.sessions)]
    return Example(signals, [np.flatnonzero(each) for each in marks])


def fit_weights(
    sets: Sequence[tuple[Sequence[Example], float]],
    names: Sequence[str] = SIGNALS,
    ridge: float = _RIDGE,
) -> dict[str, float]:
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
        value = shares @ np.log(whole / right) + ridge * weights @ weights
        return value, slopes @ rows + 2 * ridge * weights

    best = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(2).tolist(), strict=True))


def judged(memory: Memory, prompt: str) -> Array:
    """The coverage and closeness of the hits by which a step decides whether to speak."""
    found = np.tile([-np.inf, np.nan], (JUDGED, 1))
    for row, hit in enumerate(memory.search(prompt, JUDGED)):
        found[row] = hit.signals["coverage"], hit.signals["closeness"]
    return found


def fit_gate(sets: Sequence[tuple[Sequence[Array], bool, float]]) -> dict[str, float]:
    """Log loss of the best hit's relevance. Each set is all answerable, or all unrelated."""
    hits = np.concatenate([prompts for prompts, *_ in sets]).clip(min=-10)
    answerable = np.concatenate([[label] * len(prompts) for prompts, label, _ in sets])
    shares = np.concatenate([[share / len(prompts)] * len(prompts) for prompts, _, share in sets])

    def gate(values: Array) -> dict[str, float]:
        return dict(zip(Gate.model_fields, values.tolist(), strict=True))

    def loss(values: Array) -> float:
        chance = relevance(hits[..., 0], hits[..., 1], Gate(**gate(values))).max(axis=1)
        right = np.where(answerable, chance, 1 - chance).clip(min=1e-6)
        return float(-shares @ np.log(right) / shares.sum() + _GATE_RIDGE * values @ values)

    start = np.array(list(Gate().model_dump().values()))
    return gate(minimize(loss, start, method="L-BFGS-B").x.round(1))
