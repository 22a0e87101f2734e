"""What a host shows to the person, and keeps from the model."""

from tailrecall.memory.facade import Memory


def waiting_notice(memory: Memory, command: str) -> str | None:
    """Only a count: a proposal's words are not to be taken for a rule before it is accepted."""
    waiting = sum(note.state == "proposed" for note in memory.notes.list(all=True))
    if not waiting:
        return None
    notes = "1 proposed note waits" if waiting == 1 else f"{waiting} proposed notes wait"
    return f"tailrecall: {notes} for you. See {command}."
