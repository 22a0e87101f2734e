"""Set up a store as an earlier release left it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import freeze
import psycopg

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))


def thaw(release, store, logs, url=None):
    """With `url`, the ledger goes to PostgreSQL. Its half-read log is taken to lie in `logs`."""
    dump = (release / ("postgresql.sql" if url else "sqlite.sql")).read_text(encoding="utf-8")
    dump = dump.replace(freeze.LOG_PATH, str(logs / freeze.LOG.name))
    if url:
        with psycopg.connect(url) as connection:
            connection.execute(dump)
        return
    with closing(sqlite3.connect(store / "ledger.db")) as ledger:
        ledger.execute("PRAGMA journal_mode = WAL")
        ledger.executescript(dump)
    shutil.copytree(release / "notes", store / "notes")
