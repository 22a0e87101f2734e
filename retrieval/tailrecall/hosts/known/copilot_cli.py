"""GitHub Copilot CLI: a file of hooks, and an MCP server."""

import json
from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Editor, Host, Json, Setup, path_from_env
from tailrecall_indexers.logs import copilots_result

_PROMPT = "userPromptTransformed"  # the one hook whose words are documented to reach the model
# A hook after a failed call can add nothing unless it fails too. A command that exits with an error
# counts as a success there, so it does get its fix.
_HOOKS = dict.fromkeys(("SessionStart", _PROMPT, "Stop", "PreCompact", "SessionEnd"), "") | {
    "PreToolUse": "Bash",
    "PostToolUse": "",
}
_FIELDS = {"sessionId": "session_id", "agentId": "agent_id", "parentAgentId": "parent_agent_id"}


def _home() -> Path:
    return path_from_env("COPILOT_HOME", Path.home() / ".copilot")


def _hooks(text: str, setup: Setup | None) -> str:
    """The host denies a call if its hook fails, as it would once tailrecall's Python is gone."""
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
    """Only some of its hooks name the log. A subagent's name the subagent as their session."""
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
    keeps_opening=False,  # in a resumed session, that hook runs after the prompt's
    read_input=_read_input,
    write_output=_write_output,
)
