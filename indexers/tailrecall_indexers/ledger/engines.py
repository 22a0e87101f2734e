"""What differs between SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from filelock import FileLock

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.core.files import LOCK_SECONDS
from tailrecall_indexers.core.hashing import hash64
from tailrecall_indexers.ledger.copying import copy_ledger

LOCK_WAIT_SECONDS = 60
# The URL's own parameters override these defaults.
_CONNECTION = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
}
_WITHOUT_TIMEOUTS = (  # `transaction_timeout` is not known to every version
    "SELECT set_config(name, '0', true) FROM pg_settings"
    " WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')"
)
_STILL_READ = "another process is still reading the old text: purge again"
_WITH_TEXT = ("events", "sessions", "changes", "cursors", "skipped")
_FILES = " UNION ".join(f"SELECT '{name}', pg_relation_filenode('{name}')" for name in _WITH_TEXT)
_OLDER_SNAPSHOTS = sql.text(
    "SELECT count(*) FROM pg_stat_activity"
    " WHERE datname = current_database() AND pid <> pg_backend_pid()"
    " AND greatest(age(backend_xmin), age(backend_xid)) > age(CAST(:erased AS xid))"
)


class SQLite:
    # Taking the write lock at once makes writers queue. Upgrading a read lock later could fail.
    begin = "BEGIN IMMEDIATE"
    first_use: tuple[str, ...] = ("PRAGMA journal_mode = WAL",)

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._folder = path.parent
        if not path.exists():  # SQLite would make it readable by all, and its log with it
            path.touch(mode=0o600)
        self.engine = sql.create_engine(
            sql.URL.create("sqlite", database=self.name),
            connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        sql.event.listen(self.engine, "connect", _configure)

    def lock(self, name: str) -> AbstractContextManager[object]:
        return FileLock(self._folder / f"{name}.lock", timeout=LOCK_SECONDS)

    def allow(self, connection: Any, seconds: float) -> None:
        """Do nothing: SQLite has no server that could stop answering, so it needs no timeout."""

    def keep_copy(self, format: int) -> None:
        """Copy the ledger aside. The caller has begun its transaction, so nobody is writing."""
        copy = Path(f"{self.name}.format-{format}")
        partial = copy.with_name(f"{copy.name}-partial")
        partial.unlink(missing_ok=True)
        try:
            copy_ledger(self.name, partial)
        except StoreError:
            partial.unlink()
            raise
        partial.replace(copy)

    def copies(self) -> list[Path]:
        return sorted(self._folder.glob(f"{Path(self.name).name}.format-*"))

    def reclaim(self, connection: sql.Connection) -> None:
        for copy in [*self.copies(), *self._folder.glob(f"{Path(self.name).name}.damaged-*")]:
            copy.unlink(missing_ok=True)
        connection.exec_driver_sql("VACUUM")
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
            raise StoreError(_STILL_READ)

    def faults(self, connection: sql.Connection) -> list[str]:
        return [row for (row,) in connection.exec_driver_sql("PRAGMA quick_check") if row != "ok"]


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    # On macOS, a plain fsync leaves the bytes in the drive's cache. Elsewhere these do nothing.
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA checkpoint_fullfsync = ON")
    connection.execute("PRAGMA journal_size_limit = 4194304")


class PostgreSQL:
    begin = "BEGIN"
    first_use: tuple[str, ...] = ()

    def __init__(self, url: str) -> None:
        try:
            from tailrecall_indexers.ledger.deadlines import PING_SECONDS, ImpatientConnection

            address = sql.make_url(url)
            parameters = _CONNECTION | dict(address.query)
            self.engine = sql.create_engine(
                address.set(drivername="postgresql+psycopg", query=parameters),
                isolation_level="AUTOCOMMIT",  # so that a read needs no BEGIN and no ROLLBACK
                pool_pre_ping=True,  # so that no request fails after the server restarts
                pool_size=32,
                max_overflow=16,
                pool_use_lifo=True,
            )
        except ImportError:
            raise StoreError(
                "PostgreSQL needs the `team` extra: install tailrecall[team]"
            ) from None
        except (ValueError, sql.exc.ArgumentError):
            raise StoreError("the store is not a URL like postgresql://user@host/name") from None
        self.name = address.set(query={}).render_as_string()
        self._local_locks = defaultdict[str, threading.Lock](threading.Lock)

        @sql.event.listens_for(self.engine, "do_connect")
        def connect(dialect: object, record: object, arguments: Any, options: Any) -> object:
            return ImpatientConnection.connect(*arguments, **options)

        @sql.event.listens_for(self.engine, "checkin")
        def before_the_next_ping(connection: Any, record: object) -> None:
            if connection:
                self.allow(connection, PING_SECONDS)

    def allow(self, connection: Any, seconds: float) -> None:
        """Set how many seconds the server may stay silent on this psycopg connection."""
        connection.patience = seconds

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Hold an advisory lock, which excludes every machine that uses this database.

        The server releases it when the connection closes, so a killed process cannot keep it.
        """
        # Threads wait on a local lock first, so that each does not hold a pooled connection.
        with self._local_locks[name], self.engine.connect() as connection:
            # The lock's holder leaves this transaction idle, so the server must not time it out.
            self.allow(connection.connection.driver_connection, LOCK_WAIT_SECONDS)
            connection.exec_driver_sql(self.begin)
            connection.exec_driver_sql(_WITHOUT_TIMEOUTS)
            self.allow(connection.connection.driver_connection, LOCK_SECONDS)
            # With a bound parameter, the holder would keep a snapshot, and so purged rows, alive.
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({hash64(name):d})")
            self.allow(connection.connection.driver_connection, LOCK_WAIT_SECONDS)
            yield

    def keep_copy(self, format: int) -> None:
        """Do nothing: whoever runs the server is responsible for backing it up."""

    def copies(self) -> list[Path]:
        return []

    def reclaim(self, connection: sql.Connection) -> None:
        """Rewrite the tables with VACUUM FULL, so that erased text is gone from their files.

        VACUUM keeps any row that an older transaction can still see, so this first waits for
        those transactions to end.
        """
        erased = connection.exec_driver_sql("SELECT pg_current_xact_id()::xid::text").scalar_one()
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while connection.execute(_OLDER_SNAPSHOTS, {"erased": erased}).scalar_one():
            if time.monotonic() > deadline:
                raise StoreError(_STILL_READ)
            time.sleep(0.05)
        before = set(connection.exec_driver_sql(_FILES))
        connection.exec_driver_sql(f"VACUUM FULL {', '.join(_WITH_TEXT)}")
        # For a table that it may not rewrite, PostgreSQL only warns.
        unchanged = before.intersection(connection.exec_driver_sql(_FILES))
        if kept := sorted(name for name, _ in unchanged):
            raise StoreError(
                f"the text is gone from the ledger, but not from the files of {', '.join(kept)}: "
                "do it again as the tables' owner"
            )

    def faults(self, connection: sql.Connection) -> list[str]:
        return []
