"""Remove events' bytes from the ledger, the notes' files, the vectors at rest and the indexes."""

from collections.abc import Iterator
from dataclasses import replace

from tailrecall.governance.audit import without
from tailrecall.notes.folders import Folder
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
    register = space.register()
    notes = register.all_notes.values()
    # A name made of a note's first words outlives it, if its file was edited.
    renamed = {n.name: f"note-{n.ref[:8]}" for n in notes if n.ref in refs and not n.named}
    heirs = [n for n in notes if n.name in renamed and n.ref not in refs]
    for in_workspace in (False, True):
        Folder(space, in_workspace).purge(refs, renamed)
    # Vectors are found by their text, so they go first: an interrupted purge can then be run again.
    space.store.erase_vectors(sorted(hashes))
    with space.ledger.writing() as writer:
        writer.erase(seqs, list(_scrubbed(space, refs, renamed)))
        for note in heirs:
            writer.retarget(register.entries[note.ref].seq, f"{note.kind} {renamed[note.name]}")
        sources.scrub(writer.connection, space.name, targets)
    space.store.erase_vectors(sorted(hashes))  # any that were being embedded meanwhile
    space.follower.rebuild()
    embedding.restore(space.store, space.follower)


def _scrubbed(space: Workspace, refs: set[str], renamed: dict[str, str]) -> Iterator[Change]:
    for change in space.ledger.changes_of_kind("note", "note state", "cooled"):
        clean = without(change, refs)
        if name := renamed.get(clean.data.get("name", "")):
            clean = replace(clean, data=clean.data | {"name": name})
        if clean != change:
            yield clean
