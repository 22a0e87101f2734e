"""Answer from digests what a search cannot: what was done on a day, and where the work stopped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

import numpy as np

from tailrecall.base.tokens import TokenCounter
from tailrecall.search.candidate import Section
from tailrecall.search.dates import Period, periods, without_dates
from tailrecall.search.rendering import render
from tailrecall.state.history import History
from tailrecall.work.digests import SessionSlice
from tailrecall.work.file_log import FileLog
from tailrecall_indexers.core import from_micros, now, to_micros
from tailrecall_indexers.index import Array, name_key
from tailrecall_indexers.text import FILLER, EventKind, terms, vocabulary

_SESSIONS = 40  # more than any pack holds
_TURNS = 8
_FILES = 5
_QUESTION_CHARS = 300
_ASKS = re.compile(
    r"\b(?:what|which|where|summar\w+|recap|show|list|remind|tell|catch)\b|什么|啥|哪|总结|回顾"
)
_LAST_TIME = re.compile(
    r"\b(?:le(?:ave|ft) (?:\w+ )?off|(?:last|previous|latest|most recent) (?:session|conversation"
    r"|time|thing)|(?:do|did|doing|done|work(?:ed|ing)? on) last\b|last (?:do|work)|where (?:was i"
    r"|were we)|where did (?:i|we) (?:stop|get)|left (?:open|unfinished))"
    r"|上次|上一?[个次]会话|[做进].{0,2}到哪"
)
_GOES_ON = re.compile(r"\b(?:pick(?:ing)? up|continue|carry on|resume)\b|继续|接着")
_ABOUT_WORK = FILLER | vocabulary(
    """
        accomplish achieve activity afternoon agent anything back begin busy catch change code
        complete conversation day discuss evening everything file finish fix focus get give happen
        implement last latest leave left list main make morning open overview pick previous progress
        project recap recent remind repo repository session ship show since start stuff summarise
        summarize summary tackle talk task team tell thing time touch unfinished week
        做 干 啥 改 修改 工作 事 事情 发生 哪儿 到 总结 回顾 上次 上 次 上个 会话 进行 进展 完成 忙
        after before between 之前 以前 之后 以后 至
        """
)
# "for 1 March" and "before Friday" name a date without asking about that day.
_NOT_WHEN = re.compile(r"\b(?:for|by|due|until|deadline|scheduled?|expires?|as of)\b[^,?]{0,12}$")
_BOUND = re.compile(r"\b(?:before|after)\b[^,?]{0,12}$")


@dataclass(frozen=True)
class When:
    """The time that a query asks about. With a `subject`, it asks more than what was done then."""

    periods: list[Period]
    last_session: bool
    subject: bool

    def holds(self, times: Array) -> Array:
        inside = np.zeros(len(times), bool)
        for start, end in self.periods:
            inside |= (times >= to_micros(start)) & (times < to_micros(end))
        return inside


def when_of(query: str, history: History, today: datetime, *, filters: bool = False) -> When | None:
    """Return the time that the query asks about, or None if it asks about none.

    In a query that has a subject, a bound such as "before Friday" counts only if `filters` is true,
    which means that the query filters a list.
    """
    times = history.column("time")
    if not len(times) or len(query) > _QUESTION_CHARS:
        return None
    text, rest = query.lower(), without_dates(query)
    subject = has_subject(rest)
    before = next((text[:n] for n, letter in enumerate(rest) if letter != text[n]), text)
    is_aside = _NOT_WHEN.search(before) or (subject and not filters and _BOUND.search(before))
    if text != rest and not is_aside:
        found = periods(query, today, from_micros(int(times.max())), bounds=True)
        return When(found, False, subject) if found else None
    is_last = _LAST_TIME.search(text) and (_ASKS.search(text) or _GOES_ON.search(text))
    return When([], True, subject) if is_last else None


def has_subject(query: str) -> bool:
    """Return whether the query has any term beyond the general words for asking about work.

    Chinese is checked by character, since it is not always segmented into the same words.
    """
    return not _ABOUT_WORK.issuperset(t for t in terms(query) if len(t) == 1 or t < "\u3400")


def asks_for_work(query: str, when: When) -> bool:
    """Whether it asks what was done, as opposed to merely having "today" in it."""
    return not when.subject and (when.last_session or bool(_ASKS.search(query.lower())))


@dataclass(frozen=True)
class Timeline:
    """Describes past work from the digests of sessions.

    `history` must already leave out all that the answer may not use, such as the asker's session.
    """

    history: History
    log: FileLog
    count: TokenCounter
    previous: str | None = None  # the session that the asker's terminal had before

    def during(self, when: When, budget: int) -> list[Section]:
        """Describe the sessions of a period within the budget.

        Each session first gets its main turn, then its files, then one more turn at a time.
        """
        inside = when.holds(self.history.column("time"))
        slices = list(islice(self._slices(inside), _SESSIONS))[::-1]
        waiting = [session_slice.by_weight() for session_slice in slices]
        order = sorted(range(len(slices)), key=lambda n: -len(slices[n].events))
        shown: list[list[Section]] = [[] for _ in slices]
        for turns, files in ((1, 0), (1, _FILES), *((n, _FILES) for n in range(2, _TURNS))):
            for n in order:
                if turns == 1 or (shown[n] and len(waiting[n]) >= turns):
                    tried = [*shown[:n], slices[n].sections(waiting[n][:turns], files)]
                    tried += shown[n + 1 :]
                    shown = tried if self._fits(_headed(tried), budget) else shown
        return _headed(shown)

    def last_session(
        self, branch: str | None, budget: int, *, briefly: bool = False
    ) -> list[Section]:
        """Describe the last session within the budget.

        That is the previous session of the asker's terminal, or else the last on `branch`, or else
        the last of all. `briefly` is for the card: it skips sessions in which no person typed, and
        does not fall back to other branches if the history records any.
        """
        facts = self.history.facts
        names = [name for name, session in facts.items() if branch and session.branch == branch]
        others_have_one = branch and any(session.branch for session in facts.values())
        own = np.isin(self.history.column("session"), list(map(name_key, names)))
        cleared = self.history.column("session") == name_key(self.previous or "")
        is_asked = self.history.column("kind") == EventKind.PROMPT
        # Sessions without a prompt were run by scripts.
        persons = self.history.column("session")[is_asked]
        attended = np.isin(self.history.column("session"), persons)
        places = [cleared, own & attended]
        if not (briefly and others_have_one):
            places.append(attended)
        if not briefly:
            places.append(self.history.visible)
        session_slice = next((found for place in places for found in self._slices(place)), None)
        if session_slice is None:
            return []
        is_on_branch = session_slice.session in names
        heading = "The last session on this branch" if is_on_branch else "The last session"
        if briefly:
            # The card says where the session stopped, rather than how it began.
            ranked = [session_slice.last_at_work()]
            choices = [[*ranked, session_slice.turns[-1]], ranked]
        else:
            ranked = session_slice.by_weight()
            endings = [session_slice.turns[-1:], session_slice.turns[:0]]
            choices = [[*ranked[:n], *end] for n in range(_TURNS, 0, -1) for end in endings]
        still = session_slice.left_open()
        tellings = [
            *([*session_slice.sections(turns, _FILES, still), *still] for turns in choices),
            *([*session_slice.sections(ranked[:1], 0, rest), *rest] for rest in (still, [])),
        ]
        headed = (_under(heading, sections) for sections in tellings)
        return next((sections for sections in headed if self._fits(sections, budget)), [])

    def _fits(self, sections: list[Section], budget: int) -> bool:
        return self.count(render(sections)) <= budget

    def _slices(self, wanted: Array) -> Iterator[SessionSlice]:
        """Yield the `wanted` events of each session, the newest session first.

        Subagents are skipped, since their work is reported with the session that they worked for.
        """
        history, names = self.history, {name_key(name): name for name in self.history.facts}
        events = history.among(wanted & (history.column("kind") != EventKind.NOTE))
        keys = history.column("session")[events]
        newest = keys[np.argsort(history.column("time")[events], kind="stable")[::-1]]
        for key in newest[np.sort(np.unique(newest, return_index=True)[1])].tolist():
            if key in names and history.facts[names[key]].relation != "subagent":
                session_slice = SessionSlice(history, self.log, names[key], events[keys == key])
                if not self._only_looks_back(session_slice):
                    yield session_slice

    def _only_looks_back(self, session_slice: SessionSlice) -> bool:
        """Return whether the session changed no file, and only asked about past work.

        A session whose only prompt has no content counts too. Neither shows where the work stands.
        """
        request = session_slice.turns[0].request if len(session_slice.turns) == 1 else None
        text = request.entry.event.text if request else ""
        when = when_of(text, self.history, now())
        is_question = bool(when and asks_for_work(text, when))
        return (
            bool(text)
            and (is_question or FILLER.issuperset(terms(text)))
            and not session_slice.files
        )


def _headed(by_session: list[list[Section]]) -> list[Section]:
    told, total = sum(map(bool, by_session)), len(by_session)
    share = f", in {told} of {total} sessions" if told < total else ""
    return _under(f"The work of that time{share}", [s for some in by_session for s in some])


def _under(heading: str, sections: list[Section]) -> list[Section]:
    if not sections:
        return []
    own = sections[0].heading
    heading = f"{heading}, {own.lower()}" if own else heading
    return [replace(sections[0], heading=heading), *sections[1:]]
