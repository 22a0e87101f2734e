"""The files that work like a new task has changed before."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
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
from tailrecall_indexers.index import Array, Shelf, name_key
from tailrecall_indexers.text import FILE_MENTION, terms

_NAMED = 10
_DEPTH = 150
_SHARPNESS = 4
_TRUNKS = ("main", "master", "develop", "trunk", "HEAD")
_OF_THE_TASK = ("sessions_alike", "edits_alike", "on_branch", "named", "name_words")
_LATELY, _OFTEN = 4, 40  # half-lives, in turns that changed any file
_FLOOR = 4.0  # how far below the best score a file is still worth naming


@dataclass(frozen=True)
class Task:
    prompt: str
    terms: Terms
    session: str


class _Groups:
    """The turns or the sessions that changed files, and a row for each of those with each file."""

    def __init__(self, keys: Array, files: Array, count: int) -> None:
        self.keys, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        self.firsts, self._count = firsts, count
        self._owners, self._files = np.divmod(np.unique(groups * count + files), count)
        self._sizes = np.bincount(self._owners, minlength=len(self.keys))

    def to_files(self, values: Array, *, shared: bool = False) -> Array:
        """For each file, the sum over its groups. One that changed many says less of each."""
        values = values / np.sqrt(self._sizes) if shared else values
        return _scaled(np.bincount(self._files, values[self._owners], self._count))

    def best_of(self, keys: Array, values: Array) -> Array:
        places = positions(self.keys, keys)
        return maxima(places[places >= 0], values[places >= 0], len(self.keys), 0.0)

    def fading(self, among: Array, half_life: float) -> Array:
        """1 for the newest of those groups, and less for each one further back."""
        ages = np.argsort(np.argsort(np.where(among, -self.firsts, 1), kind="stable"))
        fading: Array = among * 0.5 ** (ages / half_life)
        return fading


def measured(history: History, log: FileLog, task: Task) -> dict[str, Array]:
    """For each file of the log, the signals that `LikelyFiles` explains."""
    rows, count, column = log.rows(history), len(log.paths), history.column
    rows = rows[np.argsort(column("time")[log.seqs[rows]], kind="stable")]
    seqs, files = log.seqs[rows], log.files[rows]
    turns, sessions = (_Groups(column(name)[seqs], files, count) for name in ("turn", "session"))
    events, worth = _matches(history, task, "prose")
    named = np.zeros(count)
    for found in named_files(log, task.prompt):
        named[found] = np.maximum(named[found], 1 / len(found))
    every, owners = np.ones(len(turns.keys), bool), column("session")[seqs[turns.firsts]]
    on_branch = np.isin(owners, _on_its_branch(history, task))
    by_name = np.array([_name_share(path, task.terms.rarity) for path in log.paths])
    return {
        "turns_alike": turns.to_files(turns.best_of(column("turn")[events], worth), shared=True),
        "sessions_alike": sessions.to_files(
            sessions.best_of(column("session")[events], worth), shared=True
        ),
        "edits_alike": _edits_alike(history, log, task, rows),
        "lately": turns.to_files(turns.fading(every, _LATELY)),
        "often": turns.to_files(turns.fading(every, _OFTEN)),
        "on_branch": turns.to_files(turns.fading(on_branch, 2 * _LATELY)),
        "named": named,
        "name_words": by_name / (by_name.max(initial=0) or 1),
    }


def _matches(history: History, task: Task, shelf: Shelf | None) -> tuple[Array, Array]:
    scope = Scope(history.catalog, history.visible)
    found = channels.by_words(history.view, scope, task.terms.weights, _DEPTH, shelf)
    worth = (found.scores / (found.scores.max(initial=0) or 1)) ** _SHARPNESS
    return history.catalog.passages["event"][found.passages], worth


def _edits_alike(history: History, log: FileLog, task: Task, rows: Array) -> Array:
    events, worth = _matches(history, task, None)
    ordered = np.sort(rows)
    places = positions(log.seqs[ordered], events)
    files = log.files[ordered[places[places >= 0]]]
    return _scaled(np.bincount(files, worth[places >= 0], len(log.paths)))


def _on_its_branch(history: History, task: Task) -> list[int]:
    """The other sessions of the task's branch, unless that is the one that all work ends up on."""
    own = history.facts.get(task.session)
    if not (own and own.branch) or own.branch in _TRUNKS:
        return []
    others = (each for each in history.facts.values() if each.session != task.session)
    return [name_key(each.session) for each in others if each.branch == own.branch]


def is_about_the_project(history: History, log: FileLog, task: Task) -> bool:
    """Whether the task names the project's files, or goes on with a branch that has changed some.

    Every project has a README.md, so a name counts only with a folder, or with several words.
    """
    rows = log.rows(history)
    known = set(log.files[rows].tolist())
    names = set(FILE_MENTION.findall(task.prompt))
    telling = (name for name in names if "/" in name or len(_name_terms(name)) > 1)
    return any(known.intersection(log.matching(name)) for name in telling) or bool(
        np.isin(history.column("session")[log.seqs[rows]], _on_its_branch(history, task)).any()
    )


def named_files(log: FileLog, prompt: str) -> list[list[int]]:
    """For each name in the prompt, the known files that it can mean."""
    return list(filter(None, map(log.matching, set(FILE_MENTION.findall(prompt)))))


def likely_files(
    history: History, log: FileLog, task: Task, weights: LikelyFiles
) -> list[tuple[int, int]]:
    """The best first, each with the call that last changed it."""
    rows = log.rows(history)
    latest = dict(zip(log.files[rows].tolist(), rows.tolist(), strict=True))
    if not latest:
        return []
    signals = measured(history, log, task)
    scores = score(signals, weights)
    is_related = sum(signals[name] for name in _OF_THE_TASK) > np.zeros(len(scores))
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
