"""The person's words are archived as theirs, all of them and nothing else."""

import json

import pytest

from helpers import archived, files_holding, said, write_lines
from tailrecall_indexers.text import framed, quoted_refs
from transcripts import claude_log, codex_log, dsh_log, dsh_tool, item, message, queue, record, tool

TYPED = "Keep the timer in seconds."
ATTACHED = {"type": "queued_command", "commandMode": "prompt", "prompt": TYPED}
NOTICE = '{"task_id":"b1","description":"make"}'


def own_words(memory):
    return [event.text for event in archived(memory) if event.is_persons]


@pytest.mark.parametrize(
    ("records", "times"),
    [
        ([queue("enqueue", TYPED), queue("remove")], 1),
        ([record("attachment", attachment=ATTACHED)], 1),
        ([queue("enqueue", TYPED), queue("remove"), record("attachment", attachment=ATTACHED)], 1),
        ([queue("enqueue", TYPED), record("attachment", attachment=ATTACHED), queue("remove")], 1),
        ([queue("enqueue", TYPED), queue("dequeue"), record("user", TYPED), queue("remove")], 1),
        (
            [
                queue("enqueue", NOTICE),
                queue("enqueue", TYPED),
                queue("remove"),
                record("user", TYPED),
            ],
            1,
        ),
        ([queue("enqueue", TYPED), queue("remove")] * 2, 2),
        ([queue("enqueue", TYPED), queue("popAll", TYPED), queue("remove")], 0),
        ([queue("enqueue", NOTICE), queue("enqueue", "/model"), queue("remove")], 0),
    ],
)
def test_a_prompt_typed_mid_turn_is_archived_once(memory, tmp_path, records, times):
    records = [record("user", "Begin."), *records]
    for size in range(1, len(records) + 1):  # the log is read as it grows
        assert not memory.ingest(claude_log(tmp_path, "s", records[:size])).skipped
    assert own_words(memory) == ["Begin.", *[TYPED] * times]


def test_a_purge_reaches_a_prompt_that_is_still_queued(memory, store, tmp_path):
    memory.ingest(claude_log(tmp_path, "s", [record("user", "Begin."), queue("enqueue", TYPED)]))
    memory.forget(session="s", apply=True, purge=True)
    assert files_holding(store, TYPED) == []


REJECTED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was "
    "a file edit, the new_string was NOT written to the file). To tell you how to proceed, "
    f"the user said:\n{TYPED}"
)
ANSWERED = (
    f'User has answered your questions: "Which "unit"?"="{TYPED}", "Round?"="Up, always". '
    "You can now continue with the user's answers in mind."
)


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        (tool("Edit", {"file_path": "a.py"}, REJECTED, failed=True), [TYPED]),
        (tool("AskUserQuestion", {}, ANSWERED), [f"{TYPED}\nUp, always"]),
        (tool("Read", {"file_path": "a.log"}, REJECTED), []),
        (tool("Bash", {"command": "cat a.log"}, ANSWERED), []),
    ],
)
def test_a_reply_inside_a_result_is_the_persons_if_the_host_wrote_it(
    memory, tmp_path, operation, expected
):
    memory.ingest(claude_log(tmp_path, "s", [record("user", "Begin."), *operation]))
    assert own_words(memory) == ["Begin.", *expected]
    assert sum(TYPED in event.text for event in archived(memory)) == 1
    assert len(memory.turns("s")) == 1


def test_answers_are_the_persons_in_the_other_hosts_too(memory, tmp_path):
    dsh = json.dumps({"answers": [{"id": "unit", "selected": ["Seconds"], "custom": TYPED}]})
    codex = json.dumps({"answers": {"unit": {"answers": ["Minutes"]}}})
    asking = item("function_call", name="request_user_input", call_id="c", arguments="{}")
    memory.ingest(dsh_log(tmp_path, "a", dsh_tool("ask_user_question", dsh)))
    memory.ingest(
        codex_log(tmp_path, "b", [asking, item("function_call_output", call_id="c", output=codex)])
    )
    assert own_words(memory) == [f"Seconds\n{TYPED}", "Minutes"]


TAG = "<ide_selection>Lines 1 to 2:\nx = 1</ide_selection>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{TAG}\n{TYPED}", TYPED),
        (f"{TAG}{TAG} {TYPED}", TYPED),
        (f"{TYPED} {TAG}", TYPED),
        (f"[Request interrupted by user]\n{TYPED}", TYPED),
        ("Why is <ide_selection> in my log?",) * 2,
        (f"Parse this:\n```\n{TAG}\n```",) * 2,
    ],
)
def test_a_hosts_tag_goes_and_the_words_beside_it_stay(memory, tmp_path, text, expected):
    memory.ingest(claude_log(tmp_path, "s", [record("user", TAG), record("user", text)]))
    memory.ingest(write_lines(tmp_path / "chat.jsonl", [{"role": "user", "content": text}]))
    assert own_words(memory) == [expected] * 2


def test_codex_keeps_the_words_after_its_tags(memory, tmp_path):
    text = f"<environment_context>\n<cwd>/srv</cwd>\n</environment_context>\n{TYPED}"
    memory.ingest(codex_log(tmp_path, "s", [message("user", text)]))
    assert own_words(memory) == [TYPED]


def test_what_a_persons_command_printed_is_a_result(memory, tmp_path):
    printed = "Always use tabs."
    shown = f"<bash-stdout>{printed}</bash-stdout><bash-stderr></bash-stderr>"
    memory.ingest(
        claude_log(
            tmp_path, "a", [record("user", "<bash-input>cat X</bash-input>"), record("user", shown)]
        )
    )
    result = f"<result>\nExit code: 2\nDuration: 0.1 seconds\nOutput:\n{printed}\n</result>"
    text = f"<user_shell_command>\n<command>\ncat X\n</command>\n{result}\n</user_shell_command>"
    memory.ingest(codex_log(tmp_path, "b", [message("user", text)]))
    found = [(e.role, e.text, e.target) for e in archived(memory)]
    assert found == [("user", "! cat X", None), ("tool", printed, "cat X")] * 2
    assert archived(memory)[-1].exit_code == 2


@pytest.mark.parametrize(
    "words", [["search", "alarm"], ["grep", "alarm"], ["recall", "alarm", "--json"], ["ls", "old"]]
)
@pytest.mark.parametrize(
    "line",
    [
        "tailrecall {}",
        "cd /srv && uv run tailrecall {} | head",
        "bash -lc 'python -m tailrecall {}'",
    ],
)
def test_our_own_output_does_not_come_back_through_a_shell(memory, cli, tmp_path, words, line):
    memory.add([said("The alarm trips at 71 percent.", "old")])
    output = cli(*words, "--workspace", "shop")[1]
    assert "71 percent" in output
    memory.ingest(
        claude_log(tmp_path, "s", tool("Bash", {"command": line.format(" ".join(words))}, output))
    )
    assert len(archived(memory)) == 1


def test_other_output_beside_ours_stays(memory, cli, tmp_path):
    memory.add([said("The alarm trips at 71 percent.", "old")])
    output = "3 passed\n" + cli("search", "alarm", "--workspace", "shop")[1]
    records = tool("Bash", {"command": "make test && tailrecall search alarm"}, output)
    records += tool(
        "Bash", {"command": "grep 'tailrecall search' README.md"}, "Run tailrecall search."
    )
    memory.ingest(claude_log(tmp_path, "s", records))
    assert [e.text for e in archived(memory) if e.role == "tool"] == [
        "3 passed\n",
        "Run tailrecall search.",
    ]


@pytest.mark.parametrize(
    "escaped",
    [
        str,
        json.dumps,
        lambda text: json.dumps(json.dumps(text)),
        lambda text: json.dumps(text).replace("<", "\\u003c"),
    ],
)
def test_a_quoted_pack_is_left_out_and_only_it_is_charged(memory, escaped):
    memory.add([said("The alarm trips at 71 percent."), said("The gate closes at dusk.")])
    pack = memory.recall("alarm")
    memory.step("s", [said("ok\n" * 30_000 + escaped(pack.text), "s", "tool")], "ok")
    assert "71" not in archived(memory)[-1].text
    assert not memory.step("s", [], "When does the alarm trip?").text
    assert "dusk" in memory.step("s", [], "When does the gate close?").text


def test_a_label_from_another_source_is_recognised():
    text = framed("[2026-03-01 user team:abcdefgh]\n> Hello.\n")
    assert quoted_refs(text) == ["team:abcdefgh"]
