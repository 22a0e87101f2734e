"""A store of the first release gains what that release missed, and nothing that was forgotten."""

import pytest

from helpers import archived, write_lines
from tailrecall import Event
from tailrecall_indexers.core import event_to_json, handle
from transcripts import claude_log, codex_log, completed, item, message, queue, record, tool

REJECTED = "The user doesn't want to proceed. To tell you how, the user said:\nUse the Otter queue."


def as_first_released(memory, tmp_path, events):
    """Import the events from an export in the first release's form."""
    details = {"workspace": "shop", "recorded": "2026-03-11T00:00:00Z", "redacted": False}
    lines = [
        {"event": event_to_json(e), "ref": handle(e.session, e.id)[:8]} | details for e in events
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
