"""One batch: record it, then inject what is relevant and not already in the model's view."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tailrecall.base.checks import session_name
from tailrecall.base.results import TOO_LATE, Pack
from tailrecall.base.settings import Settings
from tailrecall.base.timing import Stopwatch
from tailrecall.notes.holding import HELD, rules_against
from tailrecall.notes.syncing import NoteSync
from tailrecall.notes.writing import LEARNED
from tailrecall.search.packer import Packer, whole
from tailrecall.search.ranking import talk_share
from tailrecall.search.remote import Remote
from tailrecall.search.request import Request, abridged
from tailrecall.search.searcher import Searcher, candidates_for
from tailrecall.session import contents, recording
from tailrecall.session.composing import Composer
from tailrecall.state.live_sessions import LiveSession
from tailrecall.work.hints import Action
from tailrecall.work.snapshot import Work, WorkSnapshot
from tailrecall_indexers.core import Event, InputError, hash64, short_id, storable
from tailrecall_indexers.index import passage_key
from tailrecall_indexers.ledger import Change, Ledger, changes
from tailrecall_indexers.logs import persons_words
from tailrecall_indexers.text import (
    FILLER,
    Redactor,
    both_ends,
    command_of,
    cut,
    failure_of,
    terms,
    without_packs,
)

_MAX_LAG = 2000
_PROMPT_CHARS = 100_000
_SMALLEST_PACK = 300
_HELD_TOKENS = 1000
INVITATION = (
    "If the user corrects you for good, pass their sentence to tailrecall's remember tool.\n"
)


@dataclass(frozen=True)
class Batch:
    session: str
    events: Iterable[Event]
    prompt: str | None
    budget: int | None
    name: str | None
    deadline: float | None
    # Whether a prompt also gets the card's part about past work, if that has not been given yet.
    card: bool
    search: bool
    dry_run: bool


@dataclass
class Totals:
    """What this process has injected, by the occasion."""

    packs: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)

    def count(self, step: changes.Stepped) -> None:
        if step.tokens:
            occasion = step.occasion.removeprefix("coming ")
            self.packs.update([occasion])
            self.tokens.update({occasion: step.tokens})


@dataclass(frozen=True)
class Stepper:
    searcher: Searcher
    sync: NoteSync
    redact: Redactor
    work: Work
    totals: Totals

    def step(self, batch: Batch) -> Pack:
        space, watch, name = self.searcher.space, Stopwatch(), session_name(batch.session)
        budget = self.searcher.budget(batch.budget)
        if not isinstance(batch.prompt, str | None):
            raise InputError(f"prompt must be a string, not {type(batch.prompt).__name__}")
        ids = [] if batch.dry_run else recording.add_live(space, batch.events, self.redact)
        self.sync.fresh(space, quickly=True)
        with space.live_session(name) as session:
            prompt = session.latest_words if batch.prompt is None else self._clean(batch.prompt)
            key = _batch_key(batch, session, ids, prompt)
            watch.lap("record")
            if not batch.dry_run and (earlier := space.ledger.change(key)):
                return self.again(earlier, watch)
            pack, record = _Step(self, session, batch, prompt, budget, watch).run()
            if batch.dry_run:
                return pack
            if _is_past(batch.deadline):  # the host has gone on without it
                return Pack(timings=watch.laps, silence=TOO_LATE)
            with space.ledger.writing() as writer:
                is_first = writer.record(replace(space.change(record, name), key=key))
            watch.lap("record")
        # Another process may have answered the same batch meanwhile.
        if not is_first and (earlier := space.ledger.change(key)):
            return self.again(earlier, watch)
        self.totals.count(record)
        return pack

    def remind(self, name: str, action: Action, budget: int | None, deadline: float | None) -> Pack:
        """Return the fixes, lessons and reminders that apply to one tool call.

        This runs at every call, so it writes to the ledger only if the pack is not empty.
        """
        searcher, watch, name = self.searcher, Stopwatch(), session_name(name)
        if action.result and failure_of(action.result):  # the archive's errors are redacted too
            text = self.redact(storable(action.result.text))
            action = action._replace(result=replace(action.result, text=text))
        with searcher.space.live_session(name) as session:
            left = searcher.settings.session_budget - session.injected_tokens
            room, packer = min(searcher.budget(budget), left), Packer(searcher.count_tokens)

            def compose(snapshot: WorkSnapshot) -> None:
                Composer(searcher, self.work, snapshot, session, packer).at_actions([action], room)

            self.work.read(compose, [name], indexed=_needed(session))
            pack = self._given_at_a_call(packer, session, deadline)
            watch.lap("pack")
            return replace(pack, timings=watch.laps)

    def hold(self, name: str, call: Event, deadline: float | None) -> Pack:
        """Return a pack of the person's rules that forbid the call's command, or an empty pack.

        A rule that has already held a call is left out while that pack is in the model's context.
        The session's budget does not apply: the rule matters however much has been injected.
        """
        space, name = self.searcher.space, session_name(name)
        if not (rules := rules_against(self.sync.fresh(space, quickly=True), command_of(call))):
            return Pack()
        with space.live_session(name) as session:
            packer = Packer(self.searcher.count_tokens, closing=HELD)
            new = [
                candidate
                for candidate in rules
                if candidate.sections[0].topics[0] not in session.passages
            ]
            packer.fill(new, _HELD_TOKENS)
            return self._given_at_a_call(packer, session, deadline)

    def _given_at_a_call(
        self, packer: Packer, session: LiveSession, deadline: float | None
    ) -> Pack:
        if not packer.chosen or _is_past(deadline):
            return Pack()
        record = contents.recorded(packer, session.last_ref, "call")
        self.searcher.space.record(record, session.name)
        self.totals.count(record)
        return packer.pack()

    def again(self, earlier: Change, watch: Stopwatch) -> Pack:
        """The pack that a step gave before, less what has been forgotten since."""
        step, space, fetched = earlier.body, self.searcher.space, self.searcher.sources.fetched
        if not isinstance(step, changes.Stepped):
            return Pack(timings=watch.laps)
        quoted = [ref for section in step.sections for ref, _ in section.quotes]
        found = space.ledger.by_ref([*step.refs, *step.listed, *step.void, *quoted])
        forgotten = space.state().forgotten
        entries = {r: e for r, e in found.items() if e.seq not in forgotten or r in step.void}
        entries |= {ref: entry for ref in step.refs if (entry := fetched.get(ref))}
        pack = whole(contents.restored(step, entries), self.searcher.count_tokens, step.closing)
        return replace(pack, timings=watch.laps, silence=step.silence)

    def _clean(self, prompt: str) -> str:
        return self.redact(persons_words(without_packs(storable(both_ends(prompt, _PROMPT_CHARS)))))


@dataclass(frozen=True)
class _Step:
    """The order in which one batch's pack is filled, and the room that each part gets."""

    stepper: Stepper
    session: LiveSession
    batch: Batch
    prompt: str
    budget: int
    watch: Stopwatch

    def run(self) -> tuple[Pack, changes.Stepped]:
        searcher, session, text = self.stepper.searcher, self.session, abridged(self.prompt)
        mid_task = self.batch.prompt is None and session.mid_task
        request = Request(
            "batch" if mid_task else "prompt",
            text,
            context="\n".join(session.recent),
            own=tuple(searcher.space.state().lineage.ancestors(session.name, forks_only=True)),
            underway=any(excerpt.role == "assistant" for excerpt in session.events.values()),
            wants_output=mid_task,
        )
        actions = _actions(searcher.space.ledger, session) if mid_task else []
        remote, indexed = None, _needed(session)
        if self._room_to_search(request, actions) > 0 and not FILLER.issuperset(terms(text)):
            count = candidates_for(self.budget)
            request, remote = searcher.prepared(request, count, {}, self.watch, indexed)
        composer = self.stepper.work.read(
            lambda snapshot: self._compose(snapshot, request, remote, actions),
            [session.name],
            indexed=indexed,
        )
        packer, occasion = composer.packer, self._occasion(request)
        record = contents.recorded(packer, session.last_ref, occasion, briefed=self._room > 0)
        prompt = prompt_check(self.prompt) if occasion == "coming prompt" else None
        pack = replace(packer.pack(), silence="" if packer.text else composer.silence)
        self.watch.lap("pack")
        dropped, left_out = composer.dropped + pack.dropped, remote.left_out if remote else {}
        pack = replace(pack, dropped=dropped, timings=self.watch.laps, left_out=left_out)
        why = {"relevance": composer.relevance, "silence": pack.silence, "prompt": prompt}
        return pack, record.model_copy(update=why)

    @property
    def _left(self) -> int:
        return self.stepper.searcher.settings.session_budget - self.session.injected_tokens

    @property
    def _room(self) -> int:
        return min(self.budget, self._left)

    def _room_to_search(self, request: Request, actions: list[Action]) -> int:
        searcher, session = self.stepper.searcher, self.session
        # An agent at work needs no search while it can see all that it has done.
        if any(result for _, result in actions) and not session.resets:
            catalog = searcher.index.current(_needed(session)).catalog
            if not talk_share(catalog):
                return 0
        if request.trigger == "batch" and session.cooled:
            return min(self._room, _spare_between_prompts(searcher.settings, session))
        return self._room if self.batch.search else 0

    def _compose(
        self, snapshot: WorkSnapshot, request: Request, remote: Remote | None, actions: list[Action]
    ) -> Composer:
        searcher, session, room = self.stepper.searcher, self.session, self._room
        invites = self.batch.card and not session.briefed and not _has_a_writer(searcher, snapshot)
        packer = Packer(searcher.count_tokens, closing=INVITATION if invites else "")
        composer = Composer(searcher, self.stepper.work, snapshot, session, packer)
        # Corrections ignore the session's budget, so that it never goes on with a note that was
        # withdrawn.
        packer.fill(composer.briefing.corrections(), self.budget)
        if room <= 0:
            composer.silence = (
                "the session's budget is spent" if self.budget else "the budget was 0"
            )
            return composer
        card_room = min(room, searcher.settings.notes.card_budget)
        with_work = self.batch.card or not request.text
        # If the caller named a budget, the card and the search results must share it, and the
        # prompt's needs come first.
        is_shared = remote is not None and self.batch.budget is not None
        first_room = card_room // 2 if is_shared and not session.briefed else card_room
        packer.fill(composer.briefing.kept_notes(), first_room)
        competing = [] if session.briefed else composer.rules(first_room, with_evidence=with_work)
        searching = self._room_to_search(request, actions)
        extra = 0 if self.batch.budget is not None else packer.tokens
        if not self._by_the_work(composer, request, actions, min(room + extra, self._left)):
            if remote is not None and self.batch.search:
                said = Event(session.name, "prompt", "user", self.prompt)
                own = [passage_key(said, span) for span in cut(said)]
                composer.by_searching(request, remote, own, min(searching + extra, self._left))
                self.watch.lap("rank")
            elif searching > 0:
                is_empty = not request.text
                composer.silence = (
                    "there was nothing to search for" if is_empty else "the prompt is routine"
                )
        if not session.briefed and with_work:
            whole_room = min(card_room + packer.tokens - extra, self._left)
            is_named = self.batch.budget is not None
            composer.rest_of_the_card(competing, card_room if is_named else whole_room)
        return composer

    def _by_the_work(
        self, composer: Composer, request: Request, actions: list[Action], room: int
    ) -> bool:
        """Add the fixes, reminders and summaries of past work that apply to this batch.

        Returns True if no search is needed: either the session has the fix for a failed call, or
        the prompt asked about past or unfinished work and has been answered.
        """
        work, packer = composer.hints, composer.packer
        if request.trigger == "batch":
            composer.at_actions(actions, room)
            return work.has_fix(actions, packer.sections)
        if packer.fill(work.about_a_time(self.prompt, room - packer.tokens), room):
            return True
        packer.fill(work.rules_for(self.prompt), room)
        return False

    def _occasion(self, request: Request) -> str:
        if request.trigger == "batch":
            return "batch"
        if not self.prompt:
            return "start"
        session = self.session
        is_archived = not session.mid_task and session.latest_words.strip() == self.prompt.strip()
        return "prompt" if is_archived else "coming prompt"


def _is_past(deadline: float | None) -> bool:
    return deadline is not None and time.time() > deadline


def prompt_check(prompt: str) -> int:
    """Return an 8-bit checksum by which the prompt can be recognised later in the host's log.

    It covers only the first three words, since the logged prompt may have text appended. Eight
    bits are too few for anyone to recover the words from it.
    """
    return hash64(*prompt.split()[:3]) % 256


def _has_a_writer(searcher: Searcher, snapshot: WorkSnapshot) -> bool:
    """Whether a model writes this workspace's lessons, so that the agent need not keep any."""
    history = snapshot.history
    has_lessons = any(note.reason == LEARNED for note in history.state.holding(history.time))
    return searcher.settings.distillation.has_a_model or has_lessons


def _actions(ledger: Ledger, session: LiveSession) -> list[Action]:
    """The calls and results since the last step, as the ledger has joined them."""
    events = [entry.event for _, entry in sorted(ledger.by_seq(list(session.operations)).items())]
    results = [event for event in events if event.role == "tool"]
    calls = (event.result_of and ledger.find(event.session, event.result_of) for event in results)
    answered = {event.result_of for event in results}
    return [
        *(Action(c.event if c else None, r) for c, r in zip(calls, results, strict=True)),
        *(Action(event, None) for event in events if event.is_call and event.id not in answered),
    ]


def _batch_key(batch: Batch, session: LiveSession, ids: list[str], prompt: str) -> str:
    """Return the key under which the step is recorded. A retry of the batch gets the same key."""
    if batch.name or ids:
        return f"step {short_id(session.name, *([batch.name] if batch.name else [*ids, prompt]))}"
    # Without events or a name, a batch is a retry only if nothing has happened since.
    return f"step {short_id(session.name, session.last_ref, prompt)} {session.resets}"


def _spare_between_prompts(settings: Settings, session: LiveSession) -> int:
    """Return how many tokens a search may inject between prompts, or 0 if too few for a pack.

    The allowance is a share of the tokens that cooling has freed, less what is already injected.
    """
    share = int(settings.cooling.recall_share * session.released_tokens)
    spare = min(settings.session_budget, share) - session.injected_tokens
    return spare if spare >= _SMALLEST_PACK else 0


def _needed(session: LiveSession) -> int:
    """Return how many of the workspace's events must be indexed before this session can search.

    A search never returns events that are still in the session's context. So if the newest events
    are of that kind, up to `_MAX_LAG` of them need not be indexed yet.
    """
    count = session.version.events
    while count > session.version.events - _MAX_LAG and count - 1 in session.events:
        count -= 1
    return count
