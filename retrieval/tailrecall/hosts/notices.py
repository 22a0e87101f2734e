"""What a host shows to the person, and keeps from the model."""

from tailrecall.memory.facade import Memory
from tailrecall.search.rendering import brief

_SHOWN_CHARS = 90


def opening_notice(memory: Memory, session: str, command: str) -> str | None:
    """One line: what was learned since the last such line, and what waits in the inbox.

    `command` says how the person runs one of tailrecall's, with `{}` for its name.
    """
    parts = []
    if learned := memory.notes.announce(session):
        chief = max(learned, key=lambda note: (note.is_rule, note.worth))
        count = "1 lesson:" if len(learned) == 1 else f"{len(learned)} lessons, such as"
        shown = brief(chief.text, _SHOWN_CHARS)
        parts.append(f"learned {count} “{shown}” See {command.format('notes')}.")
    # Only a count: a proposal's words are not to be taken for a rule before it is accepted.
    if waiting := sum(note.state == "proposed" for note in memory.notes.list(all=True)):
        notes = "1 proposed note waits" if waiting == 1 else f"{waiting} proposed notes wait"
        parts.append(f"{notes} for you. See {command.format('inbox')}.")
    return f"tailrecall: {' '.join(parts)}" if parts else None
