"""Values as JSON."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from tailrecall.api.operation import Json
from tailrecall.base.checks import check_number
from tailrecall.base.results import Hit, Pack
from tailrecall.search.request import abridged
from tailrecall_indexers.core import Event, event_to_json
from tailrecall_indexers.text import STOPWORDS, terms

T = TypeVar("T")

MAX_PAGE = 100_000

_SPACED_WORD = re.compile(r"[0-9A-Za-z_À-ӿ]+")


def about(event: Event) -> Json:
    """An event without its text, which may be megabytes."""
    return event_to_json(event) | {"text": None, "chars": len(event.text)}


def excerpt_json(ref: str, event: Event, chars: int) -> Json:
    return {"ref": ref} | about(event) | {"text": event.text[:chars]}


def hit_json(hit: Hit, explain: bool) -> Json:
    details = {name: value for name, value in about(hit.event).items() if name != "text"}
    shape = {"ref": hit.ref, "score": hit.score, "seen": hit.seen, "text": hit.text} | details
    shape["revised_by"] = hit.revised_by
    if explain:
        shape["parts"] = {name: round(part, 4) for name, part in hit.parts.items()}
        shape["relevance"] = hit.relevance and round(hit.relevance, 4)
        shape |= {"quarantined": hit.quarantined, "only_if_asked": hit.only_if_asked}
    return shape


def pack_json(pack: Pack, explain: bool = False) -> Json:
    return {
        "text": pack.text,
        "tokens": pack.tokens,
        "items": [hit_json(hit, explain) for hit in pack.items],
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
