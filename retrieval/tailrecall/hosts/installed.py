"""Which hosts a store is installed in, so that the service can pick up what their hooks missed."""

import json
from pathlib import Path

from tailrecall.hosts import known
from tailrecall_indexers.core import InputError, replace_text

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
    return [
        path for name, home in homes(store).items() for path in known.host(name).logs(Path(home))
    ]


def all_host_logs() -> list[Path]:
    """Those of every known host, whether or not tailrecall is installed in it."""
    hosts = list(map(known.host, known.NAMES))
    if paths := [path for host in hosts for path in host.logs()]:
        return paths
    looked_in = ", ".join(str(host.home) for host in hosts)
    raise InputError(f"no session logs under {looked_in}: name a file or a folder")
