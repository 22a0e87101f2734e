"""One workspace's indexes, open in this process."""

from collections.abc import Iterable
from pathlib import Path

from fasteners import ReaderWriterLock

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.index.catalog import Catalog, event_row, passage_rows
from tailrecall_indexers.index.forward import ForwardIndex
from tailrecall_indexers.index.lexical import LexicalIndex, Partition
from tailrecall_indexers.index.vectors import VectorIndex
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.models.prepared import Prepared
from tailrecall_indexers.text.analysis import spaced_terms
from tailrecall_indexers.text.file_warnings import cautions
from tailrecall_indexers.text.highlighting import occasion_of
from tailrecall_indexers.text.kinds import EventKind, is_prose, kind_of
from tailrecall_indexers.text.languages import language_terms
from tailrecall_indexers.text.passages import cut
from tailrecall_indexers.text.spans import Span

WORDS = "words"  # the folder of the lexical index
_FLUSH_PASSAGES = 20_000
_TARGET_CHARS = 120


class Indexes:
    """tantivy's commit is the only commit: the catalog counts as far as tantivy has passages.

    Readers share `lock`, so that no other thread loads more halfway through.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder  # no other build of the indexes has the same
        self.lock = ReaderWriterLock()
        self.catalog = Catalog(folder)
        self.lexical = LexicalIndex(folder / WORDS, self.catalog)
        self.forward = ForwardIndex(folder)
        self.vectors: VectorIndex | None = None
        self.model: Prepared | None = None

    def load(self, model: Prepared | None) -> None:
        """Take in what was committed since, by any process."""
        with self.lock.write_lock():
            self.lexical.reload()
            self.catalog.load(len(self.lexical))
            self.forward.load(int(self.catalog.passages["terms_end"][-1:].sum()))
            if model != self.model:
                self.model, self.vectors = model, None
                if model:
                    self.vectors = VectorIndex(self.folder, model.key, model.dimensions)
            if self.vectors is not None:
                self.vectors.load(len(self.catalog.passages))

    def append(self, entries: Iterable[Entry]) -> None:
        """Index the next entries. The caller holds the index's file lock, and has just loaded."""
        tables = self.catalog.events, self.catalog.passages
        written = [len(table) for table in tables]
        events: list[tuple[int, ...]] = []
        passages: list[tuple[int, ...]] = []

        self.forward.begin()

        def flush() -> None:
            self.forward.flush()
            for position, rows in enumerate((events, passages)):
                if rows:
                    tables[position].write(written[position], rows)
                    written[position] += len(rows)
                    rows.clear()

        with self.lexical.writing() as writer:
            for entry in entries:
                spans, terms_ends = cut(entry.event), []
                for position, (terms, partitions) in enumerate(documents(entry.event, spans)):
                    writer.add(entry.seq, position, terms, partitions)
                    terms_ends.append(self.forward.add(terms.split() if partitions else ()))
                events.append(event_row(entry))
                passages += passage_rows(entry, spans, terms_ends)
                if len(passages) >= _FLUSH_PASSAGES:
                    flush()
            flush()


def documents(event: Event, spans: list[Span]) -> list[tuple[str, list[Partition]]]:
    """Return each passage's terms, separated by spaces, and the partitions that it belongs to."""
    # Each passage of a call or result can also be found by what the call was about.
    context = f"{event.tool or ''} {(event.target or '')[:_TARGET_CHARS]} {occasion_of(event)}"
    context = spaced_terms(context) if event.tool or event.target else ""
    kind, found = kind_of(event), []
    for position, (start, end) in enumerate(spans):
        text = event.text[start:end]
        partitions = _partitions(kind, start, position in (0, len(spans) - 1))
        if partitions and any(cautions(event, start, end)):
            partitions.append("cautions")
        more = context or " ".join(language_terms(text))
        found.append((f"{spaced_terms(text)} {more}", partitions))
    return found


def _partitions(kind: EventKind, start: int, is_at_an_end: bool) -> list[Partition]:
    """Return the partitions of the lexical index that a passage belongs to.

    Only a prompt's first and last passages go into "prompts", because that is where a host or an
    editor adds its own text.
    """
    if kind == EventKind.PROMPT and is_at_an_end:
        return ["prose", "prompts"]
    if kind == EventKind.NOTE:
        return ["prose", "notes"]
    return ["prose"] if is_prose(kind, start) else []
