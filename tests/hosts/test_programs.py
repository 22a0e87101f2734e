"""The real Claude Code and Codex, from the node_modules/.bin that TAILRECALL_TEST_HOSTS names."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from helpers import archived, eventually
from tailrecall import Memory

PROGRAMS = os.environ.get("TAILRECALL_TEST_HOSTS")
pytestmark = pytest.mark.skipif(not PROGRAMS, reason="TAILRECALL_TEST_HOSTS is not set")
FACT = "The ledger gateway listens on port 8417."
ASK = "Which port does the ledger gateway listen on?"
COMMAND = "ls no-crates"
FAILING = {
    "claude-code": ("Bash", {"command": COMMAND}),
    "codex": ("exec", f"text(await tools.exec_command({{cmd: {COMMAND!r}}}))"),
}


def claude_code(home, model):
    environment = {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "any",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",  # or a slow machine's tools come too late
    }
    return ["claude", "-p"], ["--continue"], environment


def codex(home, model):
    """The model's name is a real one, since that decides whether Codex uses code mode."""
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        'model = "gpt-6-sol"\nmodel_provider = "local"\ncheck_for_update_on_startup = false\n'
        "[analytics]\nenabled = false\n[features]\nplugins = false\n"
        f'[model_providers.local]\nname = "local"\nbase_url = "{model.url}/v1"\n'
    )
    # The hooks are the ones that this test installs, and nobody is there to trust them in /hooks.
    command = ["codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
    # Otherwise Codex sends its first request without waiting for an MCP server to start.
    command += ["-c", "mcp_servers.tailrecall.required=true"]
    return command, ["resume", "--last"], {}


@pytest.mark.parametrize(("host", "setup"), [("claude-code", claude_code), ("codex", codex)])
def test_a_fact_reaches_the_next_session_once(
    host, setup, cli, service, store, model_server, scratch_home, tmp_path
):
    (project := tmp_path / "my project").mkdir()
    (program, *flags), resume, environment = setup(scratch_home, model_server)
    assert cli("install", host)[0] == 0

    def run(*words):
        given = environment | {name: os.environ[name] for name in ("PATH", "HOME")}
        command = [Path(PROGRAMS, program), *flags, *words]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 120}
        done = subprocess.run(command, cwd=project, env=given, **options)
        assert done.returncode == 0, done.stderr
        return json.dumps(model_server.requests[-1])

    with Memory.open(store, str(project)) as memory:
        model_server.script.append(FACT)
        assert "Quoted history" not in run("Tell me something.")
        eventually(lambda: len(archived(memory)) == 2)
        assert run(ASK).count(FACT) == 1
        assert run(*resume, ASK).count(FACT) == 1
        expected = ["Tell me something.", FACT, ASK, "Done.", ASK, "Done."]
        eventually(lambda: len(archived(memory)) >= 6)
        assert [event.text for event in archived(memory)] == expected
        assert "tailrecall" in str(model_server.requests[-1]).replace("<tailrecall>", "").replace(
            "</tailrecall>", ""
        )
        model_server.script.append(FAILING[host])
        run("Count the crates.")
        eventually(lambda: len(archived(memory)) >= 10)
        (operation,) = memory.turns(archived(memory)[-1].session)[0].operations
        assert (operation.call.target, operation.failed) == (COMMAND, True)
        assert "no-crates" in operation.result.text


def shell(host, command):
    if host == "claude-code":
        return "Bash", {"command": command}
    return "exec", f"text(await tools.exec_command({{cmd: {command!r}}}))"


@pytest.mark.parametrize(("host", "setup"), [("claude-code", claude_code), ("codex", codex)])
def test_a_fix_and_a_warning_arrive_at_the_call(
    host, setup, cli, service, store, model_server, scratch_home, tmp_path
):
    (project := tmp_path / "project").mkdir()
    (project / "rates.csv").write_text("1,2")
    (program, *flags), _, environment = setup(scratch_home, model_server)
    assert cli("install", host)[0] == 0

    def run(prompt, *replies):
        start = len(model_server.requests)
        model_server.script.extend(replies)
        given = environment | {name: os.environ[name] for name in ("PATH", "HOME")}
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 120}
        done = subprocess.run(
            [Path(PROGRAMS, program), *flags, prompt], cwd=project, env=given, **options
        )
        assert done.returncode == 0, done.stderr
        return [json.dumps(each) for each in model_server.requests[start:]]

    with Memory.open(store, str(project)) as memory:
        run("Never edit rates.csv by hand.", shell(host, "ls --shiny ."), shell(host, "ls ."))
        eventually(lambda: memory.fixes() and memory.notes.inbox().proposals)
        calls = [shell(host, each) for each in ("ls --shiny .", "ls --shiny .", "cat rates.csv")]
        requests = run("ok", *calls)
        assert [each.count("went away after this command") for each in requests] == [0, 1, 1, 1]
        assert [each.count("Said earlier about this file") for each in requests] == [0, 0, 0, 1]
        assert "The last session" in requests[0]
        assert "earlier agent sessions" in requests[0]
        assert "proposed note" not in requests[-1]
    assert not (store / "hooks.log").exists()
