"""What a Python developer would assemble, with the same model in float32."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from tailrecall.base.settings import Settings
from tailrecall_indexers.index.records import Array

Search = Callable[[str], object]


def model() -> Any:
    import torch
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(
        Settings().model, device="cpu", model_kwargs={"dtype": torch.float32}
    )


def lancedb_hybrid(
    folder: Path, encoder: Any, texts: list[str], embedded: list[int], vectors: Array
) -> Search:
    """`embedded` says which of the texts the vectors are of."""
    import lancedb

    column = pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), vectors.shape[1])
    rows = dict(zip(embedded, range(len(embedded)), strict=True))
    column = column.take(pa.array([rows.get(number) for number in range(len(texts))]))
    table = lancedb.connect(folder).create_table(
        "peer", pa.table({"text": texts, "vector": column}), on_bad_vectors="null"
    )
    table.create_fts_index("text")
    table.create_index(metric="cosine", index_type="IVF_HNSW_SQ")

    def search(query: str) -> object:
        hybrid = table.search(query_type="hybrid").vector(encoder.encode(query)).text(query)
        return hybrid.limit(10).to_arrow()

    return search


def bm25s_and_faiss(encoder: Any, texts: list[str], embedded: list[int], vectors: Array) -> Search:
    import bm25s
    import faiss

    words, flat = bm25s.BM25(), faiss.IndexFlatIP(vectors.shape[1])
    words.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    flat.add(vectors)

    def search(query: str) -> object:
        tokens = bm25s.tokenize(query, show_progress=False)
        by_words = words.retrieve(tokens, k=60, show_progress=False)[0][0]
        votes: dict[int, float] = {}
        by_meaning = [embedded[row] for row in flat.search(encoder.encode([query]), 60)[1][0]]
        for ranked in (by_words, by_meaning):
            for rank, row in enumerate(ranked):
                votes[row] = votes.get(row, 0) + 1 / (61 + rank)
        return [texts[row] for row in sorted(votes, key=lambda row: -votes[row])[:10]]

    return search
