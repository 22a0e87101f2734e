"""Connections, transactions, and opening a ledger of any earlier format."""

import logging
import math
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.ledger import schema
from tailrecall_indexers.ledger.engines import LOCK_WAIT_SECONDS, PostgreSQL, SQLite

log = logging.getLogger("tailrecall")

_READ_SECONDS = 15
_DAMAGE = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB


class DamagedLedgerError(StoreError):
    """The ledger's file is not as SQLite wrote it."""


class Database:
    def __init__(self, location: Path | str) -> None:
        """Open the ledger at `location`, which is a SQLite file's path or a PostgreSQL URL."""
        self._kind = SQLite(location) if isinstance(location, Path) else PostgreSQL(location)
        self.name = self._kind.name
        self.read_only: str | None = None  # for a scratch copy, the store that it was made of
        self._thread = threading.local()
        self._compiled: dict[object, str] = {}
        self.shared = isinstance(self._kind, PostgreSQL)
        try:
            if self._format() != schema.FORMAT or self._kind.copies():
                with self.lock("ledger"):  # one process creates or upgrades, and the others wait
                    self._bring_up_to_date()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def request(self) -> Iterator[None]:
        """Within the block, this thread keeps its connection, which is then checked only once."""
        if hasattr(self._thread, "idle"):
            yield
            return
        self._thread.idle = []
        try:
            yield
        finally:
            for connection in vars(self._thread).pop("idle"):
                connection.close()

    @contextmanager
    def reading(self, patience: float = _READ_SECONDS) -> Iterator[sql.Connection]:
        """Yield a connection, on which a server may stay silent for `patience` seconds."""
        idle: list[sql.Connection] | None = getattr(self._thread, "idle", None)
        with self._reporting(), ExitStack() as stack:
            connection = stack.enter_context(idle.pop() if idle else self._kind.engine.connect())
            self._kind.allow(connection.connection.driver_connection, patience)
            yield connection
            if idle is not None:
                idle.append(connection)
                stack.pop_all()

    def row(self, query: sql.Select[Any], workspace: str) -> tuple[Any, ...] | None:
        """Return the first row of a query whose only parameter is the workspace, or None.

        Every request makes several such queries. This passes them straight to the driver, which
        takes a fifth of the time.
        """
        if query not in self._compiled:
            self._compiled[query] = str(query.compile(self._kind.engine))
        given = {"workspace": workspace} if self.shared else (workspace,)
        with self.reading() as connection:
            cursor = connection.connection.cursor()
            cursor.execute(self._compiled[query], given)
            return next(map(tuple, cursor.fetchall()), None)

    @contextmanager
    def writing(self, patience: float = LOCK_WAIT_SECONDS) -> Iterator[sql.Connection]:
        """A transaction that is on disk once the block ends."""
        if self.read_only:
            raise StoreError(f"the store at {self.read_only} is read-only")
        with self.reading(patience) as connection:
            connection.exec_driver_sql(self._kind.begin)
            yield connection
            connection.commit()

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Hold the named lock, which only one user of the store can hold at a time."""
        with self._reporting(), self._kind.lock(name):
            yield

    def reclaim(self) -> None:
        """Rewrite the files, so that erased text is in none of them."""
        with self.reading(math.inf) as connection:
            self._kind.reclaim(connection)

    def is_due(self, task: str) -> bool:
        """Return whether a migration has left this task for code that has the settings."""
        with self.reading() as connection:
            return bool(connection.execute(schema.meta.select().filter_by(name=task)).first())

    def done(self, task: str) -> None:
        with self.writing() as connection:
            connection.execute(schema.meta.delete().filter_by(name=task))

    def faults(self) -> list[str]:
        with self.reading() as connection:
            return self._kind.faults(connection)

    def close(self) -> None:
        self._kind.engine.dispose()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, PoolTimeout, self._kind.engine.dialect.loaded_dbapi.Error) as error:
            original = getattr(error, "orig", error)
            cause = str(original).partition("\n")[0]
            is_damage = getattr(original, "sqlite_errorcode", 0) & 0xFF in _DAMAGE
            kind = DamagedLedgerError if is_damage else StoreError
            raise kind(f"cannot use the ledger at {self.name}: {cause}") from error

    def _format(self) -> int | None:
        """Return the ledger's format, or None if the ledger has yet to be created."""
        with self.reading() as connection:
            if not sql.inspect(connection).has_table(schema.meta.name):
                return None
            query = sql.select(schema.meta.c.value).where(schema.meta.c.name == "format")
            found = int(connection.execute(query).scalar_one())
        if found > schema.FORMAT:
            raise StoreError(
                f"the store at {self.name} has format {found}, and this version reads up to "
                f"{schema.FORMAT}: upgrade tailrecall. The store was not changed."
            )
        return found

    def _bring_up_to_date(self) -> None:
        if (found := self._format()) is None:
            self._create()
        elif found < schema.FORMAT:
            from tailrecall_indexers.ledger.upgrading import upgrade  # Alembic is slow to import

            log.warning("upgrading the store at %s to format %d", self.name, schema.FORMAT)
            with self.writing(math.inf) as connection:
                self._kind.keep_copy(found)
                upgrade(connection, found)
        # A process that was killed just after its upgrade leaves this last check to the next one.
        if copies := self._kind.copies():
            if faults := self.faults():
                message = "the ledger is damaged (%s); %s is a copy from before its upgrade"
                log.warning(message, faults[0], copies[0])
                return
            for copy in copies:
                copy.unlink(missing_ok=True)

    def _create(self) -> None:
        with self.reading() as connection:
            for statement in self._kind.first_use:
                connection.exec_driver_sql(statement)
        with self.writing() as connection:
            schema.metadata.create_all(connection)
            connection.execute(schema.meta.insert().values(name="format", value=str(schema.FORMAT)))
