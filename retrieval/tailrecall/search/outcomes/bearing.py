"""The signs that a history of work bears on a prompt, and does not merely resemble it."""

import calendar
import re
from itertools import compress

import numpy as np

from tailrecall.search.matching import maxima
from tailrecall.search.outcomes.excerpts import Excerpts
from tailrecall.search.outcomes.shortlist import Shortlist
from tailrecall_indexers.index import Array, View, idf
from tailrecall_indexers.text import terms

_TELLING_TERMS = 8  # no excerpt holds all of a long prompt
_USUAL_TERMS = 10
_BEST, _JUDGED = 10, 40  # excerpts
_SATURATION = 1.5
_RUNNER_UP = 8  # among sessions
_SAID_ALREADY = 0.6
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}")
_MONTHS = frozenset(terms(" ".join([*calendar.month_name, *calendar.day_name])))


def signs(view: View, listed: Shortlist, table: Excerpts, scores: Array) -> dict[str, float]:
    """`Bearing` explains each. Rarity is a share of the greatest, so size matters little."""
    rarest = idf(1, max(view.lexical.size("prose"), 1))
    rarity = np.array(list(listed.rarity.values())) / rarest
    values = sorted(rarity.tolist()) or [0.0]
    best = np.argsort(-scores, kind="stable")[:_JUDGED]
    held = float((table.holds[best] * rarity).sum(axis=1).max())
    length = float(np.log(len(values) / _USUAL_TERMS))
    return {
        "dwelling": _dwelling(view, table, rarity),
        "excerpt_coverage": min(held / (sum(values[-_TELLING_TERMS:]) or 1), 1.0),
        "best_words": float(np.log1p(listed.best_words / rarest)),
        "best_score": float(scores.max()) / 10,
        "mean_rarity": float(np.mean(values)),
        "top_rarity": values[-1],
        "commonplace": max(-length, 0.0) * (1 - values[-1]) * 3,
        "verbosity": float(np.tanh(max(length, 0.0))),
        "in_view": min(
            max(listed.best_in_view / (listed.best_words or 1) - _SAID_ALREADY, 0.0), 1.0
        ),
        **_by_meaning(view, listed, table.rows[best[:_BEST]]),
    }


def names_a_stranger(text: str, listed: Shortlist, table: Excerpts) -> bool:
    """Whether the query names something, such as a product, that nobody here has spoken of."""
    names = {term for name in _NAME.findall(text) for term in terms(name)[:1]} & listed.unsaid
    return bool(
        names.difference(_MONTHS, compress(listed.rarity, table.holds.sum(axis=0).tolist()))
    )


def _dwelling(view: View, table: Excerpts, rarity: Array) -> float:
    """A turn that is about the query comes back to its terms again and again."""
    turns, owners = np.unique(view.catalog.events["turn"][table.events], return_inverse=True)
    counts, (rows, columns) = np.zeros((len(turns), len(rarity))), np.nonzero(table.holds)
    np.add.at(counts, (owners[rows], columns), 1.0)
    worth = np.sort(rarity * counts / (counts + _SATURATION), axis=1)
    return float(np.log1p(worth[:, -_USUAL_TERMS:].sum(axis=1).max()))


def _by_meaning(view: View, listed: Shortlist, best: Array) -> dict[str, float]:
    """Nothing while the best matches mostly lack vectors, as they do just after a session."""
    known = ~np.isnan(listed.closeness)
    waiting = ~known[best] & (view.catalog.passages["priority"][listed.passages[best]] > 0)
    if not known[best].any() or waiting.mean() > 0.5:
        return {}
    events = view.catalog.passages["event"][listed.passages[known]]
    names, sessions = np.unique(view.catalog.events["session"][events], return_inverse=True)
    nearest = np.sort(maxima(sessions, listed.closeness[known], len(names), -1.0))[::-1]
    rest = nearest[_RUNNER_UP] if len(names) > _RUNNER_UP else np.median(listed.closeness[known])
    return {"nearness": float(np.nanmean(listed.closeness[best])), "lead": float(nearest[0] - rest)}
