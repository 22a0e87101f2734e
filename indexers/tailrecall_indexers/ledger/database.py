"""Connections, transactions and the format version."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql
from filelock import FileLock
from sqlalchemy.exc import DBAPIError

from tailrecall_indexers.errors import StoreError
from tailrecall_indexers.ledger import schema

_LOCK_WAIT_SECONDS = 60


class Database:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._engine = sql.create_engine(
            sql.URL.create("sqlite", database=self.name),
            connect_args={"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        sql.event.listen(self._engine, "connect", _configure)
        try:
            if not self._has_format():
                # SQLite does not wait its turn to enter WAL mode.
                with FileLock(path.with_suffix(".lock")):
                    self._create()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise StoreError(f"cannot use the ledger at {self.name}: {error.orig}") from error

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """A transaction that is on disk once the block ends."""
        with self.reading() as connection:
            # Taking the write lock first makes writers queue instead of failing on an upgrade.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    def _has_format(self) -> bool:
        with self.reading() as connection:
            if not sql.inspect(connection).has_table(schema.meta.name):
                return False
            query = sql.select(schema.meta.c.value).where(schema.meta.c.name == "format")
            found = int(connection.execute(query).scalar_one())
        if found > schema.FORMAT:
            raise StoreError(
                f"the store at {self.name} has format {found}, and this version reads up to "
                f"{schema.FORMAT}: upgrade tailrecall. The store was not changed."
            )
        return True

    def _create(self) -> None:
        if self._has_format():
            return
        with self.reading() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.writing() as connection:
            schema.metadata.create_all(connection)
            connection.execute(schema.meta.insert().values(name="format", value=str(schema.FORMAT)))


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA journal_size_limit = 4194304")
