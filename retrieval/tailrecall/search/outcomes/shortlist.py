"""Find the turns that match, and measure their passages on the catalog's arrays alone."""

from dataclasses import dataclass

import numpy as np

from tailrecall.search import channels
from tailrecall.search.channels import Matches
from tailrecall.search.dates import Period
from tailrecall.search.matching import closeness_of, maxima, positions
from tailrecall.search.query import Query, Terms
from tailrecall.search.scope import Scope
from tailrecall.search.signals import dated
from tailrecall_indexers.index import Array, View, idf
from tailrecall_indexers.text import EventKind

_PROSE_DEPTH, _ANY_DEPTH, _MEANING_DEPTH = 250, 100, 100
_TURNS = 15
_OUTPUTS = 25  # the best matches that are not prose, which can be quoted too
_OUTPUT_SHARE = 0.6  # prose that matches worse than this share of the best output is not the best
_WITHOUT_VECTOR = 0.7
_MEANING_RANGE = 0.35  # how far below the best closeness a passage has nothing in common with it
_SOFTNESS = 0.2


@dataclass(frozen=True)
class Shortlist:
    """A row for each passage, in the ledger's order."""

    passages: Array
    signals: dict[str, Array]
    closeness: Array  # NaN without a vector
    rarity: dict[str, float]  # of the query's terms, in prose
    unsaid: frozenset[str]  # those of them that no prose holds
    best_words: float = 0.0  # the best BM25 of any prose
    best_in_view: float = 0.0  # that of any reply that the model can see already


def shortlist(
    view: View, scope: Scope, query: Query, terms: Terms, periods: list[Period]
) -> Shortlist:
    catalog, events = view.catalog, view.catalog.events
    event_of, is_prose = catalog.passages["event"], catalog.passages["prose"]
    rarity, unsaid, weights = _in_prose(view, terms)
    parts = [scope, scope.among(dated(events["time"], periods) > 0.9)] if periods else [scope]
    parts = [part for part in reversed(parts) if part.count]  # the narrowest one's matches lead
    slowest = channels.meanwhile(
        view, lambda: channels.by_words(view, scope, terms.weights, _ANY_DEPTH)
    )
    prose = channels.joined(
        channels.by_words(view, each, weights, _PROSE_DEPTH, "prose") for each in parts
    )
    near = channels.joined(
        channels.by_meaning(view, each, query.vector, _MEANING_DEPTH) for each in parts
    )
    anywhere = slowest()
    outputs = anywhere.passages[~is_prose[anywhere.passages]]

    # A turn's conclusion need not repeat the question, so all that the best turns said is measured.
    leading = [each.passages for each in (prose, near, anywhere)]
    turns = [
        list(dict.fromkeys(events["turn"][event_of[each]].tolist()))[:_TURNS] for each in leading
    ]
    spoken = scope.in_turns(np.array([turn for some in turns for turn in some], np.int64))
    said = catalog.passages_of(spoken[events["kind"][spoken] <= EventKind.COMMAND])[0]
    passages = np.unique(np.concatenate([*leading, said[is_prose[said]]]))
    passages = passages[scope.allows(passages)]
    if not len(passages):
        return Shortlist(passages, {}, np.empty(0), rarity, unsaid)

    any_words, best_any = _scores(passages, anywhere), anywhere.scores.max(initial=0) or 1.0
    best_words = float(prose.scores.max(initial=0))
    words = _scores(passages, prose) / max(best_words, _OUTPUT_SHARE * best_any)
    closeness = closeness_of(view, query, passages)
    trust = _share_embedded(view, prose.passages) ** 0.5
    signals = _matching(view, passages, words, any_words / best_any, closeness, trust)
    signals |= _standing(view, passages)
    signals["on_the_day"] = 2 * dated(events["time"][event_of[passages]], periods) ** 4
    quotable = is_prose[passages] | np.isin(passages, outputs[:_OUTPUTS])
    signals = {name: values[quotable].astype(float) for name, values in signals.items()}
    bests = best_words, _best_in_view(view, scope, weights)
    return Shortlist(passages[quotable], signals, closeness[quotable], rarity, unsaid, *bests)


def _in_prose(
    view: View, terms: Terms
) -> tuple[dict[str, float], frozenset[str], dict[str, float]]:
    """Code and logs make many a telling word look common, so BM25 is given prose's own rarities."""
    index, names = view.lexical, list({**terms.weights, **terms.rarity})
    counts = dict(zip(names, index.frequencies_in_prose(names), strict=True))
    overall = dict(zip(names, index.frequencies(names), strict=True))
    size = index.size("prose")
    rarity = {term: idf(count, size) for term, count in counts.items()}
    weights = {
        term: weight * rarity[term] / idf(overall[term], len(index))
        for term, weight in terms.weights.items()
        if counts[term]
    }
    own = {term: rarity[term] for term in terms.rarity}
    return own, frozenset(term for term in own if not counts[term]), weights


def _best_in_view(view: View, scope: Scope, weights: dict[str, float]) -> float:
    if scope.in_view is None or not weights:
        return 0.0
    catalog, (passages, scores) = (
        view.catalog,
        view.lexical.search(weights, _ANY_DEPTH, shelf="prose"),
    )
    is_reply = catalog.events["kind"][catalog.passages["event"][passages]] != EventKind.PROMPT
    contents = catalog.passages["content"][passages[is_reply]].tolist()
    return next(
        (
            s
            for key, s in zip(contents, scores[is_reply].tolist(), strict=True)
            if key in scope.in_view
        ),
        0.0,
    )


def _share_embedded(view: View, matches: Array) -> float:
    """Of the highlights among the matches by words, which are a fair sample of what is relevant."""
    wanted = matches[view.catalog.passages["priority"][matches] > 0]
    if view.vectors is None or not len(wanted):
        return 1.0
    return float(np.mean(view.vectors.rows[wanted] >= 0))


def _matching(
    view: View, passages: Array, words: Array, any_words: Array, closeness: Array, trust: float
) -> dict[str, Array]:
    events, table = view.catalog.passages["event"][passages], view.catalog.events
    is_prose = view.catalog.passages["prose"][passages]
    turn, session = table["turn"][events], table["session"][events]
    opens = (table["kind"][events] == EventKind.PROMPT) & (
        view.catalog.passages["start"][passages] == 0
    )
    own = np.where(is_prose, words, any_words)
    meaning = (1 - (np.fmax.reduce(closeness, initial=-1) - closeness) / _MEANING_RANGE).clip(min=0)
    has_vectors = not np.isnan(closeness).all()
    # Where there is no vector, the words speak for the meaning.
    meaning = np.where(np.isnan(meaning), own * (_WITHOUT_VECTOR if has_vectors else 1), meaning)
    # While vectors fill in, the nearest passage that has one may be far, and pass for the best.
    meaning = trust * meaning + (1 - trust) * own
    sessions = np.unique(session, return_inverse=True)[1]
    mass = np.bincount(sessions, np.expm1(words / _SOFTNESS))
    return {
        "passage_words": own,
        "passage_meaning": meaning,
        "event_meaning": _best_of(events, meaning),
        "turn_words": _best_of(turn, words),
        "turn_outputs": _best_of(turn, any_words),
        "turn_prompt": _best_of(turn, words * opens),
        "session_words": _SOFTNESS * np.log1p(mass)[sessions],
        "session_meaning": _best_of(session, meaning),
    }


def _standing(view: View, passages: Array) -> dict[str, Array]:
    """What part each passage plays in its turn, whatever the query."""
    catalog = view.catalog
    events = catalog.passages["event"][passages]
    kind = catalog.events["kind"][events]
    return {
        "concludes": (kind == EventKind.REPLY) & catalog.ends_turn(events),
        "aside": (kind == EventKind.REPORT) | (kind == EventKind.FAILURE),
        "raw": ~catalog.passages["prose"][passages],
        "is_note": kind == EventKind.NOTE,
    }


def _best_of(groups: Array, values: Array) -> Array:
    distinct, owners = np.unique(groups, return_inverse=True)
    best: Array = maxima(owners, values, len(distinct), 0.0)[owners]
    return best


def _scores(passages: Array, matches: Matches) -> Array:
    scores, rows = np.zeros(len(passages)), positions(passages, matches.passages)
    scores[rows[rows >= 0]] = matches.scores[rows >= 0]
    return scores
