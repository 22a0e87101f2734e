"""Replace a run of old receipts with one digest that a model writes.

A host needs a result for every call, so the first receipt holds the digest and each of the others
shrinks to its ref. That ref still reads the original back, and restores it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby, islice

from tailrecall.base.caching import SharedCache
from tailrecall.base.checks import session_name
from tailrecall.base.tokens import TokenCounter
from tailrecall.cooling.planning import Context
from tailrecall.cooling.receipts import Receipt, Receipts, stub
from tailrecall.state.live_sessions import LiveSession, Shown
from tailrecall.state.workspace import Workspace
from tailrecall.work.digests import Statement
from tailrecall.work.summaries import Summariser, written
from tailrecall_indexers.ledger import changes

_FEWEST, _MOST = 5, 40  # receipts in a run


@dataclass(frozen=True)
class Condenser:
    space: Workspace
    summariser: Summariser
    count_tokens: TokenCounter
    previews: SharedCache[object, list[Statement]]  # what was previewed is what gets committed

    def condense(self, name: str, *, dry_run: bool, keep: Collection[str]) -> Receipts:
        space, count, name = self.space, self.count_tokens, session_name(name)
        with space.live_session(name) as session:
            run = self._oldest_run(session, keep)
        if not run:
            return Receipts(f"there is no run of {_FEWEST} receipts")
        # The model can take a minute, so the session's lock is not held while it writes.
        text = self._digest(run)
        with space.live_session(name) as session:
            if self._oldest_run(session, keep) != run:
                return Receipts("the session has changed meanwhile")
            shown = list(run.values())
            texts = [text, *(stub(excerpt.ref) for excerpt in shown[1:])]
            gains = [count(old.receipt) - count(new) for old, new in zip(shown, texts, strict=True)]
            if sum(gains) <= 0:
                return Receipts("the digest would be longer than the receipts")
            batch = Receipts()
            batch.extend(Receipt(e.id, t, e.ref) for e, t in zip(shown, texts, strict=True))
            batch.released = sum(gains)
            batch.recomputed = Context(space.ledger, session, count).tokens_from(min(run))
            batch.recomputed -= batch.released
            if not dry_run:
                released = [old.released + gain for old, gain in zip(shown, gains, strict=True)]
                self._commit(name, batch, released)
            return batch

    def _oldest_run(self, session: LiveSession, keep: Collection[str]) -> dict[int, Shown]:
        """Return the oldest run of consecutive receipts that is long enough to condense, or {}.

        A run ends at a result that was restored, forgotten, is in `keep`, or is in a digest
        already.
        """
        forgotten = self.space.state().forgotten

        def is_plain_receipt(pair: tuple[int, Shown]) -> bool:
            seq, excerpt = pair
            is_whole = (
                seq in session.cooled
                and not excerpt.covers
                and excerpt.receipt != stub(excerpt.ref)
            )
            return is_whole and seq not in forgotten and excerpt.id not in keep

        results = {
            seq: excerpt for seq, excerpt in session.events.items() if seq in session.restored
        }
        for is_run, pairs in groupby(sorted((results | session.cooled).items()), is_plain_receipt):
            if is_run and len(run := dict(islice(pairs, _MOST))) >= _FEWEST:
                return run
        return {}

    def _digest(self, run: dict[int, Shown]) -> str:
        key = self.space.name, self.space.ledger.version().generation, *run
        if not (statements := self.previews.get(key)):
            found = self.space.ledger.by_seq(list(run))
            statements = self.summariser.summary([found[seq] for seq in run])
            self.previews[key] = statements
        return (
            f"{stub(run[min(run)].ref)} Digest of this result and the next {len(run) - 1} that "
            f"show only a ref. {written(statements)}Originals: tailrecall_read, by those refs"
        )

    def _commit(self, name: str, batch: Receipts, released: list[int]) -> None:
        refs = [receipt.ref for receipt in batch]
        receipts = [
            changes.StoredReceipt(
                ref=receipt.ref,
                text=receipt.text,
                released=tokens,
                covers=refs if receipt is batch[0] else [],
            )
            for receipt, tokens in zip(batch, released, strict=True)
        ]
        self.space.record(changes.Cooled(receipts=receipts, recomputed=batch.recomputed), name)
