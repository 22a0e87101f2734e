"""`tailrecall hook HOST`. Whatever goes wrong, it exits in time with status 0, so the host goes on.

This runs before every prompt and after calls of tools, so until something goes wrong it imports
only what is built into Python. The service parses the input and writes the output.
"""

import _thread
import os
import sys
import time

from tailrecall.base.wire import OwnService
from tailrecall.hosts.known import NAMES

LOG = "hooks.log"
_PATIENCE = 1.2
_PATIENCE_AT_END = 0.7  # Codex gives this hook one second
_PATIENCE_AT_CALL = 0.5
_REPLY_SECONDS = 0.1
_MAX_BYTES = 30 << 20


class _Hook:
    def __init__(self, argv: list[str]) -> None:
        self.started, self.patience = time.time(), _PATIENCE
        self.output = b""
        self.problem: str | None = "no answer in time; the batch is picked up later from the log"
        self.done = _thread.allocate_lock()
        self.store: str | None = None
        self.words: list[str] = []
        # This avoids argparse, which exits with status 2 on a flag that it does not know. That
        # status makes the host block the user's prompt.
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
            payload = sys.stdin.buffer.read(_MAX_BYTES)
            # Within any other string of the JSON, these quotation marks would be escaped.
            if b'"SessionEnd"' in payload:
                self.patience = _PATIENCE_AT_END
            elif b'"tool_name"' in payload:
                self.patience = _PATIENCE_AT_CALL
            deadline = self.started + self.patience - _REPLY_SECONDS
            status, reply = self._post(f"/v1/hook/{host}?deadline={deadline}", payload)
            self.output = reply if status == 200 else b""
            self.problem = None if status == 200 else reply.decode(errors="replace")
        except StopIteration:
            self.problem = f"HOST must be one of {', '.join(NAMES)}"
        except Exception as error:
            self.problem = f"{type(error).__name__}: {error}"
        finally:
            self.done.release()

    def _post(self, path: str, payload: bytes) -> tuple[int, bytes]:
        try:
            if not (service := OwnService(self._folder())).outdated:
                return service.post(path, payload)
        except ConnectionRefusedError:
            pass
        from tailrecall.base import client

        return client.connect(self.store, self.patience).post(path, payload)

    def _folder(self) -> str:
        if self.store and os.path.isabs(self.store):  # noqa: PTH117 (as `install` writes it)
            return self.store
        from tailrecall.base.locations import store_folder

        return str(store_folder(self.store))

    def log(self, message: str) -> None:
        from tailrecall.base.locations import open_log, store_folder

        line = f"{time.strftime('%Y-%m-%dT%H:%M:%S')} hook: {message}"
        try:
            folder = store_folder(self.store)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open_log(folder / LOG) as file:
                print(line, file=file)
        except (OSError, ValueError):
            print(line, file=sys.stderr, flush=True)


def run(argv: list[str]) -> None:
    try:
        hook = _Hook(argv)
        # The work runs in a thread, so that even a standard input that never ends cannot block the
        # host.
        hook.done.acquire()
        _thread.start_new_thread(hook.work, ())
        while not hook.done.acquire(timeout=0.02) and time.time() < hook.started + hook.patience:
            pass
        if hook.problem:
            hook.log(hook.problem)
        elif hook.output:
            sys.stdout.buffer.write(hook.output + b"\n")
            sys.stdout.flush()
    finally:
        os._exit(0)
