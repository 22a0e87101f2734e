"""Aider, whose logs are only read. It keeps one in each project, so that is its home here."""

from pathlib import Path

from tailrecall.hosts.host import Host, moved


def _project() -> Path:
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / ".git").exists()), here)


def _logs(project: Path) -> list[Path]:
    history = moved("AIDER_CHAT_HISTORY_FILE", project / ".aider.chat.history.md")
    return [history] if history.is_file() else []


HOST = Host("aider", program="aider", find_home=_project, find_logs=_logs)
