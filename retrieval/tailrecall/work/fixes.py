"""What a history knows of each error: how often it came, and what made it go away."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np

from tailrecall.base.caching import SharedCache
from tailrecall.search.candidate import Section
from tailrecall.state.history import History
from tailrecall.state.live_sessions import LiveSession
from tailrecall.work.fix_detection import (
    IN_FILE,
    INSTEAD,
    WINDOW,
    Episode,
    Remedy,
    follow,
    likeness,
)
from tailrecall_indexers.core import ROLES, Event, hash64
from tailrecall_indexers.index import MANY_SESSIONS, Array
from tailrecall_indexers.ledger import changes
from tailrecall_indexers.text import (
    STOPWORDS,
    Clarity,
    Trait,
    Words,
    failure_of,
    simple_commands,
    terms,
    vocabulary,
)

_LATEST = 200  # failures of one error that are followed up
_MOST_MET = 100  # errors that are looked through for those that recur
_ASKED_ABOUT = 3  # the latest failures of one error, which a question is compared with
_SIDE_BY_SIDE = 24  # how far a call is looked for before its result
_QUESTION_CHARS = 300
# Errors whose cause usually differs each time they occur: a failing test, or an HTTP 404.
_OF_ITS_OWN_CAUSE = re.compile(r"FAIL|\(fail\)|✕|Assertion|expect\(|(?P<missing>HTTP 404)")
_STANDING = {"pinned": 1, None: 0, "rejected": -1}
_USUAL_SHARE = 0.5
_OF_THE_QUERY = 0.6
_FAILING = vocabulary("fail failure error broken break crash") | {"失败", "报错", "错误"}
_AROUND_IT = vocabulary("keep always again fix instead command 为什么 怎么 总是 失败 报错 错误")


@dataclass(frozen=True)
class Fix:
    """A `command`, an `edit` or another `call`, as it was last seen to work.

    `held` and `failed` count how often the error went away after it, and did not. It `holds` unless
    it failed the last time. A person's `verdict` is "pinned" or "rejected".
    """

    kind: str
    text: str
    ref: str
    held: int
    failed: int
    holds: bool
    verdict: str | None = None


@dataclass(frozen=True)
class KnownError:
    """An error that the history has seen, with its fixes.

    `ref` and `command` are from its latest occurrence. `cost` counts the operations that were spent
    on it.
    """

    error: str
    ref: str
    command: str
    times: int
    sessions: int
    cost: int
    fixes: list[Fix]  # the best first


@dataclass
class _Trials:
    """The times that one remedy was tried, oldest first."""

    found: list[tuple[Episode, Remedy]] = field(default_factory=list)
    verdict: str | None = None

    @property
    def held(self) -> list[tuple[Episode, Remedy]]:
        return [attempt for attempt in self.found if attempt[1].held]

    @property
    def holds(self) -> bool:
        return self.found[-1][1].held

    def fix(self) -> Fix:
        last, held = self.held[-1][1], len(self.held)
        details = held, len(self.found) - held, self.holds, self.verdict
        return Fix(last.kind, last.quote.text, last.quote.entry.ref, *details)

    def closest_to(self, command: str) -> tuple[Episode, Remedy]:
        """Return the success whose failed command is most like `command`.

        Of several equally alike, the one with the shortest remedy wins.
        """

        def words(line: str) -> Words:
            return tuple(word for part in simple_commands(line) for word in part)

        def fit(pair: tuple[Episode, Remedy]) -> tuple[float, int]:
            return likeness(words(pair[0].command), words(command)), -len(pair[1].quote.text)

        return max(reversed(self.held), key=fit)


@dataclass(frozen=True)
class Followed:
    """What came of a failure, as the events around it showed."""

    episode: Episode | None
    window: Array
    in_sight: bytes  # which of those events were visible
    is_full: bool  # whether later events of the session would lie beyond the window

    def holds_in(self, history: History) -> bool:
        last = self.window[-1]
        return (
            last < len(history.visible)
            and (self.is_full or history.catalog.following[last] < 0)
            and history.visible[self.window].tobytes() == self.in_sight
        )


@dataclass(frozen=True)
class Fixes:
    history: History
    cache: SharedCache[object, Followed]

    def known(self, query: str | None = None) -> list[KnownError]:
        """The errors that have a fix or keep coming, or those like the query. Costliest first."""
        followed = {key: some for key in self._keys(1) if (some := self._episodes(key))}
        by_wording = defaultdict[str, list[int]](list)  # several programs can say the same
        for key, episodes in followed.items():
            by_wording[episodes[-1].error.text].append(key)
        found: dict[int, KnownError] = {}
        for keys in by_wording.values():
            episodes = sorted((e for key in keys for e in followed[key]), key=_time_of)
            fixes = [trial.fix() for trial in _ranked(episodes, self._verdicts)]
            last, (times, sessions) = episodes[-1], self._counts(*keys)
            if fixes or sessions >= MANY_SESSIONS:
                where = last.error.text, last.error.entry.ref, last.command
                cost = sum(episode.cost for episode in episodes)
                found |= dict.fromkeys(keys, KnownError(*where, times, sessions, cost, fixes))
        wanted = _matching(found, query) if query else list(found.values())
        return sorted(
            {error.ref: error for error in wanted}.values(), key=lambda error: -error.cost
        )

    def for_failure(self, result: Event, command: str, told: LiveSession) -> list[Section]:
        """The fix to offer, unless the session has had it, or can see it being applied."""
        if not (failure := failure_of(result)) or failure.key in told.passages:
            return []
        if not (best := _trusted(self._episodes(failure.key), self._verdicts)):
            return []
        remedy = best.closest_to(command)[1]
        is_own_cause = _OF_ITS_OWN_CAUSE.search(result.text, *failure.span)
        if is_own_cause and not best.verdict and (remedy.kind == "edit" or is_own_cause["missing"]):
            return []
        topics = failure.key, hash64("remedy", *remedy.key)
        is_elsewhere = remedy.key[0] == IN_FILE and remedy.key[1] not in result.text
        if is_elsewhere and failure.clarity == Clarity.IN_THE_CODE:
            return []
        if any(applied.quote.entry.seq in told.events for _, applied in best.held):
            return []
        if remedy.key[0] != IN_FILE and topics[1] in told.passages:
            return []
        heading = f"This error has come before, and went away after this {remedy.kind}"
        return [Section(f"{heading}, {_record(best)}", [remedy.quote], topics=topics)]

    def recurring(self, wanted: frozenset[str] = frozenset()) -> list[list[Section]]:
        """Return the commands that failed alike in several sessions, each with what works instead.

        An error is included only if one of its latest occurrences has all the `wanted` terms, in
        the command or in the error's text.
        """
        found: dict[tuple[str, ...], list[Section]] = {}
        keys = self._keys(MANY_SESSIONS)[:_MOST_MET]
        by_key = {key: self._episodes(key) for key in keys if not wanted or self._has(key, wanted)}
        for key in sorted(by_key, key=lambda key: -sum(episode.cost for episode in by_key[key])):
            best = _trusted(by_key[key], self._verdicts)
            if best and len(best.held) > 1 and best.held[-1][1].key[0] == INSTEAD:
                episode, remedy = best.closest_to(best.held[-1][0].command)
                failed = Section(f"Failed in {self._counts(key)[1]} sessions", [episode.error])
                worked = Section(f"What worked then, {_record(best)}", [remedy.quote])
                found.setdefault(remedy.key, [failed, worked])
        return list(found.values())

    @cached_property
    def _verdicts(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for change in self.history.space.ledger.changes_of_kind(changes.FixJudged):
            found.pop(change.data["ref"], None)
            found[change.data["ref"]] = change.data.get("verdict")
        return found

    @cached_property
    def _all(self) -> tuple[Array, Array]:
        """Every failure in sight, and the key of its error."""
        seqs = self.history.among(self.history.column("failure") != 0)
        return seqs, self.history.column("failure")[seqs]

    def _keys(self, sessions: int) -> list[int]:
        """Return the keys of errors seen in at least `sessions` sessions, most widespread first."""
        seqs, keys = self._all
        distinct, errors = np.unique(keys, return_inverse=True)
        places = np.unique(self.history.column("session")[seqs], return_inverse=True)[1]
        met = np.bincount(np.unique(errors * len(seqs) + places) // max(len(seqs), 1))
        order = np.argsort(-met, kind="stable")
        return list(distinct[order[met[order] >= sessions]].tolist())

    def _failures(self, key: int) -> Array:
        seqs: Array = self._all[0][self._all[1] == key]
        return seqs[np.argsort(self.history.column("time")[seqs], kind="stable")]

    def _counts(self, *keys: int) -> tuple[int, int]:
        seqs = np.concatenate(list(map(self._failures, keys)))
        return len(seqs), len(np.unique(self.history.column("session")[seqs]))

    def _has(self, key: int, wanted: frozenset[str]) -> bool:
        latest = self._episodes(key, _ASKED_ABOUT)
        return any(
            wanted.issubset(terms(f"{episode.command} {episode.error.text}")) for episode in latest
        )

    def _episodes(self, key: int, most: int = _LATEST) -> list[Episode]:
        return list(filter(None, map(self._episode, self._failures(key)[-most:].tolist())))

    def _episode(self, seq: int) -> Episode | None:
        history, key = self.history, (self.history.indexes.folder, seq)
        if (known := self.cache.get(key)) and known.holds_in(history):
            return known.episode
        before = _walk(history.catalog.previous, seq, _SIDE_BY_SIDE)[::-1]
        after = _walk(history.catalog.following, seq, WINDOW)
        window = np.array([*before, seq, *after])
        episode, in_sight = self._followed(seq, window), history.visible[window].tobytes()
        self.cache[key] = Followed(episode, window, in_sight, is_full=len(after) == WINDOW)
        return episode

    def _followed(self, seq: int, window: Array) -> Episode | None:
        history = self.history
        is_operation, is_later = history.column("tool")[window] != 0, window > seq
        is_operation |= history.column("role")[window] == ROLES.index("tool")
        # A hidden operation may be what fixed the error, so nothing after one is considered.
        is_cut_off = np.logical_or.accumulate(is_later & is_operation & ~history.visible[window])
        is_call = history.column("traits")[window] & Trait.CALL.value > 0
        wanted = history.visible[window] & ~is_cut_off & is_operation & (is_call | (window >= seq))
        entries = history.entries(window[wanted])
        result = next(entry for entry in entries if entry.seq == seq)
        call = next((entry for entry in entries if entry.event.id == result.event.result_of), None)
        return follow(call, result, [entry for entry in entries if entry.seq > seq])


def what_fails(question: str) -> frozenset[str]:
    """If the question is about a failure, return the terms that say what fails, or else none."""
    said = frozenset(terms(question[:_QUESTION_CHARS]))
    return said - _FAILING - _AROUND_IT - STOPWORDS if said & _FAILING else frozenset()


def _time_of(episode: Episode) -> datetime:
    return episode.error.entry.time


def _walk(links: Array, seq: int, most: int) -> list[int]:
    found: list[int] = []
    while len(found) < most and (seq := links.item(seq)) >= 0:
        found.append(seq)
    return found


def _ranked(episodes: Sequence[Episode], verdicts: Mapping[str, str | None]) -> list[_Trials]:
    """Return the trials of each remedy that has ever worked, the best first.

    Pinned remedies come first and rejected ones last. Apart from that, a remedy that failed on its
    latest try comes after all that did not. A remedy that is only a guess must have worked twice.
    """
    trials = defaultdict[tuple[str, ...], _Trials](_Trials)
    for episode in episodes:
        for remedy in episode.remedies:
            trials[remedy.key].found.append((episode, remedy))
    keys = {remedy.quote.entry.ref: remedy.key for e in episodes for remedy in e.remedies}
    for ref in filter(keys.__contains__, verdicts):  # the latest verdict comes last
        trials[keys[ref]].verdict = verdicts[ref]

    def standing(remedy_trials: _Trials) -> tuple[int, bool, int, datetime]:
        record = remedy_trials.holds, 2 * len(remedy_trials.held) - len(remedy_trials.found)
        return _STANDING[remedy_trials.verdict], *record, _time_of(remedy_trials.held[-1][0])

    proven = (trial for trial in trials.values() if len(trial.held) > trial.found[-1][1].is_guess)
    return sorted(proven, key=standing, reverse=True)


def _trusted(episodes: Sequence[Episode], verdicts: Mapping[str, str | None]) -> _Trials | None:
    """Return the trials of the best remedy if it is reliable enough to offer, or else None.

    The remedy must account for at least half of the successes of those that still work, since an
    error that is fixed differently each time has no fix worth offering. That is not required if the
    person pinned the remedy, or if it is a command to run instead: any version that works will do.
    """
    ranked = (trial for trial in _ranked(episodes, verdicts) if trial.verdict != "rejected")
    if not (standing := [trial for trial in ranked if trial.holds or trial.verdict]):
        return None
    best, mended = standing[0], sum(len(trial.held) for trial in standing)
    is_usual = len(best.held) >= _USUAL_SHARE * mended
    return best if best.verdict or best.found[0][1].key[0] == INSTEAD or is_usual else None


def _record(trials: _Trials) -> str:
    return f"{len(trials.held)} of {len(trials.found)} times"


def _matching(found: dict[int, KnownError], query: str) -> list[KnownError]:
    """Return the known error that the query contains, or else the errors that share its words."""
    failure = failure_of(Event("query", "query", "tool", query, failed=True))
    if failure and failure.key in found:
        return [found[failure.key]]
    wanted = set(terms(query)) - STOPWORDS

    def fits(known: KnownError) -> bool:
        held = wanted.intersection(terms(f"{known.error} {known.command}"))
        return len(held) > _OF_THE_QUERY * len(wanted) or known.error in query

    return list(filter(fits, found.values()))
