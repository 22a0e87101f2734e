"""Answer a question: from digests if it is about a time, and else by searching.

One about a command that keeps failing is told first what works instead.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tailrecall.base.results import Pack
from tailrecall.search.candidate import Candidate
from tailrecall.search.outcomes.ranker import is_work
from tailrecall.search.query import checked
from tailrecall.search.scope import Filters, Scope, check_filters
from tailrecall.search.searcher import Searcher
from tailrecall.search.sections import Section, fitting, hits_of, text_of_sections
from tailrecall.work.fixes import what_fails
from tailrecall.work.timeline import Timeline, When, asks_for_work, has_subject, when_of
from tailrecall.work.views import Views, Work
from tailrecall_indexers.core import now, parse_end, to_micros
from tailrecall_indexers.text import framed

_ALL_TIME = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


def recall(
    work: Work, searcher: Searcher, text: str, budget: int | None, filters: Filters, *, deep: bool
) -> Pack:
    check_filters(filters)
    text, budget, as_of = checked(text), searcher.budget(budget), filters.get("as_of")
    until = parse_end(as_of) if as_of else None
    own = [filters.get("session") or ""] * (work.space.caller.agent_in is None)

    def by_time(views: Views) -> Pack | Filters:
        when = when_of(text, views.history, until or now())
        if when is None and (filters.get("since") or filters.get("until")):
            when = When([_ALL_TIME], last_session=False, subject=has_subject(text))
        if when and asks_for_work(text, when) and not (filters.get("role") or filters.get("tool")):
            scope = Scope.of(views.history.catalog, filters, ~views.history.visible)
            history = replace(views.history, visible=scope.events)
            if pack := _from_digests(work, replace(views, history=history), when, budget, searcher):
                return pack
        return _narrowed(filters, when) if when and is_work(views.history.catalog) else filters

    def packed(chosen: Filters) -> Pack:
        def mark(found: list[Candidate]) -> None:
            work.read(lambda views: views.staleness.mark(found), own, until=until, indexed=0)

        return searcher.recall(text, budget, chosen, deep=deep, mark=mark, lead=lead)

    if isinstance(found := work.read(by_time, own, until=until), Pack):
        return found
    lead: list[Section] = []
    if not any(found.values()) and (failing := what_fails(text)):
        groups = work.read(lambda views: views.fixes.recurring(failing), own)
        lead = fitting(groups[:1], budget, searcher.count_tokens)
    pack = packed(found)
    # The date may be that of something else than the talk about it.
    if found == filters or (pack.text and not pack.weak):
        return pack
    anywhen = packed(filters)
    return pack if pack.text and anywhen.weak else anywhen


def from_timeline(timeline: Timeline, when: When, branch: str | None, budget: int) -> list[Section]:
    if when.last_session:
        return timeline.last_session(branch, budget)
    return timeline.during(when, budget)


def _from_digests(
    work: Work, views: Views, when: When, budget: int, searcher: Searcher
) -> Pack | None:
    """In talk, what was done on a day is often told on another, so a search has its turn."""
    history, count, asker = views.history, searcher.count_tokens, work.space.caller.agent_in
    if when.last_session and asker:
        history = history.without([asker])
    timeline, branch = Timeline(history, views.log, count), work.branch(history, asker)
    sections, weak = from_timeline(timeline, when, branch, budget), False
    if not sections and when.periods and history.catalog.operations:
        earlier = history.column("time") < to_micros(min(when.periods)[0])
        timeline = replace(timeline, history=replace(history, visible=history.visible & earlier))
        heading = "Nothing is archived for that time, and the last session before it was"
        sections = timeline.last_session(None, budget - count(heading))
        sections[:1] = [replace(each, heading=heading) for each in sections[:1]]
        weak = True
    if not sections:
        return None
    text = framed(text_of_sections(sections))
    return Pack(text, count(text), hits_of(sections), weak=weak)


def _narrowed(filters: Filters, when: When) -> Filters:
    if len(when.periods) != 1 or filters.get("since") or filters.get("until"):
        return filters
    start, end = when.periods[0]
    return filters | {"since": start, "until": end - timedelta(microseconds=1)}
