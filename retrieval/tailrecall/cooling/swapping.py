"""Commit a batch, restore receipts, and say how a session stands."""

from dataclasses import dataclass, field, replace

from tailrecall.cooling.cost import Tally
from tailrecall.cooling.planning import Context, Wish, mismatch, plan
from tailrecall.cooling.receipts import Receipt, Receipts
from tailrecall.recording import session_name
from tailrecall.workspace import Workspace, tidy_ref
from tailrecall_indexers.errors import ConflictError, NotFoundError, StoreError
from tailrecall_indexers.events import Event
from tailrecall_indexers.frame import RECEIPT

_WITHDRAWN = f"{RECEIPT}withdrawn] The original was forgotten."


@dataclass(frozen=True)
class CoolingStatus:
    """`receipts` are the outstanding ones. `net_saving` is in the currency of the settings."""

    on: bool
    receipts: list[Receipt]
    cost: Tally
    net_saving: float
    restored: list[Event] = field(default_factory=list)  # by switching off


def cool(space: Workspace, name: str, wish: Wish) -> Receipts:
    with space.sessions.current(space.ledger, name := session_name(name)) as session:
        batch, released = plan(space, session, wish)
        if batch and not wish.dry_run:
            receipts = [{"ref": r.ref, "text": r.text, "released": released[r.ref]} for r in batch]
            space.record("cooled", name, receipts=receipts, recomputed=batch.recomputed)
        return batch


def restore(
    space: Workspace, name: str, ref: str | None, window: int | None, used: int | None
) -> list[Event]:
    with space.sessions.current(space.ledger, name := session_name(name)) as session:
        wanted = {
            seq: each
            for seq, each in session.cooled.items()
            if not ref or tidy_ref(ref) == each.ref
        }
        if ref and not wanted:
            raise NotFoundError(f"the session has no outstanding receipt {ref!r:.40}")
        forgotten = space.register().forgotten
        if ref and wanted.keys() <= forgotten:
            raise NotFoundError(f"the original of {ref!r:.40} was forgotten")
        seqs = sorted(wanted.keys() - forgotten)
        if not seqs:
            return []
        found, context = space.ledger.by_seq(seqs), Context(space, session)
        if damaged := [entry.ref for entry in found.values() if mismatch(entry)]:
            raise StoreError(f"the archived copy of {damaged[0]} fails its hash: nothing restored")
        growth = sum(wanted[seq].released for seq in seqs)
        used = context.tokens_from(0) if used is None else used
        if window is not None and used + growth > window:
            raise ConflictError(
                f"restoring needs {growth:,} tokens, and the window has {max(window - used, 0):,} "
                "left: restore one receipt, or read it by its ref"
            )
        refs, recomputed = [found[seq].ref for seq in seqs], context.tokens_from(seqs[0]) + growth
        space.record("restored", name, refs=refs, recomputed=recomputed)
        return [found[seq].event for seq in seqs]


def switch(
    space: Workspace, name: str, on: bool, window: int | None, used: int | None
) -> list[Event]:
    restored = [] if on else restore(space, name, None, window, used)
    space.record("cooling", session_name(name), on=on)
    return restored


def status(space: Workspace, name: str) -> CoolingStatus:
    rules, forgotten = space.settings.cooling, space.register().forgotten
    with space.sessions.current(space.ledger, session_name(name)) as session:
        receipts = [
            Receipt(each.id, _WITHDRAWN if seq in forgotten else each.receipt, each.ref)
            for seq, each in sorted(session.cooled.items())
        ]
        return CoolingStatus(
            rules.default if session.cooling is None else session.cooling,
            receipts,
            replace(session.tally),
            session.tally.net_saving(rules),
        )
