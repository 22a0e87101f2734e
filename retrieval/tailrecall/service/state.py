"""What a service holds while it runs."""

import secrets
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from tailrecall.base import settings, wire
from tailrecall.base.locations import Location, store_folder
from tailrecall.hosts.terminals import Terminals
from tailrecall.memory import Memory
from tailrecall.service.background import Background
from tailrecall.session.stepping import Totals
from tailrecall_indexers.core import ForbiddenError
from tailrecall_indexers.ledger import Grant

_CODE_SECONDS = 120
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


@dataclass(frozen=True)
class HttpCaller:
    """Who made a request: the holder of a token, or if `grant` is None, the store's owner."""

    grant: Grant | None = None

    def must_own(self) -> None:
        if self.grant:
            raise ForbiddenError("only the store's owner may do this")

    def reaches(self, workspace: str) -> bool:
        return not self.grant or workspace in self.grant.workspaces


class _Injected(Collector):
    """Reports how many packs and tokens were injected.

    The counts restart from zero when the settings change, which Prometheus allows for a counter.
    """

    def __init__(self, totals: Callable[[], Totals]) -> None:
        self._totals = totals

    def collect(self) -> Iterator[CounterMetricFamily]:
        totals = self._totals()
        for name, text, counts in (
            ("tailrecall_packs", "Packs given unasked", totals.packs),
            ("tailrecall_injected_tokens", "Their tokens", totals.tokens),
        ):
            family = CounterMetricFamily(name, text, labels=["occasion"])
            for occasion in ("start", "prompt", "batch", "call"):
                family.add_metric([occasion], counts[occasion])
            yield family


class Metrics:
    def __init__(self, totals: Callable[[], Totals]) -> None:
        self.registry = registry = CollectorRegistry()
        registry.register(_Injected(totals))
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "tailrecall_requests", "Requests answered", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "tailrecall_request_seconds", "Latency", ["route"], buckets=_BUCKETS, registry=registry
        )
        self._recent: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=500))
        self._answered: dict[str, int] = defaultdict(int)

    def count(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
        self._answered[route] += 1
        self._recent[route].append(seconds * 1000)

    def latency(self) -> dict[str, dict[str, float]]:
        """Return each route's number of requests, and its recent p50 and p95 in milliseconds."""
        recent = {route: list(times) for route, times in sorted(self._recent.copy().items())}
        return {
            route: {"n": self._answered[route]}
            | {f"p{n}": round(np.percentile(times, n), 1) for n in (50, 95)}
            for route, times in recent.items()
        }


class Service:
    def __init__(self, store: Location, token: str) -> None:
        self.folder = store_folder(store)
        self.metrics = Metrics(lambda: self._opened[1]._parts.totals if self._opened else Totals())
        self.background = Background(self.memory, self.folder)
        self.stopping = threading.Event()
        self.last_request = time.monotonic()
        self._store, self._owners = store, deque([token])
        self.terminals = Terminals()
        self.page_key = secrets.token_urlsafe(32)
        self._codes: dict[str, float] = {}
        self._opened: tuple[object, Memory] | None = None
        self._opening = threading.Lock()

    def memory(self) -> Memory:
        """Return the store's `Memory`, opening it on first use and whenever the settings change.

        It is not opened at start-up, so that a failure becomes an error reply rather than a crash.
        """
        path = self.folder / settings.FILE_NAME
        stamp = path.read_bytes() if path.is_file() else None
        with self._opening:
            if self._opened is None or self._opened[0] != stamp:
                self._opened = stamp, Memory.open(self._store)
                self.background.survey()
            return self._opened[1]

    def memory_for(
        self, caller: HttpCaller, workspace: str, write: str | None, arguments: Mapping[str, Any]
    ) -> Memory:
        """Return a `Memory` for the workspace with the caller's rights, or raise ForbiddenError.

        `write` is the operation's name if the operation writes, and otherwise None.
        """
        if not (grant := caller.grant):
            return self.memory().using(workspace)
        # The message is the same whether or not the workspace exists, so it reveals nothing.
        if not caller.reaches(workspace):
            raise ForbiddenError("this token does not reach that workspace")
        if write and not grant.writes:
            raise ForbiddenError("this token may only read")
        own: dict[str, Any] = {"sources": (), "notes": {"user_scope": False}}
        memory = self.memory().using(workspace, **own).as_holder_of(grant)
        if write:
            memory.record_request(
                write, arguments.get("session"), len(arguments.get("events") or ())
            )
        return memory

    def owner(self, token: str) -> bool:
        return any(secrets.compare_digest(token.encode(), t.encode()) for t in list(self._owners))

    def proof(self, challenge: str, port: int, *, for_page: bool) -> str:
        """Answer a challenge, to prove that this is the store's own service.

        The page is never given the owner's token, so its proof uses another secret, which the page
        receives when it signs in.
        """
        return wire.proof(challenge, port, self.page_key if for_page else self._owners[0])

    def new_code(self) -> str:
        """Make a one-time code with which a browser signs in.

        The code keeps the owner's token out of the address bar and the browser's history.
        """
        code = secrets.token_urlsafe(24)
        self._codes[code] = time.monotonic() + _CODE_SECONDS
        return code

    def redeem(self, code: str) -> str:
        if self._codes.pop(code, 0) < time.monotonic():
            raise ForbiddenError("this link has been used or has expired: run `tailrecall ui`")
        self._owners.append(token := secrets.token_urlsafe(32))
        return token
