"""Claude Code: hooks, and an MCP server."""

import os
from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Editor, Host, json_lines_under, path_from_env

_VARIABLE = "CLAUDE_CONFIG_DIR"
HOOKS = editors.SESSION_HOOKS | {
    "PreToolUse": "Bash|PowerShell",
    "PostToolUse": "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit",
    "PostToolUseFailure": "",
}


def _settings_files(home: Path) -> dict[Path, Editor]:
    # Claude Code keeps .claude.json in the user's home folder, unless the variable is set.
    state = (home if os.environ.get(_VARIABLE) else Path.home()) / ".claude.json"
    # Hooks are given as a program and its arguments, because on Windows Claude Code would run a
    # command line in Git Bash, which drops backslashes.
    hooks = editors.json_hooks(HOOKS, editors.as_program)
    return {home / "settings.json": hooks, state: editors.json_server()}


HOST = Host(
    "claude-code",
    program="claude",
    find_home=lambda: path_from_env(_VARIABLE, Path.home() / ".claude"),
    find_logs=lambda home: json_lines_under(home / "projects"),
    settings_files=_settings_files,
    subagent_session="{session}/{agent}",
)
