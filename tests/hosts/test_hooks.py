import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helpers import TAILRECALL, archived, eventually, said, write_lines
from sittings import REFUSED, Session
from tailrecall import Memory
from tailrecall.base import client

FACT = "The billing gateway listens on port 8417."
ASK = "Which port does the billing gateway listen on?"


@pytest.fixture
def memory(store):
    with Memory.open(store, "/srv/shop") as opened:
        opened.add([said(FACT)])
        yield opened


def problems():
    log = Path(os.environ["TAILRECALL_STORE"], "hooks.log")
    return log.read_text() if log.exists() else ""


def hook(name="UserPromptSubmit", *argv, raw=None, may_fail=False, **fields):
    """A hook that fails says nothing, so its log has to show that the service answered."""
    payload = {"hook_event_name": name, "session_id": "s", "cwd": "/srv/shop"} | fields
    command, before = [*TAILRECALL, "hook", *(argv or ["claude-code"])], problems()
    done = subprocess.run(
        command, input=raw or json.dumps(payload).encode(), capture_output=True, timeout=30
    )
    assert done.returncode == 0
    assert may_fail or problems() == before
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else ""


def line(id, role, content, **more):
    head = {"type": role, "sessionId": "s", "uuid": id, "cwd": "/srv/shop"}
    return head | {"message": {"role": role, "content": content}} | more


def test_a_prompt_gets_a_pack_once_and_again_after_compaction(memory, service, tmp_path):
    log = {"transcript_path": str(tmp_path / "s.jsonl")}
    assert FACT in hook(prompt=ASK, **log)
    lines = [line("1", "user", ASK), line("2", "assistant", "The zeppelin hangar is number 12.")]
    write_lines(tmp_path / "s.jsonl", lines)
    assert hook("Stop", last_assistant_message="The zeppelin hangar is number 12.", **log) == ""
    assert len(archived(memory)) == 3
    assert hook(prompt=ASK, cwd="/srv/shop/deep", **log) == ""
    assert hook(prompt="Which zeppelin hangar?", **log) == ""
    hook("SessionStart", source="compact", **log)
    assert "number 12" in hook(prompt="Which zeppelin hangar?", cwd="/srv/shop/deep", **log)


def test_a_copied_transcript_brings_its_injections_along(memory, service, tmp_path):
    attachment = {
        "type": "hook_additional_context",
        "content": [hook(session_id="old", prompt=ASK)],
    }
    assert FACT in attachment["content"][0]
    lines = [line("1", "user", "Hi."), line("2", "attachment", "", attachment=attachment)]
    assert FACT not in hook(
        prompt=ASK, transcript_path=str(write_lines(tmp_path / "s.jsonl", lines))
    )


def test_without_a_transcript_the_hooks_own_words_are_archived(memory, service):
    hook("UserPromptSubmit", "codex", prompt="部署到哪里？", transcript_path=None)
    hook("Stop", "codex", last_assistant_message="上海机房。", transcript_path=None)
    assert [event.text for event in archived(memory)[1:]] == ["部署到哪里？", "上海机房。"]


def test_a_session_starts_with_the_state_card(memory, service):
    memory.remember("Never deploy on a Friday.", kind="preference")
    assert "Never deploy" in hook("SessionStart", source="startup")
    assert "Never deploy" not in hook(prompt="Can I deploy on a Friday?")


def test_a_large_budget_stays_within_the_hosts_cap(memory, service, store):
    (store / "settings.toml").write_text('model = ""\nbudget = 9000\n[notes]\ncard_budget = 9000')
    for n in range(30):
        memory.remember(f"Rule {n}: " + "internationalisation " * 25, kind="preference")
    service.call("recall", {"workspace": memory.workspace, "query": "port"})  # a hook cannot wait
    assert 4000 < len(hook(prompt=ASK).encode()) <= 10_000


@pytest.mark.parametrize("raw", [b"{", b"[]", b"\xff\xfe", b'{"hook_event_name": "Stop"}'])
def test_bad_input_is_logged_and_lets_the_prompt_through(service, store, raw):
    assert hook(raw=raw, may_fail=True) == ""
    assert "Error" in (store / "hooks.log").read_text()


def test_an_unknown_flag_or_host_blocks_nothing(memory, service, store):
    assert FACT in hook(
        "UserPromptSubmit", "--stale=1", "claude-code", "--gone", prompt=ASK, may_fail=True
    )
    assert hook("UserPromptSubmit", "emacs", prompt=ASK, may_fail=True) == ""
    assert "--stale=1 --gone" in (store / "hooks.log").read_text()


def test_a_locked_store_blocks_nothing_and_the_pack_is_not_lost(memory, service, store):
    with sqlite3.connect(store / "ledger.db") as other:
        other.execute("BEGIN IMMEDIATE")
        assert hook(prompt=ASK, may_fail=True) == ""
    assert "hook:" in (store / "hooks.log").read_text()
    eventually(lambda: len(archived(memory)) == 2)
    assert FACT in hook(prompt=ASK)


def test_a_damaged_store_or_an_endless_input_blocks_nothing(store):
    (store / "ledger.db").write_bytes(b"rubbish" * 1000)
    with pytest.raises(Exception, match="not a database"):
        client.call(store, "workspaces", {}, 60)
    assert hook(prompt=ASK, may_fail=True) == ""
    assert "not a database" in (store / "hooks.log").read_text()
    with subprocess.Popen([*TAILRECALL, "hook", "codex"], stdin=subprocess.PIPE) as waiting:
        assert waiting.wait(30) == 0


def test_twenty_cold_hooks_start_one_service(store):
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda n: hook(session_id=f"s{n}", prompt="hello", may_fail=True), range(20)))
    client.call(store, "workspaces", {}, 60)
    assert (store / "service.log").read_text().count("is listening") == 1


def test_what_the_hooks_missed_is_picked_up_from_the_log(cli, memory, store, scratch_home):
    cli("install", "claude-code")
    write_lines(scratch_home / ".claude/projects/shop/s.jsonl", [line("1", "user", "Missed.")])
    client.connect(store, 60)
    eventually(lambda: archived(memory)[-1].text == "Missed.")


def test_the_hook_imports_nothing_that_takes_time(service, store):
    def imported(*words, **options):
        command = [sys.executable, "-X", "importtime", *words]
        report = subprocess.run(command, capture_output=True, **options).stderr
        return {row.rpartition("|")[2].strip() for row in report.decode().splitlines()}

    payload = json.dumps({"hook_event_name": "Stop", "session_id": "s", "cwd": "/srv/shop"})
    names = imported("-m", "tailrecall", "hook", "codex", "--store", store, input=payload.encode())
    others = {n for n in names - imported("-c", "import runpy") if not n.startswith("tailrecall")}
    assert others <= {"_socket", "_hashlib"}


def failure(name="PostToolUseFailure", *argv, **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": "wrap test unit"}}
    return hook(name, *argv, **call, **fields)


def test_a_tool_hook_gives_a_known_fix_once(memory, service):
    Session(memory, "old").mend()
    service.call("fixes", {"workspace": memory.workspace})  # a hook cannot wait
    assert failure("PostToolUse", tool_response={"stdout": REFUSED, "stderr": ""}) == ""
    assert "> test unit" in failure(error=f"Exit code 2\n{REFUSED}")
    assert failure(error=f"Exit code 2\n{REFUSED}") == ""
    assert "> test unit" in failure(error=REFUSED, agent_id="a")
    assert "> test unit" in failure("PostToolUse", "codex", session_id="c", tool_response=REFUSED)
    assert failure("PostToolUse", "codex", session_id="d", tool_response="3 passed") == ""


def test_a_subagent_starts_with_the_rules_and_recurring_failures(memory, service):
    memory.remember("Never deploy on a Friday.", kind="preference")
    for name in "abc":
        Session(memory, name).ask("Test it.").mend()
    service.call("fixes", {"workspace": memory.workspace})
    card = hook("SubagentStart", agent_id="x")
    assert ("Never deploy" in card, "Failed in 3" in card, "last session" in card) == (
        True,
        True,
        False,
    )
    assert "last session" in hook("SessionStart", source="startup")


def test_the_person_and_not_the_model_is_told_of_proposals(memory, service):
    memory.add([said("Never run bun through rtk.")])
    memory.notes.distil()
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": "/srv/shop"}
    done = subprocess.run(
        [*TAILRECALL, "hook", "codex"], input=json.dumps(payload).encode(), capture_output=True
    )
    assert json.loads(done.stdout) == {
        "systemMessage": "tailrecall: 1 proposed note waits for you. See `tailrecall inbox`."
    }


def test_after_clear_the_last_session_is_that_terminals(memory, service):
    memory.forget(everything=True, apply=True)
    for day, (name, left) in enumerate([("mine", "refunds"), ("other", "banners")], 1):
        Session(memory, name, day).ask(f"Port the {left}.").edit("a.py").say(
            f"Half the {left} are."
        )
    service.call("fixes", {"workspace": memory.workspace})
    assert "banners" in hook("SessionStart", session_id="third", source="startup")
    hook("SessionEnd", session_id="mine", reason="clear")
    card = hook("SessionStart", source="clear")
    assert "refunds" in card and "banners" not in card


def test_the_service_starts_whatever_the_hosts_pythonpath_holds(store, tmp_path, monkeypatch):
    (tmp_path / "stray/pydantic").mkdir(parents=True)
    (tmp_path / "stray/pydantic/__init__.py").write_text("raise ImportError\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "stray"))
    assert client.call(store, "workspaces", {}, 30) == {"workspaces": {}}
