import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from unittest.mock import patch

import lancedb
import pytest
from servers import seaweed

from helpers import HISTORY, archived, eventually, read_lines, said
from tailrecall import Memory, TailrecallError
from tailrecall.base import client

SHOP = {"workspace": "shop"}


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def replica(url, tmp_path):
    def start(name, settings='model = ""'):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "settings.toml").write_text(settings)
        with patch.dict(os.environ, TAILRECALL_REPLICA=str(tmp_path / name)):
            return client.connect(url, 60)

    return start


@pytest.fixture
def team(url):
    with Memory.open(url, "shop", settings={"model": ""}) as opened:
        yield opened


def test_two_replicas_give_the_embedded_stores_packs(
    full_memory, team, replica, tmp_path, monkeypatch
):
    full_memory.ingest(HISTORY)
    full_memory.remember("Keep money as cents.", kind="preference")
    full_memory.embed()
    full_memory.export(tmp_path / "out.jsonl")
    team.import_(tmp_path / "out.jsonl")
    team.using("untouched").add([said("Nobody asks about this.")])
    (tmp_path / "s3").mkdir()
    with seaweed(tmp_path / "s3") as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        replicas = [replica(name, 'vectors = "s3://team/vectors"') for name in "ab"]
        wanted = full_memory.status().vectors
        for each in replicas:
            eventually(lambda each=each: each.call("status", SHOP)["vectors"] == wanted, 120)

        def at_rest():
            database = lancedb.connect("s3://team/vectors")
            return (
                database.open_table(*database.list_tables().tables).to_arrow()["hash"].to_pylist()
            )

        hashes = at_rest()
        assert len(hashes) == len(set(hashes)) > 0
        for n, question in enumerate(read_lines(HISTORY / "questions.jsonl")):
            query = question["query"]
            for each in replicas:
                assert (
                    each.call("recall", SHOP | {"query": query})["text"]
                    == full_memory.recall(query).text
                    != ""
                )
            step = replicas[n % 2].call("step", SHOP | {"session": "live", "prompt": query})
            assert step["text"] == full_memory.step("live", [], query).text
        assert len(list(tmp_path.glob("a/index/*.built"))) == 1

        # tantivy compresses its terms, so a byte search would prove nothing.
        old_terms = list(tmp_path.glob("b/index/*/words/*.term"))
        assert old_terms
        asked = SHOP | {"query": "idempotency"}
        assert "idempotency" in replicas[1].call("recall", asked)["text"]
        replicas[0].call("forget", SHOP | {"session": "checkout", "apply": True, "purge": True})
        eventually(lambda: not any(each.exists() for each in old_terms))
        assert "idempotency" not in replicas[1].call("recall", asked)["text"]
        assert set(at_rest()) < set(hashes)

    team.export(tmp_path / "back.jsonl")
    with Memory.open(tmp_path / "home-again", "shop", settings={"model": ""}) as back:
        back.import_(tmp_path / "back.jsonl")
        assert archived(back) == archived(team) != []


def test_killing_a_replica_or_the_database_loses_no_acknowledged_event(team, replica, postgres):
    replicas, acknowledged, stop = [replica(name) for name in "ab"], set(), threading.Event()

    def write(writer):
        for n in count():
            event = {"id": str(n), "role": "user", "text": f"w{writer}x{n}"}
            for attempt in count(writer + n):
                if stop.is_set():
                    return
                try:
                    replicas[attempt % 2].call(
                        "step", SHOP | {"session": f"s{writer}", "events": [event]}, 30
                    )
                    acknowledged.add(event["text"])
                    break
                except (OSError, TailrecallError):
                    stop.wait(0.05)

    def more_writes():
        wanted = len(acknowledged) + 25
        eventually(lambda: len(acknowledged) >= wanted, 90)

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, n) for n in range(4)]
        try:
            more_writes()
            os.kill(replicas[0].pid, signal.SIGKILL)
            more_writes()
            postgres.control("restart", "-m", "immediate")
            replicas[0] = replica("a")
            more_writes()
        finally:
            stop.set()
    assert [each.result() for each in writers] == [None] * 4
    stored = [event.text for event in archived(team)]
    assert len(stored) == len(set(stored))
    assert acknowledged <= set(stored)
    for each in replicas:
        for text in sorted(acknowledged)[::5]:
            assert text in [
                hit["text"] for hit in each.call("search", SHOP | {"query": text})["hits"]
            ]


def test_a_token_holds_on_every_replica_and_reaches_no_other_workspace(team, replica):
    team.using("payroll").add([said("Salaries are in the zeppelin.")])
    ref = team.using("payroll").search("zeppelin")[0].ref
    token = team.tokens.issue("builder", ["shop"], writes=True)
    agents = [partial(client.call_other, replica(name).url, token) for name in "ab"]
    for agent in agents:
        assert agent("workspaces", {"ref": ref}) == {"workspaces": {}}
        with pytest.raises(TailrecallError, match="does not reach"):
            agent("read", {"workspace": "payroll", "ref": ref})
        with pytest.raises(TailrecallError, match="no ref"):
            agent("read", SHOP | {"ref": ref})
    team.tokens.revoke("builder")
    with pytest.raises(TailrecallError, match="valid token"):
        agents[1]("status", SHOP)


def test_an_error_does_not_show_the_password(url):
    with pytest.raises(TailrecallError, match="does not exist") as raised:
        Memory.open(url.replace("team@", "team:hunter2@") + "x")
    assert "hunter2" not in str(raised.value)
