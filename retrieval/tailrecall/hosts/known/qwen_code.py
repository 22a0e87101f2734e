"""Qwen Code: hooks, and an MCP server."""

from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Host, json_lines_under, path_from_env

_HOOKS = editors.SESSION_HOOKS | {
    "PreToolUse": "^run_shell_command$",
    "PostToolUse": "^(?:run_shell_command|read_file|edit|write_file|notebook_edit)$",
    "PostToolUseFailure": "",
}
_EDITOR = editors.together(
    editors.json_hooks(_HOOKS, editors.as_line_naming_its_shell), editors.json_server()
)


def _logs(home: Path) -> list[Path]:
    projects = path_from_env("QWEN_RUNTIME_DIR", home) / "projects"
    return json_lines_under(*projects.glob("*/chats"), *projects.glob("*/subagents"))


HOST = Host(
    "qwen-code",
    program="qwen",
    find_home=lambda: path_from_env("QWEN_HOME", Path.home() / ".qwen"),
    find_logs=_logs,
    settings_files=lambda home: {home / "settings.json": _EDITOR},
    subagent_session="{session}/{agent}",
    # Qwen Code would put a session's opening text into the system prompt, and keep it only until
    # the session is resumed.
    keeps_opening=False,
    escapes_brackets=True,
)
