"""Fit both of the scorer's models by log loss, with a ridge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize

from benchmarks.fit.examples import Example
from tailrecall.search.scorer import (
    CONTEXTS,
    PASSAGE_FEATURES,
    REQUEST_FEATURES,
    Linear,
    Scorer,
    probability,
    request_features,
)
from tailrecall_indexers.index import Array

# How much a request of each kind counts for the passages' model, and for the requests' model
SHARES = {
    "question": (1.0, 0.3),
    "task": (1.0, 3.5),
    "short": (0.3, 1.0),
    "lookup": (0.3, 0.0),
    "foreign": (0.3, 0.9),
    "young": (0.3, 0.8),
    "chore": (0.0, 0.8),
    "moment": (1.0, 1.0),
    "none": (1.0, 2.5),
    "judged": (1.0, 0.5),
    "start": (1.0, 0.0),
    "call": (0.05, 0.0),
}
TALK_REQUESTS = 300  # a set of conversations counts as so many requests of each kind, at most
RIDGE, CONTEXT_RIDGE = 2.0, 8.0
REQUEST_RIDGE, REQUEST_CONTEXT_RIDGE = 0.3, 1.0
MOST_USEFUL = 3  # passages of one request that count in full: a fact can stand in dozens
# No label shows what these are worth, so they keep the weight that they are given here.
BY_JUDGEMENT = {"own_file": 8.0, "own_recent": 1.5, "only_in_output": 6.0, "best_output": 5.0}
_HARD, _EASY = 60, 30  # useless passages of each request: the likeliest, and a sample of the rest


def fit(examples: Sequence[Example], start: Scorer) -> Scorer:
    """`start` only chooses which of the useless passages are looked at closely."""
    examples = [
        _mid_session(example) if n % 3 == 1 else example for n, example in enumerate(examples)
    ]
    shares = _shares(examples)
    rng = np.random.default_rng(0)
    rows = [
        _sampled(example, start.passage, share[0], rng)
        for example, share in zip(examples, shares, strict=True)
        if share[0]
    ]
    fixed = _judged(PASSAGE_FEATURES)
    columns = map(np.concatenate, zip(*rows, strict=True))
    passage = Linear(
        PASSAGE_FEATURES, _logistic(*columns, ridges=(RIDGE, CONTEXT_RIDGE), fixed=fixed)
    )
    return Scorer(passage, fit_requests(examples, passage))


def fit_requests(examples: Sequence[Example], passage: Linear) -> Linear:
    shares = _shares(examples)
    # A need that no passage could meet says nothing of whether to speak.
    judged = [
        (e, s[1])
        for e, s in zip(examples, shares, strict=True)
        if s[1] and e.needed == e.useful.any()
    ]
    features, contexts = map(
        np.array, zip(*(of_request(example, passage) for example, _ in judged), strict=True)
    )
    needed, weights = (
        np.array([e.needed for e, _ in judged]),
        np.array([share for _, share in judged]),
    )
    ridges = REQUEST_RIDGE, REQUEST_CONTEXT_RIDGE
    fixed = _judged(REQUEST_FEATURES)
    fitted = _logistic(features, contexts, needed, weights, ridges=ridges, fixed=fixed)
    return Linear(REQUEST_FEATURES, fitted)


def scores_of(example: Example, model: Linear) -> Array:
    return model.log_odds(example.features.astype(float), example.contexts)


def of_request(example: Example, model: Linear) -> tuple[Array, Array]:
    scores = scores_of(example, model)
    return request_features(example.features, scores), example.contexts[scores.argmax()].astype(
        float
    )


def as_json(scorer: Scorer) -> dict[str, Any]:
    def by_context(model: Linear) -> dict[str, dict[str, float]]:
        rounded = zip(CONTEXTS, model.weights.round(2).tolist(), strict=True)
        return {c: {n: w for n, w in zip(model.names, row, strict=True) if w} for c, row in rounded}

    return {"passage": by_context(scorer.passage), "request": by_context(scorer.request)}


def _judged(names: tuple[str, ...]) -> dict[int, float]:
    return {names.index(name): weight for name, weight in BY_JUDGEMENT.items() if name in names}


def _mid_session(example: Example) -> Example:
    """A question needs its answer as much after a reply, and the labels have few of those."""
    if example.kind not in ("question", "short", "foreign", "young"):
        return example
    contexts = example.contexts.copy()
    contexts[:, list(CONTEXTS).index("underway")] = 1
    return replace(example, contexts=contexts)


def _shares(examples: Sequence[Example]) -> list[tuple[float, float]]:
    counts = Counter((each.source, each.kind) for each in examples)

    def scale(example: Example) -> float:
        is_asked = example.kind in ("question", "foreign")
        return min(TALK_REQUESTS / counts[example.source, example.kind], 1.0) if is_asked else 1.0

    return [(SHARES[e.kind][0] * scale(e), SHARES[e.kind][1] * scale(e)) for e in examples]


def _sampled(
    example: Example, model: Linear, share: float, rng: np.random.Generator
) -> tuple[Array, ...]:
    order = np.argsort(-scores_of(example, model), kind="stable")
    order = order[example.known[order]]
    useful, useless = order[example.useful[order]], order[~example.useful[order]]
    hard, rest = useless[:_HARD], useless[_HARD:]
    easy = rng.choice(rest, min(_EASY, len(rest)), replace=False)
    rows = np.concatenate([useful, hard, easy])
    each = [min(MOST_USEFUL / max(len(useful), 1), 1.0), 1.0, len(rest) / max(len(easy), 1)]
    weights = share * np.repeat(each, [len(useful), len(hard), len(easy)])
    return example.features[rows], example.contexts[rows], example.useful[rows], weights


def _logistic(
    *table: Array, ridges: tuple[float, float], fixed: dict[int, float] | None = None
) -> Array:
    """A row of weights for each context. Those that hold always are shrunk least."""
    features, contexts, labels, weights = (each.astype(np.float32) for each in table)
    shape = contexts.shape[1], features.shape[1]
    offset, free = np.zeros(shape), np.ones(shape)
    for column, weight in (fixed or {}).items():
        offset[0, column], free[:, column] = weight, 0
    ridge = np.where(np.arange(shape[0]) == 0, *ridges)[:, None] * np.ones(shape)
    ridge[:, features.min(axis=0) == 1] = 0.01  # the bias

    def loss(flat: Array) -> tuple[float, Array]:
        own = flat.reshape(shape) * free
        scores = ((features @ (own + offset).T.astype(np.float32)) * contexts).sum(axis=1)
        misfit = weights.astype(float) @ np.logaddexp(0, np.where(labels, -scores, scores))
        errors = (weights * (probability(scores) - labels))[:, None] * contexts
        slopes = (errors.T @ features + ridge * own) * free
        return float(misfit + (ridge * own**2).sum() / 2), slopes.ravel()

    options = {"maxiter": 400, "maxcor": 40, "ftol": 1e-7}
    best: Array = minimize(
        loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options
    ).x
    fitted: Array = best.reshape(shape) * free + offset
    return fitted
