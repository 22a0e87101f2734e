"""Remove events' bytes from the ledger, the vectors at rest and the indexes."""

from collections.abc import Iterator
from dataclasses import replace

from tailrecall.workspace import Workspace
from tailrecall_indexers import embedding
from tailrecall_indexers.hashing import hash64
from tailrecall_indexers.highlights import highlights
from tailrecall_indexers.ledger import Change, sources
from tailrecall_indexers.ledger.writing import in_chunks
from tailrecall_indexers.passages import cut


def erase(space: Workspace, seqs: list[int]) -> None:
    refs, hashes, targets = set(), set[int](), set()
    for some in in_chunks(seqs):
        for entry in space.ledger.by_seq(some).values():
            refs.add(entry.ref)
            targets.add(entry.event.target or "")
            found = highlights(entry.event, cut(entry.event.text))
            hashes.update(hash64(each.text) for each in found.values())
    # Vectors are found by their text, so they go first: an interrupted purge can then be run again.
    space.store.erase_vectors(sorted(hashes))
    with space.ledger.writing() as writer:
        writer.erase(seqs, list(_scrubbed(space, refs)))
        sources.scrub(writer.connection, space.name, targets)
    space.store.erase_vectors(sorted(hashes))  # any that were being embedded meanwhile
    space.follower.rebuild()
    embedding.restore(space.store, space.follower)


def _scrubbed(space: Workspace, refs: set[str]) -> Iterator[Change]:
    """The changes that repeat something of those events, without it."""
    for change in space.ledger.changes_of_kind("note", "note state", "cooled"):
        data = change.data
        if change.kind == "cooled":
            if any(each["ref"] in refs for each in data["receipts"]):
                receipts = [e | {"text": ""} if e["ref"] in refs else e for e in data["receipts"]]
                yield replace(change, data=data | {"receipts": receipts})
        elif data["ref"] in refs:
            yield replace(change, data=data | {n: "" for n in ("name", "reason") if n in data})
