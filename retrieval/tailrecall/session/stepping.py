"""One batch: record it, then volunteer what is relevant and not already in the model's view."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from tailrecall.base.checks import session_name
from tailrecall.base.results import Dropped, Pack
from tailrecall.base.settings import Settings
from tailrecall.base.timing import Stopwatch
from tailrecall.notes import briefing
from tailrecall.notes.syncing import NoteSync
from tailrecall.search.gate import best_relevance
from tailrecall.search.outcomes.ranker import is_work
from tailrecall.search.query import Query, abridged
from tailrecall.search.searcher import Findings, InView, Searcher, candidates_for
from tailrecall.search.sections import fitting, text_of_sections
from tailrecall.search.stopwords import FILLER
from tailrecall.session import recording
from tailrecall.session.contents import Contents
from tailrecall.state.live_sessions import LiveSession
from tailrecall.work.views import Views, Work
from tailrecall.work.volunteering import Action, Volunteer
from tailrecall_indexers.core import Event, InputError, handle, storable
from tailrecall_indexers.index import passage_key
from tailrecall_indexers.ledger import Change, Ledger, changes
from tailrecall_indexers.text import Redactor, cut, failure_of, terms, without_packs

_MAX_LAG = 2000
_PROMPT_CHARS = 100_000
_SMALLEST_PACK = 300
_ACTION_TOKENS = 200
_FILES_SHARE = 0.18

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    session: str
    events: Iterable[Event]
    prompt: str | None
    budget: int | None
    name: str | None
    deadline: float | None
    card: bool  # even a prompt brings the card's part about the work, if it has not been given
    search: bool


@dataclass(frozen=True)
class _VisiblePassages:
    """Those in the session's view, and the others that the coming request adds."""

    session: LiveSession
    others: frozenset[int]

    def __contains__(self, key: object) -> bool:
        return key in self.session.passages or key in self.others


@dataclass(frozen=True)
class Stepper:
    searcher: Searcher
    sync: NoteSync
    redact: Redactor
    work: Work

    def step(self, batch: Batch) -> Pack:
        space, watch, name = self.searcher.space, Stopwatch(), session_name(batch.session)
        budget = self.searcher.budget(batch.budget)
        if not isinstance(batch.prompt, str | None):
            raise InputError(f"prompt must be a string, not {type(batch.prompt).__name__}")
        ids = recording.add_live(space, batch.events, self.redact)
        self.sync.fresh(space)
        with space.live_session(name) as session:
            prompt = session.latest_words if batch.prompt is None else self._clean(batch.prompt)
            key = _batch_key(batch, session, ids, prompt)
            watch.lap("record")
            if earlier := space.ledger.change(key):
                return self.again(earlier, watch)
            query = Query(prompt, mid_task=batch.prompt is None and session.mid_task, for_pack=True)
            actions = _actions(space.ledger, session) if query.mid_task else []
            contents = self._gather(session, batch, query, actions, budget, watch)
            occasion, count = _occasion(session, query), self.searcher.count_tokens
            pack, record = contents.pack(count, watch, session.last_ref, occasion)
            if batch.deadline is not None and time.time() > batch.deadline:
                return Pack(timings=watch.laps)  # the host has gone on without it
            with space.ledger.writing() as writer:
                is_first = writer.record(replace(space.change(record, name), key=key))
            watch.lap("record")
        # Another process may have answered the same batch meanwhile.
        earlier = None if is_first else space.ledger.change(key)
        return self.again(earlier, watch) if earlier else pack

    def remind(self, name: str, action: Action, budget: int | None, deadline: float | None) -> Pack:
        """This runs at every call of a tool, so it writes only when it has something to say."""
        space, watch, name = self.searcher.space, Stopwatch(), session_name(name)
        if action.result and failure_of(action.result):  # the archive's errors are redacted too
            text = self.redact(storable(action.result.text))
            action = action._replace(result=replace(action.result, text=text))
        with space.live_session(name) as session:
            left = self.searcher.settings.session_budget - session.injected_tokens
            room, count = min(self.searcher.budget(budget), left), self.searcher.count_tokens
            groups = self._ask_work(session, lambda work: work.at_actions([action]))
            contents = Contents(sections=fitting(groups, min(room, _ACTION_TOKENS), count))
            if not contents.sections or (deadline is not None and time.time() > deadline):
                return Pack()
            pack, record = contents.pack(count, watch, session.last_ref, "call")
            space.record(record, name)
            return pack

    def _clean(self, prompt: str) -> str:
        return self.redact(without_packs(storable(prompt[:_PROMPT_CHARS])))

    def _ask_work(self, session: LiveSession, ask: Callable[[Volunteer], T]) -> T:
        def use(views: Views) -> T:
            return ask(Volunteer(self.work, views, session, self.searcher.count_tokens))

        return self.work.read(use, [session.name], indexed=_needed(session))

    def _gather(
        self,
        session: LiveSession,
        batch: Batch,
        query: Query,
        actions: list[Action],
        budget: int,
        watch: Stopwatch,
    ) -> Contents:
        settings, count = self.searcher.settings, self.searcher.count_tokens
        left = settings.session_budget - session.injected_tokens
        room = min(budget, left)
        contents = Contents(briefed=room > 0)
        if room <= 0:
            contents.silence = "the session's budget is spent" if budget else "the budget was 0"
            return contents
        contents.silence = "no search was due"
        card_room, register = min(room, settings.notes.card_budget), self.searcher.space.register()
        contents.card = briefing.card_for(register, session, card_room, count)
        if not session.briefed and (batch.card or not query.text):
            spare = card_room - count(contents.card.text)
            contents.add(
                self._ask_work(session, lambda work: work.at_start(spare)), card_room, count
            )
            if batch.budget is None:  # the card is not to crowd out what the prompt needs
                room = min(room + count(text_of_sections(contents.sections)), left)
        if self._ask_work(session, lambda work: _speaks(work, contents, query, actions, room)):
            return contents
        if not batch.search:
            return contents
        if query.mid_task and session.cooled:
            room = min(room, _spare_between_prompts(settings, session))
        findings = self._volunteer(session, query, contents, room, watch)
        if findings.found:
            self._ask_work(session, lambda work: work.views.staleness.mark(findings.found))
        if findings.are_outcomes:
            self._ask_work(
                session, lambda work: self._name_files(work, contents, query, findings, room)
            )
        contents.choose(findings, room, count)
        return contents

    def _name_files(
        self, work: Volunteer, contents: Contents, query: Query, findings: Findings, room: int
    ) -> None:
        weights, budget = self.searcher.settings.likely_files, int(_FILES_SHARE * room)
        contents.add(work.files_for(query.text, findings, weights, budget), room, work.count)

    def _volunteer(
        self, session: LiveSession, query: Query, contents: Contents, budget: int, watch: Stopwatch
    ) -> Findings:
        text = abridged(query.text)
        if budget <= 0:
            return Findings()
        if FILLER.issuperset(terms(text)):
            contents.silence = (
                "the prompt is routine" if text else "there was nothing to search for"
            )
            return Findings()
        said = Event(session.name, "prompt", "user", query.text)
        others = frozenset(passage_key(said, span) for span in cut(said.text)) | {
            *contents.passages
        }
        in_view = InView(session.events, _VisiblePassages(session, others), _needed(session))
        own = self.searcher.space.register().lineage.ancestors(session.name, forks_only=True)
        query = replace(query, text=text, context="\n".join(session.recent), own=tuple(own))
        findings = self.searcher.find(query, candidates_for(budget), {}, watch, in_view)
        relevance, threshold = best_relevance(findings.found), self.searcher.settings.threshold
        contents.relevance = relevance if findings.found else None
        contents.silence = _why_nothing(contents.relevance, threshold)
        if relevance < threshold:
            reason = "not relevant enough to volunteer"
            findings.dropped += [Dropped(each.entry.ref, reason) for each in findings.found]
            findings.found = []
        return findings

    def again(self, earlier: Change, watch: Stopwatch) -> Pack:
        """The pack that a step gave before, less what has been forgotten since."""
        step, space, fetched = earlier.body, self.searcher.space, self.searcher.sources.fetched
        if not isinstance(step, changes.Stepped):
            return Pack(timings=watch.laps)
        quoted = [ref for each in step.sections for ref, _ in each.quotes]
        found = space.ledger.by_ref([*step.refs, *step.listed, *step.void, *quoted])
        forgotten = space.register().forgotten
        entries = {r: e for r, e in found.items() if e.seq not in forgotten or r in step.void}
        entries |= {ref: entry for ref in step.refs if (entry := fetched.get(ref))}
        return Contents.of(step, entries).pack(self.searcher.count_tokens, watch, step.after)[0]


def _occasion(session: LiveSession, query: Query) -> str:
    if query.mid_task or not query.text:
        return "batch" if query.mid_task else "start"
    is_archived = not session.mid_task and session.latest_words.strip() == query.text.strip()
    return "prompt" if is_archived else "coming prompt"


def _why_nothing(relevance: float | None, threshold: float) -> str:
    if relevance is None:
        return "nothing matched that the model did not have in view"
    if relevance < threshold:
        return f"the best match's relevance, {relevance:.2f}, was below the threshold, {threshold}"
    return "no match was good enough and fitted the budget"


def _speaks(
    work: Volunteer, contents: Contents, query: Query, actions: list[Action], room: int
) -> bool:
    """Add what the work has to say of the batch. True if that leaves nothing to search for."""
    if not query.mid_task:
        spare = room - work.count(contents.opening)
        if answer := work.about_a_time(query.text, spare):
            return contents.add(answer, room, work.count)
        contents.add(work.rules_for(query.text), room, work.count)
        return False
    most = min(room, work.count(contents.opening) + _ACTION_TOKENS)
    contents.add(work.at_actions(actions), most, work.count)
    # An agent at work needs no search while it can see all that it has done.
    is_busy = any(result for _, result in actions) and is_work(work.views.history.catalog)
    return work.has_fix(actions, contents.sections) or (is_busy and not work.session.resets)


def _actions(ledger: Ledger, session: LiveSession) -> list[Action]:
    """The calls and results since the last step, as the ledger has joined them."""
    events = [entry.event for _, entry in sorted(ledger.by_seq(list(session.operations)).items())]
    results = [each for each in events if each.role == "tool"]
    calls = (each.result_of and ledger.find(each.session, each.result_of) for each in results)
    answered = {each.result_of for each in results}
    return [
        *(Action(c.event if c else None, r) for c, r in zip(calls, results, strict=True)),
        *(Action(each, None) for each in events if each.is_call and each.id not in answered),
    ]


def _batch_key(batch: Batch, session: LiveSession, ids: list[str], prompt: str) -> str:
    """Equal for a batch and its retries."""
    if batch.name or ids:
        return f"step {handle(session.name, *([batch.name] if batch.name else [*ids, prompt]))}"
    # Without events or a name, a batch is a retry only if nothing has happened since.
    return f"step {handle(session.name, session.last_ref, prompt)} {session.resets}"


def _spare_between_prompts(settings: Settings, session: LiveSession) -> int:
    """There, a search may spend only a share of what cooling has released."""
    share = int(settings.cooling.recall_share * session.released_tokens)
    spare = min(settings.session_budget, share) - session.injected_tokens
    return spare if spare >= _SMALLEST_PACK else 0


def _needed(session: LiveSession) -> int:
    """The session's newest events cannot be returned, so their indexing is not waited for."""
    count = session.heads.events
    while count > session.heads.events - _MAX_LAG and count - 1 in session.events:
        count -= 1
    return count
