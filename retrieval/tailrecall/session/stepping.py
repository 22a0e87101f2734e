"""One batch: record it, then volunteer what is relevant and not already in the model's view."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tailrecall.base.checks import session_name
from tailrecall.base.results import Dropped, Pack
from tailrecall.base.settings import Settings
from tailrecall.base.timing import Stopwatch
from tailrecall.notes import briefing
from tailrecall.notes.card import INDEX, VOID, Card
from tailrecall.notes.syncing import NoteSync
from tailrecall.search import packer
from tailrecall.search.candidate import Candidate
from tailrecall.search.gate import best_relevance
from tailrecall.search.query import Query, abridged
from tailrecall.search.searcher import Findings, InView, Searcher, candidates_for
from tailrecall.search.stopwords import FILLER
from tailrecall.session import recording
from tailrecall.state.live_sessions import LiveSession
from tailrecall_indexers.core import Event, InputError, handle, storable
from tailrecall_indexers.index import passage_key
from tailrecall_indexers.ledger import Change, changes
from tailrecall_indexers.text import Redactor, cut, terms, without_packs

_MAX_LAG = 2000
_PROMPT_CHARS = 100_000
_SMALLEST_PACK = 300


@dataclass(frozen=True)
class Batch:
    session: str
    events: Iterable[Event]
    prompt: str | None
    budget: int | None
    name: str | None
    deadline: float | None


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
                return self._again(earlier, watch)
            query = Query(prompt, mid_task=batch.prompt is None and session.mid_task, for_pack=True)
            pack, record = self._recall(session, query, budget, watch)
            if batch.deadline is not None and time.time() > batch.deadline:
                return Pack(timings=watch.laps)  # the host has gone on without it
            with space.ledger.writing() as writer:
                is_first = writer.record(replace(space.change(record, name), key=key))
            watch.lap("record")
        # Another process may have answered the same batch meanwhile.
        earlier = None if is_first else space.ledger.change(key)
        return self._again(earlier, watch) if earlier else pack

    def _clean(self, prompt: str) -> str:
        return self.redact(without_packs(storable(prompt[:_PROMPT_CHARS])))

    def _recall(
        self, session: LiveSession, query: Query, budget: int, watch: Stopwatch
    ) -> tuple[Pack, changes.Stepped]:
        settings, count = self.searcher.settings, self.searcher.count_tokens
        budget = min(budget, _allowance(settings, session, query.mid_task))
        register, card_budget = self.searcher.space.register(), settings.notes.card_budget
        card = briefing.card_for(register, session, min(budget, card_budget), count)
        findings = self._volunteer(session, query, card, budget, watch)
        chosen, dropped = packer.choose(
            findings.found,
            findings.terms.weights,
            budget,
            count,
            findings.floor(unasked=True),
            card.text,
        )
        pack = packer.as_pack(chosen, count, card.text, card.quoted)
        watch.lap("pack")
        dropped = findings.dropped + dropped
        pack = replace(pack, dropped=dropped, timings=watch.laps, left_out=findings.left_out)
        return pack, _record_of(pack, chosen, card, briefed=budget > 0, after=session.last_ref)

    def _volunteer(
        self, session: LiveSession, query: Query, card: Card, budget: int, watch: Stopwatch
    ) -> Findings:
        text = abridged(query.text)
        if budget <= 0 or FILLER.issuperset(terms(text)):
            return Findings()
        said = [Event(session.name, "prompt", "user", query.text), *(e.event for e in card.quoted)]
        others = frozenset(passage_key(event, span) for event in said for span in cut(event.text))
        in_view = InView(session.events, _VisiblePassages(session, others), _needed(session))
        own = self.searcher.space.register().lineage.ancestors(session.name, forks_only=True)
        query = replace(query, text=text, context="\n".join(session.recent), own=tuple(own))
        findings = self.searcher.find(query, candidates_for(budget), {}, watch, in_view)
        if best_relevance(findings.found) < self.searcher.settings.threshold:
            reason = "not relevant enough to volunteer"
            findings.dropped += [Dropped(each.entry.ref, reason) for each in findings.found]
            findings.found = []
        return findings

    def _again(self, earlier: Change, watch: Stopwatch) -> Pack:
        """The pack that a step gave before, less what has been forgotten since."""
        step, space, fetched = earlier.body, self.searcher.space, self.searcher.sources.fetched
        if not isinstance(step, changes.Stepped):
            return Pack(timings=watch.laps)
        found = space.ledger.by_ref([*step.refs, *step.listed, *step.void])
        forgotten = space.register().forgotten
        entries = {r: e for r, e in found.items() if e.seq not in forgotten or r in step.void}
        entries |= {ref: entry for ref in step.refs if (entry := fetched.get(ref))}
        chosen = [
            Candidate(
                entries[ref],
                score,
                [],
                seen=seen,
                revised_by=step.revised.get(ref),
                quoted={span: span for span in spans},
            )
            for ref, spans, seen, score in step.items
            if ref in entries
        ]
        card = Card(
            {n: [entries[r] for r in refs if r in entries] for n, refs in step.card.items()}
        )
        pack = packer.as_pack(chosen, self.searcher.count_tokens, card.text, card.quoted)
        return replace(pack, timings=watch.laps)


def _batch_key(batch: Batch, session: LiveSession, ids: list[str], prompt: str) -> str:
    """Equal for a batch and its retries."""
    if batch.name or ids:
        return f"step {handle(session.name, *([batch.name] if batch.name else [*ids, prompt]))}"
    # Without events or a name, a batch is a retry only if nothing has happened since.
    return f"step {handle(session.name, session.last_ref, prompt)} {session.resets}"


def _allowance(settings: Settings, session: LiveSession, mid_task: bool) -> int:
    """Between prompts, recall may spend only a share of what cooling has released."""
    left = settings.session_budget - session.injected_tokens
    if not (mid_task and session.cooled):
        return left
    share = int(settings.cooling.recall_share * session.released_tokens)
    spare = min(left, share - session.injected_tokens)
    return spare if spare >= _SMALLEST_PACK else 0


def _needed(session: LiveSession) -> int:
    """The session's newest events cannot be returned, so their indexing is not waited for."""
    count = session.heads.events
    while count > session.heads.events - _MAX_LAG and count - 1 in session.events:
        count -= 1
    return count


def _record_of(
    pack: Pack, chosen: list[Candidate], card: Card, *, briefed: bool, after: str
) -> changes.Stepped:
    # A passage of which a sentence was quoted has had its say.
    passages = [
        passage_key(each.entry.event, (start, end))
        for each in chosen
        for start, end in cut(each.entry.event.text)
        if any(start <= span[0] < end for span in each.quoted)
    ]
    passages += [passage_key(e.event, span) for e in card.quoted for span in cut(e.event.text)]
    return changes.Stepped(
        tokens=pack.tokens,
        refs=[item.ref for item in pack.items],
        items=[(e.entry.ref, list(e.quoted.values()), e.seen, e.score) for e in chosen],
        card=card.refs,
        listed=card.refs.get(INDEX, []),
        void=card.refs.get(VOID, []),
        passages=passages,
        briefed=briefed,
        after=after,
        revised={each.entry.ref: each.revised_by for each in chosen if each.revised_by},
    )
