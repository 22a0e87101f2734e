"""Views of the ledger. Each can be deleted and rebuilt."""

from tailrecall_indexers.index.catalog import (
    MANY_SESSIONS,
    Catalog,
    content_key,
    name_key,
    passage_key,
)
from tailrecall_indexers.index.embedding import embed_pending, rebuild_index, restore_vectors
from tailrecall_indexers.index.forward import BUCKETS, term_keys
from tailrecall_indexers.index.indexes import Indexes
from tailrecall_indexers.index.lexical import LexicalIndex, Partition, idf
from tailrecall_indexers.index.manager import IndexManager, indexed_workspaces, remove_old_indexes
from tailrecall_indexers.index.records import Array, distinct, ranges
from tailrecall_indexers.index.vector_store import ModelChoice, VectorStore, harness_vectors
from tailrecall_indexers.index.vectors import EXACT_ROWS

__all__ = [
    "BUCKETS",
    "EXACT_ROWS",
    "MANY_SESSIONS",
    "Array",
    "Catalog",
    "IndexManager",
    "Indexes",
    "LexicalIndex",
    "ModelChoice",
    "Partition",
    "VectorStore",
    "content_key",
    "distinct",
    "embed_pending",
    "harness_vectors",
    "idf",
    "indexed_workspaces",
    "name_key",
    "passage_key",
    "ranges",
    "rebuild_index",
    "remove_old_indexes",
    "restore_vectors",
    "term_keys",
]
