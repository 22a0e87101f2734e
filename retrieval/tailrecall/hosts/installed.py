"""Which hosts a store is installed in, so that the service can pick up what their hooks missed."""

import json
from pathlib import Path

from tailrecall.base.upgrading import HOSTS_FILE, upgrade_files
from tailrecall.hosts import known
from tailrecall.hosts.host import Host
from tailrecall_indexers.core import InputError, replace_text


def homes(store: Path) -> dict[str, list[str]]:
    """Return each host's home folders, one for each profile that tailrecall is installed in."""
    upgrade_files(store)
    path = store / HOSTS_FILE
    return json.loads(path.read_bytes()) if path.exists() else {}


def set_installed(store: Path, host: Host, installed: bool) -> None:
    """Record in the store whether tailrecall is installed in the host's current profile."""
    found, home = homes(store), host.home.absolute()
    others = [path for path in found.get(host.name, []) if Path(path).resolve() != home.resolve()]
    found[host.name] = [*others, str(home)] if installed else others
    if installed or (store / HOSTS_FILE).exists():
        store.mkdir(mode=0o700, parents=True, exist_ok=True)
        remaining = {name: paths for name, paths in found.items() if paths}
        replace_text(store / HOSTS_FILE, json.dumps(remaining))


def missed_logs(store: Path) -> list[Path]:
    profiles = (
        (known.host(name), Path(home)) for name, paths in homes(store).items() for home in paths
    )
    return [path for host, home in profiles for path in host.logs(home)]


def all_host_logs() -> list[Path]:
    """List the logs of every known host, whether or not tailrecall is installed in it."""
    hosts = list(map(known.host, known.NAMES + known.ONLY_READ))
    if paths := [path for host in hosts for path in host.logs()]:
        return paths
    looked_in = ", ".join(str(host.home) for host in hosts)
    raise InputError(f"no session logs under {looked_in}: name a file or a folder")
