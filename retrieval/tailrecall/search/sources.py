"""Ask other tailrecall services in parallel, and fuse their hits with ours."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from tailrecall.base.client import Client
from tailrecall.base.settings import Source
from tailrecall.search.candidate import Candidate
from tailrecall.search.scope import Filters
from tailrecall_indexers.core import (
    Event,
    NotFoundError,
    TailrecallError,
    content_hash,
    event_from_json,
    hash64,
    now,
    storable,
)
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import Redactor, is_suspect

_MOST_HITS = 30
_KEPT_EXCERPTS = 1000
_FAULTS = (TailrecallError, OSError, ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True)
class PendingSearch:
    """Begun before the local search, so that the two overlap."""

    started: float
    replies: dict[Source, Future[Any]]


@dataclass(frozen=True)
class Sources:
    configured: Sequence[Source]
    workspace: str  # asked for where a source names none of its own
    redact: Redactor
    fetched: dict[str, Entry]  # the latest excerpts by ref, from which a retried batch is answered

    def begin(self, query: str, count: int, filters: Filters) -> PendingSearch:
        body = {"query": self.redact(query), "k": min(count, _MOST_HITS), "explain": True}
        body |= {name: str(value) for name, value in filters.items() if value}
        replies = {source: self._send(source, "search", body) for source in self.configured}
        return PendingSearch(time.monotonic(), replies)

    def fuse(
        self, search: PendingSearch, local: list[Candidate], are_outcomes: bool
    ) -> tuple[list[Candidate], dict[str, str]]:
        """All hits, best first, and why each source that gave none was left out."""
        lists, left_out = [local], {}
        for source, reply in search.replies.items():
            try:
                hits = reply.result(max(search.started + source.timeout - time.monotonic(), 0))
                lists.append([self._candidate(source, hit) for hit in hits["hits"] if hit["text"]])
            except TimeoutError:
                left_out[source.name] = f"no answer within {source.timeout:g} s"
            except _FAULTS as error:
                left_out[source.name] = str(error)
        if are_outcomes and local:  # their scores are on another scale than a search's
            top = max((found[0].score for found in lists[1:] if found), default=local[0].score)
            gap = top - local[0].score
            for candidate in local:
                candidate.shift(gap)
        # A score is relative to its own store's best, so each list is shifted by its relevance.
        for found in lists:
            best = max((each.signals.get("relevance", 1.0) for each in found[:5]), default=1.0)
            for candidate in found:
                candidate.shift(round(math.log(max(best, 1e-4)), 4))
        return sorted((each for found in lists for each in found), key=lambda e: -e.score), left_out

    def read(self, ref: str) -> Event:
        """The original behind a ref such as `team:abcdefgh`."""
        name, _, theirs = ref.partition(":")
        if not (source := next((each for each in self.configured if each.name == name), None)):
            raise NotFoundError(f"the settings have no source named {name!r:.40}")
        try:
            reply = self._send(source, "read", {"ref": theirs}).result(source.timeout * 10)
        except OSError as error:
            raise TailrecallError(f"the source {name} did not answer: {error}") from None
        return event_from_json(reply)

    def _send(self, source: Source, route: str, body: dict[str, Any]) -> Future[Any]:
        def run() -> None:
            urls = [url for url in (source.url, source.fallback) if url]
            given = body | {"workspace": source.workspace or self.workspace, "sources": False}
            try:
                token = Path(source.token_file).expanduser().read_text(encoding="utf-8-sig").strip()
                for url in urls:
                    try:
                        reply.set_result(
                            Client(url, token).call(route, given, patience / len(urls))
                        )
                        return
                    except _FAULTS:
                        if url == urls[-1]:
                            raise
            except _FAULTS as error:
                reply.set_exception(error)

        patience = source.timeout * (1 if route == "search" else 10)
        reply: Future[Any] = Future()
        Thread(target=run, daemon=True).start()  # a daemon, so that a stalled source delays no exit
        return reply

    def _candidate(self, source: Source, hit: dict[str, Any]) -> Candidate:
        if not str(hit["ref"]).isalnum():
            raise ValueError("it gave a malformed ref")
        ref, text = f"{source.name}:{hit['ref']:.16}", self.redact(storable(hit["text"]))
        event = event_from_json(hit | {"text": text})
        entry = Entry(-1 - abs(hash64(ref)), ref, content_hash(text), now(), False, event)
        self.fetched[ref] = entry
        for old in list(self.fetched)[:-_KEPT_EXCERPTS]:
            self.fetched.pop(old, None)
        score, signals = float(hit["score"]), {"relevance": float(hit["relevance"] or 0)}
        # The source has seen the whole event, and its releases are not ours.
        suspect = bool(hit.get("quarantined")) or is_suspect(event)
        return Candidate(
            entry, score, [((0, len(text)), score)], signals, int(hit["seen"]), suspect
        )
