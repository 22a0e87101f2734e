"""Index on another core while a long ingest goes on reading."""

import gc
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Self

from tailrecall_indexers.core.errors import TailrecallError
from tailrecall_indexers.index.vector_store import ModelChoice
from tailrecall_indexers.intake.store import Store
from tailrecall_indexers.text.redaction import Redactor

_WORTH_A_PROCESS = 1000  # events


class IndexingAhead:
    """Starts a helper process that indexes new events once an ingest has written enough of them.

    Nothing depends on the helper finishing: the next reader of the index does whatever is left.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._events = store, 0
        self._helper: subprocess.Popen[bytes] | None = None

    def written(self, workspace: str, events: int) -> None:
        self._events += events
        if self._helper is None and self._events >= _WORTH_A_PROCESS and (os.cpu_count() or 1) > 1:
            command = [sys.executable, "-E", "-P", "-c", f"import {__name__} as m; m.follow()"]
            self._helper = subprocess.Popen(command, 0, stdin=subprocess.PIPE)
            # The URL may hold a password, so it is not put on the command line.
            self._tell([str(self._store.folder), self._store.url])
        if events:
            self._tell(workspace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._helper:
            if failure:
                self._helper.kill()
            self._helper.communicate()

    def _tell(self, value: object) -> None:
        if self._helper and self._helper.stdin:
            with suppress(OSError):
                self._helper.stdin.write(f"{json.dumps(value)}\n".encode())


def follow() -> None:
    """Run the helper process, which indexes workspaces until its standard input closes.

    The first line of input gives the store's folder and URL. Each later line names a workspace
    that has new events.
    """
    gc.set_threshold(100_000)  # indexing makes many objects, and no cycles
    folder, url = json.loads(sys.stdin.readline())
    names = SimpleQueue[str]()

    def listen() -> None:
        for line in sys.stdin:
            names.put(json.loads(line))
        names.put("")

    threading.Thread(target=listen, daemon=True).start()
    # The parent process meets the same error or interrupt, and reports it.
    with suppress(TailrecallError, KeyboardInterrupt):
        store = Store(Path(folder), ModelChoice(""), Redactor(), url=url)
        for name in iter(names.get, ""):
            store.index_manager(name).current()
    os._exit(0)  # the listener may still hold standard input
