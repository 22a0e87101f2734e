"""Claude Code: hooks, and an MCP server."""

import os
from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Editor, Host


def _settings_files(home: Path) -> dict[Path, Editor]:
    # Its state file moves into the home only when the variable names that.
    state = (home if os.environ.get(HOST.home_variable) else Path.home()) / ".claude.json"
    return {home / "settings.json": editors.json_hooks, state: editors.json_server}


HOST: Host = Host(
    "claude-code",
    home_variable="CLAUDE_CONFIG_DIR",
    default_home=".claude",
    log_folders=("projects",),
    settings_files=_settings_files,
    subagent_session="{session}/{agent}",
)
