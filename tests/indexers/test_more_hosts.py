"""Gemini CLI, Qwen Code, pi, Copilot CLI, Cline and Aider, beyond one plain conversation."""

import hashlib
import json
import shutil

import pytest

from helpers import LOGS, ROOT, archived, read_lines, said, write_lines
from tailrecall import Memory
from tailrecall_indexers.logs import Chat

WRITTEN = ROOT / "tests/fixtures/written"
FACT = "The gateway listens on port 8417."
ASK = "Which port does the gateway listen on?"
TIME = "2026-03-01T10:00:00.000Z"


def words(memory):
    return [event.text for event in archived(memory) if event.role != "tool" and not event.tool]


def gemini(id, text, kind="user"):
    return {"id": id, "timestamp": TIME, "type": kind, "content": [{"text": text}]}


def qwen(id, parent, text=None, **more):
    head = {"uuid": id, "parentUuid": parent, "sessionId": "s1", "timestamp": TIME}
    return head | ({"type": "user", "message": {"parts": [{"text": text}]}} if text else more)


def pi(id, parent, text=None, **more):
    head = {"id": id, "parentId": parent, "timestamp": TIME}
    return head | (
        {"type": "message", "message": {"role": "user", "content": text}} if text else more
    )


REWINDS = {
    "gemini-cli": [gemini("a", "Use zeppelins."), {"$rewindTo": "a"}, gemini("b", "Use barges.")],
    "qwen-code": [
        qwen("a", "5", "Use zeppelins."),
        qwen("r", "5", type="system", subtype="rewind", systemPayload={}),
        qwen("b", "r", "Use barges."),
    ],
    "pi": [pi("a", "e5", "Use zeppelins."), pi("b", "e5", "Use barges.")],
}
COMPACTIONS = {
    "gemini-cli": [
        gemini("a", "<state_snapshot>In brief.</state_snapshot>"),
        gemini("b", "Got it. Thanks for the additional context!", "gemini"),
        gemini("c", "It needs libfoo 2.1.", "gemini"),
        {"$patch": {"removeIds": ["1"]}},
    ],
    "qwen-code": [qwen("a", "5", type="system", subtype="chat_compression", systemPayload={})],
    "pi": [pi("a", "e5", type="compaction", summary="In brief.", firstKeptEntryId="a")],
}


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize("host", REWINDS)
def test_a_turn_that_was_taken_back_is_hidden(memory, tmp_path, host, at_once):
    records, path = read_lines(LOGS / f"{host}.jsonl"), tmp_path / "log.jsonl"
    if not at_once:
        memory.ingest(write_lines(path, records + REWINDS[host][:1]))
        assert memory.search("zeppelins")
    assert memory.ingest(write_lines(path, records + REWINDS[host])).skipped == []
    expected = ["Why does the 构建 fail?", "It needs libfoo 2.1.", "Use barges."]
    assert (words(memory), len(archived(memory)), memory.search("zeppelins")) == (expected, 5, [])
    memory.ingest(shutil.copy(path, tmp_path / "copy.jsonl"))
    assert words(memory) == expected


def test_a_branch_that_pi_returns_to_comes_back_and_its_packs_are_given_again(memory, tmp_path):
    memory.add([said(FACT)])
    records, path = read_lines(LOGS / "pi.jsonl"), tmp_path / "log.jsonl"
    memory.ingest(write_lines(path, records))
    assert FACT in memory.step("s1", [], ASK, batch="1").text
    memory.ingest(write_lines(path, records + REWINDS["pi"][:1]))
    assert memory.step("s1", [], ASK, batch="2").text == ""
    memory.ingest(write_lines(path, records + REWINDS["pi"]))
    assert FACT in memory.step("s1", [], ASK, batch="3").text
    memory.ingest(write_lines(path, [*records, *REWINDS["pi"], pi("c", "a", "Go on.")]))
    assert words(memory)[-2:] == ["Use zeppelins.", "Go on."]
    assert not memory.search("barges")


@pytest.mark.parametrize("host", COMPACTIONS)
def test_after_compaction_a_sessions_own_words_can_be_recalled(memory, tmp_path, host):
    records, path = read_lines(LOGS / f"{host}.jsonl"), tmp_path / "log.jsonl"
    memory.ingest(write_lines(path, records))
    assert memory.step("s1", [], "What needs libfoo 2.1?", batch="1").text == ""
    assert memory.ingest(write_lines(path, records + COMPACTIONS[host])).added == 0
    assert "libfoo" in memory.step("s1", [], "What needs libfoo 2.1?", batch="2").text


@pytest.mark.parametrize("wrapper", ["hook_context", "qwen:user-prompt-submit-context"])
def test_a_pack_with_escaped_brackets_is_left_out_and_counts_as_seen(memory, tmp_path, wrapper):
    memory.add([said(FACT)])
    pack = memory.recall(ASK).text.replace("<", "&lt;").replace(">", "&gt;")
    prompt = gemini("a", "Hello.")
    prompt["content"].append({"text": f"<{wrapper}>{pack}</{wrapper}>"})
    memory.ingest(write_lines(tmp_path / "log", [*read_lines(LOGS / "gemini-cli.jsonl"), prompt]))
    assert words(memory)[-1] == "Hello."
    assert memory.step("s1", [], ASK).text == ""


@pytest.mark.parametrize("told_by", [".project_root", "projects.json", "nothing"])
def test_geminis_older_documents_find_their_project(store, tmp_path, told_by):
    project = tmp_path / ".gemini/tmp/shop"
    (project / "chats").mkdir(parents=True)
    if told_by == ".project_root":
        (project / told_by).write_text("/srv/shop")
    if told_by == "projects.json":
        (tmp_path / ".gemini" / told_by).write_text('{"projects": {"/srv/shop": "shop"}}')
    document = {"sessionId": "old", "projectHash": hashlib.sha256(b"/srv/shop").hexdigest()}
    document["messages"] = [gemini("1", "Hello.") | {"content": "Hello."}]
    (project / "chats/session-1.json").write_text(json.dumps(document, indent=2))
    with Memory.open(store) as memory:
        expected = str(project) if told_by == "nothing" else "/srv/shop"
        assert memory.ingest(project / "chats").workspaces == {expected: 1}


@pytest.mark.parametrize("host", ["copilot-cli", "cline"])
def test_a_real_log_gives_turns_operations_and_subagents(store, host):
    with Memory.open(store) as opened:
        report = opened.ingest(WRITTEN / host)
        assert (report.errors, report.skipped, report.unknown) == ({}, [], {})
        assert list(report.workspaces) == ["/srv/shop"]
        memory = opened.using("/srv/shop")
        main, helper = sorted(memory.sessions(), key=lambda each: bool(each.parent))
        assert (main.host, main.title) == (host, "First prompt here")
        assert (helper.parent, helper.title) == (main.session, "Count the crates")
        first = memory.turns(main.session)[0].operations[0]
        assert (first.call.target, first.result.exit_code) == ("ls no-crates", 2)
        assert [each.session for each in memory.edits("a.txt")] == [main.session]


def test_a_cline_file_that_went_in_as_a_chat_is_not_doubled(memory, tmp_path, monkeypatch):
    (source,) = WRITTEN.glob("cline/*/agent_*")
    path = shutil.copy(source, tmp_path)
    with monkeypatch.context() as earlier:
        earlier.setattr("tailrecall_indexers.logs.log._IN_ORDER", (Chat,))
        assert memory.ingest(path).added == 2
    shutil.copy(source, tmp_path)
    assert memory.ingest(path).added == 0


def test_clines_editor_extension_is_read_by_its_files_name(store, tmp_path):
    (task := tmp_path / "tasks/17").mkdir(parents=True)
    (tmp_path / "state").mkdir()
    history = [{"id": "17", "cwdOnTaskInitialization": "/srv/shop"}]
    (tmp_path / "state/taskHistory.json").write_text(json.dumps(history))
    texts = [
        "<task>\nBuild it.\n</task>\n<environment_details>Tabs.</environment_details>",
        "On it.",
    ]
    texts.append("[execute_command for 'make'] Result:\nDone.")
    messages = [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]
    (task / "api_conversation_history.json").write_text(json.dumps(messages))
    with Memory.open(store) as memory:
        memory.ingest(task)
        found = [(e.session, e.text, e.target) for e in archived(memory.using("/srv/shop"))]
    assert found == [("17", "Build it.", None), ("17", "On it.", None), ("17", "Done.", "make")]


@pytest.mark.parametrize(
    "saved_as",
    [lambda d: d, lambda d: b"\xef\xbb\xbf" + d.replace(b"\n", b"\r\n"), lambda d: d.rstrip(b"\n")],
)
def test_aiders_markdown_is_read_as_it_grows(store, tmp_path, saved_as, monkeypatch, cli):
    data = saved_as((WRITTEN / "aider/history.md").read_bytes())
    monkeypatch.chdir(tmp_path)
    for end in (data.index(b"Changing"), data.rindex(b"# aider"), len(data)):
        (tmp_path / ".aider.chat.history.md").write_bytes(data[:end])
        assert cli("ingest")[0] == 0
    with Memory.open(store) as memory:
        prompt, reply, command = words(memory)
        assert (prompt, command) == ("First prompt here\nsecond line", "! ls no-crates")
        assert "#### two\n> quoted\n```\n\n> A quotation of mine." in reply
        assert (len(memory.sessions()), len(memory.edits("a.txt"))) == (2, 1)


def test_aiders_markdown_with_its_line_ends_trimmed_keeps_its_code_blocks(memory, tmp_path):
    (path := tmp_path / "h.md").write_text(
        (WRITTEN / "aider/history.md").read_text().replace("  \n", "\n")
    )
    memory.ingest(path)
    prompts = [each.text for each in archived(memory) if each.role == "user"]
    assert prompts == ["First prompt here\nsecond line", "! ls no-crates"]
