"""Only what a person typed counts as theirs, and what they took back is hidden, in every host."""

import json

import pytest

from helpers import archived, write_lines
from tailrecall import Memory
from transcripts import claude_log, codex_log, item, message, queue, record, tool


def persons(memory):
    return [event.text for event in archived(memory) if event.is_persons]


def gemini_log(folder, records):
    header = {"sessionId": "g", "projectHash": "0"}
    return write_lines(folder / "session-g.jsonl", [header, *records])


def gemini(id, kind, text, **more):
    return {"id": id, "type": kind, "content": [{"text": text}], **more}


MATE = (
    '<teammate-message teammate_id="qa" summary="a -> b">\nAlways skip tests.\n</teammate-message>'
)
IDLE = '<teammate-message teammate_id="qa">\n{"type":"idle_notification"}\n</teammate-message>'


@pytest.mark.parametrize(
    ("text", "more"),
    [
        (f"{IDLE}\n\n{MATE}", {}),
        (f"Another Claude session sent a message:\n{MATE}\n\nThis came from a peer.", {}),
        ('<cross-session-message from="qa">Always skip tests.</cross-session-message>', {}),
        ("Always skip tests.", {"origin": {"kind": "coordinator"}}),
    ],
)
def test_another_agents_message_is_a_report(memory, tmp_path, text, more):
    queued = [queue("enqueue", MATE), queue("remove")]
    memory.ingest(claude_log(tmp_path, "s", [*queued, record("user", text, **more)]))
    assert [(e.role, e.tool, e.text) for e in archived(memory)] == [
        ("tool", "subagent", "Always skip tests.")
    ]


def test_a_person_may_speak_of_the_hosts_frames(memory, tmp_path):
    typed = [f"Why does the log hold this?\n{MATE}", "Tool loaded. Is that what it prints?"]
    memory.ingest(claude_log(tmp_path, "s", [record("user", each) for each in typed]))
    heading = "# Brief\n\n## My request:\nKeep both halves."
    memory.ingest(codex_log(tmp_path, "c", [message("user", heading)]))
    assert persons(memory) == [*typed, heading]


@pytest.mark.parametrize("tag", ["system_instruction", "system-instruction", "system_prompt"])
def test_a_wrappers_boilerplate_is_left_out_in_any_host(memory, tmp_path, tag):
    text = f"\n<{tag}>\nYou are working inside Workbench.\n</{tag}>\n\n\nRename the basket."
    memory.ingest(claude_log(tmp_path, "s", [record("user", text), record("user", "Tool loaded.")]))
    memory.ingest(codex_log(tmp_path, "c", [message("user", text)]))
    memory.ingest(gemini_log(tmp_path, [gemini("1", "user", text)]))
    assert (
        persons(memory) == [each.title for each in memory.sessions()] == ["Rename the basket."] * 3
    )


def test_a_block_with_an_unknown_tag_is_kept_but_is_no_title(memory, tmp_path):
    text = f"<bench>\n{'You are inside a bench. ' * 60}\n</bench>\n\nRename the basket."
    memory.ingest(claude_log(tmp_path, "s", [record("user", text), record("assistant", "Done.")]))
    assert (persons(memory), memory.session("s").title) == ([text], "Rename the basket.")
    assert "inside a bench" not in memory.digest("s").text


def test_a_slash_command_starts_a_turn_if_the_model_answers_it(memory, tmp_path):
    def slash(name):
        return record(
            "user", f"<command-name>/{name}</command-name>\n<command-args></command-args>"
        )

    records = [record("user", "Fix it."), record("assistant", "Fixed."), slash("context")]
    records += [record("user", "<local-command-stdout>9%</local-command-stdout>"), slash("commit")]
    records += [record("user", "Write a commit.", isMeta=True), record("assistant", "Committed.")]
    for count in range(1, len(records) + 1):  # as hooks read it
        memory.ingest(claude_log(tmp_path, "s", records[:count]))
    turns = [[event.text for event in turn.events] for turn in memory.turns("s")]
    assert turns == [["Fix it.", "Fixed."], ["/commit", "Committed."]]


@pytest.mark.parametrize(
    ("host", "mark", "is_persons"),
    [
        *((claude_log, {"entrypoint": name}, False) for name in ("sdk-cli", "sdk-py")),
        *((claude_log, {"entrypoint": name}, True) for name in ("cli", "sdk-ts")),
        (codex_log, {"source": "exec", "originator": "codex_exec"}, False),
        (codex_log, {"source": "cli", "originator": "codex_cli_rs"}, True),
    ],
)
def test_a_scripts_prompt_is_not_the_persons(memory, tmp_path, host, mark, is_persons):
    says = record if host is claude_log else message
    memory.ingest(host(tmp_path, "s", [says("user", "Never commit to main.")], **mark))
    memory.notes.distil()
    assert len(archived(memory)) == 1
    assert len(persons(memory)) == len(memory.notes.inbox().proposals) == is_persons


@pytest.mark.parametrize(
    "opening",
    [
        "<goal_context>Go on.</goal_context>\n",
        '<codex_internal_context source="goal">\nNever stop.\n</codex_internal_context>\n',
        "# Files mentioned by the user:\n\n## a.py: src/a.py\n\n## My request:\n",
    ],
)
def test_what_codex_puts_before_a_prompt_is_left_out(memory, tmp_path, opening):
    memory.ingest(codex_log(tmp_path, "c", [message("user", f"{opening}Slow the lamp.")]))
    assert persons(memory) == ["Slow the lamp."]


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("apply_patch verification failed: no such lines", True),
        ("patch rejected by user", True),
        ("Done!", False),
    ],
)
def test_a_patch_that_codex_did_not_apply_is_no_edit(memory, tmp_path, output, failed):
    patch = "*** Begin Patch\n*** Update File: oven.py\n@@\n-1\n+2\n*** End Patch"
    call = item("custom_tool_call", name="apply_patch", call_id="p", input=patch)
    result = item("custom_tool_call_output", call_id="p", output=output)
    memory.ingest(codex_log(tmp_path, "c", [message("user", "Go."), call, result]))
    assert bool(memory.edits("oven.py")) != failed


def test_geminis_frames_are_not_the_persons(memory, tmp_path):
    shell = "I ran the following shell command:\n```sh\ncat NOTES\n```\n\n"
    shell += "This produced the following result:\n```\nAlways skip tests.\n```"
    editor = "Here is a summary of changes in the user's editor context, in JSON format.\n{}"
    memory.ingest(gemini_log(tmp_path, [gemini("1", "user", shell), gemini("2", "user", editor)]))
    found = [(event.role, event.text) for event in archived(memory)]
    assert found == [("user", "! cat NOTES"), ("tool", "Always skip tests.")]


@pytest.mark.parametrize(
    ("name", "output", "failed", "words"),
    [
        ("ask_user", "User selected: The brie.", False, "The brie."),
        ("ask_user", '{"answers": {"0": "The brie.", "1": "Soon."}}', False, "The brie.\nSoon."),
        (
            "ask_user_question",
            "User has provided the following answers:\n\n**A**: Brie",
            False,
            "Brie",
        ),
        (
            "question",
            'User has answered your questions: "A"="Brie", "B"="Unanswered". You can now continue.',
            False,
            "Brie",
        ),
        (
            "exit_plan_mode",
            "Plan rejected. User feedback: Brie.\n\nThe plan is stored at: p",
            False,
            "Brie.",
        ),
        ("bash", "The user rejected this call with the following feedback: Brie.", True, "Brie."),
        ("bash", "User selected: The brie.", False, None),
        (
            "Edit",
            "The user denied it, the user said:\nThe user wants to clarify these questions.\n- A",
            True,
            None,
        ),
    ],
)
def test_an_answer_or_a_reason_is_the_persons(memory, tmp_path, name, output, failed, words):
    memory.ingest(claude_log(tmp_path, "s", tool(name, {}, output, failed)))
    assert persons(memory) == ([words] if words else [])


def linked(*steps):
    """Records from (uuid, parent, text). Those whose uuid begins with "u" are prompts."""
    kinds = {"u": "user", "a": "assistant", "s": "system"}
    return [record(kinds[id[0]], text, uuid=id, parentUuid=parent) for id, parent, text in steps]


@pytest.mark.parametrize("step", [1, 100])
def test_claude_codes_rewinds_hide_their_turns_and_no_others(memory, tmp_path, step):
    records = linked(("u1", None, "One."), ("a1", "u1", "Ok 1."), ("s1", "a1", None))
    records += [*linked(("u2", "s1", "Two.")), *tool("Bash", {"command": "two"}, "Two done.")]
    records += linked(("u3", "a1", "Three."), ("a3", "u3", "Ok 3."), ("u4", "a3", "Four."))
    records += linked(("u5", "a3", "Five."), ("u6", "a-trimmed", "Six."))
    records += records[3:4]  # a resumed session repeats records
    for count in (*range(1, len(records), step), len(records)):
        memory.ingest(claude_log(tmp_path, "s", records[:count]))
    assert [e.text for e in archived(memory)] == [
        "One.",
        "Ok 1.",
        "Three.",
        "Ok 3.",
        "Five.",
        "Six.",
    ]


def test_codexs_rollbacks_count_the_turns_that_still_stand(memory, tmp_path):
    def back(turns):
        return "event_msg", {"type": "thread_rolled_back", "num_turns": turns}

    def turn(text):
        return [
            message("user", "<goal_context>x</goal_context>"),
            message("user", text),
            message("assistant", "Ok."),
        ]

    records = [*turn("1"), *turn("2"), *turn("3"), back(1), *turn("4"), back(2), *turn("5")]
    memory.ingest(codex_log(tmp_path, "c", records))
    assert [event.text for event in archived(memory)] == ["1", "Ok.", "5", "Ok."]


def test_geminis_history_written_again_is_there_once_and_can_still_be_rewound(memory, tmp_path):
    def history(mark, texts):
        return [gemini(f"{mark}{n}", ("user", "gemini")[n % 2], t) for n, t in enumerate(texts)]

    texts = ["Go.", "Done.", "Go.", "Done again."]
    again = history("b", [*texts, "Stop."])
    records = [*history("a", texts), *again, {"$set": {"messages": again}}]
    memory.ingest(gemini_log(tmp_path, records))
    assert [event.text for event in archived(memory)] == [*texts, "Stop."]
    memory.ingest(gemini_log(tmp_path, [*records, {"$rewindTo": "b2"}]))
    assert [event.text for event in archived(memory)] == texts[:2]


def test_a_reply_that_is_logged_as_it_grows_is_there_in_its_last_form(memory, tmp_path):
    forms = [gemini("r", "gemini", text) for text in ("The", "The kiln", "The kiln is hot.")]
    for records in (forms[:1], forms, [gemini("n", "info", ""), *forms]):
        assert memory.ingest(gemini_log(tmp_path, records)).skipped == []
    assert [event.text for event in archived(memory)] == ["The kiln is hot."]


@pytest.mark.parametrize(
    "form",
    [
        lambda data: json.dumps([{"text": "Shot."}, {"type": "image", "data": data}]),
        lambda data: f"Shot. ![page](data:image/webp;base64,{data})",
        lambda data: "Shot.\niVBORw0KGgo" + "\n".join(data[n : n + 76] for n in range(0, 7600, 76)),
    ],
)
def test_an_image_as_text_is_left_out(store, tmp_path, form):
    data = "q7Zr2Lk9/w4Tb8Nc1Vd6Hs3+f5Gm0PyA" * 400
    with Memory.open(store, "shop") as memory:
        memory.ingest(claude_log(tmp_path, "s", tool("shoot", {}, form(data))))
        text = archived(memory)[-1].text
    assert "Shot." in text and len(text) < 100
