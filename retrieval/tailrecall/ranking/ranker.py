"""Rank the events in scope for a query."""

from dataclasses import dataclass, field

import numpy as np

from tailrecall.ranking.baselines import baseline
from tailrecall.ranking.candidates import DEPTH, gather, maxima
from tailrecall.ranking.dates import periods
from tailrecall.ranking.query import Query, Terms, choose_terms
from tailrecall.ranking.relevance import relevance
from tailrecall.ranking.scope import Scope
from tailrecall.ranking.signals import dated, measure, on_one_scale
from tailrecall.settings import Settings
from tailrecall_indexers.index.catalog import name_key
from tailrecall_indexers.index.records import Array
from tailrecall_indexers.index.view import View
from tailrecall_indexers.passages import Span
from tailrecall_indexers.times import from_micros
from tailrecall_indexers.traits import Trait

_PASSAGES_PER_EVENT = 6
_CARRIED = 0.8
_BASELINE_SPREAD = 400  # turns reciprocal ranks into scores about as far apart as the default's


@dataclass(slots=True)
class Ranked:
    """An event, with its passages best first and the score that each would have alone."""

    seq: int
    score: float
    passages: list[tuple[Span, float]]
    signals: dict[str, float] = field(default_factory=dict)
    seen: int = 1
    copy_of: int | None = None  # the better-ranked event with the same content


@dataclass(frozen=True)
class _Scored:
    events: Array
    scores: Array
    signals: dict[str, Array]
    passages: Array
    owners: Array
    passage_scores: Array


def rank(
    view: View, scope: Scope, query: Query, settings: Settings, count: int
) -> tuple[list[Ranked], Terms]:
    """The best `count` different events, with the exact duplicates that rank among them."""
    if not scope.count or not query.text:
        return [], Terms()
    terms = choose_terms(query, view.lexical, view.catalog.speakers)
    depth = max(DEPTH, count // 3)
    ranked = _best(scope, _score(view, scope, query, terms, settings, depth), count)
    # A few long events can fill a channel, so a short list is no proof that nothing else matches.
    while len(ranked) < min(count, scope.count):
        depth *= 4
        deeper = _best(scope, _score(view, scope, query, terms, settings, depth), count)
        if len(deeper) <= len(ranked):
            break
        ranked = deeper
    return ranked, terms


def _score(
    view: View, scope: Scope, query: Query, terms: Terms, settings: Settings, depth: int
) -> _Scored:
    if settings.ranker == "context":
        return _in_context(view, scope, query, terms, settings, depth)
    passages, scores = baseline(settings.ranker, view, scope, query, terms, depth * 2)
    events, owners = np.unique(view.catalog.passages["event"][passages], return_inverse=True)
    scores = scores * _BASELINE_SPREAD
    best = maxima(owners, scores, len(events), -np.inf)
    return _Scored(events, best, {}, passages, owners, scores)


def _in_context(
    view: View, scope: Scope, query: Query, terms: Terms, settings: Settings, depth: int
) -> _Scored:
    table = view.catalog.events
    # Counting from the newest event, not the clock, keeps a pack a function of store and query.
    named = periods(query.text, query.now or from_micros(int(table["time"].max())))
    focuses = [scope.among(dated(table["time"], named) > 0.5)] if named else []
    if query.own:
        own = np.isin(table["session"], list(map(name_key, query.own)))
        focuses += [scope.among(own & (table["traits"] & Trait.FILE.value > 0)), scope.among(own)]
    found = gather(view, scope, focuses, query, terms, depth)
    signals = measure(view.catalog, found, query, terms, named)
    weights = settings.weights
    scores = np.add.reduce([values * getattr(weights, name) for name, values in signals.items()])
    signals["closeness"] = found.closeness
    signals["relevance"] = relevance(signals["coverage"], found.closeness, settings.gate)
    words, meaning = on_one_scale(found.passage_words, found.passage_closeness, found)
    # What follows a matching line, such as a function's body, is often what is wanted.
    continues = np.r_[False, found.owners[1:] == found.owners[:-1]]
    carried = _CARRIED * np.roll(words, 1) * continues
    lexical = weights.words + weights.coverage + weights.window
    alone = lexical * np.maximum(words, carried) + weights.meaning * meaning
    behind = maxima(found.owners, alone, len(found.events), -np.inf)[found.owners] - alone
    passage_scores = scores[found.owners] - behind
    return _Scored(found.events, scores, signals, found.passages, found.owners, passage_scores)


def _best(scope: Scope, scored: _Scored, count: int) -> list[Ranked]:
    catalog = scope.catalog
    order = np.lexsort((scored.passages, -scored.passage_scores.round(6), scored.owners))
    order = order[scope.allows(scored.passages[order])]
    bounds = np.searchsorted(scored.owners[order], np.arange(len(scored.events) + 1))
    rows = np.lexsort((-scored.events, -scored.scores.round(6)))  # the newer of two equals first
    rows = rows[bounds[rows + 1] > bounds[rows]]

    contents = catalog.events["content"][scored.events[rows]]
    _, firsts, groups = np.unique(contents, return_index=True, return_inverse=True)
    if len(firsts) > count:
        rows = rows[: np.sort(firsts)[count]]
    originals = scored.events[rows[firsts[groups[: len(rows)]]]]

    passages, scores = scored.passages[order], scored.passage_scores[order]
    starts, ends = catalog.passages["start"][passages], catalog.passages["end"][passages]
    quotable = list(
        zip(zip(starts.tolist(), ends.tolist(), strict=True), scores.tolist(), strict=True)
    )
    signals = np.array([values[rows] for values in scored.signals.values()]).T.tolist()
    return [
        Ranked(
            seq,
            round(score, 6),
            quotable[first : min(last, first + _PASSAGES_PER_EVENT)],
            dict(zip(scored.signals, signals[place], strict=True)) if signals else {},
            seen,
            None if original == seq else original,
        )
        for place, (seq, score, first, last, seen, original) in enumerate(
            zip(
                *(scored.events[rows].tolist(), scored.scores[rows].tolist()),
                *(bounds[rows].tolist(), bounds[rows + 1].tolist()),
                *(_times_seen(scope, contents[: len(rows)]).tolist(), originals.tolist()),
                strict=True,
            )
        )
    ]


def _times_seen(scope: Scope, contents: Array) -> Array:
    everything = scope.catalog.events["content"]
    # A table of the hashes' first 16 bits rules out nearly every event without sorting them.
    possible = np.zeros(1 << 16, bool)
    possible[contents.view(np.uint16)[::4]] = True
    alike = np.sort(everything[possible[everything.view(np.uint16)[::4]] & scope.events])
    counts: Array = np.searchsorted(alike, contents, "right") - np.searchsorted(alike, contents)
    return counts
