"""Codex: hooks, and an MCP server."""

from functools import partial
from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Editor, Host


def _settings_files(home: Path) -> dict[Path, Editor]:
    hooks = partial(editors.json_hooks, tool_hooks=HOST.tool_hooks)
    return {home / "hooks.json": hooks, home / "config.toml": editors.toml_server}


HOST: Host = Host(
    "codex",
    home_variable="CODEX_HOME",
    default_home=".codex",
    log_folders=("sessions", "archived_sessions"),
    settings_files=_settings_files,
    tool_hooks={"PostToolUse": ""},
    last_step="start Codex and trust the new hooks in /hooks",
)
