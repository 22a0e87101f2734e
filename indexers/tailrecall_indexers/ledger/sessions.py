"""The table of sessions: reading and writing what is known of each."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields

import sqlalchemy as sql

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.ledger.linking import OPEN_CALLS, Linker, OpenCall
from tailrecall_indexers.ledger.rows import SessionFacts
from tailrecall_indexers.ledger.schema import events, sessions

FACTS = sql.select(*(sessions.c[field.name] for field in fields(SessionFacts)))
_WORKSPACE = sql.bindparam("in_workspace", type_=sql.Integer)
_SESSION = sql.bindparam("name", type_=sql.Text)
_THIS_ONE = (sessions.c.workspace == _WORKSPACE) & (sessions.c.session == _SESSION)
_ROW, _UPDATE = sessions.select().where(_THIS_ONE), sessions.update().where(_THIS_ONE)
_LATEST_OPERATIONS = (
    sql.select(events.c.role, events.c.result_of, events.c.id, events.c.tool, events.c.target)
    .where(events.c.workspace == _WORKSPACE, events.c.session == _SESSION)
    .order_by(events.c.seq.desc())
    .limit(OPEN_CALLS)
)


class SessionTable:
    """One workspace's rows, within a transaction that holds the workspace's lock."""

    def __init__(self, connection: sql.Connection, workspace: int) -> None:
        self._connection, self._workspace = connection, workspace

    def describe(self, facts: SessionFacts) -> bool:
        """Fill in the unknown facts and update the title. Return whether a parent was filled in."""
        row = self._row(facts.session)
        given = {name: value for name, value in asdict(facts).items() if value is not None}
        new = {name: value for name, value in given.items() if row[name] is None}
        if "title" in given and row["title"] not in ("", given["title"]):
            new["title"] = given["title"]
        if new:
            self._connection.execute(_UPDATE, self._key(facts.session) | new)
        return "parent" in new

    def linker(self, session: str, coming: Sequence[Event]) -> Linker:
        """Return a `Linker` for the `coming` events that continues the session's current turn.

        If one of them is a result that names no call, the unanswered calls are loaded too.
        """
        calls = []
        if any(event.role == "tool" and not event.result_of for event in coming):
            latest = self._connection.execute(_LATEST_OPERATIONS, self._key(session)).all()
            answered = {row.result_of for row in latest}
            calls = [
                OpenCall(row.id, row.tool, row.target)
                for row in reversed(latest)
                if row.role == "assistant" and row.tool and row.id not in answered
            ]
        return Linker(self._row(session)["turn"], calls)

    def set_turn(self, session: str, turn: str | None) -> None:
        self._connection.execute(_UPDATE, self._key(session) | {"turn": turn})

    def scrub(self, names: Collection[str]) -> None:
        """After a purge, blank the titles of these sessions and their forks, which may quote it.

        A session's branch name is blanked too if none of its events has any text left.
        """
        for name in self._with_forks(names):
            left = sql.select(events.c.seq).filter_by(workspace=self._workspace, session=name)
            with_text = left.where(events.c.text != "").limit(1)
            is_empty = not self._connection.execute(with_text).first()
            blank = {"title": ""} | ({"branch": ""} if is_empty else {})
            self._connection.execute(_UPDATE, self._key(name) | blank)

    def _with_forks(self, names: Collection[str]) -> set[str]:
        """Return these sessions and all their forks, whose titles hosts make from the parent's."""
        forks = FACTS.filter_by(workspace=self._workspace, relation="fork")
        parents = {row.session: row.parent for row in self._connection.execute(forks)}
        found = set(names)
        while more := {name for name, parent in parents.items() if parent in found} - found:
            found |= more
        return found

    def _row(self, session: str) -> sql.RowMapping:
        find = _ROW, self._key(session)
        if (row := self._connection.execute(*find).mappings().first()) is None:
            new = {"workspace": self._workspace, "session": session}
            self._connection.execute(sessions.insert(), new)
            row = self._connection.execute(*find).mappings().one()
        return row

    def _key(self, session: str) -> dict[str, object]:
        return {"in_workspace": self._workspace, "name": session}
