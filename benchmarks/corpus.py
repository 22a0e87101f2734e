"""Stores for benchmarks: real histories, or any number of copies with noise in their vectors."""

import random
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import psutil

from tailrecall import Event, Memory
from tailrecall_eval.scratch import scratch_memory
from tailrecall_indexers.core import cache_folder
from tailrecall_indexers.index.embedding import pending
from tailrecall_indexers.index.records import Array
from tailrecall_indexers.index.vectors import packed
from tailrecall_indexers.text.passages import cut

PROJECT = "/srv/project"

_NOISE = 0.01  # a dimension; a copy then has a cosine of 0.98 to its original
_QUERY_WORDS = 16


def archive(store: Path, logs: list[Path], *, vectors: bool) -> None:
    """Vectors are kept in the cache folder, so that a history is embedded only once."""
    store.mkdir(exist_ok=True)
    setting = f'vectors = "{cache_folder() / "vectors"}"' if vectors else 'model = ""'
    (store / "settings.toml").write_text(setting)
    with Memory.open(store, PROJECT) as memory:
        memory.ingest(logs, index=True)
        memory.notes.distil()
        memory.embed()
        memory.index()


def real(logs: Path) -> tuple[list[Event], Array]:
    """The logs' events, and the vectors of their highlights, in order."""
    with scratch_memory({}, "real") as memory:
        memory.ingest(logs)
        memory.embed()
        vectors = memory._parts.index.current().vectors
        assert vectors is not None
        rows = vectors.rows[vectors.rows >= 0]
        axes = np.eye(len(vectors.centre), dtype=np.float32)
        unit = np.stack([vectors.cosines(axis, rows) for axis in axes], axis=1)
        return [event for _, event in memory.events()], unit


def copies(events: list[Event], passages: int) -> Iterator[Event]:
    """Each round after the first has its lines shuffled and marked, so that none is a duplicate."""
    choose = random.Random(0)
    for round in count():
        for event in events:
            if round:
                lines = event.text.split("\n")
                choose.shuffle(lines)
                text = "\n".join([*lines, f"copy{round}"])
                event = replace(event, session=f"{event.session}-{round}", text=text)
            yield event
            if (passages := passages - len(cut(event))) <= 0:
                return


def noisy(vectors: Array, positions: Array, seed: int) -> Array:
    rows = vectors[positions % len(vectors)]
    rows = rows + np.random.default_rng(seed).normal(0, _NOISE, rows.shape).astype(np.float32)
    unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit


def build(store: Path, events: list[Event], vectors: Array, passages: int) -> None:
    with Memory.open(store, "bench") as memory:
        made = copies(events, passages)
        while batch := [event for _, event in zip(range(5000), made, strict=False)]:
            memory.add(batch)
        indexes = memory._parts.index.current()
        assert indexes.vectors is not None
        waiting = np.sort(pending(indexes))
        for start in range(0, len(waiting), 50_000):
            some = waiting[start : start + 50_000]
            indexes.vectors.append(
                some, packed(noisy(vectors, start + np.arange(len(some)), start))
            )


def queries(events: list[Event], number: int, seed: int = 0) -> list[str]:
    """Sixteen words of what people and the assistant said. No two are the same."""
    said = (event.text.split() for event in events if event.role != "tool" and not event.tool)
    found = sorted({" ".join(words[:_QUERY_WORDS]) for words in said if len(words) >= _QUERY_WORDS})
    return random.Random(seed).sample(found, number)


def timed(call: Callable[[str], object], given: Iterable[str]) -> list[float]:
    """Milliseconds."""
    times = []
    for each in given:
        started = time.perf_counter()
        call(each)
        times.append((time.perf_counter() - started) * 1000)
    return times


def summary(times: list[float]) -> str:
    return ", ".join(f"p{n} {np.percentile(times, n):.1f} ms" for n in (50, 95))


def private_megabytes(pid: int) -> int:
    """Without mapped files, which the system takes back when it needs the room. For Linux."""
    memory = psutil.Process(pid).memory_info()
    return int(memory.rss - memory.shared) >> 20
