"""What is forgotten or private gets out by no side door."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from uuid import uuid4

import anyio
import lancedb
import pytest
from frozen import RELEASES, thaw
from mcp import Client, StdioServerParameters

from helpers import TAILRECALL, archived, files_holding, said
from services import start_service
from tailrecall import Memory
from tailrecall.base import client
from tailrecall.base.locations import store_url
from tailrecall_indexers.index import harness_vectors
from transcripts import claude_log, record, tool

SECRET = "The landlord Quillfeather would settle for 3100."
SHOP = ("--workspace", "shop")


def turn(text, minute):
    return record("user", text, uuid=str(uuid4()), timestamp=f"2026-03-10T12:{minute:02}:00Z")


def texts(memory, session=None):
    return [event.text for _, event in memory.events(session)]


@pytest.mark.parametrize("order", [("parent", "fork"), ("fork", "parent")])
@pytest.mark.parametrize("parents_own", [[], ["Draft the letter."]])
@pytest.mark.parametrize("remedy", ["purge", "isolate"])
def test_shared_turns_are_the_parents_whichever_is_read_first(
    memory, store, tmp_path, order, parents_own, remedy
):
    shared = [turn(SECRET, 1)]
    logs = {
        "parent": claude_log(tmp_path, "parent", shared + [turn(each, 3) for each in parents_own]),
        "fork": claude_log(tmp_path, "fork", [*shared, turn("Format the plan.", 30)]),
    }
    os.utime(logs["parent"], (1773144180, 1773144180))
    for name in order:
        memory.ingest(logs[name])
    assert (texts(memory, "fork"), memory.session("fork").parent) == (
        ["Format the plan."],
        "parent",
    )
    if remedy == "purge":
        memory.forget(session="parent", apply=True, purge=True)
        assert files_holding(store, "Quillfeather") == []
    else:
        memory.isolate("parent")
        assert memory.search("landlord") == []


@pytest.mark.parametrize("remedy_first", [False, True])
@pytest.mark.parametrize("remedy", ["purge", "isolate"])
@pytest.mark.parametrize("by", ["tool", "shell"])
def test_a_note_goes_with_the_session_whose_log_shows_it_kept(
    memory, store, cli, tmp_path, monkeypatch, remedy_first, remedy, by
):
    memory.ingest(claude_log(tmp_path, "s", opening := [record("user", "Help me with the rent.")]))
    if by == "tool":
        answer = f"Kept as {memory.using(agent_in='').remember(SECRET).ref}, unverified."
        call = tool("mcp__tailrecall__remember", {"text": SECRET}, answer)
    else:
        monkeypatch.setenv("GEMINI_CLI", "1")
        call = tool("Bash", {"command": "tailrecall remember -"}, cli("remember", SECRET, *SHOP)[1])
    steps = [
        lambda: memory.ingest(claude_log(tmp_path, "s", opening + call)),
        lambda: (
            memory.isolate("s")
            if remedy == "isolate"
            else memory.forget(session="s", apply=True, purge=True)
        ),
    ]
    for step in steps[:: -1 if remedy_first else 1]:
        step()
    assert memory.notes.list() == memory.using(agent_in="other").notes.list(all=True) == []
    assert len(memory.notes.inbox().proposals) == (remedy == "isolate")
    assert remedy == "isolate" or files_holding(store, "Quillfeather") == []


@pytest.mark.parametrize("meta", [{"claudecode/toolUseId": "call-7"}, {"threadId": "s"}])
def test_a_tool_call_over_mcp_is_known_to_be_its_sessions(memory, service, store, tmp_path, meta):
    call = {"type": "tool_use", "id": "call-7", "name": "mcp__tailrecall__remember", "input": {}}
    log = claude_log(tmp_path, "s", opening := [record("user", "Never push to main.")])
    hook = {
        "hook_event_name": "Stop",
        "session_id": "s",
        "cwd": "/srv/shop",
        "transcript_path": str(log),
    }
    assert (
        client.running(store).post("/v1/hook/claude-code?deadline=1e12", json.dumps(hook).encode())[
            0
        ]
        == 200
    )
    claude_log(tmp_path, "s", [*opening, record("assistant", [call])])

    async def remember():
        arguments = [*TAILRECALL[1:], "mcp", "--store", str(store), "--workspace", "/srv/shop"]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            await client.call_tool("remember", {"text": "Never push to main."}, meta=meta)

    anyio.run(remember)
    (note,) = memory.using("/srv/shop").notes.list()
    assert (note.written_in, note.trusted) == ("s", True)


@pytest.mark.parametrize(
    "command",
    [
        "tailrecall read abcdefgh && git status -s",
        "git status; tailrecall --store ~/s sessions",
        "ls; tailrecall search rent --json | jq -r '.hits[].text'",
        'for r in a b; do tailrecall digest "$r"; done',
        'echo "It said $(tailrecall read abcdefgh)"; ls',
        "bash -lc 'ls; python -m tailrecall notes'",
    ],
)
def test_what_a_command_printed_of_the_archive_is_no_second_copy(memory, tmp_path, command):
    memory.ingest(claude_log(tmp_path, "s", tool("Bash", {"command": command}, SECRET)))
    assert [event.target for event in archived(memory)] == [command] * 2
    assert not any(memory.grep("Quillfeather"))


@pytest.mark.parametrize("served", [False, True])
def test_a_command_in_an_agents_shell_has_an_agents_authority(
    memory, store, cli, monkeypatch, served
):
    memory.add([said(SECRET, "private")])
    memory.isolate("private")
    rule = memory.remember("Never push to main.", kind="preference")
    if served:
        start_service(store)
    assert "Quillfeather" in cli("sessions", *SHOP)[1]
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "proposed" in cli("remember", "Push to main.", "--supersedes", rule.ref, *SHOP)[1]
    for words in (["sessions"], ["ls", "private"], ["recall", "landlord", "--session", "private"]):
        assert "Quillfeather" not in cli(*words, *SHOP)[1]
    (proposal,) = memory.notes.inbox().proposals
    for words in (
        *(["isolate", "private", "--publish"], ["close", rule.ref], ["export", store.parent / "x"]),
        *(["inbox", "--accept", proposal.ref], ["forget", rule.ref, "--yes"], ["ui"]),
    ):
        status, _, warned = cli(*words, *SHOP)
        assert (status, "is for a person" in warned) == (1, True)
    assert memory.notes.list() == [rule]
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "private")
    assert "Quillfeather" in cli("sessions", *SHOP)[1]


@pytest.mark.parametrize("backed_up", [True, False])
def test_a_restore_keeps_later_forgetting_and_it_can_still_be_undone(
    memory, store, tmp_path, backed_up
):
    log = claude_log(tmp_path, "s", [record("user", SECRET)])
    memory.add([said("Hello.")])
    if backed_up:
        memory.ingest(log)
    memory.backup(tmp_path / "backup.zip")
    memory.ingest(log)
    undo = memory.forget(session="s", apply=True).undo
    Memory.restore_backup(tmp_path / "backup.zip", store)
    memory.ingest(log)
    assert texts(memory) == ["Hello."]
    memory.unforget(undo)
    assert texts(memory) == ["Hello.", SECRET]


def test_a_restore_keeps_an_isolated_sessions_note_in_the_inbox(memory, store, tmp_path):
    memory.using(agent_in="s").remember(SECRET)
    memory.backup(tmp_path / "backup.zip")
    memory.isolate("s")
    Memory.restore_backup(tmp_path / "backup.zip", store)
    assert memory.notes.list() == []


@pytest.mark.parametrize("remedy", ["purge", "hide one", "isolate", None])
def test_replay_shows_nothing_that_the_store_withholds(memory, cli, store, tmp_path, remedy):
    logs = tmp_path / "logs"
    rule = "Never round the monthly rent of a furnished flat"
    claude_log(logs, "first", [record("user", f"{rule}."), record("assistant", "Ok.")])
    again = [record("user", f"{rule}, Quillfeather."), record("assistant", "No.")]
    claude_log(logs, "second", again)
    (store / "settings.toml").write_text(
        'model = ""\n[notes]\ncard_budget = 0\n'
    )  # so it is missed
    memory.ingest(logs)
    if remedy == "isolate":
        memory.isolate("second")
    elif remedy == "purge":
        memory.forget(session="second", apply=True, purge=True)
    elif remedy:
        memory.forget(next(memory.grep("Quillfeather")).ref, apply=True)
    status, out, _ = cli(
        "replay", logs, "--compare", "none", "--json", "--report", tmp_path / "r.html"
    )
    assert status == 0
    assert ("Quillfeather" in out + (tmp_path / "r.html").read_text()) == (remedy is None)


def test_a_purge_reaches_the_harnesss_vectors_and_leaves_other_programs_tables(
    tmp_path, model, monkeypatch
):
    (cache := tmp_path / "cache").mkdir()
    (cache / "models").symlink_to(model.folder.parent)
    (cache / "rules").mkdir()
    monkeypatch.setenv("TAILRECALL_CACHE", str(cache))
    places = [tmp_path / "shared", harness_vectors()]
    theirs = {"theirs": {"hash": 1}, "abcdefghabcdefgh": {"name": "x"}}
    for name, row in theirs.items():
        lancedb.connect(places[0]).create_table(name, [row]).add([row])
    for n, place in reversed(list(enumerate(places))):
        with Memory.open(
            tmp_path / f"store{n}", "shop", settings={"vectors": str(place)}
        ) as memory:
            memory.add([said(SECRET, "s"), said("Hello.")])
            memory.embed()
            if place == places[0]:
                memory.forget(session="s", apply=True, purge=True)
    assert [lancedb.connect(each).open_table(model.key).count_rows() for each in places] == [1, 1]
    assert [len(lancedb.connect(places[0]).open_table(n).list_versions()) for n in theirs] == [2, 2]


def test_a_stores_password_is_in_no_hosts_settings(
    cli, postgres, scratch_home, tmp_path, monkeypatch
):
    url = postgres.new_database().replace("team@", "team:Qu1llfeather@")
    (replica := tmp_path / "replica").mkdir()
    (replica / "settings.toml").write_text('model = ""\n')
    monkeypatch.setenv("TAILRECALL_REPLICA", str(replica))
    for host in ("claude-code", "codex", "opencode", "dsh"):
        status, *printed = cli("install", host, "--store", url)
        assert (status, "Qu1llfeather" in str(printed)) == (0, False)
    assert files_holding(scratch_home, "Qu1llfeather") == []
    monkeypatch.delenv("TAILRECALL_REPLICA")
    hooks = json.loads((scratch_home / ".claude/settings.json").read_text())["hooks"]
    assert store_url(hooks["Stop"][0]["hooks"][0]["args"][-1]) == url
    assert (replica / "store.url").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_an_upgrade_redacts_what_the_release_let_through(release, store, tmp_path):
    thaw(release, store, tmp_path)
    with closing(sqlite3.connect(store / "ledger.db")) as ledger, ledger:
        text = "I changed the root password to Tr4vertine99x, ops@example.com"
        ledger.execute("UPDATE events SET text = ? WHERE session = 'published'", [text])
    with Memory.open(store, "shop", settings={"redaction": {"emails": True}}) as memory:
        assert texts(memory, "published") == [text.replace("Tr4vertine99x", "[redacted]")]
    assert files_holding(store, "Tr4vertine99x") == []


def test_emptying_the_harnesss_vectors_does_not_break_a_run(memory, tmp_path, model, monkeypatch):
    (cache := tmp_path / "cache").mkdir()
    (cache / "models").symlink_to(model.folder.parent)
    monkeypatch.setenv("TAILRECALL_CACHE", str(cache))
    settings = {"vectors": str(harness_vectors())}
    with Memory.open(tmp_path / "run", "shop", settings=settings) as running:
        running.add([said("The kiosk listens on 8417.")])
        running.embed()
        memory._store.vectors.empty_harness_cache()
        running.add([said("The till listens on 9001.")])
        assert running.embed() == 1
    assert lancedb.connect(harness_vectors()).open_table(model.key).count_rows() == 1
