"""Find a store's service, start it if need be, and call it."""

import http.client
import json
import os
import select
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tailrecall.base import wire
from tailrecall.base.locations import Location, open_log, store_folder, store_url

ADDRESS, TOKEN, STARTING, LOG = "service.json", wire.TOKEN, "service.starting", "service.log"
LOCK = "service.lock"
_START_SECONDS = 10
_ANSWER_SECONDS = 15  # a service that is still importing takes a few


class SilentServiceError(ConnectionRefusedError):
    """The service is there, and does not answer. It has been sent nothing."""


class Client:
    """With a `pid`, it is for a store's own service, which has to prove itself before each call."""

    def __init__(self, url: str, token: str, version: str = "0", pid: int = 0) -> None:
        self.url, self.token, self.pid = url, token, pid
        self.outdated = wire.is_older(version)

    def call(self, route: str, body: dict[str, Any], timeout: float | None = None) -> Any:
        """Raises OSError if the service does not answer, and else whatever `Memory` raised.

        With no timeout, it waits for as long as an own service shows signs of life.
        """
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        path = f"{urlsplit(self.url).path.rstrip('/')}/v1/{route}"
        try:
            with closing(self._connection(timeout)) as connection:
                connection.request("POST", path, json.dumps(body).encode(), headers)
                if self.pid and timeout is None:
                    self._wait(connection)
                response = connection.getresponse()
                reply = json.loads(response.read())
        except (http.client.HTTPException, json.JSONDecodeError) as error:
            raise ConnectionError(f"no proper reply from {self.url}") from error
        if response.status != 200:
            if not (isinstance(reply, dict) and "error" in reply):  # a proxy's, then
                raise ConnectionError(f"{self.url} answered with status {response.status}")
            from tailrecall_indexers import core  # a call that succeeds never pays for this

            known = {name: e for name, e in vars(core).items() if name.endswith("Error")}
            raise known.get(reply.get("kind", ""), core.TailrecallError)(reply.get("error"))
        return reply

    def _connection(self, timeout: float | None) -> http.client.HTTPConnection:
        address = urlsplit(self.url)
        secure = address.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        connection = kind(
            address.netloc, timeout=timeout or (_ANSWER_SECONDS if self.pid else None)
        )
        if self.pid:
            try:
                self._greet(connection)
            except BaseException:
                connection.close()
                raise
        return connection

    def _greet(self, connection: http.client.HTTPConnection) -> None:
        challenge = wire.new_challenge()
        wanted = wire.proof(challenge, connection.port, self.token).encode()
        try:
            connection.request("GET", f"{wire.HELLO}?challenge={challenge}")
            given = connection.getresponse().read(len(wanted) + 1)
        except TimeoutError:
            raise SilentServiceError(f"the service, process {self.pid}, does not answer") from None
        except (http.client.HTTPException, OSError):
            given = b""
        if given != wanted:
            raise ConnectionRefusedError(f"the store's service is not at {self.url}")
        connection.auto_open = 0  # the proof holds for this connection alone

    def _wait(self, connection: http.client.HTTPConnection) -> None:
        while not select.select([connection.sock], [], [], _ANSWER_SECONDS)[0]:
            try:
                self._connection(None).close()
            except ConnectionRefusedError as error:  # to a caller, that says that nothing was sent
                raise ConnectionError(f"{error}; `tailrecall stop` ends it") from None


def running(store: Location) -> Client | None:
    """An address that is left over from a crash may be another program's by now."""
    folder = store_folder(store)
    try:
        address = json.loads((folder / ADDRESS).read_bytes())
        token = (folder / TOKEN).read_text(encoding="ascii").strip()
        client = Client(address["url"], token, address["version"], address["pid"])
        return client if _is_locked(folder / LOCK) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _is_locked(path: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


def connect(store: Location, patience: float) -> Client:
    """A service of this version or a newer one, that is listening."""
    deadline = time.monotonic() + patience
    while not (client := _listening(store)):
        if time.monotonic() > deadline:
            raise TimeoutError(f"the service has not started; see {store_folder(store) / LOG}")
        start_once(store)
        time.sleep(0.02)
    return client


def call(store: Location, route: str, body: dict[str, Any], patience: float) -> Any:
    """`patience` is for starting the service and for its answer together."""
    deadline = time.monotonic() + patience
    return connect(store, patience).call(route, body, max(deadline - time.monotonic(), 1))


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


def start_once(store: Location) -> None:
    """Of many callers, the one that makes the marker starts the service, which removes it."""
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
    """-E and -P keep a host's PYTHONPATH, and a project's modules, from standing in for ours."""
    return [sys.executable, "-E", "-P", "-m", "tailrecall"]


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return time.time()
