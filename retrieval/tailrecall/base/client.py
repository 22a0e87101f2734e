"""Find a store's service, start it if need be, and call it. Standard library only."""

import http.client
import json
import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tailrecall.base.locations import Location, store_folder, store_url
from tailrecall.base.version import VERSION

ADDRESS, TOKEN, STARTING, LOG = "service.json", "service.token", "service.starting", "service.log"
_START_SECONDS = 10
_LOG_BYTES = 1 << 20


class Client:
    def __init__(self, url: str, token: str, version: str = "0", pid: int = 0) -> None:
        self.url, self.token, self.pid = url, token, pid
        self.outdated = _numbers(version) < _numbers(VERSION)

    def call(self, route: str, body: dict[str, Any], timeout: float | None = None) -> Any:
        """Raises OSError if the service does not answer, and else whatever `Memory` raised."""
        address = urlsplit(self.url)
        secure = address.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        connection = kind(address.netloc, timeout=timeout)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            path = f"{address.path.rstrip('/')}/v1/{route}"
            connection.request("POST", path, json.dumps(body).encode(), headers)
            response = connection.getresponse()
            reply = json.loads(response.read())
        except (http.client.HTTPException, json.JSONDecodeError) as error:
            raise ConnectionError(f"no proper reply from {self.url}") from error
        finally:
            connection.close()
        if response.status != 200:
            if not (isinstance(reply, dict) and "error" in reply):  # a proxy's, then
                raise ConnectionError(f"{self.url} answered with status {response.status}")
            from tailrecall_indexers import core  # a hook that succeeds never pays for this

            known = {name: e for name, e in vars(core).items() if name.endswith("Error")}
            raise known.get(reply.get("kind", ""), core.TailrecallError)(reply.get("error"))
        return reply


def running(store: Location) -> Client | None:
    folder = store_folder(store)
    try:
        address = json.loads((folder / ADDRESS).read_bytes())
        if os.name == "posix":  # a dead service's port may be someone else's by now
            os.kill(address["pid"], 0)
        token = (folder / TOKEN).read_text(encoding="ascii").strip()
        return Client(address["url"], token, address["version"], address["pid"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def connect(store: Location, patience: float) -> Client:
    """A service of this version or a newer one, that is listening."""
    deadline = time.monotonic() + patience
    while not (client := _listening(store)):
        if time.monotonic() > deadline:
            raise TimeoutError(f"the service has not started; see {store_folder(store) / LOG}")
        _start_once(store)
        time.sleep(0.02)
    return client


def call(store: Location, route: str, body: dict[str, Any], patience: float) -> Any:
    return connect(store, patience).call(route, body, patience)


def _listening(store: Location) -> Client | None:
    import socket

    if not (client := running(store)) or client.outdated:
        return None
    address = urlsplit(client.url)
    try:
        socket.create_connection((address.hostname, address.port or 80), 1).close()
    except OSError:
        return None
    return client


def _start_once(store: Location) -> None:
    """Of many callers, the one that makes the marker starts the service, which removes it."""
    import subprocess

    folder = store_folder(store)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker = folder / STARTING
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        if time.time() - _modified(marker) > _START_SECONDS:
            marker.unlink(missing_ok=True)
        return
    if _listening(store):
        marker.unlink(missing_ok=True)
        return
    environment = os.environ | {"TAILRECALL_STORE": store_url(store) or str(folder)}
    with open_log(folder / LOG) as log:
        subprocess.Popen(
            [*own_command(), "serve"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )


def own_command() -> list[str]:
    """-P keeps a project's own modules from standing in for ours."""
    return [sys.executable, "-P", "-m", "tailrecall"]


def open_log(path: Path) -> Any:
    full = path.exists() and path.stat().st_size > _LOG_BYTES
    return path.open("w" if full else "a", encoding="utf-8", errors="replace")


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return time.time()


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]
