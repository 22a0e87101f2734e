"""Commit a batch, restore receipts, and say how a session stands."""

from dataclasses import dataclass, field, replace

from tailrecall.base.checks import session_name, tidy_ref
from tailrecall.base.settings import Cooling
from tailrecall.base.tokens import TokenCounter
from tailrecall.cooling.planning import Context, Options, mismatch, plan
from tailrecall.cooling.receipts import Receipt, Receipts, stub
from tailrecall.state.cost import Tally, net_saving
from tailrecall.state.live_sessions import Shown
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import ConflictError, Event, NotFoundError, StoreError
from tailrecall_indexers.ledger import changes
from tailrecall_indexers.text import RECEIPT

_WITHDRAWN = f"{RECEIPT}withdrawn] The original was forgotten."


@dataclass(frozen=True)
class CoolingStatus:
    """`receipts` are the outstanding ones. `net_saving` is in the currency of the settings."""

    on: bool
    receipts: list[Receipt]
    cost: Tally
    net_saving: float
    # The events that switching cooling off restored.
    restored: list[Event] = field(default_factory=list)


@dataclass(frozen=True)
class Cooler:
    space: Workspace
    rules: Cooling
    count_tokens: TokenCounter

    def cool(self, name: str, options: Options) -> Receipts:
        with self.space.live_session(name := session_name(name)) as session:
            batch, released = plan(self.space, session, options, self.rules, self.count_tokens)
            if batch and not options.dry_run:
                receipts = [
                    changes.StoredReceipt(
                        ref=receipt.ref, text=receipt.text, released=released[receipt.ref]
                    )
                    for receipt in batch
                ]
                self.space.record(
                    changes.Cooled(receipts=receipts, recomputed=batch.recomputed), name
                )
            return batch

    def restore(
        self, name: str, ref: str | None, window: int | None, used: int | None
    ) -> list[Event]:
        space = self.space
        with space.live_session(name := session_name(name)) as session:
            named = [e for e in session.cooled.values() if not ref or tidy_ref(ref) == e.ref]
            refs = [covered for shown in named for covered in (shown.ref, *shown.covers)]
            wanted = {
                seq: excerpt for seq, excerpt in session.cooled.items() if excerpt.ref in refs
            }
            if ref and not wanted:
                raise NotFoundError(f"the session has no outstanding receipt {ref!r:.40}")
            forgotten = space.state().forgotten
            if ref and wanted.keys() <= forgotten:
                raise NotFoundError(f"the original of {ref!r:.40} was forgotten")
            seqs = sorted(wanted.keys() - forgotten)
            if not seqs:
                return []
            found = space.ledger.by_seq(seqs)
            if damaged := [entry.ref for entry in found.values() if mismatch(entry)]:
                raise StoreError(f"nothing was restored: the copy of {damaged[0]} fails its hash")
            context = Context(space.ledger, session, self.count_tokens)
            growth = sum(wanted[seq].released for seq in seqs)
            used = context.tokens_from(0) if used is None else used
            if window is not None and used + growth > window:
                raise ConflictError(
                    f"restoring needs {growth:,} tokens, and the window has "
                    f"{max(window - used, 0):,} left: restore one receipt, or read it by its ref"
                )
            refs = [found[seq].ref for seq in seqs]
            recomputed = context.tokens_from(seqs[0]) + growth
            space.record(changes.Restored(refs=refs, recomputed=recomputed), name)
            return [found[seq].event for seq in seqs]

    def switch(self, name: str, on: bool, window: int | None, used: int | None) -> list[Event]:
        restored = [] if on else self.restore(name, None, window, used)
        self.space.record(changes.CoolingSwitched(on=bool(on)), session_name(name))
        return restored

    def status(self, name: str) -> CoolingStatus:
        forgotten = self.space.state().forgotten
        with self.space.live_session(session_name(name)) as session:
            receipts = [
                Receipt(
                    excerpt.id, _WITHDRAWN if seq in forgotten else self._text(excerpt), excerpt.ref
                )
                for seq, excerpt in sorted(session.cooled.items())
            ]
            return CoolingStatus(
                self.rules.default if session.cooling is None else session.cooling,
                receipts,
                replace(session.tally),
                net_saving(session.tally, session.pauses, self.rules),
            )

    def _text(self, shown: Shown) -> str:
        """Return the receipt's text, or only its ref if it is a digest of a forgotten event.

        A digest may repeat text from any of the events that it summarises.
        """
        covered = self.space.ledger.by_ref(shown.covers).values()
        is_void = any(entry.seq in self.space.state().forgotten for entry in covered)
        return stub(shown.ref) if is_void else shown.receipt
