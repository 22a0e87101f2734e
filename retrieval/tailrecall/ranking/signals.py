"""What can be said for each candidate. `Weights` names and explains the signals."""

from datetime import datetime

import numpy as np

from tailrecall.ranking.candidates import Candidates, maxima, positions
from tailrecall.ranking.dates import periods
from tailrecall.ranking.query import Query, Terms
from tailrecall_indexers.events import ROLES
from tailrecall_indexers.index.catalog import Catalog, Trait, name_key
from tailrecall_indexers.index.records import Array
from tailrecall_indexers.times import to_micros

_DAY = 86_400e6
_TYPICAL_CHARS = 150


def standardised(values: Array, reference: Array | None = None) -> Array:
    """Standard deviations above the mean of the reference, ignoring and keeping NaN."""
    known = values if reference is None else reference
    known = known[~np.isnan(known)]
    if not len(known):
        return values * np.nan
    # A lone candidate, or several alike, still have to be told from what matches less.
    spread = known.std() if known.std() > 1e-9 else abs(known.mean()) / 4 or 1.0
    result: Array = (values - known.mean()) / spread
    return result


def fused_channels(words: Array, cosine: Array, found: Candidates) -> tuple[Array, Array]:
    """Both channels on one scale. Without a vector, the words speak for the meaning too."""
    by_words = np.nan_to_num(standardised(words, found.words))
    by_meaning = standardised(cosine, found.cosine)
    return by_words, np.where(np.isnan(by_meaning), by_words, by_meaning)


def neighbour_rows(catalog: Catalog, events: Array) -> list[Array]:
    """The rows of the events 2 and 1 before and 1 and 2 after; -1 where they are no candidates."""
    before, after = catalog.previous[events], catalog.following[events]
    two_before = np.where(before >= 0, catalog.previous[before], -1)
    two_after = np.where(after >= 0, catalog.following[after], -1)
    return [positions(events, each) for each in (two_before, before, after, two_after)]


def in_window(found: Candidates, rows: list[Array]) -> Array:
    """Each term's best match within two events either side."""
    padded = np.vstack([found.by_term, np.zeros(len(found.traced))])  # row -1 matches nothing
    best: Array = np.maximum.reduce([found.by_term, *(padded[each] for each in rows)])
    return best


def measure(
    catalog: Catalog, found: Candidates, query: Query, terms: Terms, now: datetime
) -> dict[str, Array]:
    def column(name: str) -> Array:
        values: Array = catalog.events[name][found.events]
        return values

    def summed(table: Array) -> Array:
        return np.nan_to_num(standardised(table.sum(axis=1)))

    words, meaning = fused_channels(found.words, found.cosine, found)
    match = (words + meaning) / 2
    rows = neighbour_rows(catalog, found.events)
    strength = np.r_[match.clip(min=0), 0.0]  # a poor neighbour is no worse than none
    two_before, before, after, two_after = (strength[each] for each in rows)
    asks = column("traits") & Trait.ASKS.value > 0
    sessions, session_rows = np.unique(column("session"), return_inverse=True)
    signals = {
        "words": words,
        "terms": summed(found.by_term),
        "meaning": meaning,
        "window": summed(in_window(found, rows)),
        "previous": before,
        "answers": before * np.r_[asks, False][rows[1]],
        "following": after,
        "nearby": np.maximum(two_before, two_after),
        "session": maxima(session_rows, match, len(sessions), -np.inf)[session_rows],
        "session_terms": summed(found.by_term_in_session),
        "speaker": _named(column("speaker"), terms),
        "date": _dated(column("time"), query, now),
        "person": column("role") == ROLES.index("user"),
        "length": np.log(column("chars").clip(10, 2 * _TYPICAL_CHARS) / _TYPICAL_CHARS),
        "asks": asks,
        "generic": np.nan_to_num(standardised(found.centrality)),
    }
    return {name: values.astype(float) for name, values in signals.items()}


def _named(speakers: Array, terms: Terms) -> Array:
    if not speakers.any():
        return np.zeros(len(speakers))
    return np.isin(speakers, [name_key(term) for term in terms.said])


def _dated(times: Array, query: Query, now: datetime) -> Array:
    """1 within a named period. It fades slowly afterwards, since things are told after the fact."""
    closeness = np.zeros(len(times))
    for start, end in periods(query.text, now)[:8]:
        early, late = (to_micros(start) - times) / _DAY, (times - to_micros(end)) / _DAY
        closeness = np.maximum(closeness, np.exp(-np.maximum(early, late / 4).clip(min=0)))
    return closeness
