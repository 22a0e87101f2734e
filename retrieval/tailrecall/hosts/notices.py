"""What a host shows to the person, and keeps from the model."""

from tailrecall.memory.facade import Memory
from tailrecall.search.rendering import brief

_SHOWN_CHARS = 90


def opening_notice(memory: Memory, session: str, command: str) -> str | None:
    """Return a line on the lessons learned since the last notice and the notes in the inbox.

    Returns None if there are neither. `command` is the template for how the person runs a
    tailrecall command in this host, with `{}` for the command's name.
    """
    parts = []
    if learned := memory.notes.announce(session):
        chief = max(learned, key=lambda note: (note.is_rule, note.worth))
        count = "1 lesson:" if len(learned) == 1 else f"{len(learned)} lessons, such as"
        shown = brief(chief.text, _SHOWN_CHARS)
        parts.append(f"learned {count} “{shown}” See {command.format('notes')}.")
    # Proposals are only counted, so that nobody takes one's text for a rule before it is accepted.
    if waiting := sum(note.state == "proposed" for note in memory.notes.list(all=True)):
        notes = "1 proposed note waits" if waiting == 1 else f"{waiting} proposed notes wait"
        parts.append(f"{notes} for you. See {command.format('inbox')}.")
    return f"tailrecall: {' '.join(parts)}" if parts else None
