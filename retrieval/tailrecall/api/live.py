"""What a host calls during a session."""

from tailrecall.api.forwarding import forwarded
from tailrecall.api.operation import Json, Operation
from tailrecall.api.shapes import PACK, fields_of, pack_json
from tailrecall.memory import Memory
from tailrecall.memory.messages import with_recall
from tailrecall.session.packs import Given, Packs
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
    """Record a batch of events, and return a pack of the history that is relevant now.

    If `text` is empty, `silence` says why. In place of `events` and a `prompt`, you can send the
    whole conversation as `messages`, and get them back with the pack at their tail. A pack that
    takes more than `timeout` seconds is left out.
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
    """Return a known fix, a rule or a hint about a file, for one tool call.

    Nothing is archived or searched.
    """
    given = _parsed([{"session": session} | event for event in (call, result) if event is not None])
    return pack_json(memory.remind(session, *given, budget=budget))


def hold(memory: Memory, session: str, call: Json) -> Json:
    """Check a tool call before it runs, and return the rules against it.

    If the reply has a `text`, do not run the call, and give that text to the model as its result.
    """
    return pack_json(memory.hold(session, *_parsed([{"session": session} | call])))


def describe(
    memory: Memory, session: str, branch: str | None = None, subagent_of: str | None = None
) -> Json:
    """Say which branch a session is on, and which session it works for."""
    memory.describe(session, branch=branch, subagent_of=subagent_of)
    return {}


def packs(memory: Memory, session: str) -> Json:
    """List the pack that a session got at each step, or why it got none, and any mark on it."""
    rows = [
        vars(item) | {"time": item.time.isoformat(), "pack": pack_json(item.pack)}
        for item in memory.packs.of(session)
    ]
    return {"packs": rows}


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
    Operation(forwarded(Memory.compacted), writes=True),
    Operation(forwarded(Memory.forked), writes=True),
    Operation(packs, {"packs": [fields_of(Given) | {"pack": PACK}]}),
    Operation(forwarded(Packs.mark), writes=True, for_persons=True),
]
