"""What a host calls during a session."""

from dataclasses import asdict

from tailrecall.memory import Memory
from tailrecall.operations.shapes import Json, pack_json
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.events import Event, event_from_json, event_to_json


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


def cool(
    memory: Memory,
    session: str,
    dry_run: bool = False,
    now: bool = False,
    window: int | None = None,
    used: int | None = None,
    keep: list[str] | None = None,
) -> Json:
    """Plan and commit one batch of receipts, for the host to show in place of its events."""
    batch = memory.cool(
        session, dry_run=dry_run, now=now, window=window, used=used, keep=keep or ()
    )
    kept = [asdict(each) for each in batch.kept]
    return vars(batch) | {"receipts": [asdict(each) for each in batch], "kept": kept}


def restore(
    memory: Memory,
    session: str,
    ref: str | None = None,
    window: int | None = None,
    used: int | None = None,
) -> Json:
    """The originals of one receipt or of all, for the host to put back."""
    return {
        "events": list(map(event_to_json, memory.restore(session, ref, window=window, used=used)))
    }


def cooling(
    memory: Memory, session: str, on: bool, window: int | None = None, used: int | None = None
) -> Json:
    """Switch a session's cooling. Switching off restores first, and returns the originals."""
    status = memory.cooling(session, on, window=window, used=used)
    return asdict(status) | {"restored": list(map(event_to_json, status.restored))}


def receipts(memory: Memory, session: str) -> Json:
    """A session's outstanding receipts and its cost ledger."""
    return asdict(memory.cooling(session))


def _parsed(records: list[Json]) -> list[Event]:
    events = []
    for position, record in enumerate(records):
        try:
            events.append(event_from_json(record))
        except InputError as error:
            raise type(error)(f"events.{position}: {error}") from None
    return events
