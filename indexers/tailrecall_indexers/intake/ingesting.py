"""Take log files, a host's database or a live log's records into the ledger."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import storable
from tailrecall_indexers.intake.indexing_ahead import IndexingAhead
from tailrecall_indexers.intake.intake import IngestReport, Intake, RefiledError
from tailrecall_indexers.intake.origins import settle_origin
from tailrecall_indexers.intake.renaming import migrate_ids
from tailrecall_indexers.intake.routing import Router
from tailrecall_indexers.ledger import Ledger, cursors
from tailrecall_indexers.logs import database
from tailrecall_indexers.logs.discovery import logs_under
from tailrecall_indexers.logs.log import READERS, Log, Source
from tailrecall_indexers.logs.stream import Stream


def ingest(router: Router, paths: Iterable[Path], *, index: bool = False) -> IngestReport:
    """Archive the logs at these paths, which may be files or folders.

    With `index`, the workspaces' indexes are up to date with the ledger when this returns.
    """
    if not index:
        return _ingest(router, paths, None)
    with IndexingAhead(router.store) as ahead:
        report = _ingest(router, paths, ahead)
    for name in report.workspaces:
        router.store.index_manager(name).current()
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
            else:
                with path.open("rb") as file:
                    name = storable(str(path.resolve()))
                    _run(router, name, report, ahead, partial(opened, file, path))
            report.files += 1
        except InputError as error:
            report.errors[storable(str(path))] = str(error)
        except OSError as error:
            report.errors[storable(str(path))] = error.strerror or str(error)

    def opened(file: BinaryIO, path: Path, cursor: Any) -> Log:
        log = Log(file, path, router.store.redact, cursor)
        if (parent := log.copied_from()) in waiting:
            take(parent)
        _identify(router, log, path, is_new=not cursor, names_parent=bool(parent))
        return log

    for path in (files_given := list(waiting)):
        if path in waiting:
            take(path)
    _keep_refusals(router, files_given, report)
    return report


def _run(
    router: Router,
    name: str,
    report: IngestReport,
    ahead: IndexingAhead | None,
    opened: Callable[[Any], Source],
) -> None:
    """Archive one log, and read it once more if it turns out to belong to another workspace.

    `opened` takes a cursor, and returns the log's source at that cursor.
    """
    try:
        intake = Intake(router, name, report, ahead)
        intake.run(opened(intake.cursor))
    except RefiledError:
        intake = Intake(router, name, report, ahead, may_move=False)
        intake.run(opened(intake.cursor))


def _identify(router: Router, log: Log, path: Path, *, is_new: bool, names_parent: bool) -> None:
    """Settle what a log may not say: its session's name, its events' ids, and whose they are."""
    if log.reader.named_by_file and is_new:
        log.rename(router.session_name(path, log.name))
    if log.resumed or log.unchanged:
        return
    if log.reader.hashes_ids:
        ledger = Ledger(router.store.database, router.default)
        migrate_ids(ledger, log.name, log.from_start(), router.store.redact)
    if log.reader.copies_ids and not names_parent:
        settle_origin(router, log, path)


def _keep_refusals(router: Router, files: Iterable[Path], report: IngestReport) -> None:
    """Save why each file could not be read, and clear the reason for those that now can be.

    The service reads logs in the background, so `status` is where the user sees these errors.
    """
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
    """Archive all of a database's sessions, or the one that the path names within it."""
    file, only = (path, None) if path.is_file() else (path.parent, path.name)
    prefix = storable(f"{file.resolve()}/")
    known = {} if only else router.cursors(prefix)  # one statement, for thousands of sessions
    with database.opened(file) as connection:
        for session in database.sessions_in(connection, only):
            name = prefix + storable(session["id"])
            is_unchanged = name in known and known[name]["stamp"] == database.stamp_of(session)
            # A session that was cut short at an excluded project is not skipped, because the
            # exclusion may have been lifted.
            if is_unchanged and "excluded" not in known[name]["state"]["extra"]:
                report.workspaces.setdefault(router.placed(known[name]), 0)
                continue
            source = partial(database.SessionLog, connection, session, router.store.redact)
            _run(router, name, report, ahead, source)


def ingest_records(
    router: Router, format: str, name: str, start: int, records: Sequence[Any]
) -> int:
    """Archive a live log's records from number `start` on, and return how many have been read."""
    if format not in READERS:
        raise InputError(f"format must be one of {', '.join(sorted(READERS))}")
    intake = Intake(router, storable(f"{format} session {name}"), IngestReport())
    stream = Stream(format, start, records, router.store.redact, intake.cursor)
    return stream.position.line if intake.run(stream) else start + len(records)
