"""Codex: hooks, and an MCP server."""

from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Editor, Host


def _settings_files(home: Path) -> dict[Path, Editor]:
    return {home / "hooks.json": editors.json_hooks, home / "config.toml": editors.toml_server}


HOST = Host(
    "codex",
    home_variable="CODEX_HOME",
    default_home=".codex",
    log_folders=("sessions", "archived_sessions"),
    settings_files=_settings_files,
    last_step="start Codex and trust the new hooks in /hooks",
)
