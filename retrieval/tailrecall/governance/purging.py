"""Remove events' bytes from the ledger, the notes' files, the stored vectors and the indexes."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tailrecall.governance.audit import without
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note_names import target_of
from tailrecall.state.workspace import Workspace
from tailrecall_indexers import Store
from tailrecall_indexers.core import SCRATCH, StoreError, check_bits, hash64
from tailrecall_indexers.index import remove_old_indexes, restore_vectors
from tailrecall_indexers.intake import has_unique_id
from tailrecall_indexers.ledger import Change, changes, in_chunks, scrub_cursors
from tailrecall_indexers.text import embedded_texts


def erase(space: Workspace, store: Store, sync: NoteSync, seqs: list[int]) -> None:
    traces = Traces.of(space, seqs)
    for in_workspace in (False, True):
        replace(sync, in_workspace=in_workspace).folder(space).purge(traces.refs, traces.renamed)
    # Vectors are found by their text, so they go first: an interrupted purge can then be run again.
    store.vectors.erase(sorted(traces.highlights))
    with (index := store.index_manager(space.name)).rewriting([*seqs, *traces.new_targets]):
        erase_rows(space, seqs, traces)
    store.vectors.erase(sorted(traces.highlights))  # any that were being embedded meanwhile
    restore_vectors(store.vectors, index)


def reclaim(store: Store) -> None:
    """Finish a purge: rewrite the ledger's files, and make sure that no old index is left."""
    for left_by_a_kill in store.folder.glob(f".*{SCRATCH}"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    store.database.reclaim()
    with store.database.lock("notes"):  # any purge that is copying an index holds it
        left = remove_old_indexes(store.folder)
    if left:
        raise StoreError(
            f"another process still has {left[0]} open, which holds the old words: run "
            "`tailrecall stop`, close other programs that use the store, and do it again"
        )


@dataclass
class Traces:
    """The other things in the store that were derived from the texts of some events."""

    refs: set[str] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    targets: set[str] = field(default_factory=set)
    highlights: set[int] = field(default_factory=set)
    checks: dict[str, int] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)  # names made of a note's first words
    new_targets: dict[int, str] = field(default_factory=dict)  # for other notes with such a name

    @classmethod
    def of(cls, space: Workspace, seqs: list[int]) -> "Traces":
        traces = cls()
        for entry in (e for some in in_chunks(seqs) for e in space.ledger.by_seq(some).values()):
            event = entry.event
            traces.refs.add(entry.ref)
            traces.sessions.add(event.session)
            traces.targets.add(event.target or "")
            traces.highlights.update(map(hash64, embedded_texts(event)))
            if event.text and not (event.is_note or has_unique_id(event)):
                traces.checks[entry.ref] = check_bits(event.text)
        state = space.state()
        notes = (note for note in state.all_notes.values() if note.ref in traces.refs)
        traces.renamed = {note.name: f"note-{note.ref[:8]}" for note in notes if not note.named}
        # If a note's file was edited, later revisions keep the name made from the first one's
        # words.
        traces.new_targets = {
            state.entries[note.ref].seq: target_of(note.kind, traces.renamed[note.name], note.when)
            for note in state.all_notes.values()
            if note.name in traces.renamed and note.ref not in traces.refs
        }
        return traces


def erase_rows(space: Workspace, seqs: list[int], traces: Traces) -> None:
    with space.ledger.writing() as writer:
        writer.erase(seqs, list(scrubbed(space, traces.refs, traces.renamed)))
        if traces.checks:
            writer.record(space.change(changes.Erased(checks=traces.checks)))
        for seq, target in traces.new_targets.items():
            writer.retarget(seq, target)
        scrub_cursors(writer.connection, space.name, traces.targets, traces.sessions)


def scrubbed(space: Workspace, refs: set[str], renamed: dict[str, str]) -> Iterator[Change]:
    quoting = changes.NoteWritten, changes.NoteStateSet, changes.Cooled, changes.Stepped
    for change in space.ledger.changes_of_kind(*quoting):
        clean = without(change, refs)
        if isinstance(clean.body, changes.NoteWritten) and clean.body.name in renamed:
            clean = clean.edited(name=renamed[clean.body.name])
        if isinstance(clean.body, changes.Stepped) and quotes_any(clean.body, refs):
            clean = clean.edited(passages=[])  # a hash of a short text would confirm a guess at it
        if clean != change:
            yield clean


def quotes_any(step: changes.Stepped, refs: set[str]) -> bool:
    listed = (ref for section in step.sections for ref, _ in section.quotes)
    return not refs.isdisjoint([*step.refs, *listed])
