"""Measure what the best passages' excerpts say, on arrays alone."""

from dataclasses import dataclass

import numpy as np

from tailrecall.base.weights import Outcomes
from tailrecall.search.outcomes.cutting import FIELDS, Cutter
from tailrecall.search.outcomes.shortlist import Shortlist
from tailrecall.search.scoring import score
from tailrecall_indexers.index import Array, View, idf
from tailrecall_indexers.ledger import Ledger

_PASSAGES = 160
_DEPTH_CHARS = 300
_TYPICAL_CHARS = 200
_ECHO_SHARPNESS = 0.5
_AN_HOUR = 3600e6


@dataclass(frozen=True)
class SharedTerms:
    """A cell for each term of each excerpt that another excerpt has too, in the excerpts' order."""

    rows: Array
    columns: Array
    rarities: Array
    is_asked: Array  # whether the query has the term
    lengths: Array  # of each excerpt's vector of rarities, with the terms that it alone has


@dataclass(frozen=True)
class Excerpts:
    """Each array has a row for each excerpt."""

    rows: Array  # its passage's, in the shortlist
    events: Array
    starts: Array
    ends: Array
    holds: Array  # a column for each term of the shortlist's `rarity`
    signals: dict[str, Array]
    shared: SharedTerms


def excerpts(view: View, ledger: Ledger, listed: Shortlist, weights: Outcomes) -> Excerpts | None:
    matches = score(listed.signals, weights)
    promise = matches + weights.depth * _depth(view.catalog.passages["start"][listed.passages])
    best, cutter = np.sort(np.argsort(-promise, kind="stable")[:_PASSAGES]), Cutter.of(view)
    cuts = cutter.cuts(view, ledger, listed.passages[best], listed.rarity)
    table = np.frombuffer(b"".join(each.rows for each in cuts), np.int32).reshape(-1, len(FIELDS))
    if not len(table):
        return None
    own = dict(zip(FIELDS, table.T, strict=True))
    rows = np.repeat(best, [len(each.rows) // table[0].nbytes for each in cuts])
    events = view.catalog.passages["event"][listed.passages[rows]]
    terms = np.frombuffer(b"".join(each.terms for each in cuts), np.int32)
    holders = np.repeat(np.arange(len(rows)), own["terms"])

    cells, columns = np.nonzero(terms[:, None] == np.array(list(map(cutter.number, listed.rarity))))
    holds, is_asked = np.zeros((len(rows), len(listed.rarity)), bool), np.zeros(len(terms), bool)
    holds[holders[cells], columns] = is_asked[cells] = True
    shared = _shared_terms(view, cutter.names, holders, terms, is_asked, len(rows))
    standing = np.exp(_ECHO_SHARPNESS * (matches[rows] - matches.max()))
    signals = {name: values[rows] for name, values in listed.signals.items()} | {
        "depth": _depth(own["start"]),
        "length": np.log(own["chars"].clip(10, _TYPICAL_CHARS) / _TYPICAL_CHARS),
        **{name: own[name].astype(float) for name in ("leads_on", "explains", "heading")},
        "only_here": _only_here(listed, holds),
        "echoed": _echoes(events, own["terms"], shared, standing),
        "overtaken": _overtaken(view.catalog.events["time"][events], standing),
    }
    return Excerpts(rows, events, own["start"], own["end"], holds, signals, shared)


def _depth(starts: Array) -> Array:
    depth: Array = np.log1p(starts / _DEPTH_CHARS)
    return depth


def _only_here(listed: Shortlist, holds: Array) -> Array:
    held = holds * np.array(list(listed.rarity.values()))
    unsaid = np.array([term in listed.unsaid for term in listed.rarity], bool)
    share: Array = held[:, unsaid].sum(axis=1) / (held.sum(axis=1).max() or 1)
    return share


def _shared_terms(
    view: View, names: list[str], holders: Array, terms: Array, is_asked: Array, count: int
) -> SharedTerms:
    distinct, which, counts = np.unique(terms, return_inverse=True, return_counts=True)
    is_shared, size = counts > 1, len(view.lexical)
    found = view.lexical.frequencies(map(names.__getitem__, distinct[is_shared].tolist()))
    frequencies = np.array(found, float).clip(min=1)
    cells = is_shared[which]
    columns = (is_shared.cumsum() - 1)[which[cells]]
    rarities = np.log1p((size - frequencies + 0.5) / (frequencies + 0.5))[columns]
    # A term of one excerpt alone is not looked up, and is taken to be fairly rare.
    squares = np.full(len(terms), (idf(1, size) / 2) ** 2)
    squares[cells] = rarities**2
    lengths = np.sqrt(np.bincount(holders, squares, count))
    return SharedTerms(holders[cells], columns, rarities, is_asked[cells], lengths)


def _echoes(events: Array, sizes: Array, shared: SharedTerms, standing: Array) -> Array:
    """An answer recurs, in the plan, the summary and the commit, in words that the query lacks."""
    is_new, width = ~shared.is_asked, shared.columns.max(initial=0) + 1
    rows, columns = shared.rows[is_new], shared.columns[is_new]
    pairs, which = np.unique(events[rows] * np.int64(width) + columns, return_inverse=True)
    by_event = np.zeros(len(pairs))
    np.maximum.at(by_event, which, standing[rows])
    elsewhere = (np.bincount(pairs % width, by_event)[columns] - by_event[which]).clip(min=0)
    weights = np.sqrt(elsewhere) * shared.rarities[is_new] ** 2
    echoes: Array = np.bincount(rows, weights, len(events)) / np.sqrt(5 + sizes)
    return echoes / (echoes.max(initial=0) or 1)


def _overtaken(times: Array, standing: Array) -> Array:
    """How much of what matches was said over an hour later."""
    order = np.argsort(times, kind="stable")
    from_there_on = np.append(standing[order][::-1].cumsum()[::-1], 0.0)
    later = times[order].searchsorted(times + int(_AN_HOUR), "right")
    share: Array = from_there_on[later] / (standing.sum() or 1)
    return share
