"""Cline, whose logs are only read."""

from pathlib import Path

from tailrecall.hosts.host import Host, moved


def _logs(home: Path) -> list[Path]:
    sessions = moved("CLINE_SESSION_DATA_DIR", moved("CLINE_DATA_DIR", home / "data") / "sessions")
    return sorted(sessions.glob("*/*.messages.json"))


HOST = Host(
    "cline",
    program="cline",
    find_home=lambda: moved("CLINE_DIR", Path.home() / ".cline"),
    find_logs=_logs,
)
