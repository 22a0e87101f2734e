"""Make an event fit for the ledger. Every event passes through here."""

from dataclasses import asdict, replace
from typing import Any

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import MAX_NAME_CHARS, NOTE_SESSION, Event, storable
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.ledger import Change, Draft, changes
from tailrecall_indexers.ledger.rows import SessionFacts
from tailrecall_indexers.text.frame import quoted_refs, readable_packs, sentence_checks
from tailrecall_indexers.text.own_output import kept_note, without_own_output
from tailrecall_indexers.text.redaction import Redactor


def draft(event: Event, redact: Redactor) -> Draft | None:
    """Return the event ready to store, with its secrets and tailrecall's own output removed.

    Returns None if the event holds nothing but tailrecall's own output.
    """
    if event.is_note:
        raise InputError(f"session names that begin with {NOTE_SESSION} are kept for notes")
    if (text := without_own_output(event, storable(event.text))) is None:
        return None
    clean = redact(text)
    edits = {"text": clean} if clean != event.text else {}
    for name in ("session", "id", "speaker", "tool", "target", "result_of"):
        if value := getattr(event, name):
            fit = redact(storable(value))[:MAX_NAME_CHARS] if name == "target" else storable(value)
            if fit != value:
                edits[name] = fit
    return Draft(replace(event, **edits) if edits else event, clean != event.text)  # type: ignore[arg-type]


def pack_seen_change(event: Event) -> Change | None:
    """Return a `PackSeen` change if the event's text holds a pack that quotes something.

    The pack itself is not archived, but it shows what the model has been given.
    """
    if not (refs := quoted_refs(event.text)):
        return None
    session = storable(event.session)
    packs = storable(readable_packs(event.text))
    sentences = sorted(sentence_checks(packs))
    seen = changes.PackSeen(refs=refs, tokens=len(packs) // 4, sentences=sentences)
    return Change(seen, session, key=f"sighting {short_id(session, event.id)}")


def note_kept(event: Event) -> Change | None:
    """If the event is the result of `remember`, return a change tying the note to this session.

    The result is tailrecall's own output and is not archived, so this keeps the link.
    """
    if not (ref := kept_note(event)):
        return None
    session = storable(event.session)
    return Change(changes.NoteTied(ref=ref, session=session), key=f"tie {short_id(ref, session)}")


def sanitise_facts(facts: SessionFacts, redact: Redactor) -> SessionFacts:
    """Return the facts ready to store, with any secret in the title or the branch redacted."""
    fit: dict[str, Any] = {}
    for name, value in asdict(facts).items():
        if value is not None:
            text = storable(str(value))
            fit[name] = (redact(text) if name in ("title", "branch") else text)[:MAX_NAME_CHARS]
    return SessionFacts(**fit)
