"""Store sessions, turns and operations, and derive what can be derived from the events."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sql
from alembic import op

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.ledger.linking import Linker

_PAGE = 200
_LINK = sql.text(
    "UPDATE events SET turn = :turn, result_of = :result_of, exit_code = :exit_code,"
    " files = :files WHERE workspace = :workspace AND seq = :seq"
).bindparams(sql.bindparam("files", type_=sql.JSON(none_as_null=True)))


def upgrade() -> None:
    op.add_column(
        "workspaces", sql.Column("links", sql.Integer, nullable=False, server_default="0")
    )
    op.add_column("events", sql.Column("turn", sql.Text))
    op.add_column("events", sql.Column("result_of", sql.Text))
    op.add_column("events", sql.Column("exit_code", sql.BigInteger))
    op.add_column("events", sql.Column("files", sql.JSON))
    op.add_column("events", sql.Column("provisional", sql.Boolean))
    op.add_column("workspaces", sql.Column("merged_into", sql.Text))
    op.create_index("events_by_id", "events", ["workspace", "id"])
    facts = ("host", "folder", "branch", "title", "parent", "relation", "turn")
    sessions = op.create_table(
        "sessions",
        sql.Column("workspace", sql.Integer, primary_key=True, autoincrement=False),
        sql.Column("session", sql.Text, primary_key=True),
        *(sql.Column(name, sql.Text) for name in facts),
    )
    connection = op.get_bind()
    turns, parents = _link_events(connection), dict(_parents(connection))
    for workspace, session in turns.keys() | parents.keys():
        parent, relation = parents.get((workspace, session), (None, None))
        row = {"workspace": workspace, "session": session, "turn": turns.get((workspace, session))}
        connection.execute(sessions.insert(), row | {"parent": parent, "relation": relation})
    op.execute(
        "UPDATE workspaces SET links = (SELECT count(parent) FROM sessions"
        " WHERE sessions.workspace = workspaces.id)"
    )


def _link_events(connection: sql.Connection) -> dict[tuple[int, str], str | None]:
    """Fill in every event's links, and return each session's last turn."""
    turns = {}
    listing = connection.execute(sql.text("SELECT DISTINCT workspace, session FROM events")).all()
    for workspace, session in listing:
        linker = Linker()
        for page in _pages(connection, workspace, session):
            links = []
            for row in page:
                event = Event(session, row.id, row.role, row.text, tool=row.tool, target=row.target)
                links.append({"workspace": workspace, "seq": row.seq} | linker.link(event))
            connection.execute(_LINK, links)
        turns[workspace, session] = linker.turn
    return turns


def _pages(connection: sql.Connection, workspace: int, session: str) -> Iterator[Any]:
    query = sql.text(
        "SELECT seq, id, role, text, tool, target FROM events WHERE workspace = :workspace"
        " AND session = :session AND seq > :after ORDER BY seq LIMIT :size"
    )
    place = {"workspace": workspace, "session": session, "after": -1, "size": _PAGE}
    while page := connection.execute(query, place).all():
        yield page
        place["after"] = page[-1].seq


def _parents(connection: sql.Connection) -> Iterator[tuple[tuple[int, str], tuple[str, str]]]:
    """Yield (workspace, session) and (parent, relation) for each session that has a parent.

    Format 1 records a fork as a change. It shows a subagent's parent only if the session is named
    `parent/agent`.
    """
    prompted = sql.text("SELECT DISTINCT workspace, session FROM events WHERE delegated")
    for workspace, session in connection.execute(prompted).all():
        if parent := session.rpartition("/")[0]:
            yield (workspace, session), (parent, "subagent")
    query = "SELECT workspace, session, data FROM changes WHERE kind = 'fork' ORDER BY seq"
    for workspace, session, data in connection.execute(sql.text(query).columns(data=sql.JSON)):
        yield (workspace, session), (data["parent"], "fork")
