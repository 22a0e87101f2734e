"""Gather the events that either channel found, their neighbours, and how each one matches."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from tailrecall.search import channels
from tailrecall.search.query import Query, Terms
from tailrecall.search.scope import Scope
from tailrecall_indexers.index import Array, Catalog, View

DEPTH = 60
_TRACED_TERMS = 16
_WITH_NEIGHBOURS = 30


@dataclass(frozen=True)
class MatchTable:
    """How the events match, for the signals to be computed from: a row each, in ledger order."""

    events: Array
    words: Array  # BM25 of the best passage
    closeness: Array  # of the best highlight: 0 if unrelated, up to 1; NaN without a vector
    centrality: Array  # that highlight's cosine to the workspace's centre
    traced: list[str]
    by_term: Array  # a column for each traced term: its best BM25 in the event
    passages: Array  # those of all the candidates
    owners: Array  # the row of each passage's event
    passage_words: Array
    passage_closeness: Array


def gather(
    view: View, scope: Scope, focuses: list[Scope], query: Query, terms: Terms, depth: int
) -> MatchTable:
    """Each focus is a part of the scope that gets a search of its own, so as not to be drowned."""
    catalog = view.catalog
    event_of = catalog.passages["event"]
    searches = [(scope, depth), *((each, depth // 2) for each in focuses if each.count)]
    by_words = [channels.by_words(view, part, terms.weights, n) for part, n in searches]
    by_meaning = [channels.by_meaning(view, part, query.vector, n) for part, n in searches]
    words = channels.joined(by_words)
    found = event_of[channels.joined(by_words + by_meaning).passages]
    best = np.r_[by_words[0].passages[:_WITH_NEIGHBOURS], by_meaning[0].passages[:_WITH_NEIGHBOURS]]
    events = np.union1d(found, _neighbours(catalog, scope, event_of[best]))
    passages, owners = catalog.passages_of(events)

    traced = dict(islice(terms.weights.items(), _TRACED_TERMS))
    postings = [channels.by_term(view, scope, term, weight) for term, weight in traced.items()]
    posted = channels.joined(postings)
    columns = np.repeat(np.arange(len(traced)), [len(each.passages) for each in postings])

    # Below the channel's cut, the traced terms still give most of a passage's BM25.
    passage_words = np.zeros(len(passages))
    rows = positions(passages, posted.passages)
    np.add.at(passage_words, rows[rows >= 0], posted.scores[rows >= 0])
    passage_words[positions(passages, words.passages)] = words.scores
    passage_closeness = closeness_of(view, query, passages)
    centrality = _cosines(view, view.vectors.centre if view.vectors else None, passages)
    closeness = maxima(owners, passage_closeness, len(events), np.nan)
    centrality[passage_closeness != closeness[owners]] = np.nan
    return MatchTable(
        events,
        maxima(owners, passage_words, len(events), 0.0),
        closeness,
        maxima(owners, centrality, len(events), np.nan),
        list(traced),
        _table(events, event_of[posted.passages], columns, posted.scores, len(traced)),
        passages,
        owners,
        passage_words,
        passage_closeness,
    )


def positions(ordered: Array, wanted: Array) -> Array:
    """Where each wanted value is in the sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    at = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[at] == wanted, at, -1)


def maxima(groups: Array, values: Array, count: int, empty: float) -> Array:
    best = np.full(count, empty)
    np.fmax.at(best, groups, values)
    return best


def _neighbours(catalog: Catalog, scope: Scope, events: Array) -> Array:
    reached = []
    for links in (catalog.previous, catalog.following):
        step = events
        for _ in range(2):
            step = links[step]
            step = step[step >= 0]
            reached.append(step[scope.events[step]])
    return np.concatenate(reached)


def _table(keys: Array, owners: Array, columns: Array, scores: Array, width: int) -> Array:
    rows = positions(keys, owners)
    known = rows >= 0
    cells = maxima(rows[known] * width + columns[known], scores[known], len(keys) * width, 0.0)
    return cells.reshape(len(keys), width)


def closeness_of(view: View, query: Query, passages: Array) -> Array:
    floor = view.model.unrelated_cosine if view.model else 0.0
    return (_cosines(view, query.vector, passages) - floor) / (1 - floor)


def _cosines(view: View, vector: Array | None, passages: Array) -> Array:
    found = np.full(len(passages), np.nan)
    if vector is not None and view.vectors is not None:
        rows = view.vectors.rows[passages]
        found[rows >= 0] = view.vectors.cosines(vector, rows[rows >= 0])
    return found
