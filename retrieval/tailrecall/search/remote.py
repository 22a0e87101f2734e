"""Ask other tailrecall services in parallel. Their scores are log-odds, as ours are."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tailrecall.base.caching import SharedCache
from tailrecall.base.client import call_other
from tailrecall.base.settings import Source
from tailrecall.search.candidate import EVIDENCE, Candidate, Quote, Section
from tailrecall.search.scope import Filters
from tailrecall.search.threads import begun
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
from tailrecall_indexers.index import passage_key
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import Redactor, is_suspect, permits_once

_MOST_HITS = 30
_FAULTS = (TailrecallError, OSError, ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True)
class Remote:
    """What the other services found."""

    found: list[Candidate] = field(default_factory=list)
    only_if_asked: set[str] = field(default_factory=set)  # the refs that are never volunteered
    left_out: dict[str, str] = field(default_factory=dict)  # sources, with the cause


@dataclass(frozen=True)
class Sources:
    configured: Sequence[Source]
    workspace: str  # asked for where a source names none of its own
    redact: Redactor
    fetched: SharedCache[str, Entry]  # the latest excerpts by ref, to answer a retried batch

    def begin(self, query: str, count: int, filters: Filters) -> Callable[[], Remote]:
        """Send the searches, and return what waits for them, so that other work can overlap."""
        body = {"query": self.redact(query), "k": min(count, _MOST_HITS), "explain": True}
        body |= {name: str(value) for name, value in filters.items() if value}
        replies = {source: self._send(source, "search", body) for source in self.configured}
        return partial(self._collect, time.monotonic(), replies)

    def _collect(self, started: float, replies: dict[Source, Future[Any]]) -> Remote:
        remote = Remote()
        for source, reply in replies.items():
            try:
                hits = reply.result(max(started + source.timeout - time.monotonic(), 0))["hits"]
                for hit in (hit for hit in hits if hit["text"]):
                    remote.found.append(candidate := self._candidate(source, hit))
                    entry = candidate.quote.entry
                    if (
                        candidate.quote.quarantined
                        or hit.get("only_if_asked")
                        or permits_once(entry.event)
                    ):
                        remote.only_if_asked.add(entry.ref)
            except TimeoutError:
                remote.left_out[source.name] = f"no answer within {source.timeout:g} s"
            except _FAULTS as error:
                remote.left_out[source.name] = str(error)
        return remote

    def read(self, ref: str) -> Event:
        """The original behind a ref such as `team:abcdefgh`."""
        name, _, theirs = ref.partition(":")
        if not (source := next((known for known in self.configured if known.name == name), None)):
            raise NotFoundError(f"the settings have no source named {name!r:.40}")
        try:
            reply = self._send(source, "read", {"ref": theirs}).result(source.timeout * 10)
        except OSError as error:
            raise TailrecallError(f"the source {name} did not answer: {error}") from None
        return event_from_json(reply)

    def _send(self, source: Source, route: str, body: dict[str, Any]) -> Future[Any]:
        urls = [url for url in (source.url, source.fallback) if url]
        given = body | {"workspace": source.workspace or self.workspace, "sources": False}
        patience = source.timeout * (1 if route == "search" else 10) / len(urls)

        def ask() -> Any:
            token = Path(source.token_file).expanduser().read_text(encoding="utf-8-sig").strip()
            for url in urls[:-1]:
                with suppress(*_FAULTS):
                    return call_other(url, token, route, given, patience)
            return call_other(urls[-1], token, route, given, patience)

        return begun(ask, daemon=True)  # so that a stalled source delays no exit

    def _candidate(self, source: Source, hit: dict[str, Any]) -> Candidate:
        if not str(hit["ref"]).isalnum():
            raise ValueError("it gave a malformed ref")
        ref, text = f"{source.name}:{hit['ref']:.16}", self.redact(storable(hit["text"]))
        event = event_from_json(hit | {"text": text})
        entry = Entry(-1 - abs(hash64(ref)), ref, content_hash(text), now(), False, event)
        self.fetched[ref] = entry
        # The source has seen the whole event, and its releases are not ours.
        suspect = bool(hit.get("quarantined")) or is_suspect(event)
        quote = Quote(entry, [(0, len(text))], int(hit["seen"]), suspect)
        section = Section(EVIDENCE, [quote], topics=(passage_key(event, (0, len(text))),))
        return Candidate([section], float(hit["score"]), relevance=float(hit["relevance"] or 0))
