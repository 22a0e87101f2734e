"""The signs that a history of work bears on a prompt, and does not merely resemble it."""

import numpy as np

from tailrecall.search.matching import maxima
from tailrecall.search.outcomes.excerpts import Excerpts
from tailrecall.search.outcomes.shortlist import Shortlist
from tailrecall.search.query import Query, idf
from tailrecall_indexers.index import Array, View

_TELLING_TERMS = 8  # no turn holds all of a long prompt
_JUDGED_EXCERPTS = 40
_RUNNER_UP = 8
_FEW_TERMS = 10


def signs(
    view: View, query: Query, listed: Shortlist, table: Excerpts, scores: Array
) -> dict[str, float]:
    """Rarities are shares of the greatest, so that a history's size matters little."""
    rarest = idf(1, max(view.lexical.size("prose"), 1))
    rarity = {term: value / rarest for term, value in listed.rarity.items()}
    whole = sum(sorted(rarity.values())[-_TELLING_TERMS:]) or 1.0
    by_turn: dict[tuple[str, str | None], set[str]] = {}
    best = np.argsort(-scores, kind="stable")[:_JUDGED_EXCERPTS]
    for each in (table.found[row] for row in best):
        key = each.entry.event.session, each.entry.turn
        by_turn.setdefault(key, set()).update(each.terms.intersection(rarity))
    held = max(sum(map(rarity.__getitem__, terms)) for terms in by_turn.values())
    closest = max(sum(rarity.get(t, 0.0) for t in table.found[row].terms) for row in best)
    events = view.catalog.passages["event"][listed.passages]
    sessions = np.unique(view.catalog.events["session"][events], return_inverse=True)[1]
    by_session = np.sort(
        maxima(
            sessions,
            listed.signals["passage_words"] * (1 - listed.signals["raw"]),
            sessions.max() + 1,
            0.0,
        )
    )[::-1]
    near = np.sort(maxima(sessions, listed.closeness, sessions.max() + 1, -1.0))[::-1]
    closeness = float(np.fmax.reduce(listed.closeness))
    return {
        "turn_coverage": min(held / whole, 1.0),
        "excerpt_coverage": min(closest / whole, 1.0),
        "held": float(np.log1p(held)),
        "bm": float(np.log1p(listed.best_words / rarest)),
        "rarest": max(rarity.values(), default=0.0),
        "unknown": sum(rarity[term] for term in listed.unsaid) / (sum(rarity.values()) or 1.0),
        "brevity": float(np.log(_FEW_TERMS / np.clip(len(rarity), 1, _FEW_TERMS))),
        "verbosity": float(np.log(max(len(rarity), _FEW_TERMS) / _FEW_TERMS)),
        "stands_out": float(1 - by_session[_RUNNER_UP] / (by_session[0] or 1))
        if len(by_session) > _RUNNER_UP
        else 1.0,
        "near_gap": float(near[0] - max(near[_RUNNER_UP], 0)) if len(near) > _RUNNER_UP else 0.0,
        "agreement": float(
            (table.signals["turn_words"] * table.signals["event_meaning"])[best].max()
        ),
        "asks": float(query.text.rstrip().endswith(("?", "？"))),
        "nearest": closeness,
    }
