"""The sources: gather the passages that may bear on a request, with those around them."""

from dataclasses import dataclass

import numpy as np

from tailrecall.search import channels
from tailrecall.search.dates import Period, closeness_in_time
from tailrecall.search.query_terms import Terms
from tailrecall.search.request import Request
from tailrecall.search.scope import Scope
from tailrecall.state.history import History
from tailrecall_indexers.index import Array, Catalog, Indexes, distinct, idf, name_key, term_keys
from tailrecall_indexers.text import Cue, EventKind, Trait, terms

DEPTH = 100  # passages from each channel
_NOTES = 20
_OUTPUTS = 8  # the best matches that are not prose
_TURNS = 10  # from each channel
_WITH_NEIGHBOURS = 30
_READ_CHARS = 5000  # of a message, besides its passages that match
_LAST_SESSIONS = 3


@dataclass(frozen=True)
class Pool:
    """The passages to be scored, in the ledger's order, with the terms that each contains.

    The terms form a sparse matrix. A "cell" is one term of one passage: for cell i, `keys[i]` is
    the term's key and `rows[i]` is the passage's position in `passages`.
    """

    passages: Array
    events: Array
    bm25: Array  # over all of the index, for the passages that are among its best
    keys: Array  # of each cell's term
    rows: Array  # of each cell's passage

    @classmethod
    def of(cls, history: History, *found: Array) -> "Pool":
        passages = distinct(*found)
        events = history.catalog.passages["event"][passages]
        return cls(passages, events, np.zeros(len(passages)), *terms_of(history, passages))

    def extended(self, history: History, *more: Array) -> "Pool":
        passages = distinct(self.passages, *more)
        is_new = positions(self.passages, passages) < 0
        keys, rows = terms_of(history, passages[is_new])
        return Pool(
            passages,
            history.catalog.passages["event"][passages],
            np.zeros(len(passages)),
            np.concatenate([self.keys, keys]),
            np.concatenate([np.flatnonzero(~is_new)[self.rows], np.flatnonzero(is_new)[rows]]),
        )


def gather(
    history: History,
    scope: Scope,
    request: Request,
    asked: Terms,
    periods: list[Period],
    depth: int,
) -> Pool:
    indexes, catalog = history.indexes, history.catalog
    notes = scope.among(catalog.events["kind"] == EventKind.NOTE)
    if request.trigger == "start":
        events = distinct(np.flatnonzero(notes.events), _last_sessions(catalog, scope))
        return Pool.of(history, _said_in(catalog, events))
    # Notes get a search of their own, or a long history would drown them.
    noted = channels.by_words(indexes, notes, asked.weights, _NOTES, "notes").passages
    if request.trigger == "call":
        return Pool.of(history, noted)
    parts = [*_focuses(scope, request, periods), scope]
    anywhere = channels.joined(
        channels.by_words(indexes, part, asked.weights, depth // 2) for part in parts
    )
    worded = _by_words(indexes, parts, request, asked, anywhere.passages, depth)
    # All that needs only words is done first, since the request is being embedded meanwhile.
    pool, vector = Pool.of(history, noted, *worded), request.vector()
    if vector is not None:
        near = [channels.by_meaning(indexes, part, vector, depth // 2).passages for part in parts]
        around = _prose_around(scope, near, np.concatenate(near))
        noted = channels.by_meaning(indexes, notes, vector, _NOTES // 2, exact=True).passages
        pool = pool.extended(history, *near, around, noted)
    rows = positions(pool.passages, anywhere.passages)
    pool.bm25[rows[rows >= 0]] = anywhere.scores[rows >= 0]
    return pool


def terms_of(history: History, passages: Array) -> tuple[Array, Array]:
    """Return two parallel arrays: each term's key, and the position of its passage in `passages`.

    The forward index holds only the terms of prose, so other passages are read from the ledger.
    """
    table = history.catalog.passages
    starts = np.where(passages > 0, table["terms_end"][passages - 1], 0)
    cells = [history.indexes.forward.keys(starts, table["terms_end"][passages])]
    others = np.flatnonzero(~table["prose"][passages])
    columns = [table[name][passages[others]].tolist() for name in ("event", "start", "end")]
    entries = history.space.ledger.by_seq(sorted(set(columns[0])))
    for row, seq, start, end in zip(others.tolist(), *columns, strict=True):
        event = entries[seq].event
        keys = term_keys(set(terms(f"{event.target or ''}\n{event.text[start:end]}")))
        cells.append((np.array(keys, np.uint32), np.full(len(keys), row)))
    keys_of_all, rows = map(np.concatenate, zip(*cells, strict=True))
    return keys_of_all, rows


def positions(ordered: Array, wanted: Array) -> Array:
    """Where each wanted value is in the sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    at = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[at] == wanted, at, -1)


def _focuses(scope: Scope, request: Request, periods: list[Period]) -> list[Scope]:
    """Parts of the scope that get a search of their own: a named date, and the session's past."""
    table, found = scope.catalog.events, []
    if periods:
        found.append(scope.among(closeness_in_time(table["time"], periods) > 0.5))
    if request.trigger == "batch":
        own = np.isin(table["session"], list(map(name_key, request.own)))
        found += [scope.among(own & (table["traits"] & Trait.FILE.value > 0)), scope.among(own)]
    return [part for part in found if part.count]


def _by_words(
    indexes: Indexes,
    parts: list[Scope],
    request: Request,
    asked: Terms,
    anywhere: Array,
    depth: int,
) -> list[Array]:
    """Return the passages that match by words, and the prose around the best ones."""
    index = indexes.lexical
    overall = dict(zip(asked.weights, index.frequencies(asked.weights), strict=True))
    in_prose = {
        term: weight * asked.idf[term] / idf(overall[term], len(index))
        for term, weight in asked.weights.items()
        if term not in asked.unspoken
    }
    lists = [channels.by_words(indexes, part, in_prose, depth, "prose").passages for part in parts]
    is_output = ~indexes.catalog.passages["prose"][anywhere]
    outputs = len(anywhere) if request.wants_output else depth * _OUTPUTS // DEPTH
    found = np.concatenate([*lists, anywhere[~is_output], anywhere[is_output][:outputs]])
    return [found, _prose_around(parts[-1], [*lists, anywhere], found)]


def _prose_around(scope: Scope, rankings: list[Array], found: Array) -> Array:
    """Return the prose in the messages of the `found` passages, and around each ranking's best.

    The latter comes from neighbouring messages and from the rest of the best-matching turns, since
    the answer at the end of a turn often shares no words with the question.
    """
    catalog = scope.catalog
    event_of, kind, turn = catalog.passages["event"], catalog.events["kind"], catalog.events["turn"]
    best = [event_of[ranking] for ranking in rankings]
    turns = [key for some in best for key in list(dict.fromkeys(turn[some].tolist()))[:_TURNS]]
    spoken = scope.in_turns(np.array(turns, np.int64))
    around = _neighbours(catalog, np.concatenate([some[:_WITH_NEIGHBOURS] for some in best]))
    others = np.concatenate([spoken, around[scope.events[around]]])
    return _said_in(catalog, distinct(event_of[found], others[kind[others] <= EventKind.REPLY]))


def _neighbours(catalog: Catalog, events: Array) -> Array:
    reached = []
    for links in (catalog.previous, catalog.following):
        step = events
        for _ in range(2):
            step = links[step]
            reached.append(step := step[step >= 0])
    return np.concatenate(reached)


def _said_in(catalog: Catalog, events: Array) -> Array:
    table, passages = catalog.passages, catalog.passages_of(events)[0]
    is_said = table["prose"][passages] & (table["cues"][passages] & Cue.NARRATES.value == 0)
    said: Array = passages[is_said & (table["start"][passages] < _READ_CHARS)]
    return said


def _last_sessions(catalog: Catalog, scope: Scope) -> Array:
    """Return the prompts, and each turn's last reply, from the few most recent sessions.

    Sessions without a prompt from a person are skipped, since scripts ran them.
    """
    table = catalog.events
    prompts = np.flatnonzero(scope.events & (table["kind"] == EventKind.PROMPT))
    newest = prompts[np.argsort(table["time"][prompts], kind="stable")[::-1]]
    sessions = list(dict.fromkeys(table["session"][newest].tolist()))[:_LAST_SESSIONS]
    events = table.having("session", np.array(sessions, np.int64))
    events, kind = events[scope.events[events]], table["kind"]
    concludes = (kind[events] == EventKind.REPLY) & catalog.ends_turn(events)
    last: Array = events[concludes | (kind[events] == EventKind.PROMPT)]
    return last
