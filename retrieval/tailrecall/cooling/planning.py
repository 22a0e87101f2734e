"""Choose one batch to cool, or say why it is better to wait."""

import re
from collections.abc import Collection, Container
from dataclasses import dataclass

from tailrecall.base.results import Dropped
from tailrecall.base.settings import Cooling
from tailrecall.base.tokens import TokenCounter
from tailrecall.cooling.receipts import Receipt, Receipts, receipt_text
from tailrecall.state.cost import saving
from tailrecall.state.live_sessions import LiveSession
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import Event, content_hash
from tailrecall_indexers.ledger import Entry, Ledger

_PLAN_TOOL = re.compile(r"todo|(?<![a-z])plan(?![a-z])|planmode", re.IGNORECASE)
_PLAN_TEXT = re.compile(r"^(?:#+ .*\bplan\b|\W*plan\W*$|\s*[-*] \[[ x]\] |.{0,8}计划)", re.I | re.M)
_LEAST_HORIZON = 10  # requests


@dataclass(frozen=True)
class Options:
    """`window` and `used` are the host's own counts; `keep` holds event ids."""

    dry_run: bool = False
    now: bool = False
    window: int | None = None
    used: int | None = None
    keep: Collection[str] = ()


class Context:
    """The session's request as far as the ledger knows it, with each part's tokens."""

    def __init__(self, ledger: Ledger, session: LiveSession, count: TokenCounter) -> None:
        self._session, self._count = session, count
        found = ledger.by_seq(list(session.events))
        self.entries = [found[seq] for seq in sorted(found)]
        self._sizes: dict[int, int] = {}

    def size(self, entry: Entry) -> int:
        if entry.seq not in self._sizes:
            self._sizes[entry.seq] = self._count(entry.event.text)
        return self._sizes[entry.seq]

    def tokens_from(self, seq: int) -> int:
        session = self._session
        tokens = sum(self.size(entry) for entry in self.entries if entry.seq >= seq)
        tokens += sum(self._count(each.receipt) for at, each in session.cooled.items() if at >= seq)
        return tokens + sum(each.tokens for each in session.injections if each.position > seq)


def plan(
    space: Workspace, session: LiveSession, options: Options, rules: Cooling, count: TokenCounter
) -> tuple[Receipts, dict[str, int]]:
    """The receipts, and the tokens that each would release."""
    if not (
        options.now or rules.full_history
    ):  # this runs before every request, and mostly says no
        results = [pair for pair in sorted(session.events.items()) if pair[1].role == "tool"]
        older = results[: max(len(results) - rules.keep, 0)]
        most = sum(e.chars >= rules.min_chars and seq not in session.restored for seq, e in older)
        if most < rules.batch:
            return Receipts(f"{most} of {rules.batch} operations are eligible"), {}
    context = Context(space.ledger, session, count)
    old = _eligible(context, rules, space.register().forgotten, options.keep)
    eligible, kept = _verified([e for e in old if options.now or e.seq not in session.restored])
    batch = Receipts(None if eligible else "nothing is eligible")
    batch.kept = kept
    if not options.now and len(eligible) < rules.batch:
        batch.waiting = f"{len(eligible)} of {rules.batch} operations are eligible"
    elif not options.now and options.window and rules.start_at:
        used = context.tokens_from(0) if options.used is None else options.used
        if used < rules.start_at * options.window:
            batch.waiting = (
                f"the window is {used / options.window:.0%} full, not {rules.start_at:.0%}"
            )
    if batch.waiting:
        return batch, {}
    receipts = [Receipt(e.event.id, receipt_text(e, rules.quote_chars), e.ref) for e in eligible]
    released = {
        entry.ref: context.size(entry) - count(receipt.text)
        for entry, receipt in zip(eligible, receipts, strict=True)
    }
    total = sum(released.values())
    recomputed = context.tokens_from(eligible[0].seq) - total
    # A session is expected to last about as long again as it has so far.
    horizon = max(session.tally.requests, len(eligible), _LEAST_HORIZON)
    if options.now or saving(total * horizon, recomputed, rules) > 0:
        batch.extend(receipts)
        batch.released, batch.recomputed = total, recomputed
    else:
        batch.waiting = f"releasing {total:,} tokens would not pay for recomputing {recomputed:,}"
    return batch, released


def _eligible(
    context: Context, rules: Cooling, forgotten: Container[int], keep: Collection[str]
) -> list[Entry]:
    results = [entry for entry in context.entries if entry.event.role == "tool"]
    old = results[: max(len(results) - rules.keep, 0)]
    if rules.full_history:
        old = sorted([*old, *_old_messages(context, rules.evidence_tokens)], key=lambda e: e.seq)
    return [
        entry
        for entry in old
        if len(entry.event.text) >= max(rules.min_chars, 400 + rules.quote_chars)
        if entry.event.id not in keep and entry.seq not in forgotten and not _is_plan(entry.event)
    ]


def _old_messages(context: Context, allowance: int) -> list[Entry]:
    """The assistant's messages, but for its last and those within the allowance from the end."""
    said = [e for e in context.entries if e.event.role == "assistant" and not e.event.is_call]
    for entry in reversed(context.entries):
        if (allowance := allowance - context.size(entry)) < 0:
            return [each for each in said[:-1] if each.seq <= entry.seq]
    return []


def _is_plan(event: Event) -> bool:
    if event.role == "tool":
        return bool(_PLAN_TOOL.search(event.tool or ""))
    return bool(_PLAN_TEXT.search(event.text))


def _verified(entries: list[Entry]) -> tuple[list[Entry], list[Dropped]]:
    reasons = {entry.ref: reason for entry in entries if (reason := mismatch(entry))}
    sound = [entry for entry in entries if entry.ref not in reasons]
    return sound, [Dropped(ref, reason) for ref, reason in reasons.items()]


def mismatch(entry: Entry) -> str | None:
    """Why the ledger could not give back exactly what the host has."""
    if entry.redacted:
        return "the archived copy is redacted, so it could not be restored exactly"
    if content_hash(entry.event.text) != entry.hash:
        return "the archived copy fails its hash"
    return None
