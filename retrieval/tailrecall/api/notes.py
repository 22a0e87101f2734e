"""Durable notes."""

from tailrecall.api import note_tools
from tailrecall.api.forwarding import forwarded
from tailrecall.api.lessons import with_provenance
from tailrecall.api.operation import HostSession, Json, Operation, Slash
from tailrecall.api.shapes import EXCERPT, NEXT, NOTE, OrNull, excerpt_json, fields_of, page
from tailrecall.memory import Memory
from tailrecall.notes.notebook import Notebook
from tailrecall.notes.provenance import Provenance
from tailrecall.search.candidate import merged
from tailrecall.search.rendering import label_of, quoted
from tailrecall.state.note import KINDS, Note, note_to_json
from tailrecall_indexers.core import Event, now
from tailrecall_indexers.text import injections_in

_QUARANTINED_CHARS = 2000
_CONTEXT_CHARS = 300
_MATCHES = 20
_SUSPECT = EXCERPT | {"matches": [[str]]}


def remember(
    memory: Memory,
    text: str,
    name: str | None = None,
    kind: str | None = None,
    scope: str | None = None,
    domain: str | None = None,
    valid_from: str | None = None,
    valid_until: str | None = None,
    citations: list[str] | None = None,
    supersedes: str | None = None,
    reason: str = "",
    command: str | None = None,
) -> Json:
    """Keep a note. With a `command`, it is a rule that holds such calls back."""
    started = now()
    note = memory.remember(
        text,
        name=name,
        kind=kind,
        scope=scope,
        domain=domain,
        valid_from=valid_from,
        valid_until=valid_until,
        citations=citations or (),
        supersedes=supersedes,
        reason=reason,
        command=command,
    )
    return note_to_json(note) | {"is_new": note.time >= started}


def notes(
    memory: Memory, as_of: str | None = None, all: bool = False, offset: int = 0, limit: int = 100
) -> Json:
    """List the notes that are in force, or with `all` every revision, newest first.

    The reply's `scheduled` lists the notes that have not yet come into force.
    """
    found, following = page(reversed(memory.notes.list(as_of, all=all)), offset, limit)
    scheduled = list(map(note_to_json, [] if all or as_of or offset else memory.notes.scheduled()))
    return {"notes": with_provenance(memory, found), "scheduled": scheduled, "next": following}


def history(memory: Memory, ref: str) -> Json:
    """A note's revisions, oldest first."""
    return {"notes": list(map(note_to_json, memory.notes.history(ref)))}


def expand(memory: Memory, ref: str, max_chars: int = 24_000) -> Json:
    """The events that a note cites, cut to fit `max_chars` between them."""
    return {
        "events": [excerpt_json(*cited, max_chars) for cited in memory.notes.expand(ref, max_chars)]
    }


def inbox(memory: Memory, offset: int = 0, limit: int = 100) -> Json:
    """Proposed notes and quarantined events, which wait for a person."""
    waiting = memory.notes.inbox()
    proposals, more_proposals = page(waiting.proposals, offset, limit)
    quarantined, more_events = page(waiting.quarantined, offset, limit)
    rejected, more_rejected = page(waiting.rejected, offset, limit)

    def marked(ref: str, event: Event) -> Json:
        return excerpt_json(ref, event, _QUARANTINED_CHARS) | {"matches": _matches(event.text)}

    return {
        "proposals": list(map(note_to_json, proposals)),
        "quarantined": [marked(*suspect) for suspect in quarantined],
        "rejected": [marked(*suspect) for suspect in rejected],
        "next": more_proposals or more_events or more_rejected,
    }


def _matches(text: str) -> list[list[str]]:
    """Return each phrase that put the text into quarantine, between the text before and after."""
    return [
        [text[max(start - _CONTEXT_CHARS, 0) : start], text[start:end], text[end:][:_CONTEXT_CHARS]]
        for start, end in merged(injections_in(text))[:_MATCHES]
    ]


def accept(memory: Memory, ref: str, replacing: str | None = None) -> Json:
    """Give a note a person's authority, or release a quarantined event.

    A proposal may replace a revision that is newer than the proposal only if `replacing` is that
    revision's ref.
    """
    note = memory.notes.accept(ref, replacing=replacing)
    return {"note": note and note_to_json(note)}


def distil(memory: Memory) -> Json:
    """Learn from what was said since the last run."""
    return {"notes": list(map(note_to_json, memory.notes.distil()))}


def _slash_remember(memory: Memory, session: HostSession, text: str) -> str:
    kind, _, rest = text.partition(":")
    named = kind.lower() in KINDS
    return _listed([memory.remember(rest, kind=kind.lower()) if named else memory.remember(text)])


def _slash_correct(memory: Memory, session: HostSession, line: str) -> str:
    ref, _, text = line.partition(" ")
    return _listed([memory.remember(text, supersedes=ref)])


def _slash_notes(memory: Memory, session: HostSession, rest: str) -> str:
    return _listed(memory.notes.list()) or "There are no notes."


def _slash_expand(memory: Memory, session: HostSession, ref: str) -> str:
    cited = memory.notes.expand(ref)
    blocks = "".join(label_of(event, cited_ref) + quoted(event.text) for cited_ref, event in cited)
    return blocks or "The note cites nothing."


def _slash_inbox(memory: Memory, session: HostSession, rest: str) -> str:
    waiting = memory.notes.inbox()
    held = [
        f"{ref}  quarantined: {' '.join(e.text.split()):.200}" for ref, e in waiting.quarantined
    ]
    return "\n".join([_listed(waiting.proposals), *held]).strip() or "The inbox is empty."


def _slash_accept(memory: Memory, session: HostSession, ref: str) -> str:
    proposal, _, replacing = ref.partition(" replacing ")
    memory.notes.accept(proposal, replacing=replacing or None)
    return "Accepted."


def _slash_reject(memory: Memory, session: HostSession, ref: str) -> str:
    memory.notes.reject(ref)
    return "Rejected."


def _listed(found: list[Note]) -> str:
    return "\n".join(
        f"{note.ref}  {note.kind}: {' '.join(note.text.split()):.200}" for note in found
    )


_WRITING_WORDS = (
    Slash("remember [KIND:] TEXT", _slash_remember),
    Slash("correct REF TEXT", _slash_correct),
)
OPERATIONS = [
    Operation(
        remember,
        NOTE | {"is_new": bool},
        writes=True,
        tool=note_tools.Remember,
        slash=_WRITING_WORDS,
    ),
    Operation(
        notes,
        {"notes": [NOTE | fields_of(Provenance)], "scheduled": [NOTE], **NEXT},
        tool=note_tools.Notes,
        slash=(Slash("notes", _slash_notes),),
    ),
    Operation(history, {"notes": [NOTE]}),
    Operation(
        expand,
        {"events": [EXCERPT]},
        tool=note_tools.Expand,
        slash=(Slash("expand REF", _slash_expand),),
    ),
    Operation(forwarded(Notebook.close), NOTE, writes=True, for_persons=True),
    Operation(forwarded(Notebook.rollback), NOTE, writes=True, for_persons=True),
    Operation(
        inbox,
        {"proposals": [NOTE], "quarantined": [_SUSPECT], "rejected": [_SUSPECT], **NEXT},
        slash=(Slash("inbox", _slash_inbox),),
    ),
    Operation(
        accept,
        {"note": OrNull(NOTE)},
        writes=True,
        for_persons=True,
        slash=(Slash("accept REF", _slash_accept),),
    ),
    Operation(
        forwarded(Notebook.reject),
        writes=True,
        for_persons=True,
        slash=(Slash("reject REF", _slash_reject),),
    ),
    Operation(forwarded(Notebook.reopen), writes=True, for_persons=True),
    Operation(distil, {"notes": [NOTE]}, writes=True),
]
