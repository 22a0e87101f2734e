"""Values as JSON, and the shapes that describe them in OpenAPI.

A shape is a type, a dict of each field's shape, a list that holds its items' shape, or an `OrNull`.
A field whose name ends in a question mark may be absent.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar, get_type_hints

from tailrecall.api.operation import Json
from tailrecall.base.checks import check_number
from tailrecall.base.results import Dropped, Hit, Pack
from tailrecall.search.request import abridged
from tailrecall.state.note import Note
from tailrecall_indexers.core import Event, event_to_json
from tailrecall_indexers.text import STOPWORDS, terms

T = TypeVar("T")

MAX_PAGE = 100_000

_SPACED_WORD = re.compile(r"[0-9A-Za-z_À-ӿ]+")


@dataclass(frozen=True)
class OrNull:
    shape: Any


def fields_of(record: type, *left_out: str) -> Json:
    """The shape of a dataclass."""
    return {name: kind for name, kind in get_type_hints(record).items() if name not in left_out}


NEXT = {"next": int | None}
EVENT = fields_of(Event)
EXCERPT = EVENT | {"ref": str, "chars": int}
NOTE = fields_of(Note, "states") | {"state": str}
HIT = EXCERPT | {"score": float, "seen": int, "revised_by": str | None, "matched?": [str]}
HIT |= {"parts?": dict[str, float], "relevance?": float | None}
HIT |= {"quarantined?": bool, "only_if_asked?": bool}
PACK: Json = {
    "text": str,
    "tokens": int,
    "items": [HIT],
    "dropped": [fields_of(Dropped)],
    "weak": bool,
}
PACK |= {"left_out": dict[str, str], "silence": str, "timings": dict[str, float]}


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
        "dropped": [{"ref": drop.ref, "reason": drop.reason} for drop in pack.dropped],
        "left_out": dict(pack.left_out),
        "weak": pack.weak,
        "silence": pack.silence,
        "timings": dict(pack.timings),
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
