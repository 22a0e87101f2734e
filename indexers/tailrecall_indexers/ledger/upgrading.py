"""Take a ledger through each migration that it lacks, and check that nothing was altered."""

import hashlib
from importlib import import_module

import sqlalchemy as sql
from alembic.migration import MigrationContext
from alembic.operations import Operations

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.ledger import schema

# All that users have stored, in the columns that every format has.
_CONTENTS = (
    "SELECT workspace, seq, ref, session, id, role, time, hash, length(text) FROM events"
    " ORDER BY workspace, seq",
    'SELECT workspace, seq, position, "key", kind, data FROM changes ORDER BY workspace, seq',
    "SELECT hash, name, workspaces, writes, revoked FROM tokens ORDER BY hash",
)


def upgrade(connection: sql.Connection, found: int) -> None:
    """Apply each migration after format `found`.

    This runs within the caller's transaction, so that a fault or a kill changes nothing.
    """
    connection.execute(sql.select(schema.workspaces.c.id).with_for_update())  # writers wait
    before = _digest(connection)
    with Operations.context(MigrationContext.configure(connection)):
        for format in range(found + 1, schema.FORMAT + 1):
            import_module(f"{__package__}.migrations.format_{format}").upgrade()
    row = schema.meta.update().filter_by(name="format")
    connection.execute(row.values(value=str(schema.FORMAT)))
    if _digest(connection) != before:
        raise StoreError("the upgrade would have altered what is stored, so it was not made")


def _digest(connection: sql.Connection) -> bytes:
    digest = hashlib.sha256()
    for query in _CONTENTS:
        for row in connection.exec_driver_sql(query):
            digest.update(repr(tuple(row)).encode())
    return digest.digest()
