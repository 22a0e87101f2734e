"""Apply the redaction rules to an event or a change that was stored under other rules."""

from collections.abc import Mapping
from dataclasses import replace

from tailrecall.state.note_names import made_from, name_in, renamed, slug
from tailrecall_indexers.core import MAX_NAME_CHARS, Event
from tailrecall_indexers.ledger import Change, changes
from tailrecall_indexers.text import Redactor


def cleaned_event(event: Event, redact: Redactor) -> Event:
    """A note that was named after its first words is named again, since they may hold a secret."""
    text, target = redact(event.text), event.target and redact(event.target)[:MAX_NAME_CHARS]
    if event.is_note and text != event.text and made_from(name_in(event.target), event.text):
        target = renamed(target, slug(text))
    return replace(event, text=text, target=target)


def cleaned_change(change: Change, redact: Redactor, names: Mapping[str, str]) -> Change:
    """`names` gives, by ref, the names of the notes whose events were cleaned."""
    match body := change.body:
        case changes.NoteWritten():
            name = names.get(body.ref, body.name)
            return change.edited(
                name=name, reason=redact(body.reason), command=redact(body.command)
            )
        case changes.NoteStateSet() | changes.Forgot():
            return change.edited(reason=redact(body.reason))
        case changes.Cooled():
            receipts = [
                receipt.model_copy(update={"text": redact(receipt.text)})
                for receipt in body.receipts
            ]
            return change.edited(receipts=receipts)
    return change
