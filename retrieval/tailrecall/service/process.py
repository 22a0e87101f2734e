"""Start and stop the service's process, which holds the store's lock and listens on a port."""

import ipaddress
import json
import os
import secrets
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tailrecall.base import client, wire
from tailrecall.base.locations import Location, store_folder
from tailrecall.base.version import VERSION
from tailrecall_indexers.core import (
    ConflictError,
    InputError,
    StoreError,
    TailrecallError,
    replace_text,
)

_LEAVING_SECONDS = 20
_ANSWER_SECONDS = 15
_LAST_PORT = "service.last-port"


def serve(store: Location, host: str, port: int, idle: float) -> None:
    folder = store_folder(store)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    loopback = host == "localhost" or _is_loopback(host)
    if not loopback:
        _require_tokens(store)
    with _holding_lock(store), _listen_as_before(folder, host, port) as listener:
        # Callers can connect from here on, and wait in the backlog while the rest is imported.
        token = _owners_token(folder)
        name = "127.0.0.1" if host == "0.0.0.0" else "::1" if host == "::" else host
        url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        address = {"url": url, "pid": os.getpid(), "version": VERSION}
        replace_text(folder / wire.ADDRESS, json.dumps(address))
        (folder / client.STARTING).unlink(missing_ok=True)
        print(
            f"tailrecall is listening on {url}; its token is in {folder / wire.TOKEN}", flush=True
        )
        try:
            from tailrecall.service.app import run

            run(store, listener, token, idle, loopback=loopback)
        finally:
            (folder / wire.ADDRESS).unlink(missing_ok=True)


def stop(store: Location) -> bool:
    """Stop the service and wait until it has exited. Return False if none was running."""
    if not (service := client.running(store)):
        return False
    try:
        service.call("stop", {}, _ANSWER_SECONDS)
    except (ConnectionRefusedError, TimeoutError):
        # The service still holds the lock, so the process id is still its own. Killing it is safe,
        # because every write that it has acknowledged is on disk.
        with suppress(ProcessLookupError):
            os.kill(service.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    deadline = time.monotonic() + _LEAVING_SECONDS
    while (found := client.running(store)) and found.pid == service.pid:
        if time.monotonic() > deadline:
            raise StoreError(f"the service, process {service.pid}, does not stop")
        time.sleep(0.02)
    return True


@contextmanager
def held_off(store: Location) -> Iterator[None]:
    """Stop the service, and let no hook start another, while the ledger's file is exchanged."""
    stop(store)
    with _holding_lock(store):
        yield


@contextmanager
def _holding_lock(store: Location) -> Iterator[None]:
    folder = store_folder(store)
    if (other := client.running(store)) and other.outdated:
        with suppress(OSError, TailrecallError):
            stop(store)
    lock = FileLock(folder / client.LOCK)
    try:
        lock.acquire(timeout=0.5)  # a service that is just stopping may still hold the lock
    except Timeout:
        (folder / client.STARTING).unlink(missing_ok=True)
        other = client.running(store)
        where = f" at {other.url}" if other else ""
        raise ConflictError(f"the store has a service{where}; `tailrecall stop` ends it") from None
    try:
        (folder / wire.ADDRESS).unlink(missing_ok=True)  # a crash may have left one
        yield
    finally:
        lock.release()


def _listen_as_before(folder: Path, host: str, port: int) -> socket.socket:
    """Return a socket listening on `port`, or if that is 0, on the last run's port if it is free.

    Reusing the port lets an open page reconnect and keep its drafts, which browsers store by port.
    """
    if port:
        return _listen(host, port)
    with suppress(OSError, ValueError, InputError):
        return _listen(host, int((folder / _LAST_PORT).read_bytes()))
    listener = _listen(host, 0)
    replace_text(folder / _LAST_PORT, str(listener.getsockname()[1]))
    return listener


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _owners_token(folder: Path) -> str:
    path = folder / wire.TOKEN
    if not (path.exists() and path.read_bytes().strip()):
        replace_text(path, f"tailrecall_{secrets.token_urlsafe(32)}")
    path.chmod(0o600)
    return path.read_text(encoding="ascii").strip()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _require_tokens(store: Location) -> None:
    from tailrecall.memory import Memory

    with Memory.open(store) as memory:
        if all(grant.revoked for grant in memory.tokens.all()):
            raise InputError("listening beyond loopback needs tokens: run `tailrecall token issue`")
