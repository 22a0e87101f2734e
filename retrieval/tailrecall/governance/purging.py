"""Remove events' bytes from the ledger, the notes' files, the vectors at rest and the indexes."""

from collections.abc import Iterator
from dataclasses import replace

from tailrecall.governance.audit import without
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.workspace import Workspace
from tailrecall_indexers import Store
from tailrecall_indexers.core import hash64
from tailrecall_indexers.index import rebuild_index
from tailrecall_indexers.ledger import Change, changes, in_chunks, scrub_cursors
from tailrecall_indexers.text import cut, highlights


def erase(space: Workspace, store: Store, sync: NoteSync, seqs: list[int]) -> None:
    refs, hashes, targets, sessions = set(), set[int](), set(), set()
    for some in in_chunks(seqs):
        for entry in space.ledger.by_seq(some).values():
            refs.add(entry.ref)
            sessions.add(entry.event.session)
            targets.add(entry.event.target or "")
            found = highlights(entry.event, cut(entry.event.text))
            hashes.update(hash64(each.text) for each in found.values())
    register = space.register()
    notes = register.all_notes.values()
    # A name made of a note's first words outlives it, if its file was edited.
    renamed = {n.name: f"note-{n.ref[:8]}" for n in notes if n.ref in refs and not n.named}
    heirs = [n for n in notes if n.name in renamed and n.ref not in refs]
    for in_workspace in (False, True):
        replace(sync, in_workspace=in_workspace).folder(space).purge(refs, renamed)
    # Vectors are found by their text, so they go first: an interrupted purge can then be run again.
    store.vectors.erase(sorted(hashes))
    with space.ledger.writing() as writer:
        writer.erase(seqs, list(_scrubbed(space, refs, renamed)))
        for note in heirs:
            writer.retarget(register.entries[note.ref].seq, f"{note.kind} {renamed[note.name]}")
        scrub_cursors(writer.connection, space.name, targets, sessions)
    store.vectors.erase(sorted(hashes))  # any that were being embedded meanwhile
    rebuild_index(store.vectors, store.follower(space.name))


def _scrubbed(space: Workspace, refs: set[str], renamed: dict[str, str]) -> Iterator[Change]:
    quoting = changes.NoteWritten, changes.NoteStateSet, changes.Cooled
    for change in space.ledger.changes_of_kind(*quoting):
        clean = without(change, refs)
        if isinstance(clean.body, changes.NoteWritten) and clean.body.name in renamed:
            clean = clean.edited(name=renamed[clean.body.name])
        if clean != change:
            yield clean
