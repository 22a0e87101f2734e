"""BM25 over passages, with tantivy. Text reaches it as terms, so no query is ever parsed."""

import errno
import json
import math
import mmap
import os
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tantivy
from tantivy import Occur, Query

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.index.catalog import Catalog
from tailrecall_indexers.index.records import Array, DamagedIndexError

# Parts of the index that can be searched alone. The others lie within the first.
Partition = Literal["prose", "prompts", "notes", "cautions"]

_FOOTER_END = 8  # the length of a file's footer, and a magic number
_SYSTEMS_FAULT = re.compile(r"os error (\d+)|Os \{ code: (\d+)")
_WRITER_BYTES = 30_000_000
# In prose, each term ends in this mark. A search of prose is then a plain union of terms, in which
# tantivy skips most postings, and how often prose has a term is looked up and not counted.
_IN_PROSE = "!"
_REMEMBERED_TERMS = 100_000
# A passage is stored by its place: its event's number times this, plus its position in the event.
# Unlike the passage's own number, that stays the same when an earlier event is purged.
_PLACES = 1 << 24


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("partition", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("place", fast=True)
    return builder.build()


_SCHEMA = _schema()


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A Rust panic arrives as a BaseException whose class cannot be imported.
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        # tantivy-py reports the system's faults as ValueError too. Only a lost file is damage.
        codes = [int(match[1] or match[2]) for match in _SYSTEMS_FAULT.finditer(str(error))]
        if codes and codes[0] != errno.ENOENT:
            raise StoreError(f"cannot use the index: {os.strerror(codes[0])}") from error
        raise DamagedIndexError(str(error)[:200]) from error


def _term(term: str) -> Query:
    return Query.term_query(_SCHEMA, "terms", term, index_option="freq")


def _on(partition: Partition, query: Query) -> Query:
    there = Query.term_query(_SCHEMA, "partition", partition, index_option="basic")
    return Query.boolean_query(
        [(Occur.Must, query), (Occur.Must, Query.const_score_query(there, 0.0))]
    )


def _within(first: int, last: int) -> Query:
    """The passages from one place to another, both included."""
    return Query.range_query(_SCHEMA, "place", tantivy.FieldType.Integer, first, last)


def _in_events(first: int, last: int) -> Query:
    return _within(first * _PLACES, (last + 1) * _PLACES - 1)


def _runs(numbers: Array) -> Iterator[tuple[int, int]]:
    """The indexes of the first and the last number of each run of consecutive numbers."""
    firsts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1)
    return zip(firsts, np.flatnonzero(np.diff(numbers, append=-2) != 1), strict=True)


def _segments(folder: Path) -> list[Any]:
    """The descriptions of the committed segments, in the order in which a searcher has them."""
    listing = folder / "meta.json"
    return list(json.loads(listing.read_bytes()).get("segments", ())) if listing.exists() else []


def _files_of(segment: Any, folder: Path) -> Iterator[Path]:
    return folder.glob(f"{segment['segment_id'].replace('-', '')}.*")


def idf(frequency: int, passages: int) -> float:
    """BM25's inverse document frequency. An unknown term is as rare as the rarest known one."""
    frequency = max(frequency, 1)
    return math.log(1 + (max(passages - frequency, 0) + 0.5) / (frequency + 0.5))


def _check_files(folder: Path) -> None:
    """Raise ValueError if a segment's file does not match the checksum in its footer.

    tantivy writes these checksums but does not verify them, so a file that was overwritten with
    zeros would silently give no matches.
    """
    for segment in _segments(folder):
        for path in _files_of(segment, folder):
            with (
                path.open("rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
            ):
                end = len(data) - _FOOTER_END - int.from_bytes(data[-_FOOTER_END:][:4], "little")
                with memoryview(data) as view:
                    checksum = zlib.crc32(view[: max(end, 0)])
                if f'"crc":{checksum}}}'.encode() not in data[max(end, 0) : end + 200]:
                    raise ValueError(f"{path.name} fails its checksum")


class LexicalWriter:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def add(
        self, event: int, position: int, spaced_terms: str, partitions: Sequence[Partition]
    ) -> None:
        if "prose" in partitions:
            spaced_terms = f"{_IN_PROSE} ".join([*spaced_terms.split(), ""])
        document = tantivy.Document()
        for partition in partitions:
            document.add_text("partition", partition)
        document.add_text("terms", spaced_terms)
        document.add_integer("place", event * _PLACES + position)
        self._writer.add_document(document)

    def delete(self, query: Query) -> None:
        self._writer.delete_documents_by_query(query)


class LexicalIndex:
    def __init__(self, folder: Path, catalog: Catalog) -> None:
        self._folder, self._catalog = folder, catalog
        folder.mkdir(exist_ok=True)
        with _reporting_damage():
            _check_files(folder)
            self._index = tantivy.Index(_SCHEMA, str(folder))
            self._index.config_reader("manual")
            self._searcher = self._index.searcher()
        self._counts: dict[str, tuple[int, int]] = {}

    def __len__(self) -> int:
        return self._searcher.num_docs

    def reload(self) -> None:
        with _reporting_damage():
            self._index.reload()
            before, self._searcher = len(self), self._index.searcher()
        if len(self) != before:
            self._counts = {}

    @contextmanager
    def writing(self) -> Iterator[LexicalWriter]:
        """Commits when the block ends, and adds nothing if it fails."""
        with _reporting_damage():
            writer = self._index.writer(_WRITER_BYTES, num_threads=1)
            try:
                yield LexicalWriter(writer)
                writer.commit()
            finally:
                writer.wait_merging_threads()  # also gives up tantivy's own lock

    def empty_segments_with(self, events: list[int], writer: LexicalWriter) -> dict[int, list[int]]:
        """Delete every passage of the segments that hold any of those sorted events.

        Returns the positions of the deleted passages, by event.
        """
        searcher, holders = self._searcher, set[int]()
        for first, last in _runs(np.array(events)):
            hits = searcher.search(_in_events(events[first], events[last]), len(self)).hits
            holders.update(address.segment_ord for _, address in hits)
        sizes = [segment["max_doc"] for segment in _segments(self._folder)]
        addresses = [tantivy.DocAddress(n, doc) for n in holders for doc in range(sizes[n])]
        places = np.sort(np.array(searcher.fast_field_values("place", addresses), np.int64))
        for first, last in _runs(self._catalog.passage_at(*np.divmod(places, _PLACES))):
            writer.delete(_within(int(places[first]), int(places[last])))
        positions = defaultdict[int, list[int]](list)
        for place in places.tolist():
            positions[place // _PLACES].append(place % _PLACES)
        return positions

    def check_nothing_deleted_is_left(self) -> None:
        segments = _segments(self._folder)
        in_use = {path for segment in segments for path in _files_of(segment, self._folder)}
        others = set(self._folder.glob("[!.]*")) - in_use - {self._folder / "meta.json"}
        if others or any(segment["deletes"] for segment in segments):
            raise DamagedIndexError("it still holds deleted passages")

    def frequencies(self, terms: Iterable[str]) -> list[int]:
        """How many passages hold each term."""
        return [in_prose + elsewhere for in_prose, elsewhere in self._counted(terms)]

    def frequencies_in_prose(self, terms: Iterable[str]) -> list[int]:
        return [in_prose for in_prose, _ in self._counted(terms)]

    def _counted(self, terms: Iterable[str]) -> list[tuple[int, int]]:
        if len(self._counts) > _REMEMBERED_TERMS:
            self._counts = {}
        known, count = self._counts, self._searcher.doc_freq
        with _reporting_damage():
            return [
                known.get(term)
                or known.setdefault(term, (count("terms", term + _IN_PROSE), count("terms", term)))
                for term in terms
            ]

    def size(self, partition: Partition) -> int:
        with _reporting_damage():
            return self._searcher.doc_freq("partition", partition)

    def holding_all(self, partition: Partition, terms: Iterable[str], limit: int) -> Array:
        """Passages that hold every one of the terms, the shortest first. With no terms, none."""
        every = [(Occur.Must, _term(term + _IN_PROSE)) for term in set(terms)]
        return self._run(_on(partition, Query.boolean_query(every)), limit)[0]

    def has_near(self, term: str, distance: int) -> bool:
        with _reporting_damage():
            queries = (
                Query.fuzzy_term_query(_SCHEMA, "terms", spelling, distance)
                for spelling in (term + _IN_PROSE, term)
            )
            return any(self._searcher.search(query, 1, count=False).hits for query in queries)

    def vocabulary(self, prefix: str) -> dict[str, int]:
        found = Counter[str]()
        with _reporting_damage():
            for term, count in self._searcher.terms_with_prefix("terms", prefix):
                found[term.removesuffix(_IN_PROSE)] += count
        return found

    def search(
        self,
        weights: Mapping[str, float],
        limit: int,
        within: range | None = None,
        partition: Partition | None = None,
    ) -> tuple[Array, Array]:
        """The best passages and their scores, best first. `within` is a range of events."""
        boosts, size = {}, len(self)
        for (term, weight), counts in zip(weights.items(), self._counted(weights), strict=True):
            for spelling, count in (
                (term + _IN_PROSE, counts[0]),
                (term, 0 if partition else counts[1]),
            ):
                if count:  # both spellings are to be as rare as the term itself
                    boosts[spelling] = weight * idf(sum(counts), size) / idf(count, size)
        if len(boosts) == 1:  # tantivy skips through a bare term's postings much faster
            ((term, scale),) = boosts.items()
            query = _term(term)
        else:
            clauses = [Query.boost_query(_term(term), boost) for term, boost in boosts.items()]
            query, scale = Query.boolean_query([(Occur.Should, query) for query in clauses]), 1.0
        if within is not None:
            inside = Query.const_score_query(_in_events(within[0], within[-1]), 0.0)
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, inside)])
        return self._run(
            query if partition in (None, "prose") else _on(partition, query), limit, scale
        )

    def _run(self, query: Query, limit: int, scale: float = 1.0) -> tuple[Array, Array]:
        with _reporting_damage():
            hits = self._searcher.search(query, limit, count=False).hits
            places = self._searcher.fast_field_values("place", [hit[1] for hit in hits])
        scores = np.array([hit[0] for hit in hits]) * scale
        passages = self._catalog.passage_at(*np.divmod(np.array(places, np.int64), _PLACES))
        # Rounding hides the order in which tantivy happened to add the terms' scores.
        return passages, scores.round(3)
