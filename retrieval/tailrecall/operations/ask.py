"""Questions, and the originals behind the answers."""

import re
from typing import Unpack

from tailrecall.memory import Memory
from tailrecall.operations.shapes import Json, hit_json, pack_json
from tailrecall.ranking.query import abridged
from tailrecall.ranking.scope import Filters
from tailrecall.ranking.stopwords import STOPWORDS
from tailrecall_indexers.events import event_to_json
from tailrecall_indexers.terms import terms

_SPACED_WORD = re.compile(r"[0-9A-Za-z_À-ӿ]+")


def search(
    memory: Memory,
    query: str,
    k: int = 10,
    deep: bool = False,
    explain: bool = False,
    **filters: Unpack[Filters],
) -> Json:
    """The best events for a query, without duplicates."""
    hits = memory.search(query, k, deep=deep, **filters)
    found = [hit_json(memory, hit, explain) for hit in hits]
    return {"hits": found, "left_out": hits.left_out, "notice": memory.notice()}


def recall(
    memory: Memory,
    query: str,
    budget: int | None = None,
    deep: bool = False,
    explain: bool = False,
    **filters: Unpack[Filters],
) -> Json:
    """The best matches for a question, as one cited block within a token budget."""
    pack = memory.recall(query, budget, deep=deep, **filters)
    result: Json = pack_json(memory, pack, explain) | {"notice": memory.notice()}
    for item in result["items"] if explain else ():
        item["matched"] = _matched(query, item["text"])
    return result


def _matched(query: str, text: str) -> list[str]:
    """The text's words that share a term with the query."""
    wanted = set(terms(abridged(query))) - STOPWORDS
    words = {word for word in _SPACED_WORD.findall(text) if not wanted.isdisjoint(terms(word))}
    return sorted(words | {term for term in wanted if not term.isascii() and term in text})


def read(memory: Memory, ref: str) -> Json:
    """The whole original behind a ref."""
    return {"ref": ref, "workspace": memory.workspace} | event_to_json(memory.read(ref))
