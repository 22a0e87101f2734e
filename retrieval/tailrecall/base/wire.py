"""Reach a store's own service in a few milliseconds, and make sure that it is the one.

A hook runs this at every call of a tool. `socket`, `json`, `hashlib` and `http.client` each take
longer to import than the whole exchange, so it uses only modules that are built into Python.
"""

import _socket
import os
from _blake2 import blake2b

from tailrecall.base.version import VERSION

TOKEN = "service.token"
PORT = "service.port"  # its address, port and version, in one line
HELLO = "/v1/hello"
_HEADERS_END = b"\r\n\r\n"
_LONGEST_REPLY = 1 << 20


def new_challenge() -> str:
    return os.urandom(16).hex()


def proof(challenge: str, port: int, token: str) -> str:
    """Only who has the token can give it. The port keeps another program from relaying it."""
    return blake2b(f"{challenge} {port} {token}".encode()).hexdigest()


def is_older(version: str) -> bool:
    theirs, ours = ([int(n) for n in v.split(".") if n.isdigit()] for v in (version, VERSION))
    return theirs < ours


def post(folder: str, path: str, body: bytes) -> tuple[int, bytes]:
    """The status and the reply. ConnectionRefusedError says that nothing has been sent."""
    try:
        (host, port, version), (token,) = _words(folder, PORT), _words(folder, TOKEN)
    except (OSError, ValueError):
        raise ConnectionRefusedError("the store has no service") from None
    if is_older(version):
        raise ConnectionRefusedError("the store's service is of an older version")
    connection = _socket.socket(_socket.AF_INET6 if ":" in host else _socket.AF_INET)
    try:
        connection.connect((host.encode(), int(port)))  # as text, it would import a codec
        challenge = new_challenge()
        try:
            _, given = _exchange(connection, f"GET {HELLO}?challenge={challenge}", "", b"")
        except (OSError, ValueError):
            given = b""
        if given != proof(challenge, int(port), token).encode():
            raise ConnectionRefusedError(f"another program has port {port}")
        return _exchange(connection, f"POST {path}", f"Authorization: Bearer {token}\r\n", body)
    finally:
        connection.close()


def _words(folder: str, name: str) -> list[str]:
    with open(os.path.join(folder, name), "rb") as file:  # noqa: PTH118, PTH123
        return file.read().decode().split()


def _exchange(
    connection: _socket.socket, line: str, headers: str, body: bytes
) -> tuple[int, bytes]:
    head = f"{line} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    received = b""
    while len(received) < _LONGEST_REPLY and (more := connection.recv(1 << 16)):
        received += more
        opening, is_whole, content = received.partition(_HEADERS_END)
        length = opening.lower().partition(b"\r\ncontent-length:")[2].partition(b"\r\n")[0]
        if is_whole and len(content) >= int(length):
            return int(opening.split()[1]), content
    raise ConnectionError("the service gave no proper reply")
