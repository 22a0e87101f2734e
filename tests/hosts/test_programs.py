"""The real hosts, from the node_modules/.bin that TAILRECALL_TEST_HOSTS names."""

import json
import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from programs import PROGRAMS, SETUPS, Program

from helpers import LOGS, TAILRECALL, archived, eventually, files_holding, said
from scripted_model import ScriptedModel
from tailrecall import Memory
from tailrecall.hosts import known

pytestmark = pytest.mark.skipif(not PROGRAMS, reason="TAILRECALL_TEST_HOSTS is not set")
FACT = "The ledger gateway listens on port 8417."
ASK = "Which port does the ledger gateway listen on?"
OTHERS = ["gemini-cli", "qwen-code", "opencode", "pi", "copilot-cli"]
DELEGATING = {
    "copilot-cli": ("task", {"name": "x", "description": "x", "agent_type": "explore"}),
    "gemini-cli": ("invoke_agent", {"agent_name": "generalist"}),
    "qwen-code": ("agent", {"description": "x", "run_in_background": False}),
    "opencode": ("task", {"description": "x", "subagent_type": "general"}),
}


@dataclass
class Host:
    name: str
    program: Program
    model: ScriptedModel
    project: Path
    memory: Memory

    def run(self, prompt, *replies, resume=False):
        """The requests that the model got."""
        start = len(self.model.requests)
        self.model.script.extend(replies)
        self.program.run(self.project, prompt, resume=resume)
        return self.model.requests[start:]

    def words(self, session):
        """OpenCode puts a prompt from its command line in quotation marks."""
        events = (event for _, event in self.memory.events(session))
        return [each.text.strip('"') for each in events if each.role != "tool" and not each.tool]


@pytest.fixture(params=SETUPS)
def host(request, cli, service, store, model_server, scratch_home, tmp_path):
    (project := tmp_path / "my project").mkdir()
    program = SETUPS[request.param](scratch_home, model_server)
    assert cli("install", request.param)[0] == 0
    with Memory.open(store, str(project)) as memory:
        service.call("recall", {"workspace": memory.workspace, "query": "A hook cannot wait."})
        yield Host(request.param, program, model_server, project, memory)


def conversation(request):
    """Its messages as text. Claude Code moves its cache marks, and so reshapes the last one."""
    messages = request.get("messages") or request.get("contents") or request["input"]
    text = [json.dumps(each) for each in messages]
    return [
        re.sub(r'\[\{"type": "text", "text": ("(?:[^"\\]|\\.)*")\}\]', r"\1", bare)
        for bare in (re.sub(r', "cache_control": \{[^}]*\}', "", each) for each in text)
    ]


def test_another_hosts_fact_arrives_once_at_the_tail_and_the_session_is_archived(host, tmp_path):
    other = "codex" if host.name == "claude-code" else "claude-code"
    log = (LOGS / f"{other}.jsonl").read_text().replace("It needs libfoo 2.1.", FACT)
    (tmp_path / "other.jsonl").write_text(log)
    host.memory.ingest(tmp_path / "other.jsonl", index=True)

    first, second = host.run(ASK, host.program.shell("ls no-crates"), "It is as it was.")
    assert json.dumps(first).count(FACT) == json.dumps(second).count(FACT) == 1
    assert conversation(second)[: len(conversation(first))] == conversation(first)
    assert host.program.recall in json.dumps(second)
    (resumed,) = host.run(ASK, resume=True)
    assert (json.dumps(resumed).count(FACT), json.dumps(resumed).count(ASK)) == (1, 2)

    (session,) = eventually(lambda: [s for s in host.memory.sessions() if s.host == host.name])
    eventually(lambda: len(host.words(session.session)) >= 4)
    assert host.words(session.session) == [ASK, "It is as it was.", ASK, "Done."]
    (operation,) = host.memory.turns(session.session)[0].operations
    assert (operation.call.target, operation.failed) == ("ls no-crates", True)
    assert "no-crates" in operation.result.text


def test_a_fix_and_a_warning_arrive_at_the_call(host, store):
    (host.project / "rates.csv").write_text("1,2")
    shell, memory = host.program.shell, host.memory
    forget = shell(f"{shlex.join(TAILRECALL)} forget --everything --store {store}; true")
    first = host.run("Never edit rates.csv by hand.", shell("ls --shiny ."), shell("ls ."), forget)
    assert "is for a person" in conversation(first[-1])[-1]  # the host marks its agent's shell
    eventually(lambda: memory.fixes())
    calls = map(shell, ("ls --shiny .", "ls --shiny .", "cat rates.csv"))
    requests = list(map(json.dumps, host.run("ok", *calls)))
    assert [each.count("went away after this command") for each in requests] == [0, 1, 1, 1]
    assert [each.count("Said earlier about this file") for each in requests] == [0, 0, 0, 1]
    assert "The last session" in requests[0]
    assert "proposed note" not in requests[-1]
    eventually(lambda: len(archived(memory)) >= 14)
    assert not [each for each in archived(memory) if "Quoted history" in each.text]
    assert not (store / "hooks.log").exists()


@pytest.mark.parametrize("host", OTHERS, indirect=True)
def test_the_agent_has_the_tools_and_its_subagents_are_read(host, cli):
    host.memory.remember(FACT)
    replies = [(host.program.recall, {"query": "a gateway's port"})]
    if host.name == "qwen-code":  # it declares no server's tools, and calls them through its own
        replies = [("tool_call", {"name": replies[0][0], "arguments": replies[0][1]})]
    if delegating := DELEGATING.get(host.name):
        replies += [(delegating[0], delegating[1] | {"prompt": "Count the crates."}), "Nine."]
    assert FACT in conversation(host.run("ok", *replies)[1])[-1]
    assert cli("ingest")[0] == 0
    helpers = [each for each in host.memory.sessions() if each.relation == "subagent"]
    assert [host.words(each.session)[0] for each in helpers] == ["Count the crates."] * bool(
        delegating
    )
    assert [each.is_note for each in archived(host.memory) if FACT in each.text] in ([], [True])


@pytest.mark.parametrize("host", OTHERS, indirect=True)
def test_the_host_goes_on_when_tailrecall_is_gone(host, scratch_home):
    host.memory.add([said(FACT)])
    path, *_ = known.host(host.name).settings_files(known.host(host.name).home)
    assert sys.executable in path.read_text()
    path.write_text(path.read_text().replace(sys.executable, "/no/python"))
    requests = host.run(ASK, host.program.shell("echo still here"))
    assert "still here" in conversation(requests[1])[-1]
    assert FACT not in json.dumps(requests)


def test_a_rule_holds_its_command_once(host):
    host.memory.remember("Make no marker files.", command="touch marker")
    shell, marker = host.program.shell, host.project / "marker"
    seen = []

    def again(request):
        seen.append(marker.exists())
        return shell("touch marker")

    requests = host.run("ok", shell("touch marker"), again)
    assert "This call was held" in conversation(requests[1])[-1]
    assert seen == [False]
    assert "This call was held" not in conversation(requests[2])[-1]


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli"], indirect=True)
def test_the_hosts_own_model_writes_lessons_for_the_next_card(host, cli, store, scratch_home):
    lesson = {
        "kind": "rule",
        "quote": "Keep money as cents",
        "lesson": "Store amounts as whole cents.",
    }
    host.model.lessons = json.dumps({"lessons": [lesson]})
    cli("stop")
    (store / "settings.toml").write_text(
        'model = ""\n[distillation]\nby_hosts = true\nquiet_minutes = 0\n'
    )
    # The host's own hook starts the service, which so has the host's credentials.
    host.program.environment["PATH"] = f"{PROGRAMS}:{os.environ['PATH']}"
    host.run("Keep money as cents, please.")
    eventually(host.memory.notes.list, 90)
    (asked,) = host.model.lesson_requests[:1]
    assert "Keep money as cents" in json.dumps(asked) and "mcp__tailrecall" not in json.dumps(asked)
    assert lesson["lesson"] in json.dumps(host.run("ok")[0])
    cli("ingest")
    assert [each for each in archived(host.memory) if '"known"' in each.text] == []
    assert not [
        name
        for name in files_holding(scratch_home, "You keep the memory")
        if name != "instructions.md"
    ]
