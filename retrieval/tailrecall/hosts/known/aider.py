"""Aider, whose logs are only read. It keeps a log in each project, which serves as its home."""

from pathlib import Path

from tailrecall.hosts.host import Host, path_from_env


def _project() -> Path:
    here = Path.cwd()
    return next((path for path in (here, *here.parents) if (path / ".git").exists()), here)


def _logs(project: Path) -> list[Path]:
    history = path_from_env("AIDER_CHAT_HISTORY_FILE", project / ".aider.chat.history.md")
    return [history] if history.is_file() else []


HOST = Host("aider", program="aider", find_home=_project, find_logs=_logs)
