"""Gemini CLI: hooks, and an MCP server."""

from pathlib import Path

from tailrecall.base.host_models import FOLDER
from tailrecall.hosts import editors
from tailrecall.hosts.host import Host, Json, path_from_env
from tailrecall_indexers.logs import logs_under

# PreCompress is not used, because it runs before every request, whether or not anything is
# compressed. Compactions are read from the log instead.
HOOKS = dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"), "") | {
    "BeforeTool": "^run_shell_command$",
    "AfterTool": "^(?:run_shell_command|read_file|replace|write_file)$",
}
_EDITOR = editors.together(
    editors.json_hooks(HOOKS, editors.as_line_that_cannot_fail), editors.json_server()
)


def _logs(home: Path) -> list[Path]:
    """List the logs, except those of the chats in which tailrecall itself asks for lessons."""
    folders = (path for path in home.glob("tmp/*/chats") if not path.parent.name.startswith(FOLDER))
    return [log for chats in folders for log in logs_under(chats)]


def _write_output(output: Json, given: Json) -> Json:
    reason = output.get("hookSpecificOutput", {}).get("permissionDecisionReason")
    return {"decision": "deny", "reason": reason} if reason else output


HOST = Host(
    "gemini-cli",
    program="gemini",
    find_home=lambda: path_from_env("GEMINI_CLI_HOME", Path.home()) / ".gemini",
    find_logs=_logs,
    settings_files=lambda home: {home / "settings.json": _EDITOR},
    hook_names={
        "BeforeAgent": "UserPromptSubmit",
        "AfterAgent": "Stop",
        "BeforeTool": "PreToolUse",
        "AfterTool": "PostToolUse",
    },
    # Gemini CLI would join a session's opening text to the first prompt, and drop both when the
    # session is resumed.
    keeps_opening=False,
    escapes_brackets=True,
    write_output=_write_output,
)
