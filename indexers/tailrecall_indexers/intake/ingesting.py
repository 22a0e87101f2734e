"""Take log files into the ledger, a bounded batch at a time."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import Event, storable
from tailrecall_indexers.intake.batches import Batch
from tailrecall_indexers.intake.forks import apply_reverts
from tailrecall_indexers.intake.indexing_ahead import IndexingAhead
from tailrecall_indexers.intake.renaming import migrate_ids, with_stored_ids
from tailrecall_indexers.intake.routing import Router
from tailrecall_indexers.ledger import Ledger, cursors
from tailrecall_indexers.ledger.cursors import Skipped
from tailrecall_indexers.ledger.rows import Change, SessionFacts
from tailrecall_indexers.logs import database
from tailrecall_indexers.logs.codex import Codex
from tailrecall_indexers.logs.discovery import logs_under
from tailrecall_indexers.logs.log import READERS, Log, Reading, Source
from tailrecall_indexers.logs.reader import Rewind, Unknown
from tailrecall_indexers.logs.stream import Stream

_BATCH_CHARS = 2_000_000
_RECORD_CHARS = 500  # what a record costs in memory beside its text


@dataclass
class IngestReport:
    """What an ingest did. `errors` says, for each file that could not be read, why."""

    files: int = 0
    added: int = 0
    workspaces: dict[str, int] = field(default_factory=dict)  # events added to each
    skipped: list[Skipped] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)
    unknown: dict[str, int] = field(default_factory=dict)  # records, by a type that has no rule
    excluded: int = 0  # files of projects that the settings keep out


def ingest(router: Router, paths: Iterable[Path], *, index: bool = False) -> IngestReport:
    """With `index`, the workspaces' indexes are level with the ledger when this returns."""
    if not index:
        return _ingest(router, paths, None)
    with IndexingAhead(router.store) as ahead:
        report = _ingest(router, paths, ahead)
    for name in report.workspaces:
        router.store.follower(name).current()
    return report


def _ingest(router: Router, paths: Iterable[Path], ahead: IndexingAhead | None) -> IngestReport:
    report, waiting = IngestReport(), dict[Path, None]()
    for given in paths:
        files = logs_under(given) if given.is_dir() else [given]
        if not files:
            report.errors[str(given)] = (
                "the folder holds no .jsonl, .json or .zstd files, and no other log"
            )
        waiting |= dict.fromkeys(files)

    def take(path: Path) -> None:
        del waiting[path]
        try:
            if path.exists() and not path.is_file():
                raise InputError("not a regular file")
            if database.is_database(path) or database.is_database(path.parent):
                _take_sessions(router, path, report, ahead)
                return
            intake = _Intake(router, storable(str(path.resolve())), report, ahead)
            with path.open("rb") as file:
                log = Log(file, path, router.store.redact, intake.cursor)
                if (parent := log.copied_from()) and parent in waiting:
                    take(parent)
                _identify(router, log, path, is_new=not intake.cursor)
                intake.run(log)
            report.files += 1
        except InputError as error:
            report.errors[storable(str(path))] = str(error)
        except OSError as error:
            report.errors[storable(str(path))] = error.strerror or str(error)

    for path in (files_given := list(waiting)):
        if path in waiting:
            take(path)
    _keep_refusals(router, files_given, report)
    return report


def _identify(router: Router, log: Log, path: Path, *, is_new: bool) -> None:
    """Settle what a log may not give by itself: its session's name, and its events' ids."""
    if log.reader.named_by_file and is_new:
        log.rename(router.session_name(path, log.name))
    if log.reader.hashes_ids and not (log.resumed or log.unchanged):
        ledger = Ledger(router.store.database, router.default)
        migrate_ids(ledger, log.name, log.from_start(), router.store.redact)


def _keep_refusals(router: Router, files: Iterable[Path], report: IngestReport) -> None:
    """For `status` to tell, since the service reads logs with nobody watching."""
    store, workspace = router.store, "" if router.by_folder else router.default
    before = cursors.refused_logs(store.database, router.default)
    for path in files if before or report.errors else ():
        reason = report.errors.get(storable(str(path)))
        holds_something = os.path.isfile(path) and path.stat().st_size  # noqa: PTH113, never raises
        reason = store.redact(storable(reason)) if reason and holds_something else None
        if before.get(name := storable(os.path.realpath(path))) != reason:
            cursors.save_refusal(store.database, name, workspace, reason)


def _take_sessions(
    router: Router, path: Path, report: IngestReport, ahead: IndexingAhead | None
) -> None:
    """All of a database's sessions, or the one that the path names within it."""
    file, only = (path, None) if path.is_file() else (path.parent, path.name)
    prefix = storable(f"{file.resolve()}/")
    known = {} if only else router.cursors(prefix)  # one statement, for thousands of sessions
    with database.opened(file) as connection:
        for session in database.sessions_in(connection, only):
            name = prefix + storable(session["id"])
            if name in known and known[name]["stamp"] == database.stamp_of(session):
                report.workspaces.setdefault(router.placed(known[name]), 0)
                continue
            intake = _Intake(router, name, report, ahead)
            intake.run(database.SessionLog(connection, session, router.store.redact, intake.cursor))
    report.files += 1


def ingest_records(
    router: Router, format: str, name: str, start: int, records: Sequence[Any]
) -> int:
    """Take a live log's records from number `start` on, and return how many are now in."""
    if format not in READERS:
        raise InputError(f"format must be one of {', '.join(sorted(READERS))}")
    intake = _Intake(router, storable(f"{format} session {name}"), IngestReport())
    stream = Stream(format, start, records, router.store.redact, intake.cursor)
    return stream.position.line if intake.run(stream) else start + len(records)


class _Intake:
    """One log's way in. Events and the cursor past them commit together."""

    def __init__(
        self, router: Router, name: str, report: IngestReport, ahead: IndexingAhead | None = None
    ) -> None:
        self._ahead = ahead
        self._router, self._store, self._name, self._report = router, router.store, name, report
        self.cursor = router.cursor(name)
        self._readings: list[Reading] = []
        self._flushed_line = 0
        self._branch: str | None = None

    def run(self, log: Source) -> bool:
        """False if the log is of an excluded project."""
        if log.unchanged:
            self._report.workspaces.setdefault(self._workspace(log), 0)
            return True
        self._flushed_line, size, events, checked = log.position.line, 0, 0, False
        for reading in log:
            self._note(reading)
            if log.reader.state.folder and not checked:
                if self._is_excluded(log):
                    return False
                checked = True
            texts = [len(item.text) for item in reading.items if isinstance(item, Event)]
            events += len(texts)
            size += _RECORD_CHARS + sum(texts)
            if size >= _BATCH_CHARS and (events or log.resumed):
                self._flush(log, finished=False)
                size = 0
        if not checked and self._is_excluded(log):
            return False
        odd = next((reading for reading in self._readings if reading.problem), None)
        if odd and not (events or log.resumed):
            cause = f"line {odd.line}: {odd.problem}"
            raise InputError(f"read as {log.reader.format}, it yields no events ({cause})")
        # A fork or a revert with no prompt yet still says what its model has in view.
        items = (item for reading in self._readings for item in reading.items)
        if events or log.resumed or any(isinstance(item, Change | Rewind) for item in items):
            self._flush(log, finished=True)
        return True

    def _note(self, reading: Reading) -> None:
        self._readings.append(reading)
        for item in reading.items:
            if isinstance(item, SessionFacts):
                self._branch = self._branch or item.branch
            elif isinstance(item, Unknown):
                kind = self._store.redact(storable(item.kind))
                self._report.unknown[kind] = self._report.unknown.get(kind, 0) + 1

    def _workspace(self, log: Source) -> str:
        return self._router.workspace(log.reader.state, self._branch, self.cursor)

    def _is_excluded(self, log: Source) -> bool:
        router = self._router
        if not (
            router.exclude and router.excludes(log.reader.state, self._branch, self._workspace(log))
        ):
            return False
        self._report.excluded += 1
        return True

    def _flush(self, log: Source, *, finished: bool) -> None:
        workspace, routed = self._workspace(log), self._router.routes(log.reader.state)
        ledger, readings = Ledger(self._store.database, workspace), self._readings
        readings = with_stored_ids(ledger, readings) if log.reader.hashes_ids else readings
        batch = Batch(readings, self._store.redact)
        with ledger.writing() as writer:
            before, connection = writer.heads.events, writer.connection
            problems = batch.write(ledger, writer, log.reader, is_from_start=log.is_from_start)
            skipped = [Skipped(self._name, *each) for each in sorted(problems)]
            cursors.save_skipped(connection, self._name, workspace, self._flushed_line, skipped)
            if cursor := log.cursor(finished=finished):
                self.cursor = cursor | ({"workspace": workspace} if routed else {})
                cursors.save_cursor(
                    connection, self._name, "" if routed else workspace, self.cursor
                )
        if log.reader.format == Codex.format:
            apply_reverts(ledger, storable(log.reader.state.session))
        added, report = writer.heads.events - before, self._report
        report.added += added
        report.workspaces[workspace] = report.workspaces.get(workspace, 0) + added
        report.skipped += skipped
        if self._ahead:
            self._ahead.written(workspace, added)
        self._flushed_line = self._readings[-1].line if self._readings else self._flushed_line
        self._readings.clear()
