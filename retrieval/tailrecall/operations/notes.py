"""Durable notes."""

from tailrecall.memory import Memory
from tailrecall.notes.note import note_to_json
from tailrecall.operations.shapes import Json, excerpt_json, page

_QUARANTINED_CHARS = 2000


def remember(
    memory: Memory,
    text: str,
    name: str | None = None,
    kind: str | None = None,
    scope: str | None = None,
    domain: str | None = None,
    valid_from: str | None = None,
    valid_until: str | None = None,
    citations: list[str] | None = None,
    supersedes: str | None = None,
    reason: str = "",
    agent_in: str | None = None,
) -> Json:
    """Keep a note. For an agent's note, `agent_in` is its session, or an empty string."""
    note = memory.using(agent_in=agent_in).remember(
        text,
        name=name,
        kind=kind,
        scope=scope,
        domain=domain,
        valid_from=valid_from,
        valid_until=valid_until,
        citations=citations or (),
        supersedes=supersedes,
        reason=reason,
    )
    return note_to_json(note)


def notes(
    memory: Memory, as_of: str | None = None, all: bool = False, offset: int = 0, limit: int = 100
) -> Json:
    """The notes that hold, or with `all` every revision. Newest first."""
    found, following = page(reversed(memory.notes.list(as_of, all=all)), offset, limit)
    return {"notes": list(map(note_to_json, found)), "next": following}


def history(memory: Memory, ref: str) -> Json:
    """A note's revisions, oldest first."""
    return {"notes": list(map(note_to_json, memory.notes.history(ref)))}


def expand(memory: Memory, ref: str, max_chars: int = 24_000) -> Json:
    """The events that a note cites, cut to fit `max_chars` between them."""
    return {
        "events": [excerpt_json(*each, max_chars) for each in memory.notes.expand(ref, max_chars)]
    }


def close(memory: Memory, ref: str, state: str = "dropped", reason: str = "") -> Json:
    """End a note as `dropped`, or a goal or a to-do as `done`."""
    return note_to_json(memory.notes.close(ref, state, reason))


def rollback(memory: Memory, ref: str) -> Json:
    """Undo a note's latest change, or return to the old revision given."""
    return note_to_json(memory.notes.rollback(ref))


def inbox(memory: Memory, offset: int = 0, limit: int = 100) -> Json:
    """Proposed notes and quarantined events, which wait for a person."""
    waiting = memory.notes.inbox()
    proposals, more_proposals = page(waiting.proposals, offset, limit)
    quarantined, more_events = page(waiting.quarantined, offset, limit)
    return {
        "proposals": list(map(note_to_json, proposals)),
        "quarantined": [excerpt_json(*each, _QUARANTINED_CHARS) for each in quarantined],
        "next": more_proposals or more_events,
    }


def accept(memory: Memory, ref: str) -> Json:
    """Give a note a person's authority, or release a quarantined event."""
    note = memory.notes.accept(ref)
    return {"note": note and note_to_json(note)}


def reject(memory: Memory, ref: str, reason: str = "") -> Json:
    """Turn a proposal down, or keep an event in quarantine."""
    memory.notes.reject(ref, reason)
    return {}


def distil(memory: Memory) -> Json:
    """Propose notes from what was said since the last run."""
    return {"notes": list(map(note_to_json, memory.notes.distil()))}
