"""Copy a workspace's indexes with a few events indexed anew, which is far quicker than a rebuild.

The copy answers every search as rebuilt indexes would.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tailrecall_indexers.index.indexes import WORDS, Indexes, documents
from tailrecall_indexers.index.lexical import LexicalIndex
from tailrecall_indexers.index.records import Array, RecordFile, ranges
from tailrecall_indexers.ledger import Ledger, in_chunks
from tailrecall_indexers.text.passages import cut


def copy_with_changes(old: Indexes, folder: Path, ledger: Ledger, seqs: Sequence[int]) -> None:
    """Write into `folder` a copy of `old` in which those events are as the ledger now has them."""
    changed = sorted(seq for seq in set(seqs) if seq < len(old.catalog.events))
    shutil.copytree(old.folder / WORDS, folder / WORDS)
    _drop_words(LexicalIndex(folder / WORDS, old.catalog), ledger, changed)
    new = Indexes(folder)
    # The new catalog is empty, so this writes the rows of the changed events alone.
    new.append(entry for some in in_chunks(changed) for entry in ledger.by_seq(some).values())
    new.lexical.check_nothing_deleted_is_left()
    numbers = _merge_rows(old, new, changed)
    if old.vectors is not None:
        old.vectors.copy_to(folder, numbers)


def _drop_words(lexical: LexicalIndex, ledger: Ledger, changed: list[int]) -> None:
    """tantivy keeps a deleted passage's words for as long as its segment has other passages.

    So each segment that holds one of the events is emptied, and its other passages are added again.
    """
    going = set(changed)
    with lexical.writing() as writer:
        emptied = lexical.empty_segments_with(changed, writer)
        for some in in_chunks(sorted(emptied.keys() - going)):
            for seq, entry in ledger.by_seq(some).items():
                passages = documents(entry.event, cut(entry.event))
                for position in emptied[seq]:
                    writer.add(seq, position, *passages[position])


def _merge_rows(old: Indexes, new: Indexes, changed: list[int]) -> Array:
    """Put the unchanged events' rows around those of the changed ones, in the ledger's order.

    Returns the new number of each old passage, or -1 if it is gone.
    """
    count, old_passages = len(old.catalog.events), len(old.catalog.passages)
    order = np.arange(count)
    order[changed] = count + np.arange(len(changed))
    events = _joined(old.catalog.events.file, count, new.catalog.events.file)
    new.catalog.events.file.write(0, events[order])

    passages = _joined(old.catalog.passages.file, old_passages, new.catalog.passages.file)
    old_terms = int(passages["terms_end"][:old_passages].max(initial=0))
    passages["terms_end"][old_passages:] += old_terms
    sizes = np.diff(passages["terms_end"], prepend=0)
    is_gone = np.isin(passages["event"], changed) & (np.arange(len(passages)) < old_passages)
    kept = np.flatnonzero(~is_gone)
    order = kept[np.argsort(passages["event"][kept], kind="stable")]
    passages, sizes = passages[order], sizes[order]

    terms = _joined(old.forward.file, old_terms, new.forward.file)
    ends = passages["terms_end"]
    new.forward.file.write(0, terms[ranges(ends - sizes, ends)[0]])
    passages["terms_end"] = sizes.cumsum()
    new.catalog.passages.file.write(0, passages)

    numbers = np.full(len(is_gone), -1)
    numbers[order] = np.arange(len(order))
    return numbers


def _joined(old: RecordFile, count: int, new: RecordFile) -> Array:
    return np.concatenate([old.blank(0), *old.read(0, count), *new.read(0, len(new))])
