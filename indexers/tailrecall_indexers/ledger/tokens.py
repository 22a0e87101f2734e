"""Issued tokens: who may reach which workspaces."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sql

from tailrecall_indexers.core.errors import ConflictError, NotFoundError
from tailrecall_indexers.core.events import check_name
from tailrecall_indexers.core.times import now, to_micros
from tailrecall_indexers.ledger.changes import TokenChanged
from tailrecall_indexers.ledger.database import Database
from tailrecall_indexers.ledger.rows import Change
from tailrecall_indexers.ledger.schema import tokens
from tailrecall_indexers.ledger.writing import Writer

_GRANTS = sql.select(
    tokens.c.name, tokens.c.workspaces, tokens.c.writes, tokens.c.revoked, tokens.c.agent
)


@dataclass(frozen=True)
class Grant:
    name: str
    workspaces: list[str]
    writes: bool
    revoked: bool = False
    agent: bool = False


class Tokens:
    def __init__(self, database: Database, actor: str) -> None:
        self._database, self._actor = database, actor

    def issue(
        self, name: str, workspaces: Sequence[str], *, writes: bool = False, agent: bool = False
    ) -> str:
        """Create a token and return it. Only its hash is stored, so it cannot be shown again.

        A token that is issued with `agent` cannot act with a person's authority.
        """
        for value in (name, *workspaces):
            check_name("a name", value)
        token = f"tailrecall_{secrets.token_urlsafe(32)}"
        row = {"hash": _hash(token), "name": name, "workspaces": list(workspaces), "writes": writes}
        with self._database.writing() as connection:
            if connection.execute(_GRANTS.filter_by(name=name)).first():
                raise ConflictError(f"the audit trail already knows a token as {name!r}")
            connection.execute(tokens.insert(), row | {"issued": to_micros(now()), "agent": agent})
            state = "issued to write" if writes else "issued to read"
            self._audit(connection, name, f"{state} as an agent" if agent else state)
        return token

    def revoke(self, name: str) -> None:
        change = tokens.update().filter_by(name=name).values(revoked=to_micros(now()))
        with self._database.writing() as connection:
            if not connection.execute(change).rowcount:
                raise NotFoundError(f"no token is named {name!r:.60}")
            self._audit(connection, name, "revoked")

    def check(self, token: str) -> Grant | None:
        return next(iter(self._grants(_GRANTS.filter_by(hash=_hash(token), revoked=None))), None)

    def all(self) -> list[Grant]:
        return self._grants(_GRANTS.order_by(tokens.c.name))

    def _audit(self, connection: sql.Connection, name: str, state: str) -> None:
        change = Change(TokenChanged(name=name, state=state), actor=self._actor)
        for workspace in sorted(connection.execute(_GRANTS.filter_by(name=name)).one().workspaces):
            Writer(connection, workspace).record(change)

    def _grants(self, query: sql.Executable) -> list[Grant]:
        with self._database.reading() as connection:
            rows = connection.execute(query).all()
        return [
            Grant(row.name, row.workspaces, row.writes, bool(row.revoked), bool(row.agent))
            for row in rows
        ]


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()  # 256 random bits need no slow hash
