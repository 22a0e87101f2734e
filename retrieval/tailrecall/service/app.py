"""Put the application together, and run it until it is stopped or idle."""

import gc
import logging
import signal
import socket
import threading
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from tailrecall.base import wire
from tailrecall.base.checks import explain
from tailrecall.base.locations import Location, store_url
from tailrecall.base.tokens import count_tokens
from tailrecall.base.version import VERSION
from tailrecall.service.description import describe
from tailrecall.service.guard import Guard, refusal, reply
from tailrecall.service.host_routes import host_routes
from tailrecall.service.mcp_route import McpRoute
from tailrecall.service.routes import operation_routes
from tailrecall.service.state import Service
from tailrecall_indexers.core import (
    ConflictError,
    ForbiddenError,
    InputError,
    LimitError,
    NotFoundError,
    TailrecallError,
)

log = logging.getLogger("tailrecall")

_STATUS = {
    LimitError: 413,
    ConflictError: 409,
    InputError: 422,
    NotFoundError: 404,
    ForbiddenError: 403,
}


def build(service: Service, *, loopback: bool) -> FastAPI:
    app = FastAPI(title="tailrecall", version=VERSION, docs_url=None, redoc_url=None)
    app.include_router(operation_routes(service))
    app.include_router(host_routes(service))
    app.router.add_route("/mcp", McpRoute(service), include_in_schema=False)  # type: ignore[arg-type]
    app.mount("/ui", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    app.add_middleware(Guard, service=service, loopback=loopback)
    for kind in (TailrecallError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)

    @app.get("/health")
    def health() -> Response:
        """Whether the store opens and answers. It needs no token, so only the log says why not."""
        try:
            service.memory().ledger_version()
        except (TailrecallError, OSError) as error:
            log.warning("/health: %s", error)
            return reply({"status": "failing", "version": VERSION}, 503)
        return reply({"status": "ok", "version": VERSION})

    @app.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.post("/v1/stop", include_in_schema=False)
    def stop(request: Request) -> Response:
        """End the service. For the store's owner only."""
        request.scope["caller"].must_own()
        service.stopping.set()
        return reply({})

    app.openapi = cache(partial(describe, app))  # type: ignore[method-assign]
    return app


def _location(fault: dict[str, Any]) -> Any:
    """Return the path of the field that failed validation, or ["body"] if no one field did."""
    if fault["type"] == "json_invalid":
        return ["body"]
    return fault["loc"][1:] or ["body"]


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        found = [fault | {"loc": _location(fault)} for fault in error.errors()]
        return refusal(422, explain(found))
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 503)
    if status == 503:
        log.warning("%s: %s", request.url.path, error)
        # The error may name paths and hosts, which only the store's owner may see.
        if getattr(request.scope.get("caller"), "grant", None):
            return refusal(503, "the service cannot do that now; its log says why", "StoreError")
    return refusal(status, str(error), type(error).__name__)


def run(
    store: Location, listener: socket.socket, token: str, idle: float, *, loopback: bool
) -> None:
    service = Service(store, token)
    threading.Thread(target=_warm, args=[service], daemon=True).start()
    app = build(service, loopback=loopback)
    options: dict[str, Any] = {"log_level": "warning", "proxy_headers": False, "lifespan": "off"}
    server = uvicorn.Server(uvicorn.Config(app, timeout_graceful_shutdown=5, **options))

    def watch() -> None:
        shared = bool(store_url(store))
        while not service.stopping.wait(0.2):
            with suppress(OSError):  # a purge may delete the files that `tick` reads
                service.background.tick(shared=shared)
            unused = idle and time.monotonic() - service.last_request > idle
            orphaned = not (service.folder / wire.ADDRESS).exists()  # the store was removed
            if orphaned or (unused and not service.background.busy):
                break
        server.should_exit = True

    gc.freeze()  # imported objects are never freed, so the collector can skip them
    # Collect garbage more often than a command does, which can leave it until it exits.
    gc.set_threshold(2000)
    service.background.start()
    threading.Thread(target=watch, daemon=True).start()
    # After its shutdown, uvicorn raises the signal again, which would skip all clean-up.
    signal.signal(signal.SIGTERM, lambda *_: service.stopping.set())
    server.run([listener])


def _warm(service: Service) -> None:
    with suppress(TailrecallError, OSError):  # the first request will hit the error and report it
        service.memory().warm()
    count_tokens("")
