"""The work behind the replies: indexing, embedding, learning, and picking up what was missed."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from tailrecall.hosts.installed import missed_logs
from tailrecall.memory import Memory
from tailrecall_indexers.core import TailrecallError
from tailrecall_indexers.index import indexed_workspaces

log = logging.getLogger("tailrecall")

_SURVEY_SECONDS = 60
_FOLLOW_SECONDS = 2
_RETRY_SECONDS = 300


class Worker:
    """A background thread that runs `job(name)` for each name passed to `ask`.

    If a name is asked for several times while it is waiting, the job runs only once for it.
    """

    def __init__(self, name: str, job: Callable[[str], object], pause: float, nice: bool) -> None:
        self.busy = False
        self._name, self._job, self._pause, self._nice = name, job, pause, nice
        self._waiting: dict[str, None] = {}
        self._not_before: dict[str, float] = {}
        self._wake = threading.Event()

    def ask(self, name: str) -> None:
        self._waiting[name] = None
        self._wake.set()

    def retry(self) -> None:
        self._not_before.clear()

    def start(self) -> None:
        threading.Thread(target=self._run, name=self._name, daemon=True).start()

    def _run(self) -> None:
        if self._nice and sys.platform == "linux":  # elsewhere this would slow the whole process
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)
        while self._wake.wait():
            time.sleep(self._pause)
            self._wake.clear()
            for name in list(self._waiting):
                del self._waiting[name]
                if self._not_before.get(name, 0) < time.monotonic():
                    self._attempt(name)

    def _attempt(self, name: str) -> None:
        self.busy = True
        try:
            self._job(name)
        except Exception as error:  # the thread must outlive any one job
            expected = isinstance(error, TailrecallError | OSError)
            log.warning("%s %s failed: %s", self._name, name, error, exc_info=not expected)
            delay = _RETRY_SECONDS if self._nice else 0
            self._not_before[name] = time.monotonic() + delay
        finally:
            self.busy = False


class Background:
    def __init__(self, memory: Callable[[], Memory], folder: Path) -> None:
        self._memory, self._folder = memory, folder
        self._ending: set[str] = set()  # workspaces in which a session has just ended
        self.ended: set[str] = set()  # the sessions that have ended while this service ran
        self._surveyed = self._followed = 0.0
        self._indexer = Worker("indexing", self._index, 0.25, nice=False)
        self._embedder = Worker("embedding", self._embed, 0.5, nice=True)
        self._distiller = Worker("distilling", self._distil, 0.5, nice=True)
        self._learner = Worker("learning", self._learn, 1.5, nice=True)
        self._reader = Worker("reading", self._read, 1.0, nice=False)
        self._workers = self._indexer, self._embedder, self._distiller, self._learner, self._reader

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self._workers)

    def start(self) -> None:
        for worker in self._workers:
            worker.start()

    def written(self, workspace: str, *, ended: str | None = None) -> None:
        """Schedule the work that follows a write. `ended` names a session that just ended."""
        if ended:
            self._ending.add(workspace)
            self.ended.add(ended)
        self._indexer.ask(workspace)

    def read_again(self, path: str) -> None:
        """Read the log again shortly, since a host may write to it only after its hook has run."""
        self._reader.ask(path)

    def survey(self) -> None:
        """Look at everything again soon, as after a change of settings."""
        self._surveyed = 0.0
        for worker in self._workers:
            worker.retry()

    def tick(self, *, shared: bool) -> None:
        now = time.monotonic()
        if not self._surveyed or now - self._surveyed > _SURVEY_SECONDS:
            self._surveyed = now
            self._reader.ask("")
        if shared and now - self._followed > _FOLLOW_SECONDS:
            self._followed = now
            for name in indexed_workspaces(self._folder):
                self._indexer.ask(name)

    def _read(self, path: str) -> None:
        memory = self._memory()
        report = memory.ingest([path] if path else missed_logs(self._folder))
        changed = [name for name, added in report.workspaces.items() if added]
        for name in changed if path else {*changed, *indexed_workspaces(self._folder)}:
            self.written(name)

    def _index(self, workspace: str) -> None:
        (memory := self._memory().using(workspace)).index()
        memory.prepare()
        memory.warm()  # the model may have been fetched since the service started
        self._embedder.ask(workspace)
        self._distiller.ask(workspace)

    def _embed(self, workspace: str) -> None:
        memory = self._memory()

        def still_wanted(done: int, total: int) -> None:
            if self._memory() is not memory:
                raise TailrecallError("the settings changed")

        try:
            memory.using(workspace).embed(still_wanted, background=True)
        except TailrecallError:
            if self._memory() is memory:
                raise

    def _distil(self, workspace: str) -> None:
        memory = self._memory().using(workspace, actor="distillation")
        ended = workspace in self._ending
        self._ending.discard(workspace)
        if memory.notes.notice_rules(1 if ended else memory.settings.distillation.after):
            self.written(workspace)
        if memory.settings.distillation.has_a_model:
            self._learner.ask(workspace)

    def _learn(self, workspace: str) -> None:
        writer = self._memory().using(workspace, actor="distillation").notes.writer
        for session in filter(writer.can_write, writer.due(self.ended)):
            self.ended.discard(session)  # if it is resumed, it has to end or go quiet again
            writer.write(session)
            self.written(workspace)
