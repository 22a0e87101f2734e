"""Make a note, or change its state. Every revision passes through `write`."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from tailrecall.base.checks import tidy_ref
from tailrecall.notes.authority import acknowledges, restates
from tailrecall.state.note import (
    AUTHORITIES,
    DOMAINS,
    KINDS,
    MAX_NOTE_BYTES,
    SCOPES,
    TRUSTED,
    USER_WORKSPACE,
    Note,
)
from tailrecall.state.note_names import NAME, distinct, slug, target_of
from tailrecall.state.workspace import Workspace
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall_indexers.core import (
    NOTE_SESSION,
    Event,
    InputError,
    LimitError,
    NotFoundError,
    Role,
    now,
    parse_time,
    short_id,
    storable,
)
from tailrecall_indexers.ledger import Draft, changes
from tailrecall_indexers.text import Redactor, looks_like_injection, simple_commands, without_packs

_DOMAIN_OF = {"preference": "user_preference", "lesson": "experience"}
LEARNED = "learned"  # the reason of a lesson that a model wrote
_REASON_CHARS = 2000
_STANDING = ("active", "proposed")
_CARRIED = {"worth": 0, "when": "", "repeats": 0, "pinned": False, "command": ""}  # with defaults
_COMMAND_CHARS = 200


@dataclass(frozen=True)
class Revision:
    """A note to be written. Fields left out come from the superseded note, or get defaults."""

    text: str
    authority: str
    name: str | None = None
    kind: str | None = None
    scope: str | None = None
    domain: str | None = None
    valid_from: datetime | str | None = None
    valid_until: datetime | str | None = None
    citations: Sequence[str] = ()
    supersedes: Sequence[str] = ()
    state: str = "active"
    reason: str = ""
    time: datetime | None = None
    id: str | None = None  # makes an import idempotent
    written_in: str | None = None
    dated: datetime | None = None  # when it was said, if that is not when it takes effect
    worth: int | None = None
    when: str | None = None
    quote: tuple[int, int] | None = None
    repeats: int | None = None
    pinned: bool | None = None
    command: str | None = None


def revision_of(note: Note, **edits: Any) -> Revision:
    same = ("text", "authority", "name", "kind", "scope", "domain", "valid_from", "valid_until")
    values = {name: getattr(note, name) for name in (*same, "citations", "quote", *_CARRIED)}
    return Revision(**(values | edits))


def home(space: Workspace, scope: str) -> Workspace:
    if scope != "user":
        return space
    if space.shared or not space.caller.sees_user_notes:
        raise InputError("user notes cannot be changed here: keep them in your own store")
    return space.named(USER_WORKSPACE)


def find(space: Workspace, ref: str) -> Note:
    """Return the note with this ref, or the note in force that has it as its name."""
    state = space.state()
    by_name = {n.name: n for n in sorted(state.holding(now()), key=lambda n: n.scope != "user")}
    by_ref = {note.ref: note for note in state.notes}
    if note := by_ref.get(tidy_ref(ref)) or by_name.get(ref.strip().casefold()):
        return note
    raise NotFoundError(f"no note {ref!r:.70} in the workspace {space.name}")


def write(space: Workspace, given: Revision, redact: Redactor) -> Note:
    """Record a revision, and return its note.

    Callers must hold the notes lock, so that two revisions cannot both replace one note.
    """
    new = completed(space, given, redact)
    assert new.name and new.scope
    owner = home(space, new.scope)
    state = owner.state()
    if not (new.id or new.supersedes or new.citations):
        for note in state.among(state.by_text.get(new.text, ())):
            if note.state in _STANDING and _says_the_same(note, new):
                return note
    named = state.active(new.name, new.scope)
    given_notes = [note for note in state.among(new.supersedes) if note.scope == new.scope]
    own = {revision.ref for note in given_notes for revision in state.chain(note)}
    if not given.name and any(note.ref not in own for note in named):
        # A name that we made up replaces nothing.
        new, named = replace(new, name=distinct(new.name, uuid.uuid4().hex)), []
    linked = _outgoing(state, given_notes + named, new)
    supersedes = list(dict.fromkeys([*new.supersedes, *(note.ref for note in linked)]))
    if new.state == "active" and _needs_a_person(space, new, supersedes):
        new = replace(new, state="proposed")
    return _record(space, owner, replace(new, supersedes=supersedes))


def _outgoing(state: WorkspaceState, replaced: list[Note], new: Revision) -> list[Note]:
    """Return the active revisions of the `replaced` notes, which the new revision will supersede.

    Corrections that are scheduled to start after the new revision are left out, so they stay.
    """
    active = [n for note in replaced for n in state.chain(note) if n.state == "active"]
    start = max(now(), parse_time(new.valid_from or now()))
    later = {end for note in (*replaced, *active) for end in note.ends_after(start)}
    return [note for note in active if note.start not in later]


def set_state(space: Workspace, note: Note, state: str, reason: str = "") -> None:
    set_states(space, [(note, state)], reason)


def set_states(space: Workspace, states: Sequence[tuple[Note, str]], reason: str) -> None:
    """Set the states of several notes in one transaction. The notes must all have one scope."""
    owner = home(space, states[0][0].scope)
    with owner.ledger.writing() as writer:
        for note, state in states:
            writer.record(
                owner.change(changes.NoteStateSet(ref=note.ref, state=state, reason=reason))
            )


def fit_reason(reason: str, redact: Redactor) -> str:
    """Return the reason redacted and shortened, as the audit trail keeps it."""
    return redact(storable(reason or ""))[:_REASON_CHARS]


def completed(space: Workspace, given: Revision, redact: Redactor) -> Revision:
    """The revision, checked, redacted, and with all its defaults filled in."""
    if not isinstance(given.text, str):
        raise InputError(f"a note's text must be a string, not {type(given.text).__name__}")
    if len(storable(given.text).encode()) > MAX_NOTE_BYTES:
        raise LimitError("a note may hold at most 1 MiB of text")
    text = redact(without_packs(storable(given.text))).replace("\r\n", "\n").strip()
    if not text:
        raise InputError("a note needs some text")
    supersedes = [space.entry(ref).ref for ref in given.supersedes]
    old = next(iter(space.state().among(supersedes)), None)
    kind = given.kind or (old.kind if old else "fact")
    inherited = old.domain if old and old.kind == kind else _DOMAIN_OF.get(kind, "work")
    new = replace(
        given,
        text=text,
        name=(given.name or (old.name if old and old.named else slug(text))).strip().casefold(),
        kind=kind,
        scope=given.scope or (old.scope if old else "workspace"),
        domain=given.domain or inherited,
        valid_from=parse_time(given.valid_from) if given.valid_from else None,
        valid_until=parse_time(given.valid_until) if given.valid_until else None,
        citations=list(dict.fromkeys(map(tidy_ref, given.citations))),
        supersedes=supersedes,
        reason=fit_reason(given.reason, redact),
    )
    carried: dict[str, Any] = {
        name: getattr(old, name, default) for name, default in _CARRIED.items()
    }
    new = replace(
        new, **{name: value for name, value in carried.items() if getattr(new, name) is None}
    )
    # A corrected lesson keeps the quote and the citations of the lesson that it replaces.
    if old and old.quote and not (new.quote or new.citations):
        new = replace(new, citations=old.citations, quote=old.quote)
    when, command = (
        " ".join(redact(storable(value or "")).split()) for value in (new.when, new.command)
    )
    # Only a person's note can hold a call back.
    new = replace(new, when=when, command=command if new.authority in TRUSTED else "")
    _check(new, old, redact)
    return new


def _check(new: Revision, old: Note | None, redact: Redactor) -> None:
    choices = {"kind": KINDS, "scope": SCOPES, "domain": DOMAINS, "authority": AUTHORITIES}
    for field, allowed in choices.items():
        if getattr(new, field) not in allowed:
            raise InputError(f"{field} must be one of {', '.join(allowed)}")
    if not NAME.fullmatch(name := new.name or "") or redact(name) != name:
        raise InputError("name must be up to 64 letters, digits, hyphens and dots, and no secret")
    if new.valid_from and new.valid_until and new.valid_until <= new.valid_from:  # type: ignore[operator]
        raise InputError("valid_until must be later than valid_from")
    if new.command and (len(new.command) > _COMMAND_CHARS or not simple_commands(new.command)):
        raise InputError(f"command must be a shell command of up to {_COMMAND_CHARS} characters")
    if old and old.scope != new.scope:
        raise InputError(f"{old.ref} has {old.scope} scope, and so must the note that replaces it")


def _says_the_same(note: Note, new: Revision) -> bool:
    same = ("text", "kind", "scope", "domain", "authority", "valid_from", "valid_until")
    named_alike = new.name in (note.name, slug(new.text))
    return (
        named_alike
        and note.command == new.command
        and all(getattr(note, name) == (getattr(new, name) or None) for name in same)
    )


def _needs_a_person(space: Workspace, new: Revision, supersedes: list[str]) -> bool:
    if new.authority in TRUSTED:
        return False
    replaced = space.ledger.by_ref(supersedes).values()
    overrules = new.authority.startswith("agent") and any(e.event.is_persons for e in replaced)
    states_a_taste = new.kind == "preference" or new.domain in ("user_preference", "style")
    return overrules or states_a_taste or looks_like_injection(new.text)


def _record(space: Workspace, owner: Workspace, new: Revision) -> Note:
    time, id = new.time or now(), new.id or uuid.uuid4().hex
    role: Role = "user" if new.authority in TRUSTED else "assistant"
    target = target_of(new.kind or "", new.name or "", new.when or "")
    event = Event(NOTE_SESSION + id, "1", role, new.text, new.dated or time, target=target)
    elsewhere = ("text", "time", "id", "dated", "when")
    data = {name: value for name, value in vars(new).items() if name not in elsewhere}
    data["cited_in"] = source = _cited_in(space, new)
    data["restates"] = _restates(space.named(source or space.name), new)
    with owner.ledger.writing() as writer:
        # A user note is copied into every workspace, so it takes the long ref that none has taken.
        long_ref = short_id(event.session, event.id) if new.scope == "user" else None
        (ref,) = writer.append([Draft(event, ref=long_ref)]).refs
        written = space.change(changes.NoteWritten(ref=ref, **data))
        writer.record(replace(written, key=f"note {id}", time=time))
    return owner.state().all_notes[ref]


def _cited_in(space: Workspace, new: Revision) -> str | None:
    """For a user note, return the workspace that holds the events it cites. Otherwise return None.

    A user note is visible in every workspace, but an event's ref is valid in only one.
    """
    if new.scope != "user":
        return None
    replaced = space.state().among(new.supersedes)
    same = (n.cited_in for n in replaced if n.citations and set(n.citations) == set(new.citations))
    return next(same, space.name)


def _restates(space: Workspace, new: Revision) -> list[str]:
    """Return the refs of the cited messages that a trusted note fully restates.

    The agent's reply to such a message is included too, if it only repeats the note.
    """
    refs = []
    # A lesson that a model wrote never hides the message that it cites, so that the person's own
    # words can still be found.
    stands_for = new.authority in TRUSTED and not (new.quote and new.reason == LEARNED)
    for entry in space.ledger.by_ref(new.citations if stands_for else []).values():
        if restates(new.text, entry):
            refs.append(entry.ref)
            reply = next(space.ledger.follow(entry.seq + 1, entry.event.session), None)
            if reply and acknowledges(new.text, reply):
                refs.append(reply.ref)
    return refs
