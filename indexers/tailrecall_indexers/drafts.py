"""Make an event fit for the ledger. Every event passes through here."""

from dataclasses import replace

from tailrecall_indexers.events import MAX_NAME_CHARS, Event, storable
from tailrecall_indexers.frame import without_packs
from tailrecall_indexers.ledger import Draft
from tailrecall_indexers.redaction import Redactor


def draft(event: Event, redact: Redactor) -> Draft | None:
    """None for an event that only repeats what tailrecall itself said."""
    text = without_packs(storable(event.text))
    if (event.text and not text) or (event.tool and "tailrecall" in event.tool):
        return None
    clean = redact(text)
    edits = {"text": clean} if clean != event.text else {}
    for name in ("session", "id", "speaker", "tool", "target"):
        if value := getattr(event, name):
            fit = redact(storable(value))[:MAX_NAME_CHARS] if name == "target" else storable(value)
            if fit != value:
                edits[name] = fit
    return Draft(replace(event, **edits) if edits else event, clean != text)  # type: ignore[arg-type]
