"""Questions, and the originals behind the answers."""

from typing import Unpack

from tailrecall.memory import Memory
from tailrecall.operations.shapes import Json, hit_json, pack_json
from tailrecall.ranking.scope import Filters
from tailrecall_indexers.events import event_to_json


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
    return {"hits": [hit_json(memory, hit, explain) for hit in hits], "notice": memory.notice()}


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
    return pack_json(memory, pack, explain) | {"notice": memory.notice()}


def read(memory: Memory, ref: str) -> Json:
    """The whole original behind a ref."""
    return {"ref": ref, "workspace": memory.workspace} | event_to_json(memory.read(ref))
