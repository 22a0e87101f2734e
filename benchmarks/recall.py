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
from tailrecall_indexers.index.records import Array
from tailrecall_indexers.text.spans import blocks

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
            "all but embedding": summary(
                [whole - s.get("embed", 0) for whole, s in zip(times, stages, strict=True)]
            ),
            "embedding the query alone": summary(timed(lambda q: embedder.query(q, 192), asked)),
            "a prompt of 20,000 characters": summary(timed(memory.recall, long_prompts)),
            "private MB": corpus.private_megabytes(os.getpid()),
            "resident MB": psutil.Process().memory_info().rss >> 20,
        }
        if deep:
            found["deep"] = summary(timed(partial(memory.recall, deep=True), asked[:21])[1:])
        index = memory._parts.index.current().vectors
        assert index is not None
        rows, shares = np.array_split(np.arange(len(index)), 100), []
        for vector in (embedder.query(query, 192) for query in asked[:20]):
            tenth = np.sort(np.concatenate([index.cosines(vector, some) for some in rows]))[-10]
            shares.append(np.mean(index.search(vector, DEPTH * 2)[1][:10] >= tenth - 1e-5))
        found["share of the exact top 10"] = float(np.mean(shares))
        return found | {"vectors": len(index)}


def theirs(
    folder: Path, events: list[Event], real: Array, size: int, queries: list[str]
) -> dict[str, object]:
    texts = [
        e.text[start:end] for e in corpus.copies(events, size) for start, end in blocks(e.text)
    ]
    vectors, encoder = corpus.noisy(real, np.arange(len(texts)), 0), peers.model()
    searches = {
        "LanceDB hybrid": peers.lancedb_hybrid(folder, encoder, texts, vectors),
        "bm25s with flat FAISS": peers.bm25s_and_faiss(encoder, texts, vectors),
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
    args = parser.parse_args()
    events, vectors = apart(corpus.real, args.logs)
    queries = corpus.queries(events, 370)
    long_prompts = sorted({each.text[:20_000] for each in events if len(each.text) > 20_000})[:40]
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
