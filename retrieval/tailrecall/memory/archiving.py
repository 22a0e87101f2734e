"""The methods of `Memory` that archive events, index them, and report how far that has come."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tailrecall.memory import maintenance
from tailrecall.memory.handle import Handle, PathLike
from tailrecall.session import recording
from tailrecall_indexers import IngestReport, ingest, ingest_records
from tailrecall_indexers.core import Event, InputError
from tailrecall_indexers.index import rebuild_index
from tailrecall_indexers.intake import Router, ingest_checkpoints


class Archiving(Handle):
    def add(self, events: Iterable[Event]) -> int:
        """Archive the events, either all of them or none, and return how many were new."""
        return recording.add(self._space, events, self._store.redact)

    def ingest(
        self, paths: PathLike | Iterable[PathLike], *, route: bool = False, index: bool = False
    ) -> IngestReport:
        """Archive log files, or folders of them. One bad file does not stop the others.

        With `route`, or if the scope is the store, each log goes to the workspace of the folder
        that the log records. With `index`, events are indexed on another core while they are
        archived, instead of at the next search.
        """
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        files = (Path(path).expanduser() for path in given)
        report = ingest(self._router(by_folder=route or self.scope == "store"), files, index=index)
        if report.ties:  # the logs tie notes to their sessions, which may have been purged
            for name in report.workspaces:
                self.using(name)._parts.forgetter.finish_all_purges()
        return report

    def ingest_checkpoints(self, repository: PathLike) -> IngestReport:
        """Archive the sessions that the tool Entire has committed to a git repository.

        The repository is only read. The sessions count as evidence, but a rule found in them
        applies only after a person accepts it. They go to the repository's workspace if the scope
        is the store, and otherwise to this workspace.
        """
        folder = Path(repository).expanduser().absolute()
        if self.excludes(folder):
            raise InputError(f"{folder} is excluded in the settings")
        memory = self.using(self.workspace_for(folder)) if self.scope == "store" else self
        return ingest_checkpoints(memory._router(by_folder=False), folder)

    def follow(self, format: str, log: str, start: int, records: Sequence[Any]) -> int:
        """Archive records of a log that is still being written.

        `start` is the number of the first of `records` in the log. Returns the number of the record
        that the caller should send next.
        """
        return ingest_records(self._router(by_folder=False), format, log, start, records)

    def embed(
        self, progress: maintenance.Progress | None = None, *, background: bool = False
    ) -> int:
        """Compute the vector of every highlight that lacks one, and return how many there were.

        The model is downloaded on first use. `progress(done, total)` is called as work is saved.
        With `background`, all the work is done on the calling thread.
        """
        return maintenance.embed(
            self._store.vectors, self._parts.index, progress, background=background
        )

    def index(self, *, rebuild: bool = False) -> int:
        """Index new events now instead of at the next search, and return the index's event count.

        With `rebuild`, the index is built again from the ledger and the stored vectors.
        """
        if rebuild:
            return rebuild_index(self._store.vectors, self._parts.index)
        return len(self._parts.index.current().catalog.events)

    def warm(self) -> None:
        """Load the embedding model, if it is downloaded, so that the first search is quick."""
        if self._store.vectors.model():
            self._store.vectors.embedder()

    def prepare(self) -> None:
        """Compute in advance what `step` and `remind` need, so that they answer quickly."""
        self._parts.note_sync.fresh(self._space, quickly=True)
        self._parts.work.read(lambda snapshot: (snapshot.log, snapshot.fixes.recurring()))

    def status(self) -> maintenance.Status:
        """Return the store's counts, the progress of embedding, and the skipped records."""
        spent = self._parts.notebook.writer.spending()
        return maintenance.status(self._space, self._store, self._parts.note_sync, spent)

    def notice(self) -> str | None:
        """Return the reason why recall is using words alone, without vectors, or else None."""
        return maintenance.notice(self._store.vectors, self._parts.index)

    def verify(self) -> list[str]:
        """Check the whole ledger and every content hash, and list the faults."""
        return maintenance.verify(self._space)

    def ledger_version(self) -> tuple[int, int]:
        """Return the workspace's counts of events and changes, as a cheap check for new data."""
        version = self._space.ledger.version()
        return version.events, version.changes

    def _router(self, *, by_folder: bool) -> Router:
        return Router(self._store, self.workspace, by_folder, self.settings.exclude)
