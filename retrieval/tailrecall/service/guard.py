"""Check each request's token, Host, Origin and size before it reaches a route."""

import json
import time
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tailrecall.base import wire
from tailrecall.service.state import HttpCaller, Service
from tailrecall_indexers.core import TailrecallError

MAX_BODY_BYTES = 32 << 20
_OPEN_BODY_BYTES = 1024
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_OPEN = ("/health", "/openapi.json", "/v1/sign-in", wire.HELLO)
_FOREIGN_HOST = (
    "a foreign Host is refused on loopback: have a proxy send `Host: localhost`, or serve on "
    "another address with --host"
)
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        b"img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        b"require-trusted-types-for 'script'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),
]


def reply(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def refusal(status: int, message: str, kind: str = "InputError") -> Response:
    return reply({"error": message, "kind": kind}, status)


class Guard:
    def __init__(self, app: ASGIApp, service: Service, loopback: bool) -> None:
        self._app, self._service, self._loopback = app, service, loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, size = time.perf_counter(), 0
        is_open = scope["path"] in _OPEN or scope["path"].startswith("/ui/")
        limit = _OPEN_BODY_BYTES if is_open else MAX_BODY_BYTES

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > limit:
                raise HTTPException(413, f"the body is over the limit of {limit:,} bytes")
            return message

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_HEADERS]
                route = getattr(scope.get("route"), "path", "other")
                self._service.metrics.count(route, message["status"], time.perf_counter() - started)
            await send(message)

        refused = await self._refusal(scope, limit, is_open=is_open)
        return await (refused or self._app)(scope, counting, sending)

    async def _refusal(self, scope: Scope, limit: int, *, is_open: bool) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        local = _hostname(host) in _LOOPBACK
        if self._loopback and not (local or _hostname(host) == scope["server"][0]):
            return refusal(403, _FOREIGN_HOST, "ForbiddenError")
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "a foreign Origin is refused", "ForbiddenError")
        if not is_open:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            bearer = token.strip() if scheme.lower() == "bearer" else ""
            near = self._loopback or scope["client"][0] in _LOOPBACK
            try:
                caller = await self._caller(bearer, near)
            except TailrecallError:
                return refusal(503, "the store cannot be reached", "StoreError")
            if caller is None:
                return refusal(401, "send a valid token: Authorization: Bearer …", "ForbiddenError")
            scope["caller"] = caller
            if scope["path"] != "/metrics":
                self._service.last_request = time.monotonic()
        if int(headers.get("content-length", 0)) > limit:
            return refusal(413, f"the body is over the limit of {limit:,} bytes", "LimitError")
        return None

    async def _caller(self, token: str, near: bool) -> HttpCaller | None:
        if not token:
            return None
        if near and self._service.owner(token):
            return HttpCaller()
        grant = await run_in_threadpool(lambda: self._service.memory().tokens.check(token))
        return HttpCaller(grant) if grant else None


def _hostname(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
