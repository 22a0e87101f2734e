"""pi: an extension, which also names the MCP server, so that no settings file is touched."""

from pathlib import Path

from tailrecall.hosts import editors
from tailrecall.hosts.host import Host, json_lines_under, path_from_env

HOST = Host(
    "pi",
    program="pi",
    find_home=lambda: path_from_env("PI_CODING_AGENT_DIR", Path.home() / ".pi/agent"),
    find_logs=lambda home: json_lines_under(
        path_from_env("PI_CODING_AGENT_SESSION_DIR", home / "sessions")
    ),
    settings_files=lambda home: {home / "extensions/tailrecall.js": editors.plugin("pi.mjs")},
    keeps_opening=False,  # an extension can add a message only to a prompt
)
