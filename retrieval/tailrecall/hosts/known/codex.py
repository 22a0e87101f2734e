"""Codex: hooks, and an MCP server."""

from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Editor, Host, json_lines_under, path_from_env

HOOKS = editors.SESSION_HOOKS | {"PreToolUse": "Bash", "PostToolUse": ""}


def _settings_files(home: Path) -> dict[Path, Editor]:
    hooks = editors.json_hooks(HOOKS, editors.as_line)
    return {home / "hooks.json": hooks, home / "config.toml": editors.toml_server}


HOST = Host(
    "codex",
    program="codex",
    find_home=lambda: path_from_env("CODEX_HOME", Path.home() / ".codex"),
    find_logs=lambda home: json_lines_under(home / "sessions", home / "archived_sessions"),
    settings_files=_settings_files,
    reports_failures=False,
    last_step="start Codex and trust the new hooks in /hooks",
)
