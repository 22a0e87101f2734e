"""Answer a question: from digests if it is about a time, and otherwise by searching.

If the question is about a command that keeps failing, the answer begins with what works instead.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from tailrecall.base.results import Pack
from tailrecall.base.timing import Stopwatch
from tailrecall.search.candidate import CERTAIN, Candidate, Section
from tailrecall.search.deep import RERANKED, rerank
from tailrecall.search.packer import Packer
from tailrecall.search.ranking import talk_share
from tailrecall.search.remote import Remote
from tailrecall.search.request import Request
from tailrecall.search.scope import Filters, Scope
from tailrecall.search.searcher import Searcher, candidates_for
from tailrecall.work.fixes import what_fails
from tailrecall.work.open_work import asks_what_is_open, open_work
from tailrecall.work.snapshot import Work, WorkSnapshot
from tailrecall.work.timeline import Timeline, When, asks_for_work, has_subject, when_of
from tailrecall_indexers.core import now, to_micros
from tailrecall_indexers.text import STOPWORDS, terms

_ALL_TIME = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
# The probability of being useful that each token must earn. It is low, because whoever asks would
# rather read a little too much.
_PRICE = 1e-4
_HOPELESS = 0.1  # the share of the threshold below which the answer is also kept short
_HOPELESS_TOKENS = 350


def recall(
    work: Work, searcher: Searcher, text: str, budget: int | None, filters: Filters, *, deep: bool
) -> Pack:
    watch, budget = Stopwatch(), searcher.budget(budget)
    request, remote = searcher.question(text, candidates_for(budget), filters, watch)

    def answer(snapshot: WorkSnapshot) -> Pack:
        return _Answer(work, snapshot, searcher, request, remote, budget, deep, watch).pack(filters)

    pack = work.read(answer, searcher.own(filters), until=request.now)
    return replace(pack, timings=watch.laps, left_out=remote.left_out)


def from_timeline(timeline: Timeline, when: When, branch: str | None, budget: int) -> list[Section]:
    if when.last_session:
        return timeline.last_session(branch, budget)
    return timeline.during(when, budget)


@dataclass(frozen=True)
class _Answer:
    work: Work
    snapshot: WorkSnapshot
    searcher: Searcher
    request: Request
    remote: Remote
    budget: int
    deep: bool
    watch: Stopwatch

    def pack(self, filters: Filters) -> Pack:
        text, history = self.request.text, self.snapshot.history
        if asks_what_is_open(text) and (pack := self._packed(open_work(self.snapshot))).text:
            return pack
        when = when_of(text, history, self.request.now or now())
        if when is None and (filters.get("since") or filters.get("until")):
            when = When([_ALL_TIME], last_session=False, subject=has_subject(text))
        is_about_work = (
            when and asks_for_work(text, when) and not (filters.get("role") or filters.get("tool"))
        )
        if when and is_about_work and (pack := self._from_digests(when, filters)).text:
            return pack
        # In a chat history, what happened on one day is often mentioned on another, so the search
        # is not narrowed to the date.
        narrowed = _narrowed(filters, when) if when and not talk_share(history.catalog) else filters
        pack = self._searched(narrowed)
        if narrowed == filters:
            return pack
        # The date may be when something happened rather than when it was discussed, so all times
        # are searched too.
        anywhen = self._searched(filters)
        is_better = not anywhen.weak and (
            pack.weak or _coverage(anywhen, text) > _coverage(pack, text)
        )
        return pack if pack.text and not is_better else anywhen

    def _packed(self, candidates: list[Candidate]) -> Pack:
        packer = Packer(self.searcher.count_tokens)
        packer.fill(candidates, self.budget)
        return packer.pack()

    def _searched(self, filters: Filters) -> Pack:
        history, searcher, budget = self.snapshot.history, self.searcher, self.budget
        asked_for = (history.visible | history.quarantined) & ~history.refused_plans
        count = max(candidates_for(budget), RERANKED if self.deep else 0)
        scope = Scope.of(history.catalog, filters, asked_for)
        findings = searcher.find(history, scope, self.request, count, self.remote)
        self.watch.lap("rank")
        if self.deep:
            findings.found = rerank(findings.found, self.request.text, searcher.settings.reranker)
            self.watch.lap("rerank")
        weak = findings.are_weak(threshold := searcher.settings.threshold)
        failing = None if any(filters.values()) else what_fails(self.request.text)
        fixes = self.snapshot.fixes.recurring(failing)[:1] if failing else []
        packer = Packer(searcher.count_tokens, weak=weak and not fixes)
        # If a known fix answers the question, weak matches are not added to it.
        if not (packer.fill([Candidate(fix, CERTAIN) for fix in fixes], budget) and weak):
            if findings.relevance < threshold * _HOPELESS:
                budget = min(budget, _HOPELESS_TOKENS)
            found = self.snapshot.staleness.marked(findings.found)
            packer.fill(found, budget, findings.price(_PRICE), findings.terms.weights)
        pack = packer.pack()
        self.watch.lap("pack")
        return replace(pack, dropped=findings.dropped + pack.dropped)

    def _from_digests(self, when: When, filters: Filters) -> Pack:
        history, count = self.snapshot.history, self.searcher.count_tokens
        history = replace(
            history, visible=Scope.of(history.catalog, filters, history.visible).events
        )
        asker = self.work.space.caller.agent_in
        if when.last_session and asker:
            history = history.without([asker])
        timeline = Timeline(history, self.snapshot.log, count)
        branch = self.work.branch(history, asker)
        sections, weak = from_timeline(timeline, when, branch, self.budget), False
        if not sections and when.periods and history.catalog.operations:
            earlier = history.column("time") < to_micros(min(when.periods)[0])
            timeline = replace(
                timeline, history=replace(history, visible=history.visible & earlier)
            )
            heading = "Nothing is archived for that time, and the last session before it was"
            sections, weak = timeline.last_session(None, self.budget - count(heading)), True
            sections[:1] = [replace(section, heading=heading) for section in sections[:1]]
        return replace(self._packed([Candidate(sections)] if sections else []), weak=weak)


def _coverage(pack: Pack, question: str) -> int:
    """How many of the question's terms its fullest excerpt has."""
    asked = set(terms(question)) - STOPWORDS
    return max((len(asked.intersection(terms(hit.text))) for hit in pack.items), default=0)


def _narrowed(filters: Filters, when: When) -> Filters:
    if len(when.periods) != 1 or filters.get("since") or filters.get("until"):
        return filters
    start, end = when.periods[0]
    return filters | {"since": start, "until": end - timedelta(microseconds=1)}
