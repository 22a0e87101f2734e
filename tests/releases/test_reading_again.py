"""A log that is read again corrects what a release made of it. What was forgotten stays so."""

import json
import shutil

import freeze
import pytest
from frozen import RELEASES

from helpers import archived, write_lines
from tailrecall import Event, Memory
from tailrecall_indexers.core import event_to_json, short_id
from transcripts import claude_log, codex_log, completed, item, message, queue, record, tool

REJECTED = "The user doesn't want to proceed. To tell you how, the user said:\nUse the Otter queue."


def as_first_released(memory, tmp_path, events):
    """Import the events from an export in the first release's form."""
    details = {"workspace": "shop", "recorded": "2026-03-11T00:00:00Z", "redacted": False}
    lines = [
        {"event": event_to_json(e), "ref": short_id(e.session, e.id)[:8]} | details for e in events
    ]
    memory.import_(
        write_lines(tmp_path / "export.jsonl", [{"tailrecall": 1}, *lines, {"end": True}])
    )


@pytest.fixture
def log(memory, tmp_path):
    prompt, shown = record("user", "Begin."), record("user", "<bash-stdout>Stoat</bash-stdout>")
    missed = [queue("enqueue", "Mind the Vole."), queue("remove")]
    call, result = tool("Edit", {}, REJECTED, failed=True)
    id, last = call["message"]["content"][0]["id"], record("user", "Go on.")
    events = [
        Event("s", prompt["uuid"], "user", "Begin.", prompt["timestamp"]),
        Event("s", id, "assistant", "", call["timestamp"], tool="Edit"),
        Event("s", f"{id}/result", "tool", REJECTED, result["timestamp"], tool="Edit", failed=True),
        Event("s", shown["uuid"], "user", "<bash-stdout>Stoat</bash-stdout>", shown["timestamp"]),
        Event("s", last["uuid"], "user", "Go on.", last["timestamp"]),
    ]
    as_first_released(memory, tmp_path, events)
    return claude_log(tmp_path, "s", [prompt, shown, *missed, call, result, last])


def roles_with(memory, word):
    return [hit.event.role for hit in memory.search(word) if word in hit.event.text]


def test_what_was_missed_or_misread_is_put_right(memory, log):
    assert roles_with(memory, "Stoat") == ["user"]
    report = memory.ingest(log)
    assert (report.added, report.skipped) == (2, [])
    assert [roles_with(memory, word) for word in ("Vole", "Otter", "Stoat")] == [
        ["user"],
        ["user"],
        ["tool"],
    ]
    turns = {turn.prompt.text: len(turn.operations) for turn in memory.turns("s")}
    assert turns == {"Begin.": 0, "Mind the Vole.": 1, "Go on.": 0}
    assert memory.verify() == []


@pytest.mark.parametrize("purge", [False, True])
def test_a_forgotten_session_gains_nothing(memory, log, purge):
    memory.forget(session="s", apply=True, purge=purge)
    assert (memory.ingest(log).skipped, archived(memory)) == ([], [])


@pytest.mark.parametrize("purge", [False, True])
def test_words_from_a_forgotten_event_do_not_come_back_as_another(memory, log, purge):
    memory.forget(memory.search("Otter")[0].ref, apply=True, purge=purge)
    memory.ingest(log)
    assert (roles_with(memory, "Otter"), roles_with(memory, "Vole")) == ([], ["user"])


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_script_gives_way_to_its_operations(memory, tmp_path, forgotten):
    code, output = "tools.exec_command({cmd: 'make'})", "Script completed\nMink"
    as_first_released(
        memory,
        tmp_path,
        [
            Event("s", "1", "assistant", code, tool="exec"),
            Event("s", "3", "tool", output, tool="exec"),
        ],
    )
    if forgotten:
        memory.forget(memory.search("Mink")[0].ref, apply=True)
    records = [
        item("custom_tool_call", name="exec", call_id="c", input=code),
        completed("CommandExecution", id="exec-1", command=["make"], aggregated_output="Mink"),
        item("custom_tool_call_output", call_id="c", output=output),
        message("assistant", "Done."),
    ]
    memory.ingest(codex_log(tmp_path, "s", records))
    assert [event.text for event in archived(memory)] == ["cmd: make", "Mink", "Done."][
        2 * forgotten :
    ]


def test_a_forks_copies_are_retracted(memory, tmp_path):
    shared = record("user", "One.")
    as_first_released(
        memory,
        tmp_path,
        [Event(s, shared["uuid"], "user", "One.", shared["timestamp"]) for s in "ab"],
    )
    memory.ingest(
        [
            claude_log(tmp_path, "b", [shared, record("user", "Two.")]),
            claude_log(tmp_path, "a", [shared]),
        ]
    )
    assert [(event.session, event.text) for event in archived(memory)] == [
        ("a", "One."),
        ("b", "Two."),
    ]


CHAT = [
    "Plan the firing.",
    "Log in with sshpass -p [redacted] ssh kiln.",
    *("Noted.", "Fine.", "The kiln's password is [redacted].", "Understood."),
]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def as_released(request, memory):
    """What the release made of the logs, with one message of the chat purged and one hidden."""
    memory.import_(request.param / "reading.jsonl")
    return memory


def said_in(memory, session):
    return sorted(event.text for _, event in memory.events(session))


def test_a_chat_keeps_its_refs_its_purge_and_its_forgetting_as_it_grows(as_released, tmp_path):
    memory, chat = as_released, shutil.copy(freeze.LOGS / "chat.json", tmp_path / "chat.json")
    refs = {ref for ref, _ in memory.events("chat")}
    assert memory.ingest(chat).skipped == []
    assert said_in(memory, "chat") == sorted(CHAT)
    assert refs <= {ref for ref, _ in memory.events("chat")}

    chat.write_text(json.dumps([*json.loads(chat.read_text()), {"role": "user", "content": "On."}]))
    report = memory.ingest(chat)
    assert (report.added, report.skipped) == (1, [])
    (hiding,) = (c for c in memory.audit() if c.kind == "forget" and not c.data["purged"])
    memory.unforget(hiding.key)
    assert said_in(memory, "chat") == sorted([*CHAT, "On.", "The supplier is Marram."])


@pytest.mark.parametrize("workspace", ["shop", "elsewhere"])
def test_what_was_forgotten_stays_out_of_a_copy_of_its_chat(as_released, tmp_path, workspace):
    memory = as_released.using(workspace)
    memory.ingest(shutil.copy(freeze.LOGS / "chat.json", tmp_path / "renamed.json"))
    assert set(CHAT) <= set(said_in(memory, "renamed"))
    assert not list(memory.grep("Quillwort"))
    assert any(memory.grep("Marram")) == (workspace != "shop")  # hiding is for one workspace


def test_a_chat_that_only_shares_a_reply_with_a_purged_one_loses_nothing(as_released, tmp_path):
    texts = {"user": "The clay is stoneware.", "assistant": "Noted."}
    messages = [{"role": role, "content": text} for role, text in texts.items()]
    as_released.ingest(write_lines(tmp_path / "other.jsonl", messages))
    assert said_in(as_released, "other") == sorted(texts.values())


def test_the_table_of_ids_goes_with_an_export(as_released, tmp_path):
    as_released.ingest(freeze.LOGS / "chat.json")
    as_released.export(tmp_path / "again.jsonl")
    with Memory.open(tmp_path / "new", "shop", settings={"model": ""}) as memory:
        memory.import_(tmp_path / "again.jsonl")
        assert memory.ingest(freeze.LOGS / "chat.json").added == 0


def test_what_a_release_took_for_the_persons_words_is_put_right(as_released):
    assert as_released.ingest(freeze.LOGS / "crew.jsonl").skipped == []
    theirs = {event.text for _, event in as_released.events("crew") if event.is_persons}
    assert theirs == {"Rename the basket.", "Use the Otter queue.", "/commit"}
    assert [line.event.role for line in as_released.grep("Vole")] == ["tool"]
    assert [event.text for event in as_released.turns("crew")[-1].events] == [
        "/commit",
        "Committed.",
    ]
