"""How far each log was read, and which of its records were skipped."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql

from tailrecall_indexers.ledger.database import Database
from tailrecall_indexers.ledger.schema import cursors, skipped
from tailrecall_indexers.text.own_output import target_to_keep

_WHOLE_FILE = -1  # the line number under which a whole file's refusal is saved


@dataclass(frozen=True)
class Skipped:
    """A record that was left out. In a JSON document, `line` counts entries instead."""

    path: str
    line: int
    reason: str


def load_cursor(database: Database, path: str, workspace: str) -> Any:
    query = sql.select(cursors.c.cursor).filter_by(path=path, workspace=workspace)
    with database.reading() as connection:
        return connection.execute(query).scalar()


def save_cursor(connection: sql.Connection, path: str, workspace: str, cursor: Any) -> None:
    connection.execute(cursors.delete().filter_by(path=path, workspace=workspace))
    connection.execute(cursors.insert(), {"path": path, "workspace": workspace, "cursor": cursor})


def save_skipped(
    connection: sql.Connection, path: str, workspace: str, after: int, found: Sequence[Skipped]
) -> None:
    """Replace what is known of the lines past `after`: a torn line may have been finished since."""
    connection.execute(skipped.delete().where(skipped.c.path == path, skipped.c.line > after))
    reasons = {item.line: item.reason for item in found if item.line > after}
    rows = [
        {"path": path, "line": line, "workspace": workspace, "reason": reason}
        for line, reason in reasons.items()
    ]
    if rows:
        connection.execute(skipped.insert(), rows)


def all_skipped(database: Database, workspace: str) -> list[Skipped]:
    query = sql.select(skipped.c.path, skipped.c.line, skipped.c.reason)
    query = query.filter_by(workspace=workspace).where(skipped.c.line > _WHOLE_FILE)
    with database.reading() as connection:
        rows = connection.execute(query.order_by(skipped.c.path, skipped.c.line))
        return [Skipped(*row) for row in rows]


def refused_logs(database: Database, workspace: str) -> dict[str, str]:
    """Return why each refused file could not be read, by its path.

    This covers the workspace's own files, and those that belong to no known workspace.
    """
    query = sql.select(skipped.c.path, skipped.c.reason).filter_by(line=_WHOLE_FILE)
    query = query.where(skipped.c.workspace.in_([workspace, ""])).order_by(skipped.c.path)
    with database.reading() as connection:
        return {row.path: row.reason for row in connection.execute(query)}


def save_refusal(database: Database, path: str, workspace: str, reason: str | None) -> None:
    """Save why the file could not be read. A `reason` of None clears the saved one."""
    with database.writing() as connection:
        connection.execute(skipped.delete().filter_by(path=path, line=_WHOLE_FILE))
        if reason:
            row = {"path": path, "line": _WHOLE_FILE, "workspace": workspace, "reason": reason}
            connection.execute(skipped.insert(), row)


def namesakes(database: Database, workspace: str, stem: str) -> dict[str, Any]:
    """The cursors of the logs whose paths hold that name."""
    query = sql.select(cursors.c.path, cursors.c.cursor).filter_by(workspace=workspace)
    query = query.where(cursors.c.path.contains(stem, autoescape=True))
    with database.reading() as connection:
        return {row.path: row.cursor for row in connection.execute(query)}


def move_cursors(connection: sql.Connection, source: str, target: str) -> None:
    taken = sql.select(cursors.c.path).filter_by(workspace=target)
    connection.execute(
        cursors.delete().filter_by(workspace=source).where(cursors.c.path.in_(taken))
    )
    for table in (cursors, skipped):
        connection.execute(table.update().filter_by(workspace=source).values(workspace=target))


def scrub_cursors(
    connection: sql.Connection, workspace: str, targets: Container[str], sessions: Container[str]
) -> None:
    """Remove text that a purge must not leave in the cursors and the table of skipped records.

    That is any skip reason that quotes a value, the open calls' targets that are in `targets`,
    and the queued prompts of `sessions`.
    """
    mine = skipped.update().where(skipped.c.workspace.in_([workspace, ""]))
    connection.execute(mine.where(skipped.c.reason.contains("'")).values(reason="odd record"))
    for path, name, cursor in connection.execute(cursors.select()).all():
        state, before = cursor["state"], repr(cursor)
        for call in state["calls"].values():
            call[1] = None if call[1] in targets else target_to_keep(call[0], call[1])
        for key in ("queue", "taken") if state["session"] in sessions else ():
            state["extra"].pop(key, None)
        if repr(cursor) != before:
            save_cursor(connection, path, name, cursor)


def redact_cursors(connection: sql.Connection, redact: Callable[[str], str]) -> None:
    for row in connection.execute(skipped.select()).all():
        mine = skipped.update().filter_by(path=row.path, line=row.line)
        connection.execute(mine.values(reason=redact(row.reason)))
    for path, name, cursor in connection.execute(cursors.select()).all():
        state, before = cursor["state"], repr(cursor)
        for call in state["calls"].values():
            call[1] = call[1] and redact(call[1])
        for prompt in state["extra"].get("queue", ()):
            prompt[0] = redact(prompt[0])
        if repr(cursor) != before:
            save_cursor(connection, path, name, cursor)
