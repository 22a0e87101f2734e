"""Compute missing vectors, verify the ledger, and report a store's status."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tailrecall.memory import browsing
from tailrecall.memory.sessions import sessions
from tailrecall.notes.lesson_writer import Spending
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import StoreError, content_hash
from tailrecall_indexers.index import Indexes, IndexManager, VectorStore, embed_pending
from tailrecall_indexers.intake import Store
from tailrecall_indexers.ledger import Skipped, all_skipped, event_counts, refused_logs

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Status:
    """`events` and `workspaces` count the whole store; the rest describes this workspace."""

    store: str
    events: int
    workspaces: dict[str, int]
    workspace: str
    sessions: int
    passages: int
    highlights: int
    vectors: int
    model: str
    skipped: list[Skipped]
    notice: str | None
    refused: dict[str, str] = field(default_factory=dict)  # logs and notes' files, with the cause
    lesson_tokens: Spending | None = None


def embed(
    vectors: VectorStore, index: IndexManager, progress: Progress | None, *, background: bool
) -> int:
    if not vectors.model_name:
        return 0
    done = 0
    for done, total in embed_pending(vectors, index, background=background):
        if progress:
            progress(done, total)
    if done and not background:  # in the background, the table compacts itself now and then
        with vectors.table() as table:
            if table.untidy:
                table.compact()
    return done


def verify(space: Workspace) -> list[str]:
    faults = space.database.faults()
    for name in event_counts(space.database):
        ledger, count = space.named(name).ledger, 0
        expected = ledger.version().events
        try:
            for entry in ledger.follow():
                count += 1
                if content_hash(entry.event.text) != entry.hash:
                    faults.append(f"{entry.ref} in {name} fails its content hash")
            ledger.changes()
        except (ValueError, TypeError, StoreError) as error:  # a damaged row
            faults.append(f"a row of {name} cannot be read: {error!s:.100}")
        if count < expected:
            faults.append(f"{expected - count} events of {name} are missing")
    return faults


def notice(vectors: VectorStore, index: IndexManager) -> str | None:
    """Return the reason why recall is using words alone, without vectors, or else None."""
    if not vectors.model_name:
        return None
    highlights, embedded = index.read(_coverage)
    if embedded or not highlights:
        return None
    if vectors.is_at_work():
        return "words only for the moment: embedding is under way"
    if vectors.model() is None:
        absent = f"the model {vectors.model_name} is not on this machine"
        return f"words only: {absent}; `tailrecall embed` fetches it"
    return "words only: this workspace has no vectors yet; `tailrecall embed` makes them"


def status(space: Workspace, store: Store, sync: NoteSync, spent: Spending) -> Status:
    vectors, index = store.vectors, store.index_manager(space.name)
    notes = sync.faults(space)
    logs = refused_logs(space.database, space.name).items()
    counts = browsing.workspaces(space, None)
    forgotten = list(space.state().forgotten)
    passages = index.read(lambda v: int((~np.isin(v.catalog.passages["event"], forgotten)).sum()))
    return Status(
        space.database.name if space.shared else str(store.folder),
        sum(counts.values()),
        counts,
        space.name,
        len(sessions(space)),
        passages,
        *index.read(_coverage),
        vectors.model_name,
        all_skipped(space.database, space.name),
        notice(vectors, index),
        {path: why for path, why in logs if space.shared or Path(path).exists()} | notes,
        spent,
    )


def _coverage(indexes: Indexes) -> tuple[int, int]:
    return int(np.count_nonzero(indexes.catalog.passages["priority"])), len(indexes.vectors or ())
