"""Read one log into the ledger, in batches of bounded size."""

from dataclasses import dataclass, field

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import Event, storable
from tailrecall_indexers.intake import refiling, whereabouts
from tailrecall_indexers.intake.batches import IngestBatch
from tailrecall_indexers.intake.drafts import note_kept
from tailrecall_indexers.intake.forks import apply_reverts
from tailrecall_indexers.intake.indexing_ahead import IndexingAhead
from tailrecall_indexers.intake.renaming import with_stored_ids
from tailrecall_indexers.intake.routing import Router
from tailrecall_indexers.ledger import Ledger, cursors
from tailrecall_indexers.ledger.cursors import Skipped
from tailrecall_indexers.ledger.rows import Change, SessionFacts
from tailrecall_indexers.logs.codex import Codex
from tailrecall_indexers.logs.log import Reading, Source
from tailrecall_indexers.logs.reader import ReaderState, Rewind, Unknown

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
    excluded: int = 0  # files of projects that the settings keep out, or that went on into one
    ties: int = field(default=0, repr=False)  # how often a log showed its agent keeping a note


class RefiledError(Exception):
    """The log has gone to another workspace, and is to be read again from its start."""


class Intake:
    """Reads one log into the ledger, in batches.

    Each batch's events are committed in the same transaction as the cursor that follows them.
    """

    def __init__(
        self,
        router: Router,
        name: str,
        report: IngestReport,
        ahead: IndexingAhead | None = None,
        *,
        may_move: bool = True,
    ) -> None:
        self._ahead = ahead
        self._router, self._store, self._name, self._report = router, router.store, name, report
        self.cursor = router.cursor(name)
        self._readings: list[Reading] = []
        self._flushed_line = 0
        self._branch: str | None = None
        self._begins_above = False
        self._may_move = may_move

    def run(self, log: Source) -> bool:
        """Archive the log's new records. Return False if it began in an excluded project."""
        state = log.reader.state
        if log.unchanged:
            self._report.workspaces.setdefault(self._router.placed(self.cursor or {}), 0)
            self._report.excluded += "excluded" in state.extra
            return True
        self._flushed_line, size, events, checked = log.position.line, 0, 0, False
        for reading in log:
            self._note(reading)
            if state.folder and not checked:
                if self._is_excluded(log):
                    return False
                checked, self._begins_above = True, self._router.begins_above(state)
            self._follow(reading, state)
            texts = [len(item.text) for item in reading.items if isinstance(item, Event)]
            events += len(texts)
            size += _RECORD_CHARS + sum(texts)
            if size >= _BATCH_CHARS and (events or log.resumed):
                self._flush(log, finished=False)
                size = 0
        if not checked and self._is_excluded(log):
            return False
        self._report.excluded += "excluded" in state.extra
        self._finish(log, has_events=bool(events))
        return True

    def _finish(self, log: Source, *, has_events: bool) -> None:
        odd = next((reading for reading in self._readings if reading.problem), None)
        if odd and not (has_events or log.resumed):
            cause = f"line {odd.line}: {odd.problem}"
            raise InputError(f"read as {log.reader.format}, it yields no events ({cause})")
        # A fork or a revert with no prompt yet still says what its model has in view.
        items = (item for reading in self._readings for item in reading.items)
        has_news = any(isinstance(item, Change | Rewind) for item in items)
        if has_events or has_news or log.resumed or self.cursor:
            self._flush(log, finished=True)

    def _note(self, reading: Reading) -> None:
        self._readings.append(reading)
        for item in reading.items:
            if isinstance(item, SessionFacts):
                self._branch = self._branch or item.branch
            elif isinstance(item, Unknown):
                kind = self._store.redact(storable(item.kind))
                self._report.unknown[kind] = self._report.unknown.get(kind, 0) + 1
            elif isinstance(item, Event) and note_kept(item):
                self._report.ties += 1

    def _follow(self, reading: Reading, state: ReaderState) -> None:
        """Track the folders that the session uses, and stop archiving if one is excluded.

        Once the model has seen an excluded project, anything that it says may quote that project.
        So the unwritten part of the current turn is dropped, and so is every later record.
        """
        router = self._router
        for item in reading.items if self._begins_above else ():
            whereabouts.note_repositories(item, state)
        if router.exclude and "excluded" not in state.extra:
            paths = (path for item in reading.items for path in whereabouts.named_by(item, state))
            if any(map(router.excludes_path, paths)):
                state.extra["excluded"] = list(router.exclude)
                self._drop_turn()
        if "excluded" in state.extra:
            reading.items.clear()
            state.calls.clear()
            state.extra.pop("queue", None)

    def _drop_turn(self) -> None:
        for reading in reversed(self._readings):
            events = [item for item in reading.items if isinstance(item, Event)]
            reading.items.clear()
            if any(event.role == "user" and not event.result_of for event in events):
                return

    def _is_excluded(self, log: Source) -> bool:
        router, state = self._router, log.reader.state
        workspace = router.exclude and router.workspace(state, self._branch, self.cursor)
        if is_excluded := bool(workspace) and router.excludes(state, self._branch, str(workspace)):
            self._report.excluded += 1
        return is_excluded

    def _ledger(self, log: Source) -> Ledger:
        """Return the ledger of the workspace that this log's events go to.

        If the log now belongs to another workspace and its session may move, this hides the
        session in the old one and raises `RefiledError`, so that the caller reads the log again.
        """
        state, database = log.reader.state, self._store.database
        target = Ledger(database, self._router.workspace(state, self._branch, self.cursor))
        if not (self.cursor and self.cursor.get("workspace")):
            return target
        source = Ledger(database, self._router.placed(self.cursor))
        session = storable(state.session)
        may_move = self._may_move and source.workspace != target.workspace
        if not (may_move and refiling.may_leave(source, session)):
            return source
        refiling.refile(source, target, session)
        cursor = self.cursor | {"reading": None, "stamp": None, "workspace": target.workspace}
        with database.writing() as connection:
            cursors.save_cursor(connection, self._name, "", cursor)
        raise RefiledError

    def _flush(self, log: Source, *, finished: bool) -> None:
        ledger, readings = self._ledger(log), self._readings
        workspace, routed = ledger.workspace, self._router.routes(log.reader.state)
        readings = with_stored_ids(ledger, readings) if log.reader.hashes_ids else readings
        batch = IngestBatch(readings, self._store.redact)
        with ledger.writing() as writer:
            before, connection = writer.version.events, writer.connection
            problems = batch.write(ledger, writer, log.reader, is_from_start=log.is_from_start)
            skipped = [Skipped(self._name, *problem) for problem in sorted(problems)]
            cursors.save_skipped(connection, self._name, workspace, self._flushed_line, skipped)
            entered = list(log.reader.state.extra.get("entered", ()))
            placed = {"workspace": workspace, "entered": entered}
            if cursor := log.cursor(finished=finished):
                self.cursor = cursor | (placed if routed else {})
                cursor_workspace = "" if routed else workspace
                cursors.save_cursor(connection, self._name, cursor_workspace, self.cursor)
        if log.reader.format == Codex.format:
            apply_reverts(ledger, storable(log.reader.state.session))
        added, report = writer.version.events - before, self._report
        report.added += added
        report.workspaces[workspace] = report.workspaces.get(workspace, 0) + added
        report.skipped += skipped
        if self._ahead:
            self._ahead.written(workspace, added)
        self._flushed_line = self._readings[-1].line if self._readings else self._flushed_line
        self._readings.clear()
