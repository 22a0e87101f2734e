"""What a host calls during a session."""

from tailrecall.api.operation import Json, Operation
from tailrecall.api.shapes import PACK, fields_of, pack_json
from tailrecall.memory import Memory
from tailrecall.memory.messages import with_recall
from tailrecall.session.packs import Given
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
    card: bool = False,
    search: bool = True,
    dry_run: bool = False,
    messages: list[Json] | None = None,
    timeout: float | None = None,
) -> Json:
    """Record a batch, then recall unasked. If `text` is empty, `silence` says why.

    In place of `events` and a `prompt`, it takes the whole conversation as `messages`, and returns
    them with the pack at their tail. A pack that takes more than `timeout` seconds is left out.
    """
    if messages is not None:
        if events or prompt is not None or batch or card or dry_run or not search:
            raise InputError("messages go with budget and timeout alone")
        shown = with_recall(memory, session, messages, budget=budget, timeout=timeout)
        return pack_json(shown.pack) | {"messages": shown}
    given = _parsed([{"session": session} | event for event in events or []])
    pack = memory.step(
        session,
        given,
        prompt,
        budget=budget,
        batch=batch,
        timeout=timeout,
        card=card,
        search=search,
        dry_run=dry_run,
    )
    return pack_json(pack)


def remind(
    memory: Memory, session: str, call: Json, result: Json | None = None, budget: int | None = None
) -> Json:
    """A known fix, a rule or a word about a file, for one call. Nothing is archived or searched."""
    given = _parsed([{"session": session} | event for event in (call, result) if event is not None])
    return pack_json(memory.remind(session, *given, budget=budget))


def hold(memory: Memory, session: str, call: Json) -> Json:
    """Before a call runs: the rules against it. If there is a `text`, give that as the result."""
    return pack_json(memory.hold(session, *_parsed([{"session": session} | call])))


def describe(
    memory: Memory, session: str, branch: str | None = None, subagent_of: str | None = None
) -> Json:
    """Say which branch a session is on, and which session it works for."""
    memory.describe(session, branch=branch, subagent_of=subagent_of)
    return {}


def compacted(memory: Memory, session: str, keep_from: str | None = None) -> Json:
    """Say that the model lost sight of the session, or of all before the event `keep_from`."""
    memory.compacted(session, keep_from)
    return {}


def forked(memory: Memory, session: str, parent: str) -> Json:
    """Say that a session starts with all that its parent has in view."""
    memory.forked(session, parent)
    return {}


def packs(memory: Memory, session: str) -> Json:
    """What a session was given at each step, or why nothing, with any mark."""
    rows = [
        vars(item) | {"time": item.time.isoformat(), "pack": pack_json(item.pack)}
        for item in memory.packs.of(session)
    ]
    return {"packs": rows}


def mark(memory: Memory, key: str, mark: str | None = None) -> Json:
    """Mark a pack as `useful` or as `noise`, for `tune`. Without `mark`, take the mark off."""
    memory.packs.mark(key, mark)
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
    Operation(add, {"added": int}, writes=True),
    Operation(step, PACK | {"messages?": [Json]}, writes=True, asks_sources=True),
    Operation(remind, PACK, writes=True),
    Operation(hold, PACK, writes=True),
    Operation(describe, writes=True),
    Operation(compacted, writes=True),
    Operation(forked, writes=True),
    Operation(packs, {"packs": [fields_of(Given) | {"pack": PACK}]}),
    Operation(mark, writes=True, for_persons=True),
]
