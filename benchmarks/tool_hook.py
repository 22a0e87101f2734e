"""Time the hook that runs after a call, beside starting Python. See docs/performance.md."""

import json
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tailrecall import Memory
from tailrecall.base import client
from tailrecall.service import process

PROJECT = "/srv/project"
CALLS = 300


def milliseconds(command: list[str], given: bytes) -> float:
    started = time.perf_counter()
    subprocess.run(command, input=given, capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000


def inputs(memory: Memory) -> list[bytes]:
    """The history's latest calls, as Claude Code would hand them to a new session's hook."""
    found = []
    for session in memory.sessions():
        for each in (o for turn in memory.turns(session.session) for o in turn.operations):
            if each.result and each.call.tool in ("Bash", "Read", "Edit", "Write"):
                argument = "command" if each.call.tool == "Bash" else "file_path"
                payload = {
                    "hook_event_name": "PostToolUseFailure" if each.failed else "PostToolUse",
                    "session_id": "new",
                    "cwd": PROJECT,
                    "tool_name": each.call.tool,
                    "tool_input": {argument: each.call.target},
                    "error" if each.failed else "tool_response": each.result.text,
                }
                found.append(json.dumps(payload).encode())
        if len(found) >= CALLS:
            break
    return found[:CALLS]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    with TemporaryDirectory() as store:
        Path(store, "settings.toml").write_text('model = ""\n')
        with Memory.open(store, PROJECT) as memory:
            memory.ingest(parser.parse_args().logs)
            memory.index()
            memory.notes.distil()
            calls = inputs(memory)
        client.call(store, "fixes", {"workspace": PROJECT}, 120)
        time.sleep(10)  # for the service's first round of background work
        hook = [*client.own_command(), "hook", "claude-code", "--store", store]
        bare = [sys.executable, "-P", "-c", "pass"]
        times = np.array([[milliseconds(c, each) for c in (bare, hook)] for each in calls])
        problems = Path(store, "hooks.log").exists()
        process.stop(store)
    for share in (50, 95):
        python, whole = np.percentile(times, share, axis=0)
        print(f"p{share}: Python {python:.1f} ms, hook {whole:.1f} ms, {whole - python:+.1f} ms")
    print("some hooks failed" if problems else "no hook failed")


if __name__ == "__main__":
    main()
