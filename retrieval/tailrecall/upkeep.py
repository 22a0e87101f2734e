"""Fill in vectors, and say how a store stands."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tailrecall import browsing
from tailrecall.workspace import Workspace
from tailrecall_indexers import embedding
from tailrecall_indexers.hashing import content_hash
from tailrecall_indexers.index.view import View
from tailrecall_indexers.ledger.reading import event_counts
from tailrecall_indexers.ledger.sources import Skipped, all_skipped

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


def embed(space: Workspace, progress: Progress | None, *, background: bool) -> int:
    if not space.settings.model:
        return 0
    done = 0
    for done, total in embedding.embed(space.store, space.follower, background=background):
        if progress:
            progress(done, total)
    if done and not background:  # there, every so many writes compact instead
        with space.store.vector_table() as table:
            if table.untidy:
                table.compact()
    return done


def reindex(space: Workspace) -> int:
    view = space.follower.rebuild()
    embedding.restore(space.store, space.follower)
    return len(view.catalog.events)


def verify(space: Workspace) -> list[str]:
    faults = space.store.database.faults()
    for name in event_counts(space.store.database):
        ledger, count = space.named(name).ledger, 0
        expected = ledger.heads().events
        for entry in ledger.follow():
            count += 1
            if content_hash(entry.event.text) != entry.hash:
                faults.append(f"{entry.ref} in {name} fails its content hash")
        if count < expected:
            faults.append(f"{expected - count} events of {name} are missing")
    return faults


def notice(space: Workspace) -> str | None:
    """Why recall is running on words alone, if it is."""
    if not space.settings.model:
        return None
    highlights, vectors = space.follower.read(_coverage)
    if vectors or not highlights:
        return None
    if space.store.model() is None:
        absent = f"the model {space.settings.model} is not on this machine"
        return f"words only: {absent}; `tailrecall embed` fetches it"
    return "words only: this workspace has no vectors yet; `tailrecall embed` makes them"


def status(space: Workspace) -> Status:
    counts = browsing.workspaces(space, None)
    passages = space.follower.read(lambda view: len(view.catalog.passages))
    return Status(
        space.store.database.name if space.store.database.shared else str(space.store.folder),
        sum(counts.values()),
        counts,
        space.name,
        len(browsing.sessions(space)),
        passages,
        *space.follower.read(_coverage),
        space.settings.model,
        all_skipped(space.store.database, space.name),
        notice(space),
    )


def _coverage(view: View) -> tuple[int, int]:
    return int(np.count_nonzero(view.catalog.passages["priority"])), len(view.vectors or ())
