"""One batch: record it, then volunteer what is relevant and not already in the model's view."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from tailrecall import recording
from tailrecall.dedup import Found
from tailrecall.packing import packer
from tailrecall.packing.packer import Quote
from tailrecall.ranking.query import Query, abridged
from tailrecall.ranking.stopwords import FILLER
from tailrecall.results import Dropped, Pack
from tailrecall.searching import Exclusions, budget_or_default, candidates_for, find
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
from tailrecall_indexers.times import now

JUDGED = 5  # the best events, one of which must pass the threshold
_FLOOR = 4.0  # unasked, a pack holds only what is close to the best
_MAX_LAG = 2000
_PROMPT_CHARS = 100_000


@dataclass(frozen=True)
class _InView:
    session: Session
    prompt: frozenset[int]

    def __contains__(self, key: object) -> bool:
        return key in self.session.passages or key in self.prompt


def step(
    space: Workspace,
    name: str,
    events: Iterable[Event],
    prompt: str | None,
    budget: int | None,
    batch: str | None,
) -> Pack:
    name, budget, watch = (
        recording.session_name(name),
        budget_or_default(space, budget),
        Stopwatch(),
    )
    if not isinstance(prompt, str | None):
        raise InputError(f"prompt must be a string, not {type(prompt).__name__}")
    drafts = [
        each if each.event.time else each._replace(event=replace(each.event, time=now()))
        for each in recording.drafts(space, events)
    ]
    recording.add(space, drafts, strict=False)
    recorded = [each.event for each in drafts]
    mid_task = prompt is None and all(event.role != "user" for event in recorded)
    if prompt is None:
        text = _implied_prompt(recorded)
    else:
        text = space.store.redact(without_packs(storable(prompt[:_PROMPT_CHARS])))
    with space.sessions.current(space.ledger, name) as session:
        # Without events or a name, a batch is a retry only if nothing has happened since.
        identity = [batch] if batch else [*([e.id for e in recorded] or [session.last_ref]), text]
        key = f"step {handle(name, *identity)}"
        if batch is None and not recorded:
            key += f" {session.compactions}"
        watch.lap("record")
        if earlier := space.ledger.change(key):
            return _again(space, earlier, watch)
        budget = min(budget, space.settings.session_budget - session.injected_tokens)
        quotes, dropped = _volunteer(space, session, text, budget, watch, mid_task=mid_task)
        pack = packer.as_pack(quotes, dropped, space.count_tokens, watch.laps)
        watch.lap("pack")
        with space.ledger.writing() as writer:
            first = writer.record(Change("step", _account(quotes, pack), name, key=key))
        watch.lap("record")
    raced = None if first else space.ledger.change(key)
    return _again(space, raced, watch) if raced else pack


def _implied_prompt(events: list[Event]) -> str:
    """What a person just said, or else what the agent said and did."""
    said = [event.text for event in events if event.role == "user"]
    done = [(e.target or "") if e.tool else e.text for e in events if e.role == "assistant"]
    return "\n".join(said[-1:] or done)[:_PROMPT_CHARS]


def _volunteer(
    space: Workspace,
    session: Session,
    prompt: str,
    budget: int,
    watch: Stopwatch,
    *,
    mid_task: bool,
) -> tuple[list[Quote], list[Dropped]]:
    text = abridged(prompt)
    if budget <= 0 or FILLER.issuperset(terms(text)):
        return [], []
    said = Event(session.name, "prompt", "user", prompt)
    in_view = _InView(session, frozenset(passage_key(said, span) for span in cut(prompt)))
    excluded = Exclusions(session.events, in_view, _needed(session))
    query = Query(text, context="\n".join(session.recent), own=session.lineage, mid_task=mid_task)
    findings = find(space, query, candidates_for(budget), {}, watch, excluded)
    relevant, silent = _relevant(findings.found, space.settings.threshold)
    quotes, dropped = packer.choose(
        relevant, findings.terms.weights, budget, space.count_tokens, _FLOOR
    )
    return quotes, findings.dropped + silent + dropped


def _needed(session: Session) -> int:
    """The session's newest events cannot be returned, so their indexing is not waited for."""
    count = session.heads.events
    while count > session.heads.events - _MAX_LAG and count - 1 in session.events:
        count -= 1
    return count


def _relevant(found: list[Found], threshold: float) -> tuple[list[Found], list[Dropped]]:
    if any(each.signals.get("relevance", 1.0) >= threshold for each in found[:JUDGED]):
        return found, []
    return [], [Dropped(each.entry.ref, "not relevant enough to volunteer") for each in found]


def _account(quotes: list[Quote], pack: Pack) -> dict[str, object]:
    """Refs and spans, not text: enough to give the same pack again, and nothing to purge."""
    return {
        "tokens": pack.tokens,
        "items": [[q.found.entry.ref, q.spans, q.found.seen, q.found.score] for q in quotes],
        "passages": [passage_key(q.found.entry.event, p) for q in quotes for p in q.passages],
    }


def _again(space: Workspace, earlier: Change, watch: Stopwatch) -> Pack:
    items = earlier.data["items"]
    entries = space.ledger.by_ref([ref for ref, *_ in items])
    quotes = [
        Quote(Found(entries[ref], score, [], {}, seen), [(start, end) for start, end in spans])
        for ref, spans, seen, score in items
    ]
    return packer.as_pack(quotes, [], space.count_tokens, watch.laps)
