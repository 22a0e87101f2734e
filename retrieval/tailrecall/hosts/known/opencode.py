"""OpenCode: a plugin, which also names the MCP server, so that no settings file is touched."""

import os
from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Host, path_from_env


def _logs(home: Path) -> list[Path]:
    data = path_from_env("XDG_DATA_HOME", Path.home() / ".local/share") / "opencode"
    named = data / (os.environ.get("OPENCODE_DB") or "opencode.db")
    # A build from another release channel has a database of its own.
    return sorted(filter(Path.is_file, {named, *data.glob("opencode*.db")}))


HOST = Host(
    "opencode",
    program="opencode",
    find_home=lambda: path_from_env("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode",
    find_logs=_logs,
    settings_files=lambda home: {home / "plugins/tailrecall.js": editors.plugin("opencode.mjs")},
)
