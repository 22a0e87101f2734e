"""Reach a store's own service in a few milliseconds, and make sure that it is the one.

A hook runs this at every call of a tool. `socket`, `json`, `hmac` and `http.client` each take
longer to import than the whole exchange, so it uses only the C modules that they are built on.
"""

import _socket
import os
from _hashlib import hmac_digest

from tailrecall.base.version import VERSION

ADDRESS, TOKEN = "service.json", "service.token"
HELLO = "/v1/hello"
_ANSWER_SECONDS = 15  # a service that is still importing takes a few
_LONGEST_HEAD = 1 << 16


class SilentServiceError(ConnectionRefusedError):
    """The service is running but does not answer. The request has not been sent to it."""


def proof(challenge: str, port: int, secret: str) -> str:
    """Return the answer to a challenge, which only a holder of the secret can compute.

    The port is included, so that a program on another port cannot relay the real service's answer.
    """
    return hmac_digest(secret.encode(), f"{challenge} {port}".encode(), "sha256").hex()


class OwnService:
    """A connection to the service whose address is in the store's folder.

    After a crash, another program may have taken that port, so the service must answer a challenge
    before each request. ConnectionRefusedError means that the request was not sent.
    """

    def __init__(self, folder: str) -> None:
        try:
            # The service writes this file as one flat object, with no space or quote in a value.
            pairs = _read(folder, ADDRESS).strip("{}").replace('"', "").split(", ")
            address = dict(pair.split(": ") for pair in pairs)
            self.url, self.pid = address["url"], int(address["pid"])
            self.outdated = _numbers(address["version"]) < _numbers(VERSION)
            host, port = self.url.removeprefix("http://").rsplit(":", 1)
            self.host, self.port = host.strip("[]"), int(port)
            self.token = _read(folder, TOKEN)
        except (OSError, ValueError, KeyError):
            raise ConnectionRefusedError("the store has no service") from None

    def post(self, path: str, body: bytes, timeout: float | None = None) -> tuple[int, bytes]:
        """Return the status and the reply. With no timeout, wait while the service is alive."""
        connection = self._connect(timeout or _ANSWER_SECONDS)
        try:
            headers = f"Authorization: Bearer {self.token}\r\nContent-Type: application/json\r\n"
            _send(connection, f"POST {path}", headers, body)
            while timeout is None and not _has_begun_to_answer(connection):
                self._check_that_it_is_alive()
            return _receive(connection)
        finally:
            connection.close()

    def _connect(self, timeout: float) -> _socket.socket:
        connection = None
        challenge = os.urandom(16).hex()
        wanted = proof(challenge, self.port, self.token).encode()
        refusal = ConnectionRefusedError(f"the store's service is not at {self.url}")
        try:
            connection = _socket.socket(_socket.AF_INET6 if ":" in self.host else _socket.AF_INET)
            connection.settimeout(timeout)
            connection.connect((self.host.encode(), self.port))  # as text, it would import a codec
            _send(connection, f"GET {HELLO}?challenge={challenge}")
            if _receive(connection, len(wanted))[1] == wanted:
                return connection
        except TimeoutError:
            refusal = SilentServiceError(f"the service, process {self.pid}, does not answer")
        except OSError:  # an agent's sandbox may even forbid making the socket
            pass
        if connection:
            connection.close()
        raise refusal

    def _check_that_it_is_alive(self) -> None:
        try:
            self._connect(_ANSWER_SECONDS).close()
        except ConnectionRefusedError as error:  # by now, the request has been sent
            raise ConnectionError(f"{error}; `tailrecall stop` ends it") from None


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def _read(folder: str, name: str) -> str:
    with open(os.path.join(folder, name), "rb") as file:  # noqa: PTH118, PTH123
        return file.read().decode().strip()


def _send(connection: _socket.socket, line: str, headers: str = "", body: bytes = b"") -> None:
    head = f"{line} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)


def _has_begun_to_answer(connection: _socket.socket) -> bool:
    try:
        connection.recv(1, _socket.MSG_PEEK)
    except TimeoutError:
        return False
    return True


def _receive(connection: _socket.socket, longest: int = 1 << 40) -> tuple[int, bytes]:
    received = b""
    while b"\r\n\r\n" not in received and len(received) < _LONGEST_HEAD:
        received += _more(connection)
    head, _, opening = received.partition(b"\r\n\r\n")
    status, length = head[9:12], head.lower().partition(b"content-length:")[2].split()[:1]
    if not (status.isdigit() and length and length[0].isdigit() and int(length[0]) <= longest):
        raise ConnectionError("the service gave no proper reply")
    content = bytearray(opening)
    while len(content) < int(length[0]):
        content += _more(connection)
    return int(status), bytes(content)


def _more(connection: _socket.socket) -> bytes:
    if not (received := connection.recv(1 << 16)):
        raise ConnectionError("the service closed the connection")
    return received
