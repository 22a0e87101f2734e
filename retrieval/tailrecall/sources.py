"""Ask other tailrecall services in parallel, and fuse their hits with ours."""

import math
import time
from collections.abc import Container
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import Any

from tailrecall.dedup import Found, fingerprint
from tailrecall.ranking.query import Query
from tailrecall.ranking.scope import Filters
from tailrecall.results import Dropped
from tailrecall.settings import Source
from tailrecall.workspace import Workspace
from tailrecall_indexers.errors import NotFoundError, TailrecallError
from tailrecall_indexers.events import Event, event_from_json, storable
from tailrecall_indexers.hashing import content_hash, hash64
from tailrecall_indexers.index.catalog import passage_key
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.planted import looks_planted
from tailrecall_indexers.times import now

_MOST_HITS = 30
_FAULTS = (TailrecallError, OSError, ValueError, LookupError, TypeError, AttributeError)


class Asking:
    """Started before the local search, so that the two overlap."""

    def __init__(self, space: Workspace, body: dict[str, Any]) -> None:
        self.left_out: dict[str, str] = {}
        self._space, self._started = space, time.monotonic()
        self._replies = {s: _begin(space, s, "search", body) for s in space.settings.sources}

    def fuse(
        self, local: list[Found], dropped: list[Dropped], in_view: Container[int] | None
    ) -> list[Found]:
        """A score is relative to its own store's best, so each list is shifted by its relevance."""
        lists = [local, *(self._hits(source) for source in self._replies)]
        kept: dict[str, Found] = {}
        ordered = sorted((f for each in lists for f in _shifted(each)), key=lambda f: -f.score)
        for found in ordered:
            event, span = found.entry.event, found.passages[0][0]
            unasked_and_remote = in_view is not None and found.entry.seq < 0
            if twin := kept.get(words := fingerprint(found.text, prose=True)):
                twin.seen += found.seen
                dropped.append(Dropped(found.entry.ref, f"duplicate of {twin.entry.ref}"))
            elif not unasked_and_remote or not (
                passage_key(event, span) in (in_view or ()) or found.signals["quarantined"]
            ):
                kept[words] = found
        return list(kept.values())

    def _hits(self, source: Source) -> list[Found]:
        left = self._started + source.timeout - time.monotonic()
        try:
            hits = self._replies[source].result(max(left, 0))["hits"]
            return [_found(self._space, source, hit) for hit in hits if hit["text"]]
        except TimeoutError:
            self.left_out[source.name] = f"no answer within {source.timeout:g} s"
        except _FAULTS as error:
            self.left_out[source.name] = str(error)
        return []


def ask(space: Workspace, query: Query, count: int, filters: Filters) -> Asking | None:
    """Nothing of an isolated session is sent, and no secret."""
    if not (space.settings.sources and query.text):
        return None
    if space.register().isolated & {*query.own, space.agent_in}:
        return None
    body = {"query": space.store.redact(query.text), "k": min(count, _MOST_HITS), "explain": True}
    return Asking(space, body | {name: str(value) for name, value in filters.items() if value})


def read(space: Workspace, ref: str) -> Event:
    """The original behind a ref such as `team:abcdefgh`."""
    name, _, theirs = ref.partition(":")
    if not (source := next((s for s in space.settings.sources if s.name == name), None)):
        raise NotFoundError(f"the settings have no source named {name!r:.40}")
    try:
        reply = _begin(space, source, "read", {"ref": theirs}).result(source.timeout * 10)
    except OSError as error:
        raise TailrecallError(f"the source {name} did not answer: {error}") from None
    return event_from_json(reply)


def entries(space: Workspace, refs: list[str]) -> dict[str, Entry]:
    """The excerpts that were last fetched under these refs, for a retried batch."""
    return {ref: space.fetched[ref] for ref in refs if ref in space.fetched}


def _begin(space: Workspace, source: Source, route: str, body: dict[str, Any]) -> Future[Any]:
    from tailrecall.service.client import Client

    def run() -> None:
        urls = [url for url in (source.url, source.fallback) if url]
        given = body | {"workspace": source.workspace or space.name, "sources": False}
        try:
            token = Path(source.token_file).expanduser().read_text(encoding="utf-8-sig").strip()
            for url in urls:
                try:
                    reply.set_result(Client(url, token).call(route, given, patience / len(urls)))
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


def _found(space: Workspace, source: Source, hit: dict[str, Any]) -> Found:
    if not str(hit["ref"]).isalnum():
        raise ValueError("it gave a malformed ref")
    ref, text = f"{source.name}:{hit['ref']:.16}", space.store.redact(storable(hit["text"]))
    event = event_from_json(hit | {"text": text})
    entry = Entry(-1 - abs(hash64(ref)), ref, content_hash(text), now(), False, event)
    space.fetched[ref] = entry
    for old in list(space.fetched)[:-1000]:
        space.fetched.pop(old, None)
    score, signals = float(hit["score"]), {"relevance": float(hit["relevance"] or 0)}
    signals["quarantined"] = bool(hit.get("quarantined")) or looks_planted(text)
    return Found(entry, score, [((0, len(text)), score)], signals, int(hit["seen"]))


def _shifted(found: list[Found]) -> list[Found]:
    best = max((each.signals.get("relevance", 1.0) for each in found[:5]), default=1.0)
    shift = round(math.log(max(best, 1e-4)), 4)
    return [
        replace(f, score=f.score + shift, passages=[(s, n + shift) for s, n in f.passages])
        for f in found
    ]
