"""What a ledger promises, on both engines."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from helpers import HISTORY, archived, operations, said, texts
from tailrecall import Event, Memory, TailrecallError


@pytest.fixture(params=["sqlite", "postgresql"])
def reopen(request, tmp_path):
    shared = request.param == "postgresql"
    location = request.getfixturevalue("postgres").new_database() if shared else tmp_path / "own"
    opened = []

    def open_again():
        opened.append(Memory.open(location, "shop", settings={"model": ""}))
        return opened[-1]

    yield open_again
    for each in opened:
        each.close()


@pytest.mark.parametrize("seed", range(3))
def test_the_ledger_agrees_with_a_simple_model(reopen, seed):
    choose, handles = random.Random(seed), [reopen(), reopen()]
    model, forgettings = {}, {}
    for step in range(70):
        memory, action = choose.choice(handles), choose.random()
        hidden = {key for keys in forgettings.values() for key in keys}
        visible = {key: text for key, text in model.items() if key not in hidden}
        assert [((e.session, e.id), e.text) for e in archived(memory)] == list(visible.items())
        if action < 0.6:
            keys = {(choose.choice("abc"), str(choose.randrange(25))) for _ in range(3)}
            batch = [Event(*key, "user", f"word {key[0]}x{key[1]} 文") for key in sorted(keys)]
            assert memory.add(batch) == len(keys - model.keys())
            model |= {(each.session, each.id): each.text for each in batch}
        elif action < 0.7 and model:
            clash = Event(*choose.choice(list(model)), "user", "another text")
            with pytest.raises(TailrecallError, match="another text"):
                memory.add([Event("d", str(step), "user", "lost with its batch"), clash])
        elif action < 0.8 and visible:
            session = choose.choice(list(visible))[0]
            undo = memory.forget(session=session, apply=True).undo
            forgettings[undo] = [key for key in model if key[0] == session]
        elif action < 0.9 and forgettings:
            memory.unforget(undo := choose.choice(list(forgettings)))
            del forgettings[undo]
        else:
            assert sorted(texts(memory.search("word", 200))) == sorted(visible.values())
    assert handles[0].verify() == []


def test_writers_that_race_lose_and_repeat_nothing(reopen):
    def write(n):
        memory = reopen()
        for batch in range(12):
            own = Event(f"s{n}", str(batch), "user", f"w{n}x{batch}")
            memory.add([own, Event("shared", str(batch), "user", "everyone says this")])
            assert texts(memory.search(own.text))[0] == own.text

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    assert len(archived(reopen())) == 6 * 12 + 12
    assert reopen().verify() == []


def test_state_notes_and_purges_are_in_the_ledger(reopen):
    first, second = reopen(), reopen()
    assert (first.ingest(HISTORY).added, second.ingest(HISTORY).added) == (21, 0)
    assert "8417" in first.step("live", [said("staging port?", "live")]).text
    assert "Staging now" not in second.step("live", [said("staging port, again?", "live")]).text
    first.add(operations("long", 15))
    assert first.cool("long") == second.cooling("long").receipts != []
    old = first.remember("Deploy with quokka.", kind="preference")
    second.remember("Deploy with wombat.", supersedes=old.ref)
    assert [note.text for note in first.notes.list()] == ["Deploy with wombat."]
    second.forget(session="checkout", apply=True, purge=True)
    assert first.search("idempotency") == []
    assert [change.kind for change in first.audit()][:3] == ["erasure", "forget", "note"]
    assert first.tokens.check(second.tokens.issue("ci", ["shop"])).workspaces == ["shop"]


def test_a_newer_format_is_refused(reopen):
    with reopen()._store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE meta SET value = '99' WHERE name = 'format'")
    with pytest.raises(TailrecallError, match="upgrade tailrecall"):
        reopen()


def test_a_purge_leaves_no_byte_in_postgresqls_tables(postgres):
    with Memory.open(url := postgres.new_database(), "shop", settings={"model": ""}) as memory:
        memory.add([said("The quokka plan.", "s")])
        assert postgres.tables_holding(url, "quokka")
        with memory._store.database.lock("distillation"):
            memory.forget(session="s", apply=True, purge=True)
        assert postgres.tables_holding(url, "quokka") == []


def test_user_notes_stay_out_of_a_teams_store(postgres, memory, store, tmp_path):
    memory.remember("I live in Wombat Lane.", scope="user")
    kept = memory.remember("Staging listens on 8417.")
    with Memory.open(store) as whole:
        whole.export(tmp_path / "all.jsonl")
    with Memory.open(postgres.new_database(), "shop", settings={"model": ""}) as team:
        team.import_(tmp_path / "all.jsonl")
        assert (team.notes.list(), list(team.workspaces())) == ([kept], ["shop"])


def test_a_purge_by_a_role_that_may_not_rewrite_the_tables_says_so(postgres):
    url = postgres.new_database()
    with Memory.open(url, "shop", settings={"model": ""}) as owner:
        owner.add([said("The quokka is secret.")])
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(
                "CREATE ROLE guest LOGIN IN ROLE pg_read_all_data, pg_write_all_data"
            )
        guest = Memory.open(url.replace("team@", "guest@"), "shop", settings={"model": ""})
        ref = owner.search("quokka")[0].ref
        with guest, pytest.raises(TailrecallError, match="as the tables' owner"):
            guest.forget(ref, apply=True, purge=True)
        assert owner.search("quokka") == []
        owner.forget(ref, apply=True, purge=True)
        assert postgres.tables_holding(url, "quokka") == []
