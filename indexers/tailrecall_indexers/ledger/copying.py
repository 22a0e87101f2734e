"""Copy a SQLite ledger, also while others write to either side."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy.dialects import sqlite

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.ledger.schema import tokens, workspaces

LEDGER = "ledger.db"
_WAIT_SECONDS = 60
# This is more generations than an ingest can add before the two ledgers are swapped.
_GENERATIONS_AHEAD = 1000


def copy_ledger(source: Path | str, target: Path) -> None:
    """Replace all of `target` with a consistent snapshot of `source`, in one transaction."""
    if not target.exists():
        target.touch(mode=0o600)

    def give_up(status: int, left: int, total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:  # Python would try again for ever
            raise sqlite3.OperationalError("another process keeps it locked")

    try:
        with (
            closing(sqlite3.connect(source, _WAIT_SECONDS)) as old,
            closing(sqlite3.connect(target, _WAIT_SECONDS)) as new,
        ):
            new.execute("PRAGMA fullfsync = ON")
            old.backup(new, progress=give_up)
    except sqlite3.Error as error:
        raise StoreError(f"cannot copy {source} to {target}: {error}") from error


def supersede(old: sql.Connection, new: sql.Connection) -> None:
    """Prepare a backup's ledger, `new`, to replace the current one while processes are running.

    Each workspace gets a later generation, so that those processes discard what they have cached.
    The current tokens are copied over, so that a revoked token stays revoked.
    """
    for name, generation in old.execute(sql.select(workspaces.c.name, workspaces.c.generation)):
        values = {"name": name, "events": 0, "changes": 0, "generation": 0}
        new.execute(sqlite.insert(workspaces).values(values).on_conflict_do_nothing())
        later = workspaces.c.generation + generation + _GENERATIONS_AHEAD
        new.execute(workspaces.update().filter_by(name=name).values(generation=later))
    for row in old.execute(tokens.select()).mappings():
        new.execute(tokens.insert().prefix_with("OR REPLACE"), dict(row))
