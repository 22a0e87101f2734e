"""Cline, whose logs are only read."""

from pathlib import Path

from tailrecall.hosts.host import Host, path_from_env


def _logs(home: Path) -> list[Path]:
    sessions = path_from_env(
        "CLINE_SESSION_DATA_DIR", path_from_env("CLINE_DATA_DIR", home / "data") / "sessions"
    )
    return sorted(sessions.glob("*/*.messages.json"))


HOST = Host(
    "cline",
    program="cline",
    find_home=lambda: path_from_env("CLINE_DIR", Path.home() / ".cline"),
    find_logs=_logs,
)
