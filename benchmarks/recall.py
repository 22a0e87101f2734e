"""A warm recall beside its peers, and as the store grows. Each side has a process to itself."""

import multiprocessing
import os
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from benchmarks import corpus, peers
from benchmarks.corpus import summary, timed
from tailrecall import Event, Memory
from tailrecall.search.pool import DEPTH
from tailrecall_eval.scratch import scratch_memory
from tailrecall_indexers.index.records import Array
from tailrecall_indexers.text.highlighting import highlights
from tailrecall_indexers.text.passages import cut

_WARMING, _EARLY = 20, 50


def ours(store: Path, queries: list[str], long_prompts: list[str], deep: bool) -> dict[str, object]:
    with Memory.open(store, "bench") as memory:
        timed(memory.recall, queries[:_WARMING])
        early, asked = queries[_WARMING : _WARMING + _EARLY], queries[_WARMING + _EARLY :]
        unprepared, embedder = timed(memory.recall, early), memory._store.vectors.embedder()
        memory.prepare()  # as the service does once it has indexed
        stages: list[Any] = []
        times = timed(lambda query: stages.append(memory.recall(query).timings), asked)
        found: dict[str, object] = {
            "recall": summary(times),
            "before `prepare`": summary(unprepared),
            "by stage, p50": {
                n: round(float(np.median([s.get(n, 0) for s in stages])), 1) for n in stages[0]
            },
            "all but waiting for the query's vector": summary(
                [whole - s.get("embed", 0) for whole, s in zip(times, stages, strict=True)]
            ),
            "embedding the query alone": summary(timed(lambda q: embedder.query(q, 192), asked)),
            "a prompt of 20,000 characters": summary(timed(memory.recall, long_prompts)),
            "private MB": corpus.private_megabytes(os.getpid()),
            "resident MB": psutil.Process().memory_info().rss >> 20,
        }
        if deep:
            found["deep"] = summary(timed(partial(memory.recall, deep=True), asked[:21])[1:])
        return found


def nearest_found(histories: list[Path]) -> dict[str, float]:
    """The share of the exact ten nearest vectors that the index finds, among real ones."""
    with scratch_memory({}, "real") as memory:
        memory.ingest(histories, index=True)
        memory.embed()
        index, embedder = memory._parts.index.current().vectors, memory._store.vectors.embedder()
        assert index is not None
        rows, shares = np.arange(len(index)), []
        for query in corpus.queries([event for _, event in memory.events()], 100):
            vector = embedder.query(query, 192)
            # Copies of a text have one cosine, and count once.
            exact = np.unique(index.cosines(vector, rows))[-10:]
            shares.append(np.isin(exact, index.search(vector, DEPTH)[1]).mean())
        return {"vectors": len(index), "share of the exact top 10": float(np.mean(shares))}


def theirs(
    folder: Path, events: list[Event], real: Array, size: int, queries: list[str]
) -> dict[str, object]:
    """The peers get the same passages, and vectors for the same ones of them: the highlights."""
    texts, embedded = list[str](), list[int]()
    for event in corpus.copies(events, size):
        spans = cut(event)
        embedded += [len(texts) + position for position in sorted(highlights(event, spans))]
        texts += [event.text[start:end] for start, end in spans]
    vectors, encoder = corpus.noisy(real, np.arange(len(embedded)), 0), peers.model()
    searches = {
        "LanceDB hybrid": peers.lancedb_hybrid(folder, encoder, texts, embedded, vectors),
        "bm25s with flat FAISS": peers.bm25s_and_faiss(encoder, texts, embedded, vectors),
        "embedding the query alone": encoder.encode,
    }
    return {
        name: summary(timed(search, queries)[_WARMING + _EARLY :])
        for name, search in searches.items()
    }


def apart(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a folder that keeps the stores between runs")
    parser.add_argument(
        "--distinct", type=Path, nargs="+", help="histories, to test the vector index on"
    )
    args = parser.parse_args()
    if args.distinct:
        print(apart(nearest_found, args.distinct), flush=True)
    events, vectors = apart(corpus.real, args.logs)
    queries = corpus.queries(events, 370)
    long_prompts = sorted({event.text[:20_000] for event in events if len(event.text) > 20_000})[
        :40
    ]
    with TemporaryDirectory() as scratch:
        stores = {size: (args.keep or Path(scratch)) / str(size) for size in args.sizes}
        for size, store in stores.items():
            if not store.exists():
                apart(corpus.build, store, events, vectors, size)
        for size, store in stores.items():
            print(
                f"tailrecall, {size:,} passages:",
                apart(ours, store, queries, long_prompts, size == args.sizes[0]),
                flush=True,
            )
        found = apart(theirs, Path(scratch, "peer"), events, vectors, args.sizes[0], queries)
        print(f"peers, {args.sizes[0]:,} passages:", found)


if __name__ == "__main__":
    main()
