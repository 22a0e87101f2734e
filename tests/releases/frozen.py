"""Set up a store as an earlier release left it, and compare it with what that release read."""

import json
import os
import re
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import freeze
import psycopg
import sqlalchemy

from tailrecall import Memory

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/sqlite.sql"))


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


def saved(release, engine):
    """The token that the release issued, and the contents that it read back from its store."""
    return json.loads((release / f"{engine}.json").read_text(encoding="utf-8"))


def losses(old, new, place=""):
    """What `old` has that `new` lacks, or has in another form. `new` may have more."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [f"{place} was {old!r}, and is {new!r}"]
    gone = [f"{place}/{key} is gone" for key in old if key not in new]
    kept = (key for key in old if key in new)
    return gone + [loss for key in kept for loss in losses(old[key], new[key], f"{place}/{key}")]


def open_and_be_killed(location, left):
    """At the nth statement that writes, or at the last check, which follows the commit."""

    @sqlalchemy.event.listens_for(sqlalchemy.Engine, "before_cursor_execute")
    def count(connection, cursor, statement, *_):
        nonlocal left
        left -= bool(re.match(r"\s*(ALTER|CREATE|DROP|INSERT|UPDATE)", statement))
        if not left or "quick_check" in statement:
            os.kill(os.getpid(), signal.SIGKILL)

    Memory.open(location)
    os.kill(os.getpid(), signal.SIGKILL)
