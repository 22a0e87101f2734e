"""Find sessions by their subject and their time."""

from collections.abc import Mapping

import numpy as np

from tailrecall.base.checks import SHORT_ID_CHARS
from tailrecall.base.timing import Stopwatch
from tailrecall.search.dates import without_dates
from tailrecall.search.request import checked
from tailrecall.search.scope import Filters, Scope, check_filters
from tailrecall.search.searcher import Findings, Searcher
from tailrecall.work.snapshot import Work, WorkSnapshot
from tailrecall.work.timeline import has_subject, when_of
from tailrecall_indexers.core import now
from tailrecall_indexers.index import name_key
from tailrecall_indexers.text import STOPWORDS, terms

_PASSAGES = 200
_FLOOR = 3.5  # how far below the best score a session is still about the subject
_IN_THE_TITLE = 2.0
_HOPELESS = 0.1


def find_sessions(
    work: Work, searcher: Searcher, titles: Mapping[str, str | None], query: str, filters: Filters
) -> list[str]:
    """Return the sessions in `titles` that match the query, the best first.

    If the query has no subject, they stay in the order of `titles`.
    """
    check_filters(filters)
    query = checked(query)

    def in_time(snapshot: WorkSnapshot) -> tuple[set[int], bool]:
        history = snapshot.history
        when = when_of(query, history, now(), filters=True)
        wanted = Scope.of(history.catalog, filters, history.visible).events
        if when and when.periods:
            wanted = wanted & when.holds(history.column("time"))
        return set(np.unique(history.column("session")[wanted]).tolist()), bool(when)

    keys, is_dated = work.read(in_time)
    names = [name for name in titles if name_key(name) in keys]
    if len(query) >= SHORT_ID_CHARS and (named := [n for n in names if n.startswith(query)]):
        return named
    subject = without_dates(query) if is_dated else query
    if not (has_subject(subject) if is_dated else subject):
        return names
    scores = _scores(work, searcher, subject, filters)
    wanted = set(terms(subject)) - STOPWORDS
    ranked = {}
    for name in names:
        share = len(wanted.intersection(terms(titles[name] or ""))) / (len(wanted) or 1)
        if name in scores or share == 1:
            ranked[name] = scores.get(name, min(scores.values(), default=0)) + _IN_THE_TITLE * share
    best = max(ranked.values(), default=0)
    return sorted((n for n in ranked if ranked[n] >= best - _FLOOR), key=lambda n: -ranked[n])


def _scores(work: Work, searcher: Searcher, subject: str, filters: Filters) -> dict[str, float]:
    """Score each session by the log-sum-exp of its passages' scores.

    A session that returns to the subject thus beats one that mentions it once.
    """
    request = searcher.question(subject, 0, filters, Stopwatch())[0]

    def find(snapshot: WorkSnapshot) -> Findings:
        scope = Scope.of(snapshot.history.catalog, filters, snapshot.history.visible)
        return searcher.find(snapshot.history, scope, request, _PASSAGES)

    findings = work.read(find)
    if not findings.terms.weights and findings.relevance < _HOPELESS:
        return {}  # no term matched, and vector search returns something for any query
    by_session: dict[str, list[float]] = {}
    for candidate in findings.found:
        by_session.setdefault(candidate.quote.entry.event.session, []).append(candidate.score)
    return {name: float(np.logaddexp.reduce(scores)) for name, scores in by_session.items()}
