"""Find session logs: under a folder, or where the hosts keep them."""

import os
import re
from pathlib import Path

from tailrecall_indexers.errors import InputError

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".zstd", ".zst")
# What hosts and suites keep beside their logs.
_NOT_LOGS = re.compile(r"questions\.jsonl|sessions-index\.json|.*\.meta\.json|\..*")
_DSH_LOG = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_HOMES = {
    "dsh": ("DSH_HOME", ".dsh", ["sessions"]),
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude", ["projects"]),
    "codex": ("CODEX_HOME", ".codex", ["sessions", "archived_sessions"]),
}
HOSTS = tuple(_HOMES)


def host_home(host: str) -> Path:
    variable, default, _ = _HOMES[host]
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def host_logs(host: str, home: Path | None = None) -> list[Path]:
    folders = ((home or host_home(host)) / name for name in _HOMES[host][2])
    return [path for folder in folders for path in logs_under(folder) if path.suffix != ".json"]


def all_host_logs() -> list[Path]:
    if paths := [path for host in HOSTS for path in host_logs(host)]:
        return paths
    homes = ", ".join(str(host_home(host)) for host in HOSTS)
    raise InputError(f"no session logs under {homes}: name a file or a folder")


def logs_under(folder: Path) -> list[Path]:
    found = []
    for parent, _, names in os.walk(folder):
        # A migrated DeepSeek Harness log lies beside its older versions.
        versions = {name: int(m[1] or 0) for name in names if (m := _DSH_LOG.fullmatch(name))}
        found += [
            Path(parent, name)
            for name in names
            if name.lower().endswith(_SUFFIXES)
            and not _NOT_LOGS.fullmatch(name)
            and versions.get(name, 0) == (max(versions.values()) if name in versions else 0)
        ]
    return sorted(found)
