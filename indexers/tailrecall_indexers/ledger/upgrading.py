"""Upgrade a ledger with Alembic. Each script in `migrations` is named by the format it makes."""

import hashlib
from pathlib import Path

import sqlalchemy as sql
from alembic import command
from alembic.config import Config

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
    """Runs within the caller's transaction, so that a fault or a kill changes nothing."""
    connection.execute(sql.select(schema.workspaces.c.id).with_for_update())  # writers wait
    before = _digest(connection)
    config = Config(attributes={"connection": connection})
    scripts = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    command.stamp(config, str(found))
    command.upgrade(config, str(schema.FORMAT))
    # Earlier releases look for the format in `meta`, so that stays its only record.
    connection.exec_driver_sql("DROP TABLE alembic_version")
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
