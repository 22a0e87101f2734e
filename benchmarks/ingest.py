"""Ingest beside a bare JSON pass, the store's size, and embedding beside the peer's."""

import os
import random
import re
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import peers
from tailrecall import Memory
from tailrecall_indexers.text.highlighting import highlights
from tailrecall_indexers.text.passages import cut

_BARE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try: json.loads(line)
        except ValueError: pass
"""
_SAMPLE = 300


def process(*arguments: object) -> tuple[float, int]:
    """Seconds, and the peak of resident megabytes."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return round(time.perf_counter() - started, 2), usage.ru_maxrss >> 10


def ingest(logs: Path, store: Path) -> tuple[float, int]:
    return process(
        "-m", "tailrecall", "ingest", logs, "--no-embed", "--store", store, "--workspace", "bench"
    )


def tenfold(logs: Path, folder: Path) -> Path:
    folder.mkdir()
    for path in logs.rglob("*.jsonl"):
        for n in range(10):
            text = re.sub(rb'("sessionId": ?")', rb"\g<1>%d-" % n, path.read_bytes())
            (folder / f"{n}-{path.name}").write_bytes(text)
    return folder


def embedding(store: Path) -> None:
    """Both sides embed the same sample of highlights."""
    with Memory.open(store, "bench") as memory:
        events = (event for _, event in memory.events())
        texts = {highlight.text for e in events for highlight in highlights(e, cut(e)).values()}
        sample = random.Random(0).sample(sorted(texts), _SAMPLE)
        ours, theirs = memory._store.vectors.embedder().documents, peers.model().encode
        for name, embed in (("tailrecall", ours), ("the peer", theirs)):
            embed(sample[:4])
            started = time.perf_counter()
            embed(sample)
            print(f"{name}: {_SAMPLE / (time.perf_counter() - started):.0f} highlights a second")


def disk(store: Path, vectors: bool) -> None:
    with Memory.open(store, "bench") as memory:
        text = sum(len(event.text.encode()) for _, event in memory.events())
        if vectors:
            memory.embed()
    parts = {
        p.name: sum(f.stat().st_size for f in [p, *p.rglob("*")] if f.is_file())
        for p in store.iterdir()
    }
    sizes = {name: round(size / 1e6, 1) for name, size in parts.items() if size > 1e5}
    print(f"disk: {sizes} MB, {sum(parts.values()) / text:.2f}× the text's {text / 1e6:.1f} MB")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--disk-with-vectors", action="store_true", help="embeds every highlight")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print("json.loads (s, MB):", min(process("-c", _BARE, args.logs) for _ in range(3)))
        print("ingest:", min(ingest(args.logs, folder / f"store{n}") for n in range(3)))
        print("ten times the data:", ingest(tenfold(args.logs, folder / "logs"), folder / "large"))
        embedding(folder / "store0")
        disk(folder / "store0", args.disk_with_vectors)


if __name__ == "__main__":
    main()
