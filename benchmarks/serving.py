"""The service: its start, several clients at once, and a step after many batches."""

import subprocess
import sys
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import corpus
from benchmarks.corpus import summary, timed
from tailrecall import Event, Memory
from tailrecall.base import client
from tailrecall.service import process
from tailrecall_indexers.core.events import event_to_json

BENCH = {"workspace": "bench"}
_BATCHES_PER_SESSION = 100


def start(store: Path, query: str) -> float:
    process.stop(store)
    started = time.perf_counter()
    assert client.call(store, "recall", BENCH | {"query": query}, 60)["notice"] is None
    return time.perf_counter() - started


def peers_start() -> float:
    started = time.perf_counter()
    script = "from benchmarks.peers import model; model(); import os; os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    return time.perf_counter() - started


def _client(store: Path, queries: list[str]) -> None:
    service = client.connect(store, 60)
    for query in queries:
        service.call("recall", BENCH | {"query": query})


def recalls_a_second(store: Path, queries: list[str], clients: int) -> float:
    shares = [queries[n::clients] for n in range(clients)]
    with ThreadPoolExecutor(clients) as pool:
        started = time.perf_counter()
        list(pool.map(partial(_client, store), shares))
        return len(queries) / (time.perf_counter() - started)


def batch(events: list[Event], number: int) -> list[Event]:
    session = f"live-{number // _BATCHES_PER_SESSION}"
    chosen = (events[n % len(events)] for n in range(number * 10, number * 10 + 10))
    return [
        replace(e, session=session, id=f"{number}-{n}", text=f"{number} {e.text}")
        for n, e in enumerate(chosen)
    ]


def steps(store: Path, events: list[Event], queries: list[str], earlier: int) -> None:
    process.stop(store)
    with Memory.open(store, "bench") as memory:
        for number in range(earlier):
            memory.step((new := batch(events, number))[0].session, new, budget=0)
        memory.index()
    service, numbers = client.connect(store, 60), iter(range(earlier, earlier + len(queries)))

    def recall(query: str) -> None:
        service.call("recall", BENCH | {"query": query})

    def step(prompt: str) -> None:
        new = list(map(event_to_json, batch(events, number := next(numbers))))
        # In sessions of ten batches, none has spent its budget, so every step searches.
        session = f"timed-{number // 10}"
        given = [each | {"session": session} for each in new]
        service.call("step", BENCH | {"session": session, "events": given, "prompt": prompt})

    timed(recall, queries[:20])
    before = service.call("status", BENCH)["vectors"]
    while service.call("status", BENCH)["vectors"] == before:
        time.sleep(0.5)
    print("recall, while embedding:", summary(timed(recall, queries[20:220])))
    print("step, while embedding:", summary(timed(step, queries[220:])))
    status = service.call("status", BENCH)
    assert before < status["vectors"] < status["highlights"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--batches", type=int, default=10_000)
    args = parser.parse_args()
    events, vectors = corpus.real(args.logs)
    queries = corpus.queries(events, 500)
    with TemporaryDirectory() as scratch:
        corpus.build(store := Path(scratch), events, vectors, 100_000)
        try:
            print(f"sentence-transformers loads in {min(peers_start() for _ in range(2)):.2f} s")
            print(f"first answer after {min(start(store, query) for query in queries[:3]):.2f} s")
            time.sleep(15)  # the first survey's indexing, preparing and distilling
            service = client.connect(store, 60)
            quiet = timed(lambda q: service.call("recall", BENCH | {"query": q}), queries[40:240])
            print("recall over HTTP, idle:", summary(quiet), flush=True)
            for clients in (1, 4, 1, 4):
                rate = recalls_a_second(store, queries[240:480], clients)
                print(f"{clients} at once: {rate:.1f} recalls a second", flush=True)
            if args.batches:
                steps(store, events, queries[80:], args.batches)
        finally:
            process.stop(store)


if __name__ == "__main__":
    main()
