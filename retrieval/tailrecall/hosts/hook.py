"""`tailrecall hook HOST`. Whatever goes wrong, the prompt goes through: exit status 0, in time.

Only the standard library is imported, since this runs before every prompt.
"""

import json
import os
import sys
import threading
import time

from tailrecall.base import client
from tailrecall.base.locations import store_folder
from tailrecall.hosts.known import NAMES

LOG = "hooks.log"
_PATIENCE = 1.2
_PATIENCE_AT_END = 0.7  # Codex gives this hook one second
_REPLY_SECONDS = 0.1
_MAX_BYTES = 30 << 20


class _Hook:
    def __init__(self, argv: list[str]) -> None:
        self.started, self.patience = time.time(), _PATIENCE
        self.output = ""
        self.problem: str | None = "no answer in time; the batch is picked up later from the log"
        self.store: str | None = None
        self.words: list[str] = []
        # Not argparse: it exits with 2 on a stale flag, and 2 blocks the user's prompt.
        rest = iter(argv)
        for word in rest:
            if word.partition("=")[0] == "--store":
                self.store = word.partition("=")[2] or next(rest, None)
            elif word != "hook":
                self.words.append(word)

    def work(self) -> None:
        try:
            host = next(word for word in self.words if word in NAMES)
            if unknown := [word for word in self.words if word != host]:
                self.log(f"ignoring {' '.join(unknown)}")
            text = sys.stdin.buffer.read(_MAX_BYTES).decode("utf-8-sig", "replace")
            payload = json.loads(text, strict=False)
            if payload["hook_event_name"] == "SessionEnd":
                self.patience = _PATIENCE_AT_END
            deadline = self.started + self.patience - _REPLY_SECONDS
            body = {"host": host, "payload": payload, "deadline": deadline}
            output = client.call(self.store, "hook", body, self.patience)["output"]
            self.output, self.problem = json.dumps(output) if output else "", None
        except StopIteration:
            self.problem = f"HOST must be one of {', '.join(NAMES)}"
        except Exception as error:
            self.problem = f"{type(error).__name__}: {error}"

    def log(self, message: str) -> None:
        line = f"{time.strftime('%Y-%m-%dT%H:%M:%S')} hook: {message}"
        try:
            folder = store_folder(self.store)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with client.open_log(folder / LOG) as file:
                print(line, file=file)
        except (OSError, ValueError):
            print(line, file=sys.stderr, flush=True)


def run(argv: list[str]) -> None:
    try:
        hook = _Hook(argv)
        # In a thread, so that even a standard input that never ends cannot hold the prompt.
        worker = threading.Thread(target=hook.work, daemon=True)
        worker.start()
        while worker.is_alive() and time.time() < hook.started + hook.patience:
            worker.join(0.02)
        if hook.problem:
            hook.log(hook.problem)
        elif hook.output:
            print(hook.output, flush=True)
    finally:
        os._exit(0)
