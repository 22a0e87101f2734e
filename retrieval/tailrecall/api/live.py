"""What a host calls during a session."""

from tailrecall.api.operation import Json, Operation
from tailrecall.api.shapes import pack_json
from tailrecall.memory import Memory
from tailrecall_indexers.core import Event, InputError, event_from_json


def add(memory: Memory, events: list[Json]) -> Json:
    """Archive events, each shaped like a line of the plain event log."""
    return {"added": memory.add(_parsed(events))}


def step(
    memory: Memory,
    session: str,
    events: list[Json] | None = None,
    prompt: str | None = None,
    budget: int | None = None,
    batch: str | None = None,
) -> Json:
    """Record a batch, then recall unasked. `text` is empty unless something is relevant."""
    given = _parsed([{"session": session} | event for event in events or []])
    return pack_json(memory, memory.step(session, given, prompt, budget=budget, batch=batch))


def compacted(memory: Memory, session: str, keep_from: str | None = None) -> Json:
    """Say that the model lost sight of the session, or of all before the event `keep_from`."""
    memory.compacted(session, keep_from)
    return {}


def forked(memory: Memory, session: str, parent: str) -> Json:
    """Say that a session starts with all that its parent has in view."""
    memory.forked(session, parent)
    return {}


def _parsed(records: list[Json]) -> list[Event]:
    events = []
    for position, record in enumerate(records):
        try:
            events.append(event_from_json(record))
        except InputError as error:
            raise type(error)(f"events.{position}: {error}") from None
    return events


OPERATIONS = [
    Operation(add, writes=True),
    Operation(step, writes=True, asks_sources=True),
    Operation(compacted, writes=True),
    Operation(forked, writes=True),
]
