"""Ask the model that a host's own program is signed in to, with no tools, hooks or history."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from tailrecall_indexers.core import TailrecallError, cache_folder, replace_text

Model = Callable[[str, str], str]  # from instructions and material to an answer

# The hosts' programs run in this folder of the cache, away from any project.
FOLDER = "tailrecall-lessons"

_PATIENCE = 300  # seconds
# A host's program that inherited these variables would act as part of the session that started the
# service.
_SESSION_VARIABLES = (
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
)
_CODEX_FEATURES = (
    *("hooks", "plugins", "apps", "memories", "shell_tool", "view_image", "goals", "sleep_tool"),
    "multi_agent",
)


def _claude_code(instructions: str, material: str) -> str:
    alone = "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"
    prompt = "--system-prompt-file", _file("instructions.md", instructions)
    answer = json.loads(
        _run(["claude", "-p", *alone, *prompt, "--output-format", "json"], material)
    )
    if answer["is_error"]:
        raise TailrecallError("claude reported an error")
    return str(answer["result"])


def _codex(instructions: str, material: str) -> str:
    """Ask Codex. One of its tools cannot be turned off, so a sandbox stops it from writing."""
    servers = (
        server["name"] for server in json.loads(_run(["codex", "mcp", "list", "--json"], ""))
    )
    settings = [
        *(f"features.{name}=false" for name in _CODEX_FEATURES),
        *(f"mcp_servers.{name}.enabled=false" for name in servers),
        *('web_search="disabled"', "agents.enabled=false", "skills.include_instructions=false"),
        'approval_policy="never"',
        f"model_instructions_file={json.dumps(_file('instructions.md', instructions))}",
    ]
    command = ["codex", "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only"]
    options = [word for setting in settings for word in ("-c", setting)]
    return _run([*command, *options, "-"], material)


def _gemini_cli(instructions: str, material: str) -> str:
    """Ask Gemini CLI. It always saves the chat, so that copy of the session is then deleted."""
    off = {"hooksConfig": {"enabled": False}, "tools": {"core": []}, "skills": {"enabled": False}}
    _file(".gemini/settings.json", json.dumps(off))
    given = {
        "GEMINI_SYSTEM_MD": _file("instructions.md", instructions),
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    command = ["gemini", "-e", "none", "--allowed-mcp-server-names", "none", "-o", "json"]
    try:
        # Gemini CLI replaces "@path" in a prompt with that file, unless the @ is escaped.
        escaped = material.replace("@", "\\u0040")
        output = _run([*command, "-p", "Answer as instructed."], escaped, **given)
        return str(json.loads(output)["response"])
    finally:
        home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).expanduser()
        for saved in home.glob(f".gemini/tmp/{FOLDER}*"):
            shutil.rmtree(saved, ignore_errors=True)


HOST_MODELS: dict[str, Model] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini-cli": _gemini_cli,
}


def _file(name: str, text: str) -> str:
    replace_text(path := cache_folder() / FOLDER / name, text)
    return str(path)


def _run(command: list[str], material: str, **variables: str) -> str:
    """The session goes through standard input, where no other user of the machine sees it."""
    if not (program := shutil.which(command[0])):
        raise TailrecallError(f"{command[0]} is not on the PATH")
    environment = {
        name: value for name, value in os.environ.items() if name not in _SESSION_VARIABLES
    }
    (folder := cache_folder() / FOLDER).mkdir(parents=True, exist_ok=True)
    try:
        done = subprocess.run(
            [program, *command[1:]],
            input=material,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=folder,
            env=environment | variables,
            timeout=_PATIENCE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise TailrecallError(f"{command[0]} gave no answer in {_PATIENCE} seconds") from None
    # The error leaves out the program's output, which may quote the session and so must not reach
    # the audit trail.
    if done.returncode:
        raise TailrecallError(f"{command[0]} ended with status {done.returncode}: is it signed in?")
    return done.stdout
