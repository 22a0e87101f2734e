"""`kill -9` a writer at random points, and check that all it acknowledged is there, once."""

import json
import logging
import multiprocessing
import random
import shutil
import sqlite3
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import count, cycle, islice
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from tailrecall import Event, Memory

FIRST_RELEASE = Path(__file__).parents[1] / "tests" / "releases" / "0.1.0" / "sqlite.sql"
WORDS_ALONE = {"model": ""}
_KILLS_PER_STORE = 50  # each check reads the whole store

# What a writer acknowledges: "added", "purged" or "upgraded", and the word or the folder.
Acknowledged = tuple[str, str]
Stage = Callable[[Memory, Path, str], Iterator[Acknowledged]]


def _parcels(name: str, size: int = 6) -> list[Event]:
    words = (f"{name}e{n}" for n in range(size))
    return [Event(name.split("b")[0], word, "user", f"Parcel {word} has come.") for word in words]


def _added(events: list[Event]) -> Iterator[Acknowledged]:
    return (("added", event.id) for event in events)


def ingest(memory: Memory, folder: Path, name: str) -> Iterator[Acknowledged]:
    events = _parcels(name)
    with (folder / f"{events[0].session}.jsonl").open("a") as log:
        for event in events:
            row = {field: getattr(event, field) for field in ("session", "id", "role", "text")}
            print(json.dumps(row), file=log)
    memory.ingest(log.name)
    yield from _added(events)


def step(memory: Memory, folder: Path, name: str) -> Iterator[Acknowledged]:
    events = _parcels(name)
    memory.step(events[0].session, events)
    yield from _added(events)


def embed(memory: Memory, folder: Path, name: str) -> Iterator[Acknowledged]:
    memory.add(events := _parcels(name))
    yield from _added(events)
    memory.embed(background=True)


def compaction(memory: Memory, folder: Path, name: str) -> Iterator[Acknowledged]:
    memory.add(events := _parcels(name, 1))
    yield from _added(events)
    memory.embed()  # in the foreground it ends by compacting


def purge(memory: Memory, folder: Path, name: str) -> Iterator[Acknowledged]:
    secret = f"quokka{name}z"
    memory.add([*(events := _parcels(name)), Event(secret[6:], "1", "user", f"It is {secret}.")])
    yield from _added(events)
    memory.index()
    memory.forget(session=secret[6:], apply=True, purge=True)
    yield "purged", secret


def backup(memory: Memory, folder: Path, name: str) -> Iterator[Acknowledged]:
    memory.add(events := _parcels(name))
    yield from _added(events)
    memory.backup(folder / "backup.zip")
    yield "backed up", events[-1].id


def restore(memory: Memory, folder: Path, name: str) -> Iterator[Acknowledged]:
    yield from backup(memory, folder, name)
    Memory.restore_backup(folder / "backup.zip", folder / "store")


def migration(memory: Memory, folder: Path, name: str) -> Iterator[Acknowledged]:
    shutil.copytree(folder / "old", folder / name)
    yield "to upgrade", name
    Memory.open(folder / name, "shop", settings=WORDS_ALONE).close()


WITH_VECTORS: Sequence[Stage] = (embed, compaction)
ON_WORDS: Sequence[Stage] = (ingest, step, purge, backup, restore, migration)


def work(folder: Path, stage: Stage, run: int, pipe: Connection) -> None:
    logging.disable(logging.WARNING)  # each upgrade announces itself
    settings = {} if stage in WITH_VECTORS else WORDS_ALONE
    with Memory.open(folder / "store", "kills", settings=settings) as memory:
        if stage in WITH_VECTORS:
            memory.embed()
            memory.warm()
        for batch in count():
            for each in stage(memory, folder, f"r{run}b{batch}"):
                pipe.send(each)
            memory.index()


def kill_and_check(folder: Path, stages: Sequence[Stage], seed: int = 0) -> Counter[str]:
    """One kill for each stage. Counts what was acknowledged, and raises on any loss."""
    choose, acknowledged = random.Random(seed), list[Acknowledged]()
    old = _first_releases_store(folder)
    # The stages with vectors come first, since they would have to embed all that the others add.
    for run, stage in enumerate(sorted(stages, key=lambda each: each not in WITH_VECTORS)):
        new = _kill(folder, stage, run, choose)
        acknowledged += new
        _check_events(folder / "store", acknowledged, new)
        _check_the_rest(folder, new, old)
        if run + 1 == sum(stage in WITH_VECTORS for stage in stages):
            _check_vectors(folder / "store")
    with Memory.open(folder / "store", "kills", settings=WORDS_ALONE) as memory:
        assert memory.verify() == []
    return Counter(kind for kind, _ in acknowledged)


def _kill(folder: Path, stage: Stage, run: int, choose: random.Random) -> list[Acknowledged]:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tailrecall.memory", "tailrecall_indexers.ledger.upgrading"])
    reading, writing = context.Pipe(duplex=False)
    worker = context.Process(target=work, args=(folder, stage, run, writing))
    worker.start()
    writing.close()
    acknowledged = [reading.recv()]
    # Half of the kills fall in the first round, and half after one that has ended.
    waits = choose.random() < 0.5
    while waits and not acknowledged[-1][1].startswith(f"r{run}b1"):
        acknowledged.append(reading.recv())
    time.sleep(choose.uniform(0, 0.25))
    assert worker.is_alive(), f"{stage.__name__} ended by itself"
    worker.kill()
    worker.join()
    with suppress(EOFError, OSError):
        while True:
            acknowledged.append(reading.recv())
    return acknowledged


def _first_releases_store(folder: Path) -> list[Event]:
    """Leaves one in `old`, and returns what it holds after an upgrade that is left in peace."""
    (folder / "old").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "old" / "ledger.db")) as ledger:
        ledger.execute("PRAGMA journal_mode = WAL")
        ledger.executescript(FIRST_RELEASE.read_text(encoding="utf-8"))
    events = _events(shutil.copytree(folder / "old", folder / "upgraded"), "shop")
    assert events
    return events


def _events(store: Path, workspace: str) -> list[Event]:
    with Memory.open(store, workspace, settings=WORDS_ALONE) as memory:
        return [event for _, event in memory.events()]


def _of_kind(kind: str, acknowledged: list[Acknowledged]) -> list[str]:
    return [what for its_kind, what in acknowledged if its_kind == kind]


def _check_events(store: Path, acknowledged: list[Acknowledged], new: list[Acknowledged]) -> None:
    with Memory.open(store, "kills", settings=WORDS_ALONE) as memory:
        stored = Counter(event.id for _, event in memory.events() if event.id != "1")
        assert max(stored.values(), default=1) == 1, "an event is there twice"
        assert stored.keys() >= set(_of_kind("added", acknowledged)), "an event is lost"
        for word in _of_kind("added", new)[-6:]:
            assert word in [hit.event.id for hit in memory.search(word)], f"{word} is not found"


def _check_the_rest(folder: Path, new: list[Acknowledged], old: list[Event]) -> None:
    for secret in _of_kind("purged", new):
        files = (path for path in (folder / "store").rglob("*") if path.is_file())
        assert not any(secret.encode() in path.read_bytes() for path in files), "a purge is undone"
    for word in _of_kind("backed up", new)[-1:]:
        with TemporaryDirectory() as other:
            Memory.restore_backup(folder / "backup.zip", other)
            assert word in [event.id for event in _events(Path(other), "kills")], "a backup is lost"
    for name in _of_kind("to upgrade", new)[-1:]:
        assert _events(folder / name, "shop") == old, "an upgrade changed the events"


def _check_vectors(store: Path) -> None:
    with Memory.open(store, "kills") as memory:
        memory.embed()
        status = memory.status()
        assert (status.vectors, memory.verify()) == (status.highlights, [])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    logging.disable(logging.WARNING)
    # Loading the model takes far longer than a kill, so those stages get fewer turns.
    stages = list(islice(cycle([*WITH_VECTORS, *list(ON_WORDS) * 8]), runs))
    acknowledged = Counter[str]()
    for first in range(0, runs, _KILLS_PER_STORE):
        with TemporaryDirectory() as folder:
            some = stages[first : first + _KILLS_PER_STORE]
            acknowledged += kill_and_check(Path(folder), some, seed=first)
        print(f"{first + len(some)} kills, nothing lost: {dict(acknowledged)}", flush=True)
    assert acknowledged["purged"] and acknowledged["backed up"], "too few kills to check each kind"


if __name__ == "__main__":
    main()
