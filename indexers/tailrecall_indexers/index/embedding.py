"""Fill in the vectors of a workspace's highlights, most valuable first."""

from collections.abc import Iterator

import numpy as np

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.index.indexes import Indexes
from tailrecall_indexers.index.manager import IndexManager
from tailrecall_indexers.index.records import Array
from tailrecall_indexers.index.vector_store import VectorStore
from tailrecall_indexers.index.vectors import packed
from tailrecall_indexers.text.highlighting import highlights
from tailrecall_indexers.text.kinds import EventKind
from tailrecall_indexers.text.passages import cut

_CHUNK = 128  # highlights between saves: the most that an interruption can cost
_LOOKUP = 4096


def pending(indexes: Indexes) -> Array:
    """The highlights without a vector: those that packs draw on most first, then the newest."""
    catalog, table = indexes.catalog, indexes.catalog.passages
    lacking = True if indexes.vectors is None else indexes.vectors.rows < 0
    passages = np.flatnonzero((table["priority"] > 0) & lacking)[::-1]
    events, start = table["event"][passages], table["start"][passages]
    kind = catalog.events["kind"][events]
    # What a turn was asked and what it came to are a small part of a history, and most of a pack.
    concludes = (kind == EventKind.REPLY) & catalog.ends_turn(events)
    is_asked = (kind == EventKind.PROMPT) | (kind == EventKind.NOTE)
    leads = (concludes | is_asked) & (start == 0)
    is_said = kind <= EventKind.NOTE
    stage = np.select([leads, concludes, is_said], [0, 1, 2], 3)
    return passages[
        np.lexsort((np.where(stage < 3, start > 0, table["priority"][passages]), stage))
    ]


def embed_pending(
    store: VectorStore, index_manager: IndexManager, *, background: bool = False
) -> Iterator[tuple[int, int]]:
    """Yields how many highlights are done, and of how many, each time that work is saved."""
    store.renew_model()
    if not len(index_manager.read(pending)):
        return
    with store.at_work():
        store.prepare_model()
        done = restore_vectors(store, index_manager)
        indexes = index_manager.current()
        waiting = index_manager.read(pending, indexes)
        total = done + len(waiting)
        yield done, total
        for start in range(0, len(waiting), _CHUNK):
            chunk = waiting[start : start + _CHUNK]
            _attach(
                index_manager,
                indexes,
                chunk,
                _compute(store, index_manager, indexes, chunk, background),
            )
            done += len(chunk)
            yield done, total


def rebuild_index(store: VectorStore, index_manager: IndexManager) -> int:
    """Make the indexes again from the ledger and the vectors at rest, and count their events."""
    indexes = index_manager.rebuild()
    restore_vectors(store, index_manager)
    return len(indexes.catalog.events)


def restore_vectors(store: VectorStore, index_manager: IndexManager) -> int:
    """Take the vectors that are already at rest, and return how many highlights got one."""
    if not store.exists():
        return 0
    indexes, done = index_manager.current(), 0
    waiting = index_manager.read(pending, indexes)
    for start in range(0, len(waiting), _LOOKUP):
        passages = waiting[start : start + _LOOKUP]
        hashes = indexes.catalog.passages["highlight"][passages]
        with store.table() as table:
            found = table.get(np.unique(hashes).tolist())
        _attach(index_manager, indexes, passages, found)
        done += int(np.isin(hashes, list(found)).sum())
    return done


def _compute(
    store: VectorStore,
    index_manager: IndexManager,
    indexes: Indexes,
    passages: Array,
    background: bool,
) -> dict[int, Array]:
    table = indexes.catalog.passages
    by_hash = dict(zip(table["highlight"][passages].tolist(), passages.tolist(), strict=True))
    # The lock spans looking up and adding, so that no two processes embed the same text.
    with store.table() as at_rest:
        vectors = at_rest.get(list(by_hash))
        missing = {key: passage for key, passage in by_hash.items() if key not in vectors}
        entries = index_manager.ledger.by_seq(table["event"][list(missing.values())].tolist())
        by_start = {seq: _texts_by_start(entry.event) for seq, entry in entries.items()}
        texts = {
            key: by_start[int(table["event"][passage])][int(table["start"][passage])]
            for key, passage in missing.items()
        }
        if texts:
            new = packed(store.embedder().documents(list(texts.values()), background=background))
            at_rest.add(list(texts), new)
            vectors.update(zip(texts, new, strict=True))
    return vectors


def _texts_by_start(event: Event) -> dict[int, str]:
    spans = cut(event)
    return {
        spans[position][0]: highlight.text
        for position, highlight in highlights(event, spans).items()
    }


def _attach(
    index_manager: IndexManager, indexes: Indexes, passages: Array, vectors: dict[int, Array]
) -> None:
    if not len(passages):
        return
    with index_manager.exclusive():
        # Another process may have attached some meanwhile, or rebuilt the index.
        if index_manager.current(upto=0) is not indexes or indexes.vectors is None:
            return
        hashes = indexes.catalog.passages["highlight"][passages]
        wanted = (indexes.vectors.rows[passages] < 0) & np.isin(hashes, list(vectors))
        if wanted.any():
            rows = np.array([vectors[key] for key in hashes[wanted].tolist()])
            indexes.vectors.append(passages[wanted], rows)
            index_manager.current(upto=0)
