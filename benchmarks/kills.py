"""`kill -9` a writer at random points, and check that all it acknowledged is there, once."""

import json
import multiprocessing
import random
import time
from argparse import ArgumentParser
from collections import Counter
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from tailrecall import Event, Memory

STAGES = ("ingest", "step", "embed", "compaction")


def work(store: Path, stage: str, run: int, pipe: Connection) -> None:
    """Sends None when it starts on the stage, then the words of each acknowledged batch."""
    with Memory.open(store, "kills") as memory:
        if stage in ("embed", "compaction"):
            memory.embed()
            memory.warm()
        pipe.send(None)
        for batch in count():
            words = [f"r{run}b{batch}e{n}" for n in range(6)]
            events = [
                Event(f"s{run}", word, "user", f"Parcel {word} has arrived.") for word in words
            ]
            if stage == "ingest":
                with (store / f"{run}.jsonl").open("a") as log:
                    for e in events:
                        print(
                            json.dumps(
                                {n: getattr(e, n) for n in ("session", "id", "role", "text")}
                            ),
                            file=log,
                        )
                memory.ingest(log.name)
            elif stage == "step":
                memory.using(ranker="words").step(f"s{run}", events)
            else:
                memory.add(events[: 1 if stage == "compaction" else 6])
            pipe.send(words[: 1 if stage == "compaction" else 6])
            memory.index()
            if stage in ("embed", "compaction"):
                memory.embed(background=stage == "embed")  # in the foreground it ends by compacting


def kill_and_check(store: Path, runs: int, seed: int = 0) -> int:
    """Returns how many events were acknowledged. Raises AssertionError on any loss."""
    choose, acknowledged = random.Random(seed), list[str]()
    context = multiprocessing.get_context("spawn")
    with Memory.open(store, "kills") as memory:
        memory.add([Event("first", "1", "user", "The depot is open.")])
        for run in range(runs):
            reading, writing = context.Pipe(duplex=False)
            stage = STAGES[run % len(STAGES)]
            worker = context.Process(target=work, args=(store, stage, run, writing))
            worker.start()
            writing.close()
            reading.recv()
            new: list[str] = reading.recv()
            time.sleep(choose.uniform(0, 0.4))
            assert worker.is_alive(), f"run {run} ended by itself"
            worker.kill()
            worker.join()
            try:
                while True:
                    new += reading.recv()
            except (EOFError, OSError):
                acknowledged += new
            _check(store, acknowledged, new)
        memory.embed()
        status = memory.status()
        assert (status.vectors, memory.verify()) == (status.highlights, [])
    return len(acknowledged)


def _check(store: Path, acknowledged: list[str], new: list[str]) -> None:
    with Memory.open(store, "kills", settings={"model": ""}) as memory:
        stored = Counter(event.id for _, event in memory.events())
        assert max(stored.values()) == 1, "an event is there twice"
        assert stored.keys() >= set(acknowledged), "an acknowledged event is lost"
        for word in new:
            assert word in [hit.event.id for hit in memory.search(word)], f"{word} is not found"


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    with TemporaryDirectory() as folder:
        print(f"{runs} kills; all {kill_and_check(Path(folder), runs):,} acknowledged events found")
