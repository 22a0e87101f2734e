"""Record which version of the readers made each event, and complete the first format's cursors.

Earlier rules let secrets through, so the store must be redacted again. That needs the settings and
the indexes, so this migration only marks it as due.
"""

from pathlib import Path

import sqlalchemy as sql
from alembic import op

_CURSORS = sql.table(
    "cursors", sql.column("path"), sql.column("workspace"), sql.column("cursor", sql.JSON)
)
_HOLDERS = sql.text(
    "SELECT name FROM workspaces WHERE id IN"
    " (SELECT workspace FROM sessions WHERE session = :session) ORDER BY name"
)


def upgrade() -> None:
    op.drop_column("events", "provisional")
    op.add_column("events", sql.Column("reading", sql.Integer))
    # Purged events are looked for only where the generation is above 0, and in earlier formats an
    # import could bring some without raising it.
    op.execute(
        "UPDATE workspaces SET generation = 1 WHERE generation = 0"
        " AND id IN (SELECT workspace FROM events WHERE redacted AND text = '')"
    )
    op.execute("INSERT INTO meta VALUES ('redaction', 'due')")
    connection = op.get_bind()
    for path, workspace, cursor in connection.execute(_CURSORS.select()).all():
        state = cursor["state"]
        state["calls"] = {id: [*call, None][:3] for id, call in state["calls"].items()}
        if not workspace and "workspace" not in cursor:  # the log went to its folder's workspace
            holders = connection.execute(_HOLDERS, {"session": state["session"]}).scalars().all()
            paths = [name for name in holders if Path(name).is_absolute()]
            if state["folder"] in paths:
                cursor["workspace"] = state["folder"]
            else:
                cursor["workspace"] = next(iter(paths), None)
        row = _CURSORS.update().filter_by(path=path, workspace=workspace)
        connection.execute(row.values(cursor=cursor))
