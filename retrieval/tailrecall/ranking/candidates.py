"""Gather the events that either channel found, their neighbours, and how each one matches."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from tailrecall.ranking import channels
from tailrecall.ranking.channels import Matches
from tailrecall.ranking.query import Query, Terms
from tailrecall.ranking.scope import Scope
from tailrecall_indexers.index.catalog import Catalog
from tailrecall_indexers.index.records import Array
from tailrecall_indexers.index.view import View

DEPTH = 60
_TRACED_TERMS = 16
_WITH_NEIGHBOURS = 30


@dataclass(frozen=True)
class Candidates:
    """Arrays with one row for each candidate event, in the ledger's order."""

    events: Array
    words: Array  # BM25 of the best passage
    cosine: Array  # of the best highlight; NaN without a vector
    centrality: Array  # that highlight's cosine to the workspace's centre
    traced: list[str]
    by_term: Array  # a column for each traced term: its best BM25 in the event
    by_term_in_session: Array
    passages: Array  # those of all the candidates
    owners: Array  # the row of each passage's event
    passage_words: Array
    passage_cosine: Array


def gather(view: View, scope: Scope, query: Query, terms: Terms, depth: int) -> Candidates:
    catalog = view.catalog
    event_of = catalog.passages["event"]
    words = channels.by_words(view, scope, terms.weights, depth)
    meaning = channels.by_meaning(view, scope, query.vector, depth)
    found = event_of[np.r_[words.passages, meaning.passages]]
    best = event_of[np.r_[words.passages[:_WITH_NEIGHBOURS], meaning.passages[:_WITH_NEIGHBOURS]]]
    events = np.union1d(found, _neighbours(catalog, scope, best))
    passages, owners = catalog.passages_of(events)

    traced = dict(islice(terms.weights.items(), _TRACED_TERMS))
    postings = [channels.by_term(view, scope, term, weight) for term, weight in traced.items()]
    posted = Matches(*map(np.concatenate, zip(Matches(), *postings, strict=True)))
    columns = np.repeat(np.arange(len(traced)), [len(each.passages) for each in postings])
    sessions, session_rows = np.unique(catalog.events["session"][events], return_inverse=True)
    posted_events = event_of[posted.passages]
    posted_sessions = catalog.events["session"][posted_events]

    # Below the channel's cut, the traced terms still give most of a passage's BM25.
    passage_words = np.zeros(len(passages))
    rows = positions(passages, posted.passages)
    np.add.at(passage_words, rows[rows >= 0], posted.scores[rows >= 0])
    passage_words[positions(passages, words.passages)] = words.scores
    passage_cosine, centrality = _cosines(view, query, passages)
    cosine = maxima(owners, passage_cosine, len(events), np.nan)
    centrality[passage_cosine != cosine[owners]] = np.nan
    return Candidates(
        events,
        maxima(owners, passage_words, len(events), 0.0),
        cosine,
        maxima(owners, centrality, len(events), np.nan),
        list(traced),
        _table(events, posted_events, columns, posted.scores, len(traced)),
        _table(sessions, posted_sessions, columns, posted.scores, len(traced))[session_rows],
        passages,
        owners,
        passage_words,
        passage_cosine,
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


def _cosines(view: View, query: Query, passages: Array) -> tuple[Array, Array]:
    found = np.full((len(passages), 2), np.nan)
    if query.vector is not None and view.vectors is not None:
        rows = view.vectors.rows[passages]
        against = np.stack([query.vector, view.vectors.centre], axis=1)
        found[rows >= 0] = view.vectors.cosines(against, rows[rows >= 0])
    return found[:, 0], found[:, 1]
