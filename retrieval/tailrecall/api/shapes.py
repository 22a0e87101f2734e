"""Values as JSON."""

import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from tailrecall.api.operation import Json
from tailrecall.base.checks import check_number
from tailrecall.base.results import Hit, Pack
from tailrecall.memory import Memory
from tailrecall.search.query import abridged
from tailrecall.search.stopwords import STOPWORDS
from tailrecall_indexers.core import Event, event_to_json
from tailrecall_indexers.text import terms

T = TypeVar("T")

MAX_PAGE = 100_000

_SPACED_WORD = re.compile(r"[0-9A-Za-z_À-ӿ]+")


def about(event: Event) -> Json:
    """An event without its text, which may be megabytes."""
    return event_to_json(event) | {"text": None, "chars": len(event.text)}


def excerpt_json(ref: str, event: Event, chars: int) -> Json:
    return {"ref": ref} | about(event) | {"text": event.text[:chars]}


def hit_json(memory: Memory, hit: Hit, explain: bool) -> Json:
    details = {name: value for name, value in about(hit.event).items() if name != "text"}
    shape = {"ref": hit.ref, "score": hit.score, "seen": hit.seen, "text": hit.text} | details
    shape["revised_by"] = hit.revised_by
    if explain:
        weights = memory.settings.weights.model_dump() | memory.settings.outcomes.model_dump()
        weights |= dict.fromkeys(("deep", "repeats", "revises"), 1.0)
        signals = {name: value for name, value in hit.signals.items() if not math.isnan(value)}
        shape["parts"] = {n: round(v * weights[n], 4) for n, v in signals.items() if n in weights}
        shape["relevance"] = round(signals["relevance"], 4) if "relevance" in signals else None
        shape["quarantined"] = hit.quarantined
    return shape


def pack_json(memory: Memory, pack: Pack, explain: bool = False) -> Json:
    return {
        "text": pack.text,
        "tokens": pack.tokens,
        "items": [hit_json(memory, hit, explain) for hit in pack.items],
        "dropped": [{"ref": each.ref, "reason": each.reason} for each in pack.dropped],
        "left_out": dict(pack.left_out),
        "weak": pack.weak,
    }


def matched(query: str, text: str) -> list[str]:
    """The text's words that share a term with the query."""
    wanted = set(terms(abridged(query))) - STOPWORDS
    candidates = set(_SPACED_WORD.findall(text) if wanted else ())
    words = {word for word in candidates if not wanted.isdisjoint(terms(word))}
    return sorted(words | {term for term in wanted if not term.isascii() and term in text})


def page(items: Iterable[T], offset: int, limit: int) -> tuple[list[T], int | None]:
    """A page, and the offset of the next one if there is one."""
    end = check_number("offset", offset, 1 << 40) + check_number("limit", limit, MAX_PAGE)
    found = list(islice(items, offset, end + 1))
    return found[:limit], end if len(found) > limit else None
