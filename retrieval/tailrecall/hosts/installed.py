"""Which hosts a store is installed in, so that the service can pick up what their hooks missed."""

import json
from pathlib import Path

from tailrecall_indexers.files import replace_text
from tailrecall_indexers.logs.discovery import host_logs

_FILE_NAME = "hosts.json"


def homes(store: Path) -> dict[str, str]:
    path = store / _FILE_NAME
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def set_home(store: Path, host: str, home: Path | None) -> None:
    others = {name: path for name, path in homes(store).items() if name != host}
    if home or (store / _FILE_NAME).exists():
        store.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_text(store / _FILE_NAME, json.dumps(others | ({host: str(home)} if home else {})))


def missed_logs(store: Path) -> list[Path]:
    return [path for host, home in homes(store).items() for path in host_logs(host, Path(home))]
