"""Hide a session from other sessions, or publish it again."""

from tailrecall.notes import writing
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.ledger import changes


def isolate(space: Workspace, sync: NoteSync, session: str) -> None:
    """Hide the session from other sessions, and move the active notes written in it to the inbox.

    Notes that the session's agent writes later go to the inbox too.
    """
    with sync.changing(space):
        space.record(changes.Isolated(session=session))
        withdraw_notes(space)


def withdraw_notes(space: Workspace) -> None:
    state = space.state()
    for note in state.notes:
        is_from_here = note.is_from(space.name)
        if is_from_here and note.state == "active" and note.written_in in state.isolated:
            writing.set_state(space, note, "proposed", "its session was isolated")


def publish(space: Workspace, session: str) -> None:
    space.record(changes.Published(session=session))
