"""What was purged or hidden does not come back, and what stays is said."""

import shutil
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from helpers import archived, files_holding, operations, said, texts, write_lines
from tailrecall import ConflictError, Event, Memory
from tailrecall_indexers.core import content_hash, hash64
from transcripts import claude_log, codex_log, message, record, tool

SECRET = "The vault opens with quokka 7731904628."


def turn(text=SECRET, kind="user", **more):
    return record(kind, text, **more) | {"uuid": str(uuid4())}


def purge(memory, word="quokka"):
    memory.forget(memory.search(word)[0].ref, apply=True, purge=True)


def plain(text=SECRET):
    return [{"session": "p", "id": "1", "role": "user", "text": text}]


@pytest.mark.parametrize("workspace", ["shop", "elsewhere"])
@pytest.mark.parametrize("kind", ["claude", "codex", "chat", "plain"])
def test_a_log_does_not_bring_purged_text_back_under_another_name(
    memory, store, tmp_path, kind, workspace
):
    first, title = turn(), {"type": "custom-title", "customTitle": "quokka"}
    chat = [{"role": "user", "content": SECRET}]
    logs = {
        "claude": lambda name: claude_log(tmp_path, name, [first, title, turn(f"Then {name}.")]),
        "codex": lambda name: codex_log(
            tmp_path,
            name,
            [message("user", SECRET), message("user", f"Then {name}.")],
            **({"forked_from_id": "a"} if name == "b" else {}),
        ),
        "chat": lambda name: write_lines(
            tmp_path / f"{name}.jsonl", [*chat, {"role": "user", "content": f"Then {name}."}]
        ),
        "plain": lambda name: write_lines(
            tmp_path / f"{name}.jsonl", [*plain(), plain(f"Then {name}.")[0] | {"id": name}]
        ),
    }
    memory.ingest(logs[kind]("a"))
    purge(memory)
    other = memory.using(workspace)
    other.ingest(logs[kind]("b"))
    assert "Then b." in [event.text for event in archived(other)]
    other.index()
    assert files_holding(store, "quokka") == []


def test_another_projects_event_with_the_same_id_is_not_taken_for_a_purged_one(memory, tmp_path):
    memory.ingest(write_lines(tmp_path / "a.jsonl", plain()))
    purge(memory)
    other = memory.using("other")
    assert other.ingest(write_lines(tmp_path / "b.jsonl", plain("Paint the fence."))).added == 1
    assert memory.add([said(SECRET)]) == 1  # said afresh, it is the person's wish


def test_a_purged_call_is_not_saved_with_a_cursor_or_repeated_by_its_result(
    memory, store, tmp_path
):
    call = [{"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "unlock quokka"}}]
    log = claude_log(tmp_path, "s", [opening := turn(call, "assistant")])
    memory.ingest(log)
    purge(memory)
    memory.ingest(shutil.copy(log, tmp_path / "copy.jsonl"))
    result = turn([{"type": "tool_result", "tool_use_id": "t1", "content": "done"}])
    memory.ingest(claude_log(tmp_path / "moved", "s", [opening, result]))
    assert files_holding(store, "quokka") == []


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("mcp__tailrecall__remember", {"text": SECRET}),
        ("mcp__tailrecall__recall", {"query": SECRET}),
        ("Bash", {"command": f"tailrecall remember '{SECRET}'"}),
    ],
)
def test_a_log_that_ends_in_a_call_to_tailrecall_leaves_none_of_its_words(
    memory, store, tmp_path, name, arguments
):
    call, result = tool(name, arguments, f"Kept: {SECRET}")
    records = [turn(), call]
    memory.ingest(claude_log(tmp_path, "s", records))
    memory.forget(session="s", apply=True, purge=True)
    assert files_holding(store, "quokka") == []
    memory.ingest(claude_log(tmp_path, "s", [*records, result]))
    assert files_holding(store, "quokka") == []


def test_no_hash_of_a_purged_text_is_kept(memory, tmp_path):
    memory.ingest(write_lines(tmp_path / "a.jsonl", plain()))
    assert SECRET in memory.step("s", [], "What does the vault open with, quokka?").text
    purge(memory)
    memory.export(tmp_path / "all.jsonl")
    kept = (tmp_path / "all.jsonl").read_text()
    assert content_hash(SECRET) not in kept
    assert str(hash64("", SECRET)) not in kept


@pytest.mark.parametrize("purging", [True, False])
def test_a_subagents_log_that_comes_late_goes_with_its_session(memory, store, tmp_path, purging):
    memory.ingest(claude_log(tmp_path, "s", [turn("Look into it.")]))
    undo = memory.forget(session="s", apply=True, purge=purging).undo
    memory.ingest(claude_log(tmp_path / "sub", "s", [turn()], isSidechain=True, agentId="a"))
    assert archived(memory) == []
    if purging:
        assert files_holding(store, "quokka") == []
    else:
        memory.unforget(undo)
        assert texts(memory.search("quokka")) == [SECRET]


def test_a_hidden_message_is_hidden_in_a_renamed_log_too(memory, tmp_path):
    memory.ingest(log := write_lines(tmp_path / "a.jsonl", [{"role": "user", "content": SECRET}]))
    undo = memory.forget(session="a", apply=True).undo
    memory.ingest(log.rename(tmp_path / "b.jsonl"))
    assert memory.search("quokka") == []
    memory.unforget(undo)
    assert texts(memory.search("quokka")) == [SECRET]


def test_a_fork_that_a_host_hands_over_whole_loses_its_copies(memory, store):
    def hand_over(session, *more):
        memory.add(Event(session, str(n), "user", text) for n, text in enumerate([SECRET, *more]))

    hand_over("parent")
    memory.forked("early", "parent")
    hand_over("early", "Its own words.")
    assert memory.forget(session="early").forked_from == "parent"
    assert memory.forget(session="parent", apply=True, purge=True).events == 2
    memory.forked("late", "parent")
    hand_over("late", "More words.")
    assert [event.text for event in archived(memory)] == ["Its own words.", "More words."]
    assert files_holding(store, "quokka") == []


def test_what_stays_is_said(memory, cli, tmp_path):
    old = memory.remember("The code is quokka one.")
    new = memory.remember("The code is quokka two.", supersedes=old.ref)
    assert (
        f"revisions of the note stay: {old.ref}"
        in cli("forget", new.ref, "--purge", "--workspace", "shop")[1]
    )
    assert cli("export", tmp_path / "a")[2] == ""
    memory.forget(new.ref, apply=True)
    assert "1 event that you have hidden" in cli("export", tmp_path / "a")[2]


def test_a_slip_in_a_sessions_name_does_not_pass_for_isolation(memory, cli):
    memory.add([said(SECRET, "3f05-private")])
    status, _, error = cli("isolate", "3f50", "--workspace", "shop")
    assert (status, "no session '3f50'" in error, memory.audit()) == (1, True, [])
    assert cli("isolate", "3f05", "--workspace", "shop")[0] == 0
    assert memory.search("quokka") == []
    published = cli("isolate", "3f50", "--publish", "--workspace", "shop")[1]
    assert ("no session has that name" in published, memory.search("quokka")) == (True, [])
    assert cli("isolate", "next", "--upcoming", "--workspace", "shop")[0] == 0
    assert (memory.isolate("later"), memory.isolate("3f05-private")) == (False, True)


def test_what_was_said_in_isolation_is_distilled_once_it_is_published(memory):
    memory.add([said("Never deploy on Fridays.", "private"), said("Always pin versions.")])
    memory.isolate("private")
    assert [note.text for note in memory.notes.distil()] == ["Always pin versions."]
    memory.isolate("private", False)
    assert [note.text for note in memory.notes.distil(20)] == ["Never deploy on Fridays."]
    assert memory.notes.distil() == []


@pytest.mark.parametrize("ending", ["close", "forget", "undone"])
def test_a_correction_that_ends_before_it_starts_leaves_the_old_note(memory, ending):
    start = datetime.now(UTC) + timedelta(days=5)
    old = memory.remember("Prices are in francs.")
    new = memory.remember("Prices are in euros.", supersedes=old.ref, valid_from=start)
    if ending == "close":
        memory.notes.close(new.ref)
    elif (undo := memory.forget(new.ref, apply=True).undo) and ending == "undone":
        memory.unforget(undo)
    later = [note.ref for note in memory.notes.list(start + timedelta(days=1))]
    assert later == [new.ref if ending == "undone" else old.ref]


def test_redact_applies_todays_rules_to_what_is_stored(memory, store, cli, tmp_path):
    call = [
        {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "open QK-7731904628"}}
    ]
    title = {"type": "custom-title", "customTitle": "About QK-7731904628"}
    memory.ingest(
        log := claude_log(
            tmp_path, "s", [turn("Use QK-7731904628 here."), title, turn(call, "assistant")]
        )
    )
    memory.remember("QK-7731904628 opens the shed.", reason="since QK-7731904628 is new")
    memory.remember("Mine is QK-7731904628.", scope="user")
    memory.using("other").step("t", [], "hello")
    memory.index()
    (store / "settings.toml").write_text('model = ""\n[redaction]\npatterns = ["QK-[0-9]+"]')
    status, preview, _ = cli("redact")
    assert (
        status,
        "would redact 2 events, 2 notes, 1 title" in preview,
        "7731904628" in preview,
    ) == (
        0,
        True,
        False,
    )
    assert files_holding(store, "7731904628")
    assert cli("redact", "--yes")[0] == 0
    assert files_holding(store, "7731904628") == []
    assert not list(store.rglob("*7731904628*"))
    with Memory.open(store, "shop") as again:
        assert texts(again.search("use here"))[0] == "Use [redacted] here."
        assert {note.text for note in again.notes.list()} == {
            "[redacted] opens the shed.",
            "Mine is [redacted].",
        }
        assert "[redacted] opens" in next(again.notes.folder.glob("*.md")).read_text()
        report = again.ingest(shutil.copy(log, tmp_path / "copy.jsonl"))
        assert (report.added, report.skipped, again.verify(), again.redact().events) == (
            0,
            [],
            [],
            0,
        )


def test_redact_leaves_what_a_receipt_points_to_unless_told(memory, store):
    memory.add(operations("s", 7))
    memory.cool("s", now=True)
    with Memory.open(store, "shop", settings={"redaction": {"patterns": ["code 7000"]}}) as strict:
        with pytest.raises(ConflictError, match="receipts"):
            strict.redact(apply=True)
        assert strict.redact(apply=True, override=True).events == 1


def test_a_fork_that_copies_nothing_keeps_its_own_turns_though_its_parent_was_purged(
    memory, tmp_path
):
    memory.ingest(codex_log(tmp_path, "a", [message("user", SECRET)]))
    memory.forget(session="a", apply=True, purge=True)
    fork = codex_log(tmp_path, "b", [message("user", "Paint the fence.")], forked_from_id="a")
    assert memory.ingest(fork).added == 1


@pytest.mark.parametrize("scope", ["workspace", "user"])
def test_an_agents_note_follows_its_session(memory, store, scope):
    memory.add([said("Plan it.", "s"), said("Count it.", "t")])
    note = memory.using(agent_in="s").remember("The quokka merger is in March.", scope=scope)
    memory.using(agent_in="t").remember("There are thirty crates.")
    memory.isolate("s")
    assert memory.using(agent_in="x").recall("quokka merger").text == ""
    assert [each.ref for each in memory.notes.inbox().proposals] == [note.ref]
    assert memory.forget(session="s", apply=True, purge=True).notes == 1
    assert [each.text for each in memory.notes.list(all=True)] == ["There are thirty crates."]
    assert files_holding(store, "quokka") == []


@pytest.mark.parametrize("purged", [False, True])
def test_a_forks_title_goes_with_its_parent(memory, store, tmp_path, purged):
    first = turn("Move the vault.")
    for name, more in (("a", []), ("b", [turn("Go on.")])):
        title = {"type": "custom-title", "customTitle": f"quokka {name}"}
        memory.ingest(claude_log(tmp_path, name, [first, title, *more]))
    assert (memory.session("b").parent, memory.session("b").title) == ("a", "quokka b")
    memory.forget(session="a", apply=True, purge=purged)
    assert [each.title for each in memory.sessions()] == ["Go on."]
    assert not (purged and files_holding(store, "quokka"))


def test_the_command_forgets_a_session_by_the_id_that_a_pack_cites(memory, cli):
    memory.add([said("A quokka.", name := str(uuid4())), said("A walrus.", "s10")])
    assert [each.session for each in memory.sessions(name[:8])] == [name]
    for given, status in (("s1", 1), (name[:8], 0)):
        assert cli("forget", "--session", given, "--yes", "--workspace", "shop")[0] == status
    assert [each.session for each in memory.sessions()] == ["s10"]
