"""One batch: record it, then volunteer what is relevant and not already in the model's view."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from tailrecall import recording, sources
from tailrecall.dedup import Found
from tailrecall.notes import briefing, syncing
from tailrecall.notes.card import INDEX, VOID, Card
from tailrecall.packing import packer
from tailrecall.packing.packer import Quote
from tailrecall.ranking.query import Query, abridged
from tailrecall.ranking.stopwords import FILLER
from tailrecall.results import Dropped, Pack
from tailrecall.searching import Asker, Findings, budget_or_default, candidates_for, find
from tailrecall.sessions import Session
from tailrecall.timing import Stopwatch
from tailrecall.workspace import Workspace
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.events import Event, storable
from tailrecall_indexers.frame import without_packs
from tailrecall_indexers.hashing import handle
from tailrecall_indexers.index.catalog import passage_key
from tailrecall_indexers.ledger import Change
from tailrecall_indexers.passages import cut
from tailrecall_indexers.terms import terms

JUDGED = 5  # the best events, one of which must pass the threshold
_FLOOR = 5.0  # unasked, a pack holds only what is close to the best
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
class _InView:
    session: Session
    others: frozenset[int]

    def __contains__(self, key: object) -> bool:
        return key in self.session.passages or key in self.others


def step(space: Workspace, batch: Batch) -> Pack:
    watch, name = Stopwatch(), recording.session_name(batch.session)
    budget = budget_or_default(space, batch.budget)
    if not isinstance(batch.prompt, str | None):
        raise InputError(f"prompt must be a string, not {type(batch.prompt).__name__}")
    ids = recording.add_live(space, batch.events)
    register = syncing.fresh(space)
    with space.sessions.current(space.ledger, name) as session:
        prompt = session.implied if batch.prompt is None else _clean(space, batch.prompt)
        # Without events or a name, a batch is a retry only if nothing has happened since.
        identity = [batch.name] if batch.name else [*(ids or [session.last_ref]), prompt]
        key = f"step {handle(name, *identity)}" + (
            "" if batch.name or ids else f" {session.resets}"
        )
        watch.lap("record")
        if earlier := space.ledger.change(key):
            return _again(space, earlier, watch)
        mid_task = batch.prompt is None and session.mid_task
        budget = min(budget, _allowance(space, session, mid_task))
        card = briefing.card_for(space, register, session, budget)
        findings = _volunteer(space, session, Query(prompt, mid_task=mid_task), card, budget, watch)
        quotes, dropped = packer.choose(
            findings.found, findings.terms.weights, budget, space.count_tokens, _FLOOR, card.text
        )
        dropped = findings.dropped + dropped
        pack = packer.as_pack(quotes, dropped, space.count_tokens, watch.laps, card)
        watch.lap("pack")
        if batch.deadline is not None and time.time() > batch.deadline:
            return Pack(timings=watch.laps)  # the host has gone on without it
        account = _account(quotes, card, pack) | {"briefed": budget > 0, "after": session.last_ref}
        with space.ledger.writing() as writer:
            first = writer.record(replace(space.change("step", name, **account), key=key))
        watch.lap("record")
    raced = None if first else space.ledger.change(key)
    return _again(space, raced, watch) if raced else replace(pack, left_out=findings.left_out)


def _clean(space: Workspace, prompt: str) -> str:
    return space.store.redact(without_packs(storable(prompt[:_PROMPT_CHARS])))


def _allowance(space: Workspace, session: Session, mid_task: bool) -> int:
    """Between prompts, recall may spend only a share of what cooling has released."""
    left = space.settings.session_budget - session.injected_tokens
    if not (mid_task and session.cooled):
        return left
    share = int(space.settings.cooling.recall_share * session.released_tokens)
    spare = min(left, share - session.injected_tokens)
    return spare if spare >= _SMALLEST_PACK else 0


def _volunteer(
    space: Workspace, session: Session, query: Query, card: Card, budget: int, watch: Stopwatch
) -> Findings:
    text = abridged(query.text)
    if budget <= 0 or FILLER.issuperset(terms(text)):
        return Findings()
    said = [Event(session.name, "prompt", "user", query.text), *(e.event for e in card.quoted)]
    others = frozenset(passage_key(event, span) for event in said for span in cut(event.text))
    asker = Asker(session.events, _InView(session, others), _needed(session))
    query = replace(query, text=text, context="\n".join(session.recent), own=session.lineage)
    findings = find(space, query, candidates_for(budget), {}, watch, asker)
    threshold, best = space.settings.threshold, findings.found[:JUDGED]
    if not any(each.signals.get("relevance", 1.0) >= threshold for each in best):
        reason = "not relevant enough to volunteer"
        findings.dropped += [Dropped(each.entry.ref, reason) for each in findings.found]
        findings.found = []
    return findings


def _needed(session: Session) -> int:
    """The session's newest events cannot be returned, so their indexing is not waited for."""
    count = session.heads.events
    while count > session.heads.events - _MAX_LAG and count - 1 in session.events:
        count -= 1
    return count


def _account(quotes: list[Quote], card: Card, pack: Pack) -> dict[str, Any]:
    """Refs and spans, not text: enough to give the same pack again, and nothing to purge."""
    passages = [passage_key(q.found.entry.event, span) for q in quotes for span in q.passages]
    passages += [passage_key(e.event, span) for e in card.quoted for span in cut(e.event.text)]
    return {
        "tokens": pack.tokens,
        "refs": [item.ref for item in pack.items],
        "items": [[q.found.entry.ref, q.spans, q.found.seen, q.found.score] for q in quotes],
        "card": card.refs,
        "listed": card.refs.get(INDEX, []),
        "void": card.refs.get(VOID, []),
        "passages": passages,
    }


def _again(space: Workspace, earlier: Change, watch: Stopwatch) -> Pack:
    data, forgotten = earlier.data, space.register().forgotten
    found = space.ledger.by_ref([*data["refs"], *data["listed"], *data["void"]])
    entries = {r: e for r, e in found.items() if e.seq not in forgotten or r in data["void"]}
    entries |= sources.entries(space, [ref for ref in data["refs"] if ":" in ref])
    quotes = [
        Quote(Found(entries[ref], score, [], {}, seen), [(start, end) for start, end in spans])
        for ref, spans, seen, score in data["items"]
        if ref in entries
    ]
    card = Card({n: [entries[r] for r in refs if r in entries] for n, refs in data["card"].items()})
    return packer.as_pack(quotes, [], space.count_tokens, watch.laps, card)
