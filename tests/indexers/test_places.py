"""A repository is one workspace wherever it goes, and two repositories are never one."""

import json
import shutil

import pytest

from helpers import archived, files_holding, said
from tailrecall import ConflictError, Event, Memory
from tailrecall.base import client
from tailrecall.hosts.installed import missed_logs
from transcripts import claude_log, git, record, repository


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "code/shop")


@pytest.fixture
def routed(store):
    with Memory.open(store) as memory:
        yield memory


def lands_in(memory, tmp_path, folder, branch="main"):
    first = record("user", "Hello.")
    log = claude_log(tmp_path / "logs", first["uuid"], [first], folder, gitBranch=branch)
    (name,) = memory.ingest(log).workspaces
    return name


def test_a_moved_repository_keeps_its_workspace_and_its_old_logs(routed, shop, tmp_path):
    name = lands_in(routed, tmp_path, shop)
    moved = shop.rename(tmp_path / "store front")
    assert lands_in(routed, tmp_path, moved) == lands_in(routed, tmp_path, shop / "src") == name


@pytest.mark.parametrize("fate", ["moved", "deleted"])
def test_another_repository_in_the_same_folder_is_another_workspace(routed, shop, tmp_path, fate):
    name = lands_in(routed, tmp_path, shop)
    moved = shop.rename(tmp_path / "moved") if fate == "moved" else shutil.rmtree(shop)
    assert routed.workspace_for(repository(shop)) != name
    assert not moved or routed.workspace_for(moved) == name


def test_a_clone_or_a_copy_joins_only_in_the_originals_place(routed, shop, tmp_path):
    name = lands_in(routed, tmp_path, shop)
    git(tmp_path, "clone", shop, "second")
    assert routed.workspace_for(shutil.copytree(shop, tmp_path / "copy")) != name
    shutil.rmtree(shop)
    assert routed.workspace_for(tmp_path / "second") != name
    git(tmp_path, "clone", "second", shop)
    assert routed.workspace_for(shop) == name


@pytest.mark.parametrize(
    "place",
    ["code/shop.worktrees/tills", "code/shop-tills", "code/tills", "home/.codex/worktrees/1f/shop"],
)
def test_a_worktree_that_was_removed_unseen_belongs_to_its_repository(
    routed, shop, tmp_path, place
):
    routed.workspace_for(shop)
    git(shop, "worktree", "add", "-b", "tills", tree := tmp_path / place)
    git(shop, "worktree", "remove", tree)
    assert lands_in(routed, tmp_path, tree, "tills") == str(shop)


@pytest.mark.parametrize(
    ("folder", "branch"), [("shop-fork", "main"), ("shopping", "tills"), ("blog", "tills")]
)
def test_a_deleted_neighbour_does_not(routed, shop, tmp_path, folder, branch):
    git(shop, "branch", "tills")
    assert lands_in(routed, tmp_path, shop.with_name(folder), branch) != str(shop)


def test_a_worktree_that_was_seen_needs_no_likeness(routed, shop, tmp_path):
    git(shop, "worktree", "add", "--detach", tree := tmp_path / "elsewhere")
    routed.workspace_for(tree)
    git(shop, "worktree", "remove", tree)
    assert lands_in(routed, tmp_path, tree) == str(shop)


def test_notes_in_the_repository_follow_it(store, shop, tmp_path):
    with Memory.open(store, settings={"notes": {"in_workspace": True}}) as memory:
        memory = memory.using(memory.workspace_for(shop))
        memory.remember("Indent with tabs.")
        memory.workspace_for(moved := shop.rename(tmp_path / "moved"))
        memory.remember("Deploy on Mondays.")
        assert len(memory.notes.list()) == len(list(moved.glob(".tailrecall/notes/*.md"))) == 2


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_merging_keeps_everything_and_both_names(store, engine, request, monkeypatch):
    monkeypatch.setenv("TAILRECALL_REPLICA", str(store))
    url = engine == "postgresql" and request.getfixturevalue("postgres").new_database()
    with Memory.open(url or store, "old") as old:
        old.add([said("The kiln cools overnight.", "a"), said("A forgotten kiln.", "b")])
        old.forget(session="b", apply=True)
        old.remember("The kiln is blue.")
        old.using("new").add([said("The kiln is gas-fired.")])
        ref = old.search("overnight")[0].ref
        assert old.merge_into("new").events == 2
    with Memory.open(url or store, "old") as memory:
        assert (memory.workspace, memory.workspaces()) == ("new", {"new": 2})
        assert len(memory.search("kiln")) == 3
        assert memory.read(ref).session == "a"
        memory.forget(everything=True, apply=True, purge=True)
        assert files_holding(store, "kiln") == memory.verify() == []


def test_a_merge_that_would_lose_a_text_changes_nothing(memory):
    memory.add([Event("a", "0", "user", "First."), Event("s", "1", "user", "One.")])
    memory.using("other").add([Event("s", "1", "user", "Another.")])
    with pytest.raises(ConflictError):
        memory.merge_into("other")
    assert memory.workspaces() == {"other": 1, "shop": 2}


def test_move_goes_only_where_there_is_no_history(memory, cli, shop):
    memory.add([said("One.")])
    memory.using("other").add([said("Two.")])
    assert "merge" in cli("workspace", "move", "shop", "other")[2]
    assert (
        cli("workspace", "move", "shop", shop)[0]
        == cli("workspace", "merge", "other", "shop")[0]
        == 0
    )
    assert len(archived(memory.using(str(shop)))) == 2


@pytest.mark.parametrize(
    "pattern", ["{}/code/shop", "{}/code/shop/", "{}/code", "{}/*/sh?p", "{}/code/shop/**", "shop"]
)
def test_an_excluded_project_stays_out_with_its_worktrees(store, shop, tmp_path, pattern):
    git(shop, "worktree", "add", tree := tmp_path / "tree")
    for name, folder in enumerate([shop / "src", tree, tmp_path / "shopping"]):
        claude_log(tmp_path / "logs", str(name), [record("user", "Hello.")], folder)
    with Memory.open(store, settings={"exclude": [pattern.format(tmp_path)]}) as memory:
        assert memory.ingest(tmp_path / "logs").excluded == 2
        assert list(memory.workspaces()) == [str(tmp_path / "shopping")]


def test_hooks_and_the_plugin_pass_over_an_excluded_project(store, service, shop):
    (store / "settings.toml").write_text(f'model = ""\nexclude = [{json.dumps(str(shop))}]\n')
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "s",
        "cwd": str(shop),
        "prompt": "Hello.",
    }
    reply = client.running(store).post("/v1/hook/codex?deadline=1e12", json.dumps(payload).encode())
    assert reply == (200, b"")
    rows = [
        {"type": "session", "id": "d"},
        {"type": "user/message", "data": {"source": {"kind": "user"}, "content": "Hi."}},
    ]
    assert (
        service.call("dsh", {"header": {"id": "d", "cwd": str(shop)}, "start": 0, "rows": rows})[
            "next"
        ]
        == 2
    )
    assert service.call("workspaces", {})["workspaces"] == {}


def test_profiles_come_and_go_apart_and_the_last_stops_the_service(
    store, service, cli, tmp_path, monkeypatch
):
    def run(command, profile):
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / profile))
        return cli(command, "claude-code")[1]

    logs = [
        claude_log(tmp_path / name / "projects/p", name, [record("user", "Hi.")]) for name in "ab"
    ]
    assert "/srv/shop" in run("install", "a")
    assert "exclude" in run("install", "b")
    assert missed_logs(store) == logs
    run("uninstall", "a")
    assert missed_logs(store) == logs[1:]
    assert client.running(store)
    assert "stopped" in run("uninstall", "b")


def test_a_host_that_was_saved_with_one_home_keeps_it(store, cli, tmp_path):
    log = claude_log(tmp_path / "old/projects/p", "a", [record("user", "Hi.")])
    (store / "hosts.json").write_text(json.dumps({"claude-code": str(tmp_path / "old")}))
    assert cli("install", "codex")[0] == 0
    assert missed_logs(store) == [log]
