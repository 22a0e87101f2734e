"""A database server that is slow, frozen or strict holds no request for ever."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import pytest
import sqlalchemy

from helpers import said
from tailrecall import Memory, TailrecallError
from tailrecall_indexers.ledger import Database, deadlines

_OTHERS = (
    "SELECT pid FROM pg_stat_activity"
    " WHERE datname = current_database() AND pid <> pg_backend_pid()"
)


@contextmanager
def frozen(url):
    with psycopg.connect(url) as connection:
        backends = [pid for (pid,) in connection.execute(_OTHERS)]
    assert backends
    for pid in backends:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in backends:
            os.kill(pid, signal.SIGCONT)


def test_a_frozen_connection_is_replaced_or_reported(postgres, monkeypatch):
    monkeypatch.setattr(deadlines, "PING_SECONDS", 0.3)
    with closing(Database(url := postgres.new_database())) as database:
        with frozen(url), database.reading() as connection:
            assert connection.exec_driver_sql("SELECT 1").scalar() == 1
        stalled = pytest.raises(TailrecallError, match="no answer within")
        with stalled, database.reading(0.3) as connection, frozen(url):
            connection.exec_driver_sql("SELECT 1")


def test_a_lock_outlasts_the_servers_limit_on_idle_transactions(postgres):
    url = f"{postgres.new_database()}?options=-c%20idle_in_transaction_session_timeout%3D100"
    entered = threading.Event()

    def second():
        with closing(Database(url)) as other, other.lock("vectors"):
            entered.set()

    with closing(Database(url)) as database, database.lock("vectors"):
        (thread := threading.Thread(target=second)).start()
        time.sleep(0.6)
        assert not entered.is_set()
    thread.join()
    assert entered.is_set()


def test_steps_keep_their_connections(postgres):
    with Memory.open(postgres.new_database(), "shop", settings={"model": ""}) as memory:
        memory.add([said("The gateway listens on port 8417.")])
        memory.step("first", prompt="Which port does the gateway listen on?")
        taken, opened = [], []
        engine = memory._space.database._kind.engine
        sqlalchemy.event.listen(engine, "checkout", lambda *_: taken.append(1))
        sqlalchemy.event.listen(engine, "connect", lambda *_: opened.append(1))
        assert memory.step("s", prompt="Which port does the gateway listen on?").text
        assert len(taken) == 1
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(lambda n: memory.step(f"s{n}", prompt="Which port?"), range(64)))
        assert len(opened) <= 16
