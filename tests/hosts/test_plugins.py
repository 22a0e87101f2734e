"""The plugins in this repository, installed by the real hosts in their own way."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from programs import PROGRAMS, SETUPS

from helpers import ROOT, eventually, said
from tailrecall import Memory
from tailrecall.hosts import packaging

FACT = "The ledger gateway listens on port 8417."
ASK = "Which port does the ledger gateway listen on?"
TOOLS = r"mcp_+(?:plugin_tailrecall_)?tailrecall"  # how a host opens the names of a server's tools
INSTALLING = {
    "claude-code": [
        ["plugin", "marketplace", "add", ROOT],
        ["plugin", "install", "tailrecall@tailrecall"],
    ],
    "codex": [["plugin", "marketplace", "add", ROOT], ["plugin", "add", "tailrecall@tailrecall"]],
    "gemini-cli": [["extensions", "install", ROOT / "plugins/gemini-cli", "--consent"]],
}


@pytest.fixture
def store(scratch_home, monkeypatch):
    """A plugin names no store, so this is the default one."""
    (folder := scratch_home / ".local/share/tailrecall").mkdir(parents=True)
    (folder / "settings.toml").write_text('model = ""\n')
    monkeypatch.setenv("TAILRECALL_STORE", str(folder))
    return folder


def test_the_plugins_are_as_make_plugins_writes_them():
    for name, text in packaging.files(ROOT).items():
        assert (ROOT / name).read_text() == text, name


@pytest.mark.skipif(not PROGRAMS, reason="TAILRECALL_TEST_HOSTS is not set")
@pytest.mark.parametrize("name", INSTALLING)
def test_it_gives_packs_tools_and_a_skill_and_beside_install_nothing_fires_twice(
    name, cli, service, store, model_server, scratch_home, tmp_path
):
    (project := tmp_path / "project").mkdir()
    program = SETUPS[name](scratch_home, model_server, plugins=True)
    program.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    for words in INSTALLING[name]:
        program.call(project, *words)
    memory = Memory.open(store, str(project))
    memory.add([said(FACT)])
    service.call("recall", {"workspace": memory.workspace, "query": "A hook cannot wait."})

    def wait_for_the_tools(request):
        """Codex goes on without a server that is still starting."""
        if re.search(TOOLS, json.dumps(request)) or len(model_server.requests) > 60:
            return "Done."
        model_server.script.append(wait_for_the_tools)
        return program.shell("sleep 0.5")

    def ask():
        known = {each.session for each in memory.sessions()}
        model_server.script.append(wait_for_the_tools)
        program.run(project, ASK)
        (session,) = eventually(lambda: {each.session for each in memory.sessions()} - known)
        steps = [each for each in memory.packs.of(session) if each.occasion.endswith("prompt")]
        request = json.dumps(model_server.requests[-1])
        return request, len(steps), len(set(re.findall(TOOLS, request)))

    request, steps, servers = ask()
    assert (request.count(FACT), steps, servers) == (1, 1, 1)
    assert re.search("skills/tailrecall/SKILL.md|When to ask this project's", request)
    assert cli("install", name)[0] == 0
    assert ask()[1:] == (1, 1)
    cli("stop")


def run_script(*words, given=""):
    environment = {"HOME": os.environ["HOME"], "PATH": os.defpath}
    command = ["sh", ROOT / "plugins/agents/run.sh", *words]
    options = {"env": environment, "capture_output": True, "text": True, "check": True}
    return subprocess.run(command, input=given, **options).stdout


def test_without_the_package_it_says_once_how_to_get_it_and_serves_no_tools():
    assert "uv tool install" in json.loads(run_script("codex", "hook", given="{}"))["systemMessage"]
    assert run_script("codex", "hook", given="{}") == ""
    requests = [{"id": 0, "method": "initialize"}, {"method": "notifications/initialized"}]
    requests.append({"id": "a", "method": "tools/list"})
    replies = run_script("codex", "mcp", given="".join(f"{json.dumps(r)}\n" for r in requests))
    opening, listing = map(json.loads, replies.splitlines())
    assert (opening["id"], opening["result"]["capabilities"]) == (0, {})
    assert listing == {"jsonrpc": "2.0", "id": "a", "result": {"tools": []}}
