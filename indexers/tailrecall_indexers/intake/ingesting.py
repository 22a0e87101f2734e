"""Take log files into the ledger, a bounded batch at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import Event, check_name, storable
from tailrecall_indexers.core.repositories import workspace_of
from tailrecall_indexers.intake.drafts import draft, fit_facts, sighting
from tailrecall_indexers.intake.store import Store
from tailrecall_indexers.ledger import Change, Draft, Ledger, Writer, cursors
from tailrecall_indexers.ledger.cursors import Skipped
from tailrecall_indexers.ledger.rows import SessionFacts
from tailrecall_indexers.logs.discovery import logs_under
from tailrecall_indexers.logs.log import READERS, Log, Reading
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


def ingest(store: Store, paths: Iterable[Path], workspace: str, *, route: bool) -> IngestReport:
    """With `route`, a log that records a folder goes to that folder's workspace instead."""
    report = IngestReport()
    for given in paths:
        files = logs_under(given) if given.is_dir() else [given]
        if not files:
            report.errors[str(given)] = "the folder holds no .jsonl, .json or .zstd files"
        for path in files:
            try:
                if path.exists() and not path.is_file():
                    raise InputError("not a regular file")
                intake = _Intake(store, storable(str(path.resolve())), workspace, route, report)
                with path.open("rb") as file:
                    intake.run(Log(file, path, store.redact, intake.cursor()))
                report.files += 1
            except InputError as error:
                report.errors[storable(str(path))] = str(error)
            except OSError as error:
                report.errors[storable(str(path))] = error.strerror or str(error)
    return report


def ingest_records(
    store: Store, format: str, name: str, start: int, records: Sequence[Any], workspace: str
) -> int:
    """Take a live log's records from number `start` on, and return how many are now in."""
    if format not in READERS:
        raise InputError(f"format must be one of {', '.join(sorted(READERS))}")
    name = storable(f"{format} session {name}")
    intake = _Intake(store, name, workspace, False, IngestReport())
    stream = Stream(format, start, records, store.redact, intake.cursor())
    intake.run(stream)
    return stream.position.line


class _Intake:
    """One log's way in. Events and the cursor past them commit together."""

    def __init__(
        self, store: Store, name: str, workspace: str, route: bool, report: IngestReport
    ) -> None:
        self._store, self._name, self._report = store, name, report
        self._fallback, self._route = workspace, route
        self._batch: list[Reading] = []
        self._flushed_line = 0

    def cursor(self) -> Any:
        database = self._store.database
        routed = self._route and cursors.load_cursor(database, self._name, "")
        return routed or cursors.load_cursor(database, self._name, self._fallback)

    def run(self, log: Log | Stream) -> None:
        if log.unchanged:
            self._report.workspaces.setdefault(self._workspace(log), 0)
            return
        self._flushed_line, size, events = log.position.line, 0, 0
        for reading in log:
            self._batch.append(reading)
            texts = [len(item.text) for item in reading.items if isinstance(item, Event)]
            events += len(texts)
            size += _RECORD_CHARS + sum(texts)
            if size >= _BATCH_CHARS and (events or log.resumed):
                self._flush(log, finished=False)
                size = 0
        if not (events or log.resumed):
            raise InputError(self._why_empty(log))
        self._flush(log, finished=True)

    def _workspace(self, log: Log | Stream) -> str:
        folder = log.reader.state.folder
        if not (self._route and folder):
            return self._fallback
        check_name("the recorded folder", folder)
        return workspace_of(storable(folder))

    def _flush(self, log: Log | Stream, *, finished: bool) -> None:
        workspace = self._workspace(log)
        skipped = [self._skip(r.line, r.problem) for r in self._batch if r.problem]
        runs = self._runs()
        items = (item for reading in self._batch for item in reading.items)
        described = [
            fit_facts(item, self._store.redact) for item in items if isinstance(item, SessionFacts)
        ]
        with Ledger(self._store.database, workspace).writing() as writer:
            before = writer.heads.events
            for facts in described:
                writer.describe(facts)
            for drafts, change in runs:
                skipped += self._append(writer, drafts)
                if change:
                    writer.record(change)
            connection = writer.connection
            cursors.save_skipped(connection, self._name, workspace, self._flushed_line, skipped)
            if cursor := log.cursor(finished=finished):
                routed = self._route and log.reader.state.folder
                cursors.save_cursor(connection, self._name, "" if routed else workspace, cursor)
        added, report = writer.heads.events - before, self._report
        report.added += added
        report.workspaces[workspace] = report.workspaces.get(workspace, 0) + added
        report.skipped += sorted(skipped, key=lambda item: item.line)
        self._flushed_line = self._batch[-1].line if self._batch else self._flushed_line
        self._batch.clear()

    def _runs(self) -> list[tuple[list[tuple[int, Draft]], Change | None]]:
        """The batch's drafts with their lines, split where a change of state falls among them."""
        runs: list[tuple[list[tuple[int, Draft]], Change | None]] = []
        drafts: list[tuple[int, Draft]] = []
        for reading in self._batch:
            for item in reading.items:
                if isinstance(item, SessionFacts):
                    continue
                if isinstance(item, Event) and (drafted := draft(item, self._store.redact)):
                    drafts.append((reading.line, drafted))
                if change := item if isinstance(item, Change) else sighting(item):
                    names = {"session": storable(change.session), "key": storable(change.key)}
                    runs.append((drafts, replace(change, **names)))  # type: ignore[arg-type]
                    drafts = []
        return [*runs, (drafts, None)]

    def _append(self, writer: Writer, drafts: list[tuple[int, Draft]]) -> list[Skipped]:
        conflicts = writer.append([drafted for _, drafted in drafts]).conflicts
        return [
            self._skip(line, f"event {drafted.event.id} is already archived with another text")
            for line, drafted in (drafts[position] for position in conflicts)
        ]

    def _skip(self, line: int, reason: str) -> Skipped:
        return Skipped(self._name, line, self._store.redact(storable(reason)))

    def _why_empty(self, log: Log | Stream) -> str:
        odd = next((reading for reading in self._batch if reading.problem), None)
        cause = (
            f"line {odd.line}: {odd.problem}" if odd else "it holds no messages, calls or results"
        )
        return f"read as {log.reader.format}, it yields no events ({cause})"
