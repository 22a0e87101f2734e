"""BM25 over passages, with tantivy. Text reaches it as terms, so no query is ever parsed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur, Query

from tailrecall_indexers.index.records import Array, DamagedIndexError

_WRITER_BYTES = 30_000_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_integer_field("passage", fast=True)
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
        if "os error 28" in str(error) or "os error 27" in str(error):
            raise OSError(28, "No space left on device") from error
        raise DamagedIndexError(str(error)[:200]) from error


def _term(term: str) -> Query:
    return Query.term_query(_SCHEMA, "terms", term, index_option="freq")


class LexicalWriter:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def add(self, passage: int, spaced_terms: str) -> None:
        document = tantivy.Document()
        document.add_text("terms", spaced_terms)
        document.add_integer("passage", passage)
        self._writer.add_document(document)


class LexicalIndex:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        with _reporting_damage():
            self._index = tantivy.Index(_SCHEMA, str(folder))
            self._index.config_reader("manual")
            self._searcher = self._index.searcher()

    def __len__(self) -> int:
        return self._searcher.num_docs

    def reload(self) -> None:
        with _reporting_damage():
            self._index.reload()
            self._searcher = self._index.searcher()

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

    def frequencies(self, terms: list[str]) -> list[int]:
        """How many passages hold each term."""
        with _reporting_damage():
            return [self._searcher.doc_freq("terms", term) for term in terms]

    def has_near(self, term: str, distance: int) -> bool:
        with _reporting_damage():
            query = Query.fuzzy_term_query(_SCHEMA, "terms", term, distance)
            return bool(self._searcher.search(query, 1, count=False).hits)

    def vocabulary(self, prefix: str) -> dict[str, int]:
        with _reporting_damage():
            return dict(self._searcher.terms_with_prefix("terms", prefix))

    def search(
        self, weights: Mapping[str, float], limit: int, within: range | None = None
    ) -> tuple[Array, Array]:
        """The best passages and their scores, best first."""
        if len(weights) == 1:  # tantivy skips through a bare term's postings much faster
            ((term, scale),) = weights.items()
            query = _term(term)
        else:
            clauses = [Query.boost_query(_term(term), weight) for term, weight in weights.items()]
            query, scale = Query.boolean_query([(Occur.Should, each) for each in clauses]), 1.0
        if within is not None:
            bounds = tantivy.FieldType.Integer, within.start, within.stop - 1
            inside = Query.const_score_query(Query.range_query(_SCHEMA, "passage", *bounds), 0.0)
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, inside)])
        with _reporting_damage():
            hits = self._searcher.search(query, limit, count=False).hits
            passages = self._searcher.fast_field_values("passage", [hit[1] for hit in hits])
        scores = np.array([hit[0] for hit in hits]) * scale
        # Rounding hides the order in which tantivy happened to add the terms' scores.
        return np.array(passages, np.int64), scores.round(3)
