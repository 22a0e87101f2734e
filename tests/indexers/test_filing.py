"""Work is filed under the project that it was done in, wherever and whenever its session began."""

import json
from datetime import timedelta

import pytest

from helpers import files_holding, said
from sittings import Session
from tailrecall import Event, Memory
from tailrecall_indexers.core import now
from transcripts import claude_log, codex_log, git, item, message, record, repository, tool


@pytest.fixture
def routed(store):
    with Memory.open(store) as memory:
        yield memory


def edit(path):
    return tool("Edit", {"file_path": str(path)}, "ok")


def texts_in(memory, folder):
    return [event.text for _, event in memory.using(str(folder)).events()]


def test_a_repository_of_dotfiles_has_only_the_folders_that_it_tracks(routed, scratch_home):
    git(scratch_home, "init", "-b", "main")
    for name in (".config/editor", "clients/mill"):
        (scratch_home / name).mkdir(parents=True)
        (scratch_home / name / "file").touch()
    git(scratch_home, "add", ".config")
    assert routed.workspace_for(scratch_home / ".config/editor") == str(scratch_home)
    assert routed.workspace_for(mill := scratch_home / "clients/mill") == str(mill)


def test_repositories_at_one_path_in_containers_are_told_by_their_remotes(routed, tmp_path):
    remotes = [
        "https://host.test/mill/orders.git",
        "git@host.test:hobby/chess",
        "git@host.test:mill/orders.git",
    ]
    for n, remote in enumerate(remotes):
        origin = {"repository_url": remote}
        routed.ingest(codex_log(tmp_path, f"c{n}", [message("user", "Hi.")], git=origin))
    assert sorted(routed.workspaces().items())[0] == ("/srv/shop", 2)
    assert len(routed.workspaces()) == 2


def test_a_session_that_began_above_follows_its_work_as_hooks_read_it(routed, store, tmp_path):
    bakery, florist = (repository(tmp_path / "code" / name) for name in ("bakery", "florist"))
    records = [record("user", "The Quagga flour is late.")]

    def grow(*more):
        records.extend(more)
        routed.ingest(claude_log(tmp_path / "logs", "s", records, bakery.parent))
        return routed.workspaces()

    assert grow() == {str(bakery.parent): 1}
    assert grow(*edit(bakery / "oven.py")) == {str(bakery): 3}
    assert grow(record("assistant", "Done.")) == {str(bakery): 4}
    assert grow(*tool("Bash", {"command": "cd florist && ls"}, "")) == {str(florist.parent): 6}
    routed.using(str(florist.parent)).forget(session="s", apply=True, purge=True)
    assert files_holding(store, "Quagga") == []


def test_an_isolated_session_is_not_moved_out_of_its_isolation(routed, tmp_path):
    bakery, records = repository(tmp_path / "code/bakery"), [record("user", "Private.")]
    routed.ingest(claude_log(tmp_path / "logs", "s", records, bakery.parent))
    routed.using(str(bakery.parent)).isolate("s")
    routed.ingest(
        claude_log(tmp_path / "logs", "s", records + edit(bakery / "a.py"), bakery.parent)
    )
    assert texts_in(routed, bakery) == []


@pytest.mark.parametrize(
    "entering",
    [
        lambda secret: edit(secret / "model.py"),
        lambda secret: tool("Read", {"file_path": str(secret / "model.py")}, "41 million"),
        lambda secret: tool("Bash", {"command": "cat ../merger/model.py"}, "41 million"),
    ],
)
def test_a_session_stays_out_from_the_turn_that_enters_an_excluded_project(
    store, tmp_path, entering
):
    shop, secret = repository(tmp_path / "shop"), repository(tmp_path / "merger")
    records = [record("user", "Tidy up."), record("assistant", "Tidy.")]
    records += [record("user", "Is it 41 million?"), *entering(secret)]
    with Memory.open(store, settings={"exclude": [str(secret)]}) as memory:
        for more in ([], [record("user", "Sum up."), record("assistant", "41 million.")]):
            log = claude_log(tmp_path / "logs", "s", records + more, shop)
            assert (memory.ingest(log).excluded, memory.ingest(log).excluded) == (1, 1)
        assert texts_in(memory, shop) == ["Tidy up.", "Tidy."]
    assert files_holding(store, "41 million") == []
    with Memory.open(store) as memory:  # once it is excluded no more
        assert memory.ingest(log).added == 5


def test_codex_enters_an_excluded_project_by_a_commands_folder(store, tmp_path):
    shop, secret = repository(tmp_path / "shop"), repository(tmp_path / "merger")
    arguments = json.dumps({"cmd": "ls", "workdir": str(secret)})
    records = [
        message("user", "Look."),
        item("function_call", name="exec_command", arguments=arguments),
    ]
    with Memory.open(store, settings={"exclude": ["merger"]}) as memory:
        assert memory.ingest(codex_log(tmp_path, "c", records, cwd=str(shop))).added == 0


def test_a_session_from_the_future_does_not_outrank_later_work(memory):
    for name, time in (("ahead", now() + timedelta(days=400)), ("today", now())):
        memory.add([Event(name, "1", "user", f"Set the timeout in {name}.", time)])
        memory.add([Event(name, "2", "assistant", f"It is set in {name}.", time)])
    assert [each.session for each in memory.sessions()] == ["today", "ahead"]
    assert "set in today" in memory.recall("where did I leave off?").text


def test_a_scripts_run_is_not_where_the_person_left_off(memory):
    Session(memory, "person").ask("Move the fares.").edit("fares.py").say("Singles are moved.")
    memory.add(
        [said("Write a commit message.", "job", delegated=True), said("Bump", "job", "assistant")]
    )
    assert "Singles are moved" in memory.recall("where did I leave off?").text
    assert "Singles are moved" in memory.step("new").text
