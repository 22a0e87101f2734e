"""Rank the passages in scope for a request: sources, then features, then the scorer."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tailrecall.search.dates import Period, periods
from tailrecall.search.matching import Features, Matching
from tailrecall.search.pool import Pool, gather, terms_of
from tailrecall.search.query_terms import Terms
from tailrecall.search.request import Request
from tailrecall.search.scope import Scope
from tailrecall.search.scorer import (
    CONTEXTS,
    PASSAGE_FEATURES,
    Linear,
    ScoreParts,
    Scorer,
    matrix,
    probability,
    request_features,
)
from tailrecall.search.standing import Standing
from tailrecall.state.history import History
from tailrecall_indexers.core import from_micros
from tailrecall_indexers.index import Array, Catalog, distinct, name_key, term_keys
from tailrecall_indexers.text import EVERYDAY, EventKind

_WORK_SHARE = 0.25  # a history in which so many of the events are calls and results is all work
_USUAL_TERMS, _LONG_TERMS = 12, 80
_OWN_REPLIES = 60
_AS_GOOD = 0.8  # as a share of the best coverage
_GROWN = 2000  # events
# Scoring is hundreds of short numpy calls, and each gives up the interpreter's lock. Threads that
# score at once spend longer passing that lock around than they would spend waiting their turn.
_SCORING = threading.Lock()


@dataclass(frozen=True)
class Ranking:
    """Each array has a row for each passage."""

    passages: Array
    scores: Array  # the log-odds that it is useful
    relevance: float = 1.0  # the probability that the history has something for the request
    has_unknown_name: bool = False  # the request names something that nobody has spoken of
    model: Linear | None = None
    features: Array | None = None
    contexts: Array | None = None

    def parts(self, rows: Array) -> list[Mapping[str, float]]:
        if self.model is None or self.features is None or self.contexts is None:
            return [{} for _ in rows]
        return list(map(ScoreParts, self.model.parts(self.features[rows], self.contexts[rows])))


def rank(
    history: History, scope: Scope, request: Request, terms: Terms, scorer: Scorer, depth: int
) -> Ranking:
    # Counting from the newest event, not the clock, keeps a pack a function of store and query.
    present = request.now or from_micros(history.catalog.newest)
    named = periods(request.text, present, present)
    pool = gather(history, scope, request, terms, named, depth)
    with _SCORING:
        return _scored(pool, history, scope, request, terms, scorer, named)


def _scored(
    pool: Pool,
    history: History,
    scope: Scope,
    request: Request,
    terms: Terms,
    scorer: Scorer,
    named: list[Period],
) -> Ranking:
    # What is in view stays in the pool until it is measured, since it tells of what is around it.
    wanted = scope.allows(pool.passages)
    if not wanted.any():
        return Ranking(pool.passages[:0], np.empty(0), 0.0)
    matching = Matching(history.indexes, pool, terms, request.vector())
    found = Standing(history, pool, request).features(terms, named)
    talk = 1.0 if request.wants_output else talk_share(history.catalog)
    situation = {"bias": 1.0}
    if request.trigger != "start":
        found |= matching.features()
        coverage = found["coverage"] * wanted
        found["only_in_output"] = _lead(coverage, found["raw"])
        found["unique_match"] = _lead(coverage, pool.events == pool.events[coverage.argmax()])
        is_said = history.catalog.passages["prose"][pool.passages]
        situation |= _of_request(request, terms) | _of_matches(
            found, wanted * np.maximum(is_said, talk)
        )
        situation["widespread"] = _spread(coverage, history.column("session")[pool.events])
        situation["familiar"] = _familiar(history, request, matching)
    features = matrix({**found, **situation}, PASSAGE_FEATURES, len(wanted))[wanted]
    contexts = _contexts(history, pool, request, terms, matching.embedded, talk)[wanted]
    scores = scorer.passage.log_odds(features, contexts).round(6)
    overall = request_features(features, scores)
    log_odds = scorer.request.log_odds(overall[None], contexts[[scores.argmax()]])[0]
    held = {term for term, some in zip(terms.weights, matching.holds.T, strict=True) if some.any()}
    has_unknown_name = bool(terms.names & terms.unspoken - held)
    relevance = float(probability(log_odds))
    return Ranking(
        pool.passages[wanted],
        scores,
        relevance,
        has_unknown_name,
        scorer.passage,
        features,
        contexts,
    )


def _lead(coverage: Array, among: Array) -> Array:
    """How much more of the request those rows hold than any of the others."""
    lead: Array = (coverage - (coverage * (1.0 - among)).max()).clip(min=0) * coverage
    return lead


def _spread(coverage: Array, sessions: Array) -> float:
    """Return, on a log scale, how many sessions match the request about as well as the best one.

    A high value suggests a routine request: every session commits and runs the tests, whereas few
    have investigated any particular bug.
    """
    return float(np.log(len(distinct(sessions[coverage >= _AS_GOOD * coverage.max()])))) / 2


def talk_share(catalog: Catalog) -> float:
    """1 for a history of conversations, and 0 for one of agents at work."""
    return max(1 - catalog.operations / max(len(catalog.events), 1) / _WORK_SHARE, 0.0)


def _contexts(
    history: History, pool: Pool, request: Request, terms: Terms, embedded: float, talk: float
) -> Array:
    length = np.log(max(len(terms.typed), 1) / _USUAL_TERMS) / np.log(_LONG_TERMS / _USUAL_TERMS)
    is_note = history.column("kind")[pool.events] == EventKind.NOTE
    applying: dict[str, Array | float] = {"always": 1.0, "note": is_note}
    if request.trigger in ("start", "call"):
        applying[request.trigger] = 1.0
    else:
        # Notes are alike in any history, and were fitted in histories of work.
        applying |= {
            "no_vectors": 1 - embedded,
            "talk": talk * ~is_note,
            "young": max(1 - np.log(max(len(history.catalog.events), 1)) / np.log(_GROWN), 0),
            "long": np.clip(length, 0, 1),
        }
        applying["underway"] = float(request.underway and request.trigger == "prompt")
    return matrix(applying, tuple(CONTEXTS), len(is_note))


def _of_request(request: Request, terms: Terms) -> dict[str, float]:
    idfs = {term: terms.idf[term] / terms.highest_idf for term in terms.typed}
    known = [term_idf for term, term_idf in idfs.items() if term not in terms.unspoken]
    count = max(len(idfs), 1)
    return {
        "question": float(request.typed.rstrip().endswith(("?", "？"))),
        "failed": float(request.failed),
        "terse": max(float(np.log(10 / count)), 0.0) / 2,
        "everyday": (len(terms.typed & EVERYDAY) / count) ** 3,
        "mean_idf": sum(idfs.values()) / count,
        "top_idf": max(known, default=0.0),
        "unknown": len(terms.typed & terms.unspoken - EVERYDAY) / count,
    }


def _of_matches(found: Features, counts: Array) -> dict[str, float]:
    """Return the best value of several match features over all passages, as `best_<feature>`.

    Each passage's value is first multiplied by its weight in `counts`, which is from 0 to 1.
    """
    names = ("coverage", "turn_coverage", "turn_frequency", "same_request", "cosine")
    return {f"best_{name}": float((found[name] * counts).max()) for name in names if name in found}


def _familiar(history: History, request: Request, matching: Matching) -> float:
    """Return the share of the prompt's terms, by rarity, that the session's own replies contain.

    A high share suggests that the prompt is about something the model already has in its context.
    The result is 0 unless the request is a prompt in a session that has a reply in view.
    """
    if request.trigger != "prompt" or not request.underway:
        return 0.0
    events = history.catalog.events.having("session", np.array(list(map(name_key, request.own))))
    replies = events[history.column("kind")[events] == EventKind.REPLY][-_OWN_REPLIES:]
    keys = terms_of(history, history.catalog.passages_of(replies)[0])[0]
    return float(matching.coverage(np.isin(term_keys(matching.terms.weights), keys)[None])[0])
