"""Each hook as the process that a host starts, beside starting Python.

The history's last sessions are kept out of the store, and then played: their transcripts grow turn
by turn, as Claude Code writes them.
"""

import json
import re
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import corpus
from benchmarks.browser import open_page
from tailrecall import Memory
from tailrecall.base import client
from tailrecall.service import process

_PLAYED = 12  # sessions
_MOST_CALLS = 100
_FOLDER = re.compile(rb'"cwd": ?"[^"]*"')


class Hooks:
    """Runs hooks, and keeps for each kind how much longer it took than a bare Python."""

    def __init__(self, store: Path) -> None:
        self.store = store
        self.extra = defaultdict[str, list[float]](list)

    def run(self, kind: str, event: str, **fields: object) -> bytes:
        hook = [*client.own_command(), "hook", "claude-code", "--store", str(self.store)]
        given = json.dumps({"hook_event_name": event, "cwd": corpus.PROJECT, **fields}).encode()
        started = time.perf_counter()
        subprocess.run([sys.executable, "-P", "-c", "pass"], input=given, check=True)
        between = time.perf_counter()
        output = subprocess.run(hook, input=given, capture_output=True, check=True).stdout
        self.extra[kind].append((time.perf_counter() - 2 * between + started) * 1000)
        return output

    def play(self, log: Path, label: str, *, stops: bool) -> None:
        """Without `stops`, a prompt's hook has the whole of the previous turn to archive."""
        transcript = self.store / "transcripts" / log.name
        transcript.parent.mkdir(exist_ok=True)
        fields = {"session_id": session_of(log), "transcript_path": str(transcript)}
        self.run("a session's start", "SessionStart", source="startup", **fields)
        for lines, prompt in _turns(log):
            with transcript.open("ab") as file:
                file.write(lines)
            if stops:
                self.run("a turn's end", "Stop", **fields)
                time.sleep(0.5)  # the person reads and types
            self.run(label, "UserPromptSubmit", prompt=prompt, **fields)

    def repeat_calls(self, memory: Memory) -> None:
        turns = (turn for session in memory.sessions() for turn in memory.turns(session.session))
        for call, result, failed in (
            (o.call, o.result, o.failed) for t in turns for o in t.operations
        ):
            if not result or call.tool not in ("Bash", "Read", "Edit", "Write"):
                continue
            argument = {"command" if call.tool == "Bash" else "file_path": call.target}
            fields = {"session_id": "new", "tool_name": call.tool, "tool_input": argument}
            if call.tool == "Bash":
                self.run("before a call", "PreToolUse", **fields)
            fields["error" if failed else "tool_response"] = result.text
            self.run("after a call", "PostToolUseFailure" if failed else "PostToolUse", **fields)
            if len(self.extra["after a call"]) >= _MOST_CALLS:
                return


def session_of(log: Path) -> str:
    records = map(json.loads, log.read_bytes().splitlines())
    return next(str(record["sessionId"]) for record in records if "sessionId" in record)


def _turns(log: Path) -> Iterator[tuple[bytes, str]]:
    """Each typed prompt, with the lines that were written since the one before."""
    written = b""
    for line in log.open("rb"):
        record = json.loads(line)
        said = record.get("message", {}).get("content") if record.get("type") == "user" else None
        if isinstance(said, str) and not record.get("isMeta") and not said.startswith("<"):
            yield written, said
            written = b""
        written += _FOLDER.sub(f'"cwd":"{corpus.PROJECT}"'.encode(), line)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path, help="a folder of Claude Code's logs")
    parser.add_argument("--vectors", action="store_true", help="default: words alone")
    args = parser.parse_args()
    logs = sorted(args.history.glob("*.jsonl"))
    prompted = [log for log in logs[-4 * _PLAYED :] if len(list(_turns(log))) > 2][-_PLAYED:]
    with TemporaryDirectory() as scratch:
        hooks = Hooks(store := Path(scratch))
        corpus.archive(store, [log for log in logs if log not in prompted], vectors=args.vectors)
        try:
            hooks.run("the start that starts the service", "SessionStart", session_id="first")
            first = {"session_id": "first", "prompt": next(_turns(prompted[0]))[1]}
            answered = hooks.run("the prompt straight after it", "UserPromptSubmit", **first)
            print("the first prompt got", "a pack" if answered else "nothing")
            time.sleep(5)  # for the service's first round of background work
            with Memory.open(store, corpus.PROJECT) as memory:
                hooks.repeat_calls(memory)
            for log in prompted[::3]:
                hooks.play(log, "a prompt, after the turn's end was archived", stops=True)
            for label, watched, some in (
                ("a prompt, with a whole turn to archive", False, prompted[1::3]),
                ("the same, with the session open in the page", True, prompted[2::3]),
            ):
                with open_page(store) if watched else nullcontext() as show:
                    for log in some:
                        if show:
                            show("sessions", session=session_of(log))
                        hooks.play(log, label, stops=False)
        finally:
            process.stop(store)
        problems = store / "hooks.log"
        print(problems.read_text() if problems.exists() else "no hook failed")
    for kind, extra in hooks.extra.items():
        print(
            f"{kind}: {len(extra)} times, ms more than Python",
            np.percentile(extra, (50, 95)).round(),
        )


if __name__ == "__main__":
    main()
