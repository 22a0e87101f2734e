"""Which notes a session has yet to be told of."""

from tailrecall.base.tokens import TokenCounter
from tailrecall.notes import card
from tailrecall.notes.card import Card
from tailrecall.state.live_sessions import LiveSession
from tailrecall.state.register import Register
from tailrecall_indexers.core import now
from tailrecall_indexers.text import framed


def card_for(register: Register, session: LiveSession, budget: int, count: TokenCounter) -> Card:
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
    made = card.make(register, new, sorted(void), budget - count(framed("")), count)
    return made if count(framed(made.text)) <= budget else Card()
