"""Replace a stored reply that was archived while still streaming, or was generated again.

The new version is a separate event, because changing a stored text would force the index to be
rebuilt.
"""

from dataclasses import replace

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.intake.corrections import retract
from tailrecall_indexers.ledger import Draft, Ledger, Writer
from tailrecall_indexers.logs.reader import DERIVED


def is_reply(event: Event) -> bool:
    return event.role == "assistant" and not event.is_call


def replace_reply(ledger: Ledger, writer: Writer, draft: Draft, *, must_grow: bool) -> bool:
    """Handle a draft whose key holds another text, if it is a version of that stored reply.

    Returns False if it is not. With `must_grow`, one text must be a prefix of the other. A new
    version is appended and the old ones are retracted, unless one of those was forgotten.
    """
    event, mark = draft.event, f"{draft.event.id}{DERIVED}form"
    forms = writer.history_of(event.session)[0] if is_reply(event) else []
    forms = [
        entry for entry in forms if entry.event.id == event.id or entry.event.id.startswith(mark)
    ]
    if not (forms and is_reply(forms[0].event)):
        return False
    if any(entry.event.text.startswith(event.text) for entry in forms):
        return True
    if must_grow and not event.text.startswith(forms[0].event.text):
        return False
    forgotten = {ref for _, body in ledger.forgettings() for ref in body.refs}
    if not any(entry.ref in forgotten for entry in forms):
        writer.append([draft._replace(event=replace(event, id=mark + short_id(event.text)[:6]))])
        retract(writer, forms, "a later form of the reply replaces it")
    return True
