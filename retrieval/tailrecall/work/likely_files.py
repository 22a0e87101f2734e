"""The files that work like a new task has changed before."""

import posixpath
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from tailrecall.base.weights import LikelyFiles
from tailrecall.search import channels
from tailrecall.search.matching import maxima, positions
from tailrecall.search.query import Terms
from tailrecall.search.scope import Scope
from tailrecall.search.scoring import score
from tailrecall.work.file_log import FileLog
from tailrecall.work.history import History
from tailrecall_indexers.index import Array
from tailrecall_indexers.text import FILE_MENTION, terms

_NAMED = 10
_DEPTH = 150
_SHARPNESS = 4
_HALF_LIVES = {"lately": 4, "often": 40}  # in turns that changed any file
_FLOOR = 4.0  # how far below the best score a file is still worth naming


def measured(history: History, log: FileLog, prompt: str, asked: Terms) -> dict[str, Array]:
    """For each file of the log, the signals that `LikelyFiles` explains."""
    rows, count = log.rows(history), len(log.paths)
    seqs, files = log.seqs[rows], log.files[rows]
    by_time = np.argsort(history.column("time")[seqs], kind="stable")
    seqs, files = seqs[by_time], files[by_time]
    scope = Scope(history.catalog, history.visible)
    matches = channels.by_words(history.view, scope, asked.weights, _DEPTH, "prose")
    events = history.catalog.passages["event"][matches.passages]
    worth = (matches.scores / (matches.scores.max(initial=0) or 1)) ** _SHARPNESS
    signals = {}
    for name in ("turn", "session"):
        keys, firsts, groups = np.unique(
            history.column(name)[seqs], return_index=True, return_inverse=True
        )
        owners, members = np.divmod(np.unique(groups * count + files), count)
        places = positions(keys, history.column(name)[events])
        best = maxima(places[places >= 0], worth[places >= 0], len(keys), 0.0)
        shares = best / np.sqrt(np.bincount(owners, minlength=len(keys)))
        signals[f"{name}s_alike"] = _scaled(np.bincount(members, shares[owners], count))
        if name == "turn":
            age = np.argsort(np.argsort(-firsts))
            for signal, turns in _HALF_LIVES.items():
                signals[signal] = _scaled(np.bincount(members, 0.5 ** (age[owners] / turns), count))
    signals["named"] = np.zeros(count)
    for found in named_files(log, prompt):
        signals["named"][found] = np.maximum(signals["named"][found], 1 / len(found))
    signals["name_words"] = np.array([_name_share(path, asked.rarity) for path in log.paths])
    signals["name_words"] /= signals["name_words"].max(initial=0) or 1
    return signals


def named_files(log: FileLog, prompt: str) -> list[list[int]]:
    """For each name in the prompt, the known files that it can mean."""
    return list(filter(None, map(log.matching, set(FILE_MENTION.findall(prompt)))))


def likely_files(
    history: History, log: FileLog, prompt: str, asked: Terms, weights: LikelyFiles
) -> list[tuple[int, int]]:
    """The best first, each with the call that last changed it."""
    rows = log.rows(history)
    latest = dict(zip(log.files[rows].tolist(), rows.tolist(), strict=True))
    if not latest:
        return []
    signals = measured(history, log, prompt, asked)
    scores = score(signals, weights)
    is_related = signals["sessions_alike"] + signals["named"] + signals["name_words"] > 0
    there = [
        file
        for file in np.argsort(-scores, kind="stable").tolist()
        if is_related[file] and file in latest and not log.removes[latest[file]]
        if log.roots.is_inside(log.paths[file])
    ]
    near = [file for file in there[:_NAMED] if scores[file] >= scores[there[0]] - _FLOOR]
    return [(file, int(log.seqs[latest[file]])) for file in near]


def _scaled(values: Array) -> Array:
    scaled: Array = np.sqrt(values / (values.max(initial=0) or 1))
    return scaled


def _name_share(path: str, rarity: Mapping[str, float]) -> float:
    words = _name_terms(path)
    return sum(rarity.get(word, 0.0) for word in words) / (len(words) + 1)


@lru_cache(maxsize=1 << 14)
def _name_terms(path: str) -> frozenset[str]:
    return frozenset(terms(posixpath.splitext(posixpath.basename(path))[0]))
