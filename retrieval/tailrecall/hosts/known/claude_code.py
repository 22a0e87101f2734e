"""Claude Code: hooks, and an MCP server."""

import os
from functools import partial
from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Editor, Host


def _settings_files(home: Path) -> dict[Path, Editor]:
    # Its state file moves into the home only when the variable names that.
    state = (home if os.environ.get(HOST.home_variable) else Path.home()) / ".claude.json"
    hooks = partial(editors.json_hooks, tool_hooks=HOST.tool_hooks)
    return {home / "settings.json": hooks, state: editors.json_server}


HOST: Host = Host(
    "claude-code",
    home_variable="CLAUDE_CONFIG_DIR",
    default_home=".claude",
    log_folders=("projects",),
    settings_files=_settings_files,
    subagent_session="{session}/{agent}",
    tool_hooks={
        "PostToolUse": "Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit",
        "PostToolUseFailure": "",
    },
)
