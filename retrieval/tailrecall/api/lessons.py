"""Lessons: filing them, and what a person does with one."""

from dataclasses import asdict

from tailrecall.api.forwarding import forwarded
from tailrecall.api.operation import HostSession, Json, Operation, Slash
from tailrecall.api.shapes import NOTE
from tailrecall.memory import Memory
from tailrecall.notes.lessons import Learned
from tailrecall.notes.notebook import Notebook
from tailrecall.state.note import Note, note_to_json


def learn(memory: Memory, session: str, lessons: list[Json]) -> Json:
    """File lessons from an archived session. Those whose quote is not in it are discarded."""
    return learned_json(memory.notes.learn(session, lessons))


def copy_note(memory: Memory, ref: str) -> Json:
    """Add a note to the project's AGENTS.md."""
    return {"path": str(memory.notes.copy(ref))}


def learned_json(learned: Learned) -> Json:
    lists = {"notes": learned.notes, "repeated": learned.repeated}
    shown = {name: list(map(note_to_json, notes)) for name, notes in lists.items()}
    return shown | {"discarded": dict(learned.discarded)}


def with_provenance(memory: Memory, notes: list[Note]) -> list[Json]:
    found = zip(notes, memory.notes.provenance(notes), strict=True)
    return [note_to_json(note) | asdict(more) for note, more in found]


def _slash_pin(memory: Memory, session: HostSession, ref: str) -> str:
    return f"Pinned as {memory.notes.pin(ref).ref}."


def _slash_drop(memory: Memory, session: HostSession, ref: str) -> str:
    memory.notes.close(ref)
    return "Dropped."


def _slash_hold(memory: Memory, session: HostSession, line: str) -> str:
    ref, _, command = line.partition(" ")
    note = memory.notes.hold(ref, command)
    return f"It now holds `{note.command}` back." if note.command else "It holds no call back."


OPERATIONS = [
    Operation(
        learn, {"notes": [NOTE], "repeated": [NOTE], "discarded": dict[str, int]}, writes=True
    ),
    Operation(
        forwarded(Notebook.pin),
        NOTE,
        writes=True,
        for_persons=True,
        slash=(Slash("pin REF", _slash_pin), Slash("drop REF", _slash_drop)),
    ),
    Operation(
        forwarded(Notebook.hold, "hold_for"),
        NOTE,
        writes=True,
        for_persons=True,
        slash=(Slash("hold REF COMMAND", _slash_hold),),
    ),
    Operation(copy_note, {"path": str}, writes=True, for_persons=True),
]
