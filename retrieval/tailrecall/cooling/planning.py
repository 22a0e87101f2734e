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
from tailrecall_indexers.core import content_hash, now
from tailrecall_indexers.ledger import Entry, Ledger

_PLAN_TOOL = re.compile(r"todo|(?<![a-z])plan(?![a-z])|planmode", re.IGNORECASE)
_PLAN_TEXT = re.compile(r"^(?:#+ .*\bplan\b|\W*plan\W*$|\s*[-*] \[[ x]\] |.{0,8}计划)", re.I | re.M)
_LEAST_HORIZON = 10  # requests
_RECEIPT_CHARS = 400  # a result that is no longer than its receipt is not worth cooling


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
        receipts = (shown.receipt for at, shown in session.cooled.items() if at >= seq)
        packs = (injection for injection in session.injections if injection.position > seq)
        return tokens + sum(map(self._count, receipts)) + sum(pack.tokens for pack in packs)


def plan(
    space: Workspace, session: LiveSession, options: Options, rules: Cooling, count: TokenCounter
) -> tuple[Receipts, dict[str, int]]:
    """Return the batch of receipts, and the tokens that each would release, by its ref."""
    forgotten = space.state().forgotten
    results = _old_results(session, rules, forgotten, options)
    # This runs before every request and mostly says no, so it does that without reading the ledger.
    most = sum(not session.events[seq].redacted for seq in results)
    if most < rules.batch and not (options.now or rules.full_history):
        return Receipts(f"{most} of {rules.batch} operations are eligible"), {}
    context = Context(space.ledger, session, count)
    messages = _old_messages(context, rules.evidence_tokens) if rules.full_history else []
    old = {*results} | {
        entry.seq
        for entry in messages
        if _may_go(entry.seq, session, rules, forgotten, options)
        and not _PLAN_TEXT.search(entry.event.text)
    }
    eligible, kept = _verified([entry for entry in context.entries if entry.seq in old])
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
    is_free = rules.has_expired(now() - (session.last_request or now()))
    if options.now or is_free or saving(total * horizon, recomputed, rules) > 0:
        batch.extend(receipts)
        batch.released, batch.recomputed = total, recomputed
    else:
        batch.waiting = f"releasing {total:,} tokens would not pay for recomputing {recomputed:,}"
    return batch, released


def _old_results(
    session: LiveSession, rules: Cooling, forgotten: Container[int], options: Options
) -> list[int]:
    results = sorted(seq for seq, shown in session.events.items() if shown.role == "tool")
    return [
        seq
        for seq in results[: max(len(results) - rules.keep, 0)]
        if _may_go(seq, session, rules, forgotten, options)
        and not _PLAN_TOOL.search(session.events[seq].tool or "")
    ]


def _may_go(
    seq: int, session: LiveSession, rules: Cooling, forgotten: Container[int], options: Options
) -> bool:
    shown = session.events[seq]
    is_long = shown.chars >= max(rules.min_chars, _RECEIPT_CHARS + rules.quote_chars)
    is_wanted = shown.id in options.keep or (seq in session.restored and not options.now)
    return is_long and not is_wanted and seq not in forgotten


def _old_messages(context: Context, allowance: int) -> list[Entry]:
    """Return the assistant's older messages.

    Its last message is left out, and so is any within `allowance` tokens of the context's end.
    """
    said = [e for e in context.entries if e.event.role == "assistant" and not e.event.is_call]
    for entry in reversed(context.entries):
        if (allowance := allowance - context.size(entry)) < 0:
            return [message for message in said[:-1] if message.seq <= entry.seq]
    return []


def _verified(entries: list[Entry]) -> tuple[list[Entry], list[Dropped]]:
    reasons = {entry.ref: reason for entry in entries if (reason := mismatch(entry))}
    sound = [entry for entry in entries if entry.ref not in reasons]
    return sound, [Dropped(ref, reason) for ref, reason in reasons.items()]


def mismatch(entry: Entry) -> str | None:
    """Return why the ledger cannot give back exactly what the host has, or None if it can."""
    if entry.redacted:
        return "the archived copy is redacted, so it could not be restored exactly"
    if content_hash(entry.event.text) != entry.hash:
        return "the archived copy fails its hash"
    return None
