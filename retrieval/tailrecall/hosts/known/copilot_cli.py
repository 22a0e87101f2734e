"""GitHub Copilot CLI: a file of hooks, and an MCP server."""

import json
from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Editor, Host, Json, Setup, path_from_env
from tailrecall_indexers.logs import copilots_result

_PROMPT = "userPromptTransformed"  # the only hook whose output is documented to reach the model
# There is no hook for failed calls, since it could add text only by failing itself. Copilot treats
# a command that exits with an error as a successful call, so PostToolUse still offers its fix.
_HOOKS = dict.fromkeys(("SessionStart", _PROMPT, "Stop", "PreCompact", "SessionEnd"), "") | {
    "PreToolUse": "Bash",
    "PostToolUse": "",
}
_FIELDS = {"sessionId": "session_id", "agentId": "agent_id", "parentAgentId": "parent_agent_id"}


def _home() -> Path:
    return path_from_env("COPILOT_HOME", Path.home() / ".copilot")


def _hooks(text: str, setup: Setup | None) -> str:
    """Return the text of tailrecall's file of hooks.

    The commands always exit with 0. Copilot denies a call whose hook fails, and the hook would fail
    if the Python that runs tailrecall were removed.
    """
    if text and not editors.has_our_hook(json.loads(text)):
        if setup:
            raise ValueError("it is not a file that tailrecall wrote")
        return text
    if not setup:
        return ""
    hook = {"type": "command"} | editors.as_line_that_cannot_fail(setup.command("hook", setup.host))
    hooks = {name: [hook | ({"matcher": m} if m else {})] for name, m in _HOOKS.items()}
    return json.dumps({"version": 1, "hooks": hooks}, indent=2, ensure_ascii=False) + "\n"


def _settings_files(home: Path) -> dict[Path, Editor]:
    server = editors.json_server(type="local", tools=["*"])
    return {home / "hooks/tailrecall.json": _hooks, home / "mcp-config.json": server}


def _read_input(given: Json) -> Json:
    """Convert a hook's input to Claude Code's form.

    Only some of Copilot's hooks give the log's path. A subagent's hooks give the subagent's id as
    the session's id, so the parent's id is put in its place.
    """
    found: Json = {"hook_event_name": _PROMPT}
    found |= {_FIELDS.get(name, name): value for name, value in given.items()}
    found["session_id"] = session = found.get("parent_agent_id") or found.get("session_id")
    found.setdefault("transcript_path", str(_home() / f"session-state/{session}/events.jsonl"))
    if result := found.get("tool_result"):
        text, code = copilots_result(result["text_result_for_llm"])
        found["tool_response"] = {"stdout": text, "error": bool(code)}
    return found


def _write_output(output: Json, given: Json) -> Json:
    if notice := output.get("systemMessage"):
        return {"type": "progress", "message": notice}
    said: Json = output["hookSpecificOutput"]
    if said.pop("hookEventName") != _PROMPT:
        return said
    prompt = f"{given['transformedPrompt']}\n\n{said['additionalContext']}"
    return {"modifiedTransformedPrompt": prompt}


HOST = Host(
    "copilot-cli",
    program="copilot",
    find_home=_home,
    find_logs=lambda home: sorted(home.glob("session-state/*/events.jsonl")),
    settings_files=_settings_files,
    subagent_session="{session}/{agent}",
    hook_names={_PROMPT: "UserPromptSubmit"},
    keeps_opening=False,  # in a resumed session, SessionStart runs after the prompt's hook
    read_input=_read_input,
    write_output=_write_output,
)
