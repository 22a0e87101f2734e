"""Upgrading a store of the first format."""

import signal
import sqlite3
import subprocess
from contextlib import closing

import freeze
import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from frozen import RELEASES, losses, open_and_be_killed, saved, thaw

from helpers import TAILRECALL, files_holding
from services import forked
from tailrecall import Memory, TailrecallError
from tailrecall_indexers.ledger import Database, schema

FIRST = RELEASES[0]


@pytest.fixture(params=["sqlite", "postgresql"])
def old(request, store, tmp_path):
    url = request.param == "postgresql" and request.getfixturevalue("postgres").new_database()
    thaw(FIRST, store, tmp_path, url)
    return url or store


def assert_whole(location):
    engine = "postgresql" if isinstance(location, str) else "sqlite"
    frozen = saved(FIRST, engine)["contents"]
    with Memory.open(location, "shop", settings={"model": ""}) as memory:
        assert losses(frozen, freeze.contents(memory)) == []


def killed_at(location, statement):
    (process := forked(open_and_be_killed, location, statement)).join()
    assert process.exitcode == -signal.SIGKILL


def stored_format(location):
    query = "SELECT value FROM meta WHERE name = 'format'"
    is_url = isinstance(location, str)
    ledger = psycopg.connect(location) if is_url else sqlite3.connect(location / "ledger.db")
    with closing(ledger):
        return ledger.execute(query).fetchone()[0]


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_an_upgraded_ledger_has_the_tables_of_a_new_one(request, store, tmp_path, release, engine):
    url = engine == "postgresql" and request.getfixturevalue("postgres").new_database()
    thaw(release, store, tmp_path, url)
    old = url or store
    database = Database(old if isinstance(old, str) else old / "ledger.db")
    with closing(database), database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_turns_operations_and_forks_are_derived_from_the_events(old):
    with Memory.open(old, "shop", settings={"model": ""}) as memory:
        (turn,) = memory.turns("live")
        assert turn.prompt.id == "ask"
        found = [(each.call.id, each.result.id, each.exit_code) for each in turn.operations]
        assert found == [(f"call{n}", f"result{n}", 0) for n in range(7)]
        assert memory.turns("half")[0].operations[0].changed == ("/srv/shop/basket.py",)
        memory.add([freeze.Event("live-fork", "1", "user", "And now?")])
        fork = next(each for each in memory.sessions() if each.session == "live-fork")
        assert (fork.parent, fork.relation, fork.title) == ("live", "fork", "And now?")


def test_the_other_facts_come_when_the_log_is_next_read(old, tmp_path):
    def facts():
        (half,) = (each for each in memory.sessions() if each.session == "half")
        return half.host, half.folder, half.branch

    with Memory.open(old, "shop", settings={"model": ""}) as memory:
        assert facts() == (None, None, None)
        (tmp_path / freeze.LOG.name).write_bytes(freeze.LOG.read_bytes())
        memory.ingest(tmp_path / freeze.LOG.name)
        assert facts() == ("claude-code", "/srv/shop", "basket")


@pytest.mark.parametrize("statement", [1, 5, 12, 40, 10_000])
def test_a_kill_leaves_the_old_format_or_the_new_and_the_store_opens_whole(old, statement):
    killed_at(old, statement)
    assert stored_format(old) == ("1" if statement < 10_000 else str(schema.FORMAT))
    assert_whole(old)


def test_processes_that_open_it_at_once_upgrade_it_once(old):
    command = [*TAILRECALL, "ls", "--store", old]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen(command, **pipes) for _ in range(3)]
    outputs, messages = zip(*(each.communicate() for each in processes), strict=True)
    assert len(set(outputs)) == 1 and "shop" in outputs[0]
    assert "".join(messages).count("upgrading the store") == 1
    assert_whole(old)


def test_the_copy_stays_until_the_upgrade_is_verified(store, tmp_path):
    thaw(FIRST, store, tmp_path)
    copy = store / "ledger.db.format-1"
    killed_at(store, 5)
    assert (stored_format(store), copy.exists()) == ("1", True)
    killed_at(store, 10_000)
    assert (stored_format(store), copy.exists()) == (str(schema.FORMAT), True)
    assert_whole(store)
    assert not copy.exists()


def test_a_purge_reaches_a_copy_that_is_still_there(store, tmp_path):
    thaw(FIRST, store, tmp_path)
    before = (store / "ledger.db").read_bytes()
    with Memory.open(store, "shop") as memory:
        (store / "ledger.db.format-1").write_bytes(before)
        assert "ledger.db.format-1" in files_holding(store, "derotser")
        memory.forget(session="restored", apply=True, purge=True)
    assert files_holding(store, "derotser") == []


def test_an_upgrade_that_would_alter_the_contents_is_not_made(store, tmp_path):
    thaw(FIRST, store, tmp_path)
    with closing(sqlite3.connect(store / "ledger.db")) as ledger:
        ledger.execute("CREATE TRIGGER t AFTER UPDATE ON events BEGIN DELETE FROM tokens; END")
    with pytest.raises(TailrecallError, match="was not made"):
        Memory.open(store)
    assert stored_format(store) == "1"
