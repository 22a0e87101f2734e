"""Which notes a session has yet to be told of."""

from tailrecall.notes import card
from tailrecall.notes.card import Card
from tailrecall.notes.register import Register
from tailrecall.sessions import Session
from tailrecall.workspace import Workspace
from tailrecall_indexers.frame import framed
from tailrecall_indexers.times import now


def card_for(space: Workspace, register: Register, session: Session, budget: int) -> Card:
    """The whole card at the start and after a compaction; later, only what has changed."""
    if not register.all_notes:
        return Card()
    holding, packs = register.holding(now()), session.injections
    told, voided = set[str](), set[str]()
    for pack in packs:
        told = (told | pack.refs | pack.listed) - pack.void
        voided = (voided | pack.void) - told
    before = {note.ref for note in register.holding(session.briefed)} if session.briefed else set()
    before -= voided  # a forgetting that was undone leaves no trace in a note's states
    new = [
        note
        for note in holding
        if note.ref not in told and note.ref not in before
        if not any(seq in session.events for seq in register.restated[note.ref])
    ]
    void = (told & register.all_notes.keys()) - {note.ref for note in holding}
    count, cap = space.count_tokens, min(budget, space.settings.notes.card_budget)
    made = card.make(register, new, sorted(void), cap - count(framed("")), count)
    return made if count(framed(made.text)) <= cap else Card()
