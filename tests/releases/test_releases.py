"""The two promises: what a release offered keeps working, and what it stored keeps opening."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import freeze
import pytest
import surface
from frozen import RELEASES, thaw
from harness import Harness, packs

import tailrecall
from helpers import said, texts
from tailrecall import Memory, NotFoundError

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
WORDS_ONLY = {"model": ""}


@pytest.fixture(params=["sqlite", "postgresql"])
def thawed(request, release, store, tmp_path):
    """The release's store, opened by today's code, and what the release read back from it."""
    url = request.param == "postgresql" and request.getfixturevalue("postgres").new_database()
    thaw(release, store, tmp_path, url)
    with Memory.open(url or store, "shop", settings=WORDS_ONLY) as memory:
        yield memory, json.loads((release / f"{request.param}.json").read_text())


def assert_whole(memory, frozen):
    assert surface.breaks(frozen["contents"], found := freeze.contents(memory)) == []
    assert found["events"].keys() == frozen["contents"]["events"].keys()
    assert memory.verify() == []


def test_the_store_opens_whole(thawed):
    memory, frozen = thawed
    assert_whole(memory, frozen)
    assert memory.tokens.check(frozen["token"]).workspaces == ["shop"]


def test_what_was_hidden_stays_hidden(thawed):
    memory, _ = thawed
    found = {hit.event.session for hit in memory.search("word", 20)}
    assert found >= {"published", "restored"}
    assert not found & {"forgotten", "purged", "isolated"}
    assert memory.add([tailrecall.Event("purged", "1", "user", "The purged word is degrup.")]) == 0
    (hiding,) = (each for each in memory.audit(limit=1000) if each.data.get("reason") == "private")
    memory.unforget(hiding.key)
    assert texts(memory.search("nettogrof")) == ["The forgotten word is nettogrof."]
    with pytest.raises(NotFoundError):
        memory.using(agent_in="other").read(next(memory.events("isolated"))[0])


def test_a_live_session_and_the_notes_go_on(thawed):
    memory, _ = thawed
    (original,) = memory.restore("live")
    assert original.text.startswith("crate1 is in order\n")
    assert memory.notes.rollback("indent").text == "Indent with tabs."
    assert memory.notes.accept(memory.notes.inbox().proposals[0].ref).trusted


def test_the_half_read_log_is_finished_without_duplicates(thawed, tmp_path):
    memory, _ = thawed
    report = memory.ingest(shutil.copy(freeze.LOG, tmp_path))
    assert (report.errors, report.skipped) == ({}, [])
    found = [event for _, event in memory.events("half")]
    assert len({event.text for event in found}) == len(found)
    in_order = sorted(found, key=lambda event: event.time)
    assert [e.role for e in in_order] == ["user", "user", "assistant", "tool", "assistant"]


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_the_export_imports_whole(release, engine, store, request):
    url = engine == "postgresql" and request.getfixturevalue("postgres").new_database()
    frozen = json.loads((release / "sqlite.json").read_text())
    if url:  # a team's store has no user notes
        notes, audit = frozen["contents"]["notes"], frozen["contents"]["audit"]
        frozen["contents"]["notes"] = {r: n for r, n in notes.items() if n["scope"] != "user"}
        kept = {key: each for key, each in audit.items() if each["data"].get("scope") != "user"}
        frozen["contents"]["audit"] = kept
    with Memory.open(url or store, settings=WORDS_ONLY) as memory:
        memory.import_(release / "export.jsonl")
        assert_whole(memory.using("shop"), frozen)


def test_the_surface_is_all_there(release, store, tmp_path, cli, monkeypatch):
    thaw(release, store, tmp_path)
    freeze.lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    frozen = json.loads((release / "surface.json").read_text())
    assert surface.breaks(frozen, surface.describe(store, lambda *words: cli(*words)[1])) == []


def test_the_comparison_notices_each_kind_of_break(release):
    frozen, changed = (json.loads((release / "surface.json").read_text()) for _ in range(2))
    del changed["commands"]["recall"]["--budget"]
    changed["python"]["Memory"]["search"]["k"]["position"] = 3
    changed["routes"]["post /v1/read"]["owner"] = {"required": True}
    changed["tools"]["read"]["page"] = {"required": False}
    assert surface.breaks(frozen, changed) == [
        "/commands/recall/--budget is gone",
        "/python/Memory/search/k/position was 2, and is 3",
        "/routes/post /v1/read/owner is new, and required",
    ]


@pytest.fixture
def installed(release, scratch_home, store, service, tmp_path):
    """A home as the release's `install` left it, and a project with one fact in its history."""
    places = {
        freeze.PYTHON: sys.executable,
        freeze.PACKAGE: str(Path(tailrecall.__file__).parent),
        freeze.STORE: str(store),
    }
    for name, text in json.loads((release / "installed.json").read_text()).items():
        (scratch_home / name).parent.mkdir(exist_ok=True)
        (scratch_home / name).write_text(re.sub(r"\{\w+\}", lambda m: places[m[0]], text))
    (project := tmp_path / "project").mkdir()
    with Memory.open(store, str(project)) as memory:
        memory.add([said("The ledger gateway listens on port 8417.")])
    service.call("recall", {"workspace": str(project), "query": "warm up"})
    return project


@pytest.mark.parametrize("settings", [".claude/settings.json", ".codex/hooks.json"])
def test_installed_hook_lines_still_answer(installed, scratch_home, settings, cli):
    (group,) = json.loads((scratch_home / settings).read_text())["hooks"]["UserPromptSubmit"]
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(installed)}
    payload["prompt"] = "Which port does the ledger gateway listen on?"
    line = group["hooks"][0]["command"]
    done = subprocess.run(line, shell=True, input=json.dumps(payload).encode(), capture_output=True)
    assert "port 8417" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert cli("doctor")[0] == 0


@pytest.mark.parametrize(
    ("host", "settings"), [("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_installing_again_adds_the_newer_hooks_and_repeats_none(
    installed, scratch_home, cli, host, settings
):
    before = json.loads((scratch_home / settings).read_text())["hooks"]
    assert cli("install", host, "--yes")[0] == 0
    after = json.loads((scratch_home / settings).read_text())["hooks"]
    assert after.keys() >= {*before, "PostToolUse", "SubagentStart"}
    assert {sum(len(group["hooks"]) for group in groups) for groups in after.values()} == {1}


def test_the_installed_plugin_still_loads(installed, scratch_home, model_server):
    harness = Harness(scratch_home, installed, model_server)
    with harness.running():
        (request,) = harness.turn("one", "Which port does the ledger gateway listen on?")
    assert "port 8417" in packs(request)[0]
