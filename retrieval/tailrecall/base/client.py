"""Find a store's service, start it if need be, and call it."""

import json
import os
import socket
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tailrecall.base.locations import Location, open_log, store_folder, store_url
from tailrecall.base.wire import OwnService

LOCK, STARTING, LOG = "service.lock", "service.starting", "service.log"
_START_SECONDS = 10


class Client(OwnService):
    def call(self, route: str, body: dict[str, Any], timeout: float | None = None) -> Any:
        """Call a route and return its reply.

        Raises OSError if the service does not answer. An error that `Memory` raised in the service
        is raised again here.
        """
        return _result(self.url, *self.post(f"/v1/{route}", json.dumps(body).encode(), timeout))


def call_other(url: str, token: str, route: str, body: dict[str, Any], timeout: float = 60) -> Any:
    """Call another store's service, such as a team's. It may be behind a proxy, and use TLS."""
    from http.client import HTTPConnection, HTTPException, HTTPSConnection  # slow to import

    address = urlsplit(url)
    kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    try:
        with closing(kind(address.netloc, timeout=timeout)) as connection:
            path = f"{address.path.rstrip('/')}/v1/{route}"
            connection.request("POST", path, json.dumps(body).encode(), headers)
            response = connection.getresponse()
            return _result(url, response.status, response.read())
    except HTTPException as error:
        raise ConnectionError(f"no proper reply from {url}") from error


def _result(url: str, status: int, content: bytes) -> Any:
    try:
        reply = json.loads(content)
    except ValueError as error:
        raise ConnectionError(f"no proper reply from {url}") from error
    if status == 200:
        return reply
    if not (isinstance(reply, dict) and "error" in reply):  # the reply must have come from a proxy
        raise ConnectionError(f"{url} answered with status {status}")
    from tailrecall_indexers import core  # imported late, so that successful calls stay quick

    known = {name: kind for name, kind in vars(core).items() if name.endswith("Error")}
    raise known.get(reply.get("kind", ""), core.TailrecallError)(reply.get("error"))


def running(store: Location) -> Client | None:
    """Return a client for the store's service, or None if no service is running.

    A running service holds the store's lock. An address file without the lock was left by a crash.
    """
    folder = store_folder(store)
    try:
        client = Client(str(folder))
        return client if _is_locked(folder / LOCK) else None
    except OSError:
        return None


def _is_locked(path: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


def connect(store: Location, patience: float) -> Client:
    """Return a client for a listening service of this version or newer, starting one if needed.

    Raises TimeoutError if there is none after `patience` seconds.
    """
    deadline = time.monotonic() + patience
    while not (client := _listening(store)):
        if time.monotonic() > deadline:
            raise TimeoutError(f"the service has not started; see {store_folder(store) / LOG}")
        start_once(store)
        time.sleep(0.02)
    return client


def call(store: Location, route: str, body: dict[str, Any], patience: float) -> Any:
    """Call the service. `patience` is the seconds allowed for starting it and for its answer."""
    deadline = time.monotonic() + patience
    return connect(store, patience).call(route, body, max(deadline - time.monotonic(), 1))


def _listening(store: Location) -> Client | None:
    if not (client := running(store)) or client.outdated:
        return None
    try:
        socket.create_connection((client.host, client.port), 1).close()
    except OSError:
        return None
    return client


def start_once(store: Location) -> None:
    """Start the service, unless another caller is already starting it.

    The caller that creates the marker file starts the service, and the service removes the marker.
    """
    import subprocess

    folder = store_folder(store)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker = folder / STARTING
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        if abs(time.time() - _modified(marker)) > _START_SECONDS:  # a clock can be set back
            marker.unlink(missing_ok=True)
        return
    if _listening(store):
        marker.unlink(missing_ok=True)
        return
    where = {"TAILRECALL_STORE": store_url(store) or str(folder), "TAILRECALL_REPLICA": str(folder)}
    # glibc would give each of the service's threads a heap of its own, and keep what they free.
    few_heaps = {"MALLOC_ARENA_MAX": "2"}
    with open_log(folder / LOG) as log:
        subprocess.Popen(
            [*own_command(), "serve"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=folder,
            env=few_heaps | dict(os.environ) | where,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )


def own_command() -> list[str]:
    """Return the command line that runs tailrecall.

    -E and -P keep modules on a host's PYTHONPATH, or in the project's folder, from being imported
    in place of tailrecall's own.
    """
    return [sys.executable, "-E", "-P", "-m", "tailrecall"]


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return time.time()
