"""What can be said for each candidate. `Weights` names and explains the signals."""

import re

import numpy as np

from tailrecall.search.dates import Period
from tailrecall.search.matching import MatchTable, positions
from tailrecall.search.query import Query, Terms
from tailrecall_indexers.core import ROLES, to_micros
from tailrecall_indexers.index import Array, Catalog, name_key
from tailrecall_indexers.text import Trait

_DAY = 86_400e6
_TYPICAL_CHARS = 300
_SHORT_QUERY, _LONG_QUERY = 12, 60  # different terms
_TELLING_TERMS = 8  # no passage holds all of a long prompt
_SOFTNESS = 0.25
_CARRIED = 0.8
_OPENING_TURNS = 12
_HALF_LIFE = 10
_AT_A_PROMPT = 0.25  # a person may well have changed the subject
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b|我")
_SECOND_PERSON = re.compile(r"\b[Yy]our?\b|你|您")
_USER, _ASSISTANT = ROLES.index("user"), ROLES.index("assistant")


def standardised(values: Array) -> Array:
    """Standard deviations above the mean. NaN counts as average."""
    known = values[~np.isnan(values)]
    if not len(known) or known.std() < 1e-9:
        return np.zeros(len(values))
    result: Array = np.nan_to_num((values - known.mean()) / known.std())
    return result


def on_one_scale(words: Array, closeness: Array, found: MatchTable) -> tuple[Array, Array]:
    """Each channel's best candidate gets 1. Without a vector, the words speak for the meaning."""
    by_words = words / (found.words.max(initial=0) or 1)
    by_meaning = 1 - 2 * (np.fmax.reduce(found.closeness, initial=-1) - closeness)
    return by_words, np.where(np.isnan(by_meaning), by_words, by_meaning)


def measure(
    catalog: Catalog, found: MatchTable, query: Query, terms: Terms, periods: list[Period]
) -> dict[str, Array]:
    words, meaning = on_one_scale(found.words, found.closeness, found)
    length = np.log(max(len(terms.said), 1) / _SHORT_QUERY) / np.log(_LONG_QUERY / _SHORT_QUERY)
    signals = {
        "words": words,
        "meaning": meaning,
        "long_query": np.clip(length, 0, 1) * (meaning - words),
        "generic": standardised(found.centrality),
        **_surroundings(catalog, found, query, terms, (words + meaning) / 2),
        **_named(catalog, found.events, query, terms, periods),
        **_kind(catalog, found.events),
    }
    return {name: values.astype(float) for name, values in signals.items()}


def passage_signals(found: MatchTable) -> dict[str, Array]:
    """The signals that differ between the passages of one event."""
    words, meaning = on_one_scale(found.passage_words, found.passage_closeness, found)
    # What follows a matching line, such as a function's body, is often what is wanted.
    continues = np.r_[False, found.owners[1:] == found.owners[:-1]]
    words = np.maximum(words, _CARRIED * np.roll(words, 1) * continues)
    return {"words": words, "coverage": words, "window": words, "meaning": meaning}


def _surroundings(
    catalog: Catalog, found: MatchTable, query: Query, terms: Terms, match: Array
) -> dict[str, Array]:
    events = found.events
    before, after = catalog.previous[events], catalog.following[events]
    two_before = np.where(before >= 0, catalog.previous[before], -1)
    two_after = np.where(after >= 0, catalog.following[after], -1)
    # Row -1, an event that is no candidate, matches nothing.
    rows = np.array([positions(events, each) for each in (before, after, two_before, two_after)])
    by_term = np.vstack([found.by_term, np.zeros(len(found.traced))])
    in_window = np.maximum(found.by_term, by_term[rows].max(axis=0))
    window = in_window.sum(axis=1)
    strength = np.r_[(2 * match - 1).clip(min=0), 0.0]  # a poor neighbour is no worse than none
    asks = np.r_[catalog.events["traits"][events] & Trait.ASKS.value > 0, False]

    rarity = np.array([terms.rarity.get(term, 0.0) for term in found.traced])
    covered = ((found.by_term > 0) @ rarity + (in_window > 0) @ rarity) / 2
    whole = sum(sorted(terms.rarity.values())[-_TELLING_TERMS:]) or 1.0

    sessions = catalog.events["session"][events]
    groups = np.unique(sessions, return_inverse=True)[1]
    own = np.isin(sessions, list(map(name_key, query.own)))
    lost = own * (1.0 if query.mid_task else _AT_A_PROMPT)
    later = own[::-1].cumsum()[::-1] - own  # the session's candidates that came after it
    return {
        "coverage": (covered / whole).clip(max=1),
        "window": window / (window.max(initial=0) or 1),
        "answers": strength[rows[0]] * asks[rows[0]],
        "nearby": strength[rows].max(axis=0),
        "session": _SOFTNESS * np.log(np.bincount(groups, np.exp(match / _SOFTNESS)))[groups],
        "own_file": lost * (catalog.events["traits"][events] & Trait.FILE.value > 0),
        "own_recent": lost * 0.5 ** (later / _HALF_LIFE),
    }


def _named(
    catalog: Catalog, events: Array, query: Query, terms: Terms, periods: list[Period]
) -> dict[str, Array]:
    speakers = catalog.speakers.intersection(map(name_key, terms.said))
    you, i = _SECOND_PERSON.search(query.text), _FIRST_PERSON.search(query.text)
    return {
        "speaker": np.isin(catalog.events["speaker"][events], list(speakers)),
        "pronoun": catalog.events["role"][events] == (_ASSISTANT if you else _USER if i else 255),
        "date": dated(catalog.events["time"][events], periods),
    }


def _kind(catalog: Catalog, events: Array) -> dict[str, Array]:
    traits, chars = catalog.events["traits"][events], catalog.events["chars"][events]
    size = np.log(chars.clip(10, 3 * _TYPICAL_CHARS) / _TYPICAL_CHARS)
    turns = catalog.turns_before(events, _OPENING_TURNS)
    return {
        "note": traits & Trait.NOTE.value > 0,
        "person": catalog.events["role"][events] == _USER,
        "timed": traits & Trait.TIMED.value > 0,
        "opening": 1 - np.log1p(turns) / np.log1p(_OPENING_TURNS),
        "short": (-size).clip(min=0),
        "long": size.clip(min=0),
        "asks": (traits & Trait.ASKS.value > 0) * (_TYPICAL_CHARS / 2 / chars.clip(1)).clip(max=1),
    }


def dated(times: Array, periods: list[Period]) -> Array:
    """1 within a named period. It fades slowly afterwards, since things are told after the fact."""
    closeness = np.zeros(len(times))
    for start, end in periods:
        early, late = (to_micros(start) - times) / _DAY, (times - to_micros(end)) / _DAY
        closeness = np.maximum(closeness, np.exp(-np.maximum(early, late / 4).clip(min=0)))
    return closeness
