"""What the agent did: code mode, large results, forks, reverts and subagents."""

import hashlib
import json

import pytest

from helpers import archived, as_lines, write_lines
from tailrecall import Memory, with_recall
from transcripts import (
    claude_log,
    codex_log,
    completed,
    dsh_log,
    dsh_tool,
    item,
    message,
    record,
    tool,
)


def script(code, output, *operations):
    call = item("custom_tool_call", name="exec", call_id="c", input=code)
    return [call, *operations, item("custom_tool_call_output", call_id="c", output=output)]


def spoken(memory):
    return [(event.session, event.text) for event in archived(memory)]


def parents(memory):
    return {each.session: (each.parent, each.relation) for each in memory.sessions() if each.parent}


def test_code_mode_gives_the_real_operations(memory, tmp_path):
    change = {"/srv/shop/a.py": {"type": "add", "content": "x = 1\n"}}
    records = script(
        "text(await tools.exec_command({cmd: 'make'}))",
        "Script completed\nOutput:\nno rule",
        completed(
            "CommandExecution",
            id="exec-1",
            command=["/bin/bash", "-lc", "make"],
            exit_code=2,
            aggregated_output="no rule",
        ),
        completed("FileChange", id="exec-2", changes=change, stdout="Success.", status="completed"),
        completed(
            "McpToolCall", id="exec-3", server="tailrecall", tool="read", result={"content": "x"}
        ),
    )
    records += script("await tools.exec_command(oops)", "Script failed\noops is not defined")
    memory.ingest(codex_log(tmp_path, "s", records))
    make, patch = memory.turns("s")[0].operations
    assert (make.call.target, make.result.text, make.exit_code, make.failed) == (
        "make",
        "no rule",
        2,
        True,
    )
    assert (patch.changed, patch.failed) == (("/srv/shop/a.py",), False)
    assert [(e.tool, e.failed) for e in archived(memory)[4:]] == [("script", True)]


def test_a_direct_call_is_not_archived_twice(memory, tmp_path):
    records = [
        item("function_call", name="exec_command", call_id="c", arguments='{"cmd": "make"}'),
        completed(
            "CommandExecution", id="c", command=["make"], exit_code=0, aggregated_output="ok"
        ),
        item("function_call_output", call_id="c", output="ok"),
    ]
    assert memory.ingest(codex_log(tmp_path, "s", records)).added == 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_revert_drops_the_abandoned_turns_and_keeps_the_correction(memory, tmp_path, order):
    def rollout(name, start, *texts):
        base = {"history_base": {"thread_id": "s", "end_ordinal_exclusive": start}} if start else {}
        return codex_log(tmp_path, name, [message("user", text) for text in texts], start, **base)

    logs = [
        rollout("s", 0, "One.", "Wrong."),
        rollout("s_a", 2, "Two.", "Wrong too."),
        rollout("s_b", 4, "Three."),
    ]
    assert not any(memory.ingest(log).skipped for log in logs[::order])
    assert sorted(text for _, text in spoken(memory)) == ["One.", "Three.", "Two."]


def preview(path):
    return f"<persisted-output>\nToo large. Full output saved to: {path}\n\nstart"


@pytest.mark.parametrize("place", ["own", "another session's", "linked"])
def test_a_saved_result_is_read_only_from_the_sessions_own_folder(memory, tmp_path, place):
    def saved(own, other):
        path = (other if place == "another session's" else own) / "r.txt"
        path.parent.mkdir(parents=True)
        (tmp_path / "private.txt").write_text("start, and the end")
        if place == "linked":
            path.symlink_to(tmp_path / "private.txt")
        else:
            path.write_text("start, and the end")
        return path

    path = saved(tmp_path / "a/tool-results", tmp_path / "x/tool-results")
    memory.ingest(claude_log(tmp_path, "a", tool("Bash", {}, preview(path))))
    path = saved(
        tmp_path / f"session-{hashlib.sha256(b'b').hexdigest()[:12]}", tmp_path / "session-0"
    )
    note = f"start\n\n(Full formatted result stored at: {path}. Use read on it.)"
    memory.ingest(dsh_log(tmp_path, "b", dsh_tool("bash", note)))
    assert ["the end" in e.text for e in archived(memory) if e.role == "tool"] == [
        place == "own"
    ] * 2


def test_a_result_whose_file_has_gone_is_no_conflict(memory, tmp_path):
    (path := tmp_path / "a/tool-results/r.txt").parent.mkdir(parents=True)
    path.write_text("start, and the end")
    records = tool("Bash", {}, preview(path))
    memory.ingest(claude_log(tmp_path, "a", records))
    report = memory.ingest(claude_log(tmp_path / "moved", "a", records))
    assert (report.added, report.skipped) == (0, [])


def test_a_claude_code_fork_is_tied_to_its_parent_whichever_sorts_first(memory, tmp_path):
    shared = [record("user", "One."), record("assistant", "Two.", requestSessionId="parent")]
    claude_log(tmp_path / "logs", "parent", [*shared, record("user", "Later.")])
    claude_log(tmp_path / "logs", "fork", [*shared, record("user", "Three.")])
    memory.ingest(tmp_path / "logs")
    assert spoken(memory) == [
        ("parent", "One."),
        ("parent", "Two."),
        ("parent", "Later."),
        ("fork", "Three."),
    ]
    assert parents(memory) == {"fork": ("parent", "fork")}


def test_sessions_that_only_share_an_id_are_no_forks(memory, tmp_path):
    for name in "ab":
        memory.ingest(claude_log(tmp_path, name, [record("user", "Hello.", uuid="1")]))
    assert (len(archived(memory)), parents(memory)) == (2, {})


def test_codex_forks_and_subagents_are_tied_to_their_parent(memory, tmp_path):
    one, two = message("user", "One."), message("assistant", "Two.")

    def sent(kind, text):
        content = [{"type": "input_text", "text": f"Message Type: {kind}\nPayload:\n{text}"}]
        return item("agent_message", author="/root/scout", content=content)

    codex_log(tmp_path, "a", [one, two, sent("FINAL_ANSWER", "Found it.")])
    codex_log(tmp_path, "b", [message("user", "New fork.")], 3, forked_from_id="a")
    codex_log(tmp_path, "c", [("session_meta", {"id": "a"}), one, two, one], forked_from_id="a")
    spawned = {
        "source": {"subagent": {}},
        "parent_thread_id": "a",
        "subagent_history_start_ordinal": 3,
    }
    codex_log(tmp_path, "d", [one, two, sent("NEW_TASK", "Look.")], **spawned)
    memory.ingest(tmp_path.glob("rollout-a*"))
    memory.ingest(sorted(tmp_path.glob("rollout-*")))
    assert spoken(memory)[2:] == [
        ("a", "Found it."),
        ("b", "New fork."),
        ("c", "One."),
        ("d", "Look."),
    ]
    assert parents(memory) == {"b": ("a", "fork"), "c": ("a", "fork"), "d": ("a", "subagent")}
    assert archived(memory)[-1].delegated


def test_a_subagents_report_is_kept_as_a_result(memory, tmp_path):
    def sent(kind, *texts):
        return "user/message", {"id": kind, "source": {"kind": kind}, "content": list(texts)}

    rows = [
        sent("agent-message", "Halfway."),
        sent("subagent-settled", "It ended.", "Its closing message:", "Done."),
    ]
    memory.ingest(dsh_log(tmp_path, "a", rows))
    notice = "<task-notification>\n<result>Found it.</result>\n</task-notification>"
    memory.ingest(claude_log(tmp_path, "b", [record("user", notice)]))
    assert [(e.role, e.tool, e.text) for e in archived(memory)] == [
        ("tool", "subagent", text) for text in ("Halfway.", "Done.", "Found it.")
    ]


RESPONSES = [
    {"role": "user", "content": "Build."},
    {"type": "reasoning", "summary": []},
    {
        "type": "function_call",
        "call_id": "c",
        "name": "mcp__ci__run",
        "arguments": '{"cmd": "make"}',
    },
    {"type": "function_call_output", "call_id": "c", "output": "no rule"},
]
MCP_CALL = [
    RESPONSES[0],
    {
        "type": "mcp_call",
        "server_label": "ci",
        "name": "run",
        "arguments": '{"cmd": "make"}',
        "output": "no rule",
    },
]
BLOCKS = [
    {
        "type": "mcp_tool_use",
        "id": "c",
        "server_name": "ci",
        "name": "run",
        "input": {"cmd": "make"},
    },
    {
        "type": "mcp_tool_result",
        "tool_use_id": "c",
        "content": [{"type": "text", "text": "no rule"}],
    },
]


@pytest.mark.parametrize(
    "messages", [RESPONSES, MCP_CALL, [RESPONSES[0], {"role": "assistant", "content": BLOCKS}]]
)
def test_responses_items_and_mcp_blocks_are_read(memory, tmp_path, messages):
    assert with_recall(memory, "live", messages) == messages
    (tmp_path / "saved.json").write_text(json.dumps(messages))
    memory.ingest(tmp_path / "saved.json")
    for session in ("live", "saved"):
        (operation,) = memory.turns(session)[0].operations
        assert (operation.call.tool, operation.call.target, operation.result.text) == (
            "mcp__ci__run",
            "make",
            "no rule",
        )


def test_unknown_types_of_record_are_reported(cli, tmp_path):
    logs = [
        claude_log(
            tmp_path,
            "a",
            [record("user", [{"type": "hologram"}]), record("seance"), record("summary")],
        ),
        codex_log(tmp_path, "b", [("seance", {}), item("hologram"), item("reasoning")]),
        dsh_log(tmp_path, "c", [("seance/start", {}), ("turn/start", {})]),
    ]
    status, output, warning = cli("ingest", *logs, "--json")
    expected = [
        "claude-code block hologram",
        "claude-code seance",
        "codex seance",
        "codex item hologram",
        "dsh seance/start",
    ]
    assert (status, json.loads(output)["unknown"]) == (0, dict.fromkeys(expected, 1))
    assert "dsh seance/start" in warning


def line(id, text):
    return {"session": "s", "id": id, "role": "user", "text": text}


def test_glued_records_are_both_read_and_so_is_one_after_a_torn_one(memory, tmp_path):
    one, two, torn, three = (json.dumps(line(n, f"Text {n}.")) for n in range(4))
    (tmp_path / "log.jsonl").write_text(f"{one}{two}\n{torn[:30]}{three}\n")
    assert [each.line for each in memory.ingest(tmp_path / "log.jsonl").skipped] == [2]
    assert [event.id for event in archived(memory)] == ["0", "1", "3"]


def test_a_record_that_redaction_makes_too_long_costs_only_itself(memory, tmp_path):
    lines = [line(1, "Before."), line(2, "x" * 7_999_985 + " password=1234"), line(3, "After.")]
    report = memory.ingest(write_lines(tmp_path / "log.jsonl", lines))
    assert (report.added, [each.line for each in report.skipped]) == (2, [2])


def test_a_rewritten_event_is_a_conflict_though_it_holds_a_secret(memory, store, tmp_path):
    log = write_lines(
        tmp_path / "log.jsonl",
        [line(1, "One, DB_PASSWORD=madeUp1234"), line(2, "Mail a@example.org.")],
    )
    memory.ingest(log)
    log.write_text(
        as_lines([line(1, "Another, DB_PASSWORD=madeUp1234"), line(2, "Mail a@example.org.")])
    )
    with Memory.open(store, "shop", settings={"redaction": {"emails": True}}) as stricter:
        assert [each.line for each in stricter.ingest(log).skipped] == [1]


def test_a_deep_document_is_refused(memory, tmp_path):
    (tmp_path / "deep.json").write_text(
        '[{"role":"user","content":' + "[" * 9000 + "]" * 9000 + "}]"
    )
    assert "nested more than" in str(memory.ingest(tmp_path / "deep.json").errors)


def test_two_chat_files_with_one_name_are_two_sessions_and_a_copy_is_not(memory, tmp_path):
    for folder, text in (("a", "One."), ("b", "Two."), ("c", "One.")):
        write_lines(
            tmp_path / "logs" / folder / "chat.jsonl",
            [{"role": "user", "content": t} for t in ("Hi.", text)],
        )
    memory.ingest(tmp_path / "logs")
    assert [each.events for each in memory.sessions()] == [2, 2]


def test_linked_folders_are_followed_without_loops(memory, tmp_path):
    claude_log(tmp_path / "disk", "s", [record("user", "One.")])
    claude_log(tmp_path / "elsewhere", "other", [record("user", "Not asked for.")])
    (logs := tmp_path / "logs").mkdir()
    (logs / "linked").symlink_to(tmp_path / "disk")
    (logs / "up").symlink_to(tmp_path)
    (tmp_path / "disk/back").symlink_to(logs)
    assert memory.ingest(logs).files == 1


def test_a_session_with_no_prompt_is_no_error(memory, tmp_path):
    codex_log(logs := tmp_path / "logs", "a", [])
    write_lines(logs / "b.jsonl", [{"type": "file-history-snapshot", "snapshot": {}}])
    write_lines(logs / "c.jsonl", [])
    dsh_log(logs, "d", [])
    assert memory.ingest(logs).errors == {}
