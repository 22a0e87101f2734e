"""A backup is a zip file of the ledger and the settings. All else can be made again from those."""

import logging
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from tailrecall.governance import isolating, purging, salvaging
from tailrecall.governance.purging import Traces
from tailrecall.notes import writing
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import InputError, StoreError, now, replacing_bytes, scratch_folder
from tailrecall_indexers.ledger import (
    LEDGER,
    DamagedLedgerError,
    Database,
    Entry,
    Ledger,
    changes,
    copy_ledger,
    current_name,
    event_counts,
    supersede,
)

log = logging.getLogger("tailrecall")

NOT_FOR_A_TEAM = "a team's ledger is backed up with PostgreSQL's own tools, or by `export`"
_FILES_BESIDE_LEDGER = ("settings.toml", "places.json", "hosts.json")


@dataclass(frozen=True)
class Restored:
    """`replaced` is where the ledger that was there has been kept, if there was one."""

    events: int
    replaced: str | None


def write(folder: Path, database: Database, path: Path) -> None:
    if database.shared:
        raise InputError(NOT_FOR_A_TEAM)
    if path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{path} is inside the store: back up to somewhere else")
    if path.exists() and not _is_backup(path):
        raise InputError(f"{path} is there already, and is no backup: choose another name")
    with scratch_folder(path.absolute().parent, path.name) as scratch:
        copy_ledger(database.name, copy := scratch / LEDGER)
        _check(copy, "the ledger is damaged, so it was not backed up: run `tailrecall doctor`")
        with (
            replacing_bytes(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, True, 1) as archive,
        ):
            for member in (copy, *filter(Path.is_file, map(folder.joinpath, _FILES_BESIDE_LEDGER))):
                archive.write(member, member.name)


def restore(folder: Path, path: Path, redact: Callable[[], object]) -> Restored:
    """Restore the backup at `path` into the store's folder.

    If the store was redacted after the backup was made, `redact` is called on the restored store.
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch_folder(folder, "restore") as scratch:
        _unpack(path, scratch)
        _check(copy := scratch / LEDGER, f"{path} is damaged, so nothing was restored")
        if (ledger := folder / LEDGER).exists():
            damaged = None if is_sound(ledger) else _salvaged(folder)
            needs_redacting = bool(_redactions(ledger) - _redactions(copy))
            replaced = _replace_ledger(folder, copy, path) or damaged
        else:
            needs_redacting, replaced = False, None
            # A missing ledger may have left its write-ahead log and indexes behind.
            salvaging.set_aside(ledger)
            copy.replace(ledger)
        # Files that are already in the store may be newer, so they are not overwritten.
        for name in _FILES_BESIDE_LEDGER:
            if (scratch / name).exists() and not (folder / name).exists():
                (scratch / name).replace(folder / name)
    if needs_redacting:
        redact()
    with closing(Database(ledger)) as database:
        return Restored(sum(event_counts(database).values()), str(replaced) if replaced else None)


def is_sound(ledger: Path) -> bool:
    try:
        with closing(Database(ledger)) if ledger.exists() else nullcontext() as database:
            return bool(database and not database.faults())
    except DamagedLedgerError:
        return False


def _salvaged(folder: Path) -> Path:
    """Salvage the store's damaged ledger, and return the path at which the damaged file is kept.

    The restore needs it, because it still records what was purged and isolated since the backup.
    """
    salvaged = salvaging.salvage(folder)
    if salvaged.lost_changes or not salvaged.events:
        log.warning("purges and isolation since the backup may be lost with the damaged ledger")
    return Path(salvaged.damaged)


def _redactions(ledger: Path) -> set[str]:
    with closing(Database(ledger)) as database:
        ledgers = (Ledger(database, name) for name in event_counts(database))
        return {
            change.key
            for workspace_ledger in ledgers
            for change in workspace_ledger.changes_of_kind(changes.Redacted)
        }


def _replace_ledger(folder: Path, copy: Path, path: Path) -> Path | None:
    """Replace the store's ledger with `copy`, and return the backup made of the old one, if any.

    The copying goes through SQLite, so a process that has the ledger open sees either the old
    contents or the new.
    """
    aside = path.with_name(f"{path.stem}-replaced-{now():%Y%m%d-%H%M%S-%f}{path.suffix}")
    with closing(Database(folder / LEDGER)) as current, current.lock("notes"):  # no purge meanwhile
        with closing(Database(copy)) as restored:
            for name in event_counts(current):
                _carry_over(Workspace(Ledger(current, name)), Workspace(Ledger(restored, name)))
            with current.reading() as old, restored.writing() as new:
                supersede(old, new)
            restored.reclaim()
        if has_any := bool(event_counts(current)):
            write(folder, current, aside)
        copy_ledger(copy, folder / LEDGER)
    return aside if has_any else None


def _carry_over(current: Workspace, restored: Workspace) -> None:
    """Apply to the restored workspace what was forgotten or isolated since the backup.

    Those events then stay hidden even if their log is read again.
    """
    restored = restored.named(current_name(restored.database, restored.name))
    known = {entry.ref for entry in restored.ledger.purged()}
    purged = [entry for entry in current.ledger.purged() if entry.ref not in known]
    closed = current.state().isolated - restored.state().isolated
    with restored.ledger.writing() as writer:
        refs = writer.append(list(map(Entry.as_draft, purged))).refs
        for change in current.ledger.changes_of_kind(changes.Erased, changes.IdsChanged):
            writer.record(change)
        for session in sorted(closed):
            writer.record(restored.change(changes.Isolated(session=session)))
    _forget_again(current, restored)
    if seqs := sorted(e.seq for e in restored.ledger.by_ref(refs).values() if e.event.text):
        purging.erase_rows(restored, seqs, Traces.of(restored, seqs))
    isolating.withdraw_notes(restored)
    _drop_corrected(current, restored)


def _forget_again(current: Workspace, restored: Workspace) -> None:
    """Repeat the current workspace's forgettings in the restored one.

    Hidden events that the backup lacks are added as hidden, so that reading their logs again does
    not make them visible.
    """
    hidden, before = current.state().forgettings, restored.state()
    for change, body in current.ledger.forgettings():
        entries = current.ledger.by_seq(sorted(hidden.get(change.key, ()))).values()
        known = restored.ledger.by_seq(sorted(before.forgettings.get(change.key, ()))).values()
        new = {e.ref for e in entries} - {e.ref for e in known}
        kept = [e for e in entries if e.ref in new]
        kept = [e for e in kept if e.purged or not e.event.is_note or e.ref in before.all_notes]
        with restored.ledger.writing() as writer:
            refs = writer.append([e.as_draft() for e in sorted(kept, key=lambda e: e.seq)]).refs
            again = change.edited(refs=refs, sessions=dict.fromkeys(body.sessions, 0))
            if not writer.record(again) and refs:
                writer.record(restored.change(changes.AlsoForgot(forget=change.key, refs=refs)))
    for change in current.ledger.changes_of_kind(changes.NoteTied):
        with restored.ledger.writing() as writer:
            writer.record(change)


def _drop_corrected(current: Workspace, restored: Workspace) -> None:
    """Drop the restored notes that were corrected under another name after the backup.

    The correction's file is read again after the restore. Since its name differs, it would not
    replace the old note, and both would be active.
    """
    since, before = current.state(), restored.state()
    scope = "user" if restored.name == USER_WORKSPACE else "workspace"
    for note in since.among(note.ref for note in before.notes if note.state == "active"):
        heirs = [
            revision for revision in since.standing(note) if revision.ref not in before.all_notes
        ]
        if note.scope == scope and any(heir.name != note.name for heir in heirs):
            writing.set_state(restored, note, "dropped", "it was corrected after the backup")


def _is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return LEDGER in archive.namelist()


def _unpack(path: Path, scratch: Path) -> None:
    path.open("rb").close()  # raises a clear error if the file is missing
    if not _is_backup(path):
        raise InputError(f"{path} is not a backup, or is cut short. An export is read by `import`.")
    try:
        with zipfile.ZipFile(path) as archive:
            for name in {LEDGER, *_FILES_BESIDE_LEDGER}.intersection(archive.namelist()):
                Path(archive.extract(name, scratch)).chmod(0o600)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is damaged, so nothing was restored: {error}") from None


def _check(ledger: Path, problem: str) -> None:
    if not is_sound(ledger):
        raise StoreError(problem)
