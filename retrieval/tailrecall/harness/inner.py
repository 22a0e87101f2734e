"""Look inside a scratch store, for what no host needs to know."""

from dataclasses import replace

from tailrecall.memory import Memory
from tailrecall.search.searcher import Observer
from tailrecall_indexers.ledger import changes


def observed(memory: Memory, observer: Observer) -> Memory:
    """The same memory, which shows the observer each ranking with its features."""
    return Memory(replace(memory._parts, observer=observer), "workspace")


def compactions(memory: Memory) -> dict[str, set[int]]:
    """Return, for each session, how many events it had at each of its compactions."""
    ledger, found = memory._space.ledger, dict[str, set[int]]()
    for change in ledger.changes_of_kind(changes.Compacted):
        before = sum(seq < change.position for seq in ledger.seqs(change.session))
        found.setdefault(change.session, set()).add(before)
    return found
