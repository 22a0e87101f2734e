"""Make a new ledger of what a damaged one still holds."""

import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tailrecall.governance import export_format, transfer
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import NotFoundError, now, replacing, scratch_folder
from tailrecall_indexers.index import ModelChoice
from tailrecall_indexers.intake import Store
from tailrecall_indexers.ledger import LEDGER, Ledger, Remains, restore_access
from tailrecall_indexers.text import Redactor


@dataclass(frozen=True)
class Salvaged:
    """What a salvage recovered and lost. `damaged` is the path at which the old file is kept.

    A lost change may have been one that hid something, which is then visible again.
    """

    events: int
    notes: int
    lost_events: int
    lost_changes: int
    damaged: str


def salvage(folder: Path) -> Salvaged:
    """Build a new ledger, and put it in the damaged one's place only once it is complete."""
    if not (ledger := folder / LEDGER).exists():
        raise NotFoundError(f"there is no ledger in {folder}")
    with scratch_folder(folder, "salvage") as scratch:
        with closing(Remains(ledger)) as remains, replacing(export := scratch / "export") as file:
            export_format.write(file, remains.items())
        with closing(Store(scratch / "store", ModelChoice(""), redact := Redactor())) as store:
            space = Workspace(Ledger(store.database, USER_WORKSPACE))
            sync = NoteSync(store.folder, False, redact)
            moved = transfer.import_(space, store, sync, export, route=True)
            with store.database.writing() as connection:
                restore_access(connection, remains)
        aside = set_aside(ledger)
        (store.folder / LEDGER).replace(ledger)
    return Salvaged(
        moved.events, moved.notes, remains.lost_events, remains.lost_changes, str(aside)
    )


def set_aside(ledger: Path) -> Path:
    """Rename the ledger, and return its new path.

    The indexes are deleted, since they would not match the ledger that takes its place.
    """
    shutil.rmtree(ledger.with_name("index"), ignore_errors=True)
    aside = ledger.with_name(f"{ledger.name}.damaged-{now():%Y%m%d-%H%M%S-%f}")
    Path(f"{ledger}-shm").unlink(missing_ok=True)
    for suffix in ("-wal", ""):
        if Path(f"{ledger}{suffix}").exists():
            Path(f"{ledger}{suffix}").rename(f"{aside}{suffix}")
    return aside
