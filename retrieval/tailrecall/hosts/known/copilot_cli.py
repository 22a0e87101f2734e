"""GitHub Copilot CLI, whose logs are only read."""

from pathlib import Path

from tailrecall.hosts.host import Host, moved

HOST = Host(
    "copilot-cli",
    program="copilot",
    find_home=lambda: moved("COPILOT_HOME", Path.home() / ".copilot"),
    find_logs=lambda home: sorted(home.glob("session-state/*/events.jsonl")),
)
