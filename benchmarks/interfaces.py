"""Each everyday feature, through each interface, on one history. Prints median milliseconds."""

import subprocess
import time
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks import corpus
from benchmarks.browser import open_page
from benchmarks.corpus import PROJECT
from tailrecall import Memory
from tailrecall.api.table import OPERATIONS
from tailrecall.base import client
from tailrecall.service import process

Inputs = dict[str, list[dict[str, Any]]]
Interface = Callable[[str, dict[str, Any]], object]

_SAMPLES, _COLD_SAMPLES = 7, 3
_LOOKED_UP = ("sessions", "digest", "edits", "fixes")
_VIEWS = {"recall": "recall", "sessions": "sessions", "fixes": "fixes", "notes": "notes"}
_VIEWS |= {"status": "status", "edits": "files", "digest": "sessions"}


def inputs(memory: Memory) -> Inputs:
    """For each operation, different arguments for each time that it is called."""
    events = list(memory.events())
    queries = corpus.queries([event for _, event in events], _SAMPLES)
    found = {
        "recall": [{"query": query} for query in queries],
        "search": [{"query": query} for query in queries],
        "read": [{"ref": ref} for ref, _ in events[:: len(events) // _SAMPLES]],
        "sessions": [{"query": " ".join(query.split()[:5])} for query in queries],
        "digest": [{"session": session.session} for session in memory.sessions()],
        "edits": [{"path": path} for path in memory.edited_files()],
        "grep": [{"pattern": max(query.split(), key=len)} for query in queries],
        "remember": [{"text": f"Remember this: {query}"} for query in queries],
    }
    return found | {name: [{}] * _SAMPLES for name in ("fixes", "notes", "status")}


def column(call: Interface, given: Inputs, samples: int = _SAMPLES) -> dict[str, int]:
    """An interface that lacks an operation returns NotImplemented."""
    found = {}
    for name, arguments in given.items():
        times = []
        for each in arguments[:samples]:
            started = time.perf_counter()
            result = call(name, each)
            elapsed = (time.perf_counter() - started) * 1000
            times.append(result if isinstance(result, float) else elapsed)
        if result is not NotImplemented:
            found[name] = round(median(times))
    return found


def by_command(store: Path, name: str, arguments: dict[str, Any]) -> None:
    options = ["--store", str(store), "--workspace", PROJECT]
    command = [*client.own_command(), name, *options, "--", *arguments.values()]
    subprocess.run(command if arguments else command[:-1], capture_output=True, check=True)


def by_mcp(store: Path, given: Inputs) -> dict[str, int]:
    words = [*client.own_command(), "mcp", "--store", str(store), "--workspace", PROJECT]
    server = StdioServerParameters(command=words[0], args=words[1:])
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as mcp,
    ):

        def call(name: str, arguments: dict[str, Any]) -> object:
            if name in _LOOKED_UP:
                name, arguments = "lookup", {"what": name, "about": "".join(arguments.values())}
            if name in ("search", "grep", "status"):
                return NotImplemented
            result = portal.call(mcp.call_tool, name, arguments)
            assert not result.is_error, result
            return result

        return column(call, given)


def by_page(store: Path, given: Inputs) -> dict[str, int]:
    with open_page(store) as show:

        def call(name: str, arguments: dict[str, Any]) -> object:
            if name not in _VIEWS:
                return NotImplemented
            show("notes" if name == "status" else "status")  # a view on show is not loaded again
            return show(
                _VIEWS[name], **{"q" if k == "query" else k: v for k, v in arguments.items()}
            )

        return column(call, given, _COLD_SAMPLES)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    parser.add_argument("--vectors", action="store_true", help="default: words alone")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        corpus.archive(store := Path(scratch), [args.history], vectors=args.vectors)
        with Memory.open(store, PROJECT) as memory:
            given = inputs(memory)
            print("Python", column(lambda n, a: OPERATIONS[n].run(memory, **a), given), flush=True)
        print("a command alone", column(partial(by_command, store), given, _COLD_SAMPLES))
        try:
            service = client.connect(store, 60)
            time.sleep(8)  # for its first round of background work
            print("HTTP", column(lambda n, a: service.call(n, a | {"workspace": PROJECT}), given))
            served = column(partial(by_command, store), given, _COLD_SAMPLES)
            print("a command with the service", served)
            print("MCP", by_mcp(store, given))
            print("the page", by_page(store, given))
        finally:
            process.stop(store)


if __name__ == "__main__":
    main()
