"""`Memory.notes`: look at notes, correct them, and decide on what waits in the inbox."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from tailrecall.base.checks import check_number
from tailrecall.base.settings import Distillation
from tailrecall.notes import writing
from tailrecall.notes.authority import corrects, said_by_person
from tailrecall.notes.distillation import Distiller
from tailrecall.notes.syncing import NoteSync
from tailrecall.notes.writing import Revision
from tailrecall.state import visibility
from tailrecall.state.note import Note
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import ConflictError, Event, InputError, NotFoundError, now, parse_end
from tailrecall_indexers.index import Follower
from tailrecall_indexers.ledger import Entry, changes
from tailrecall_indexers.text import is_suspect

Notes = list[Note]
Cited = list[tuple[str, Event]]

_QUOTABLE_EVENTS = 200


@dataclass(frozen=True)
class Inbox:
    proposals: Notes
    quarantined: Cited


def remember(space: Workspace, sync: NoteSync, given: Revision) -> Note:
    with sync.changing(space):
        cited = [space.entry(ref) for ref in given.citations]
        given = replace(given, supersedes=[_replaceable(space, ref) for ref in given.supersedes])
        if (session := space.caller.agent_in) is not None:
            given = _as_agent(space, session, given, cited)
        return writing.write(space, given, sync.redact)


def _as_agent(space: Workspace, session: str, given: Revision, cited: list[Entry]) -> Revision:
    """An agent's note has the person's authority only where it quotes them."""
    register, name = space.register(), (given.name or "").strip().casefold()
    namesakes = [note.ref for note in register.holding(now()) if note.name == name]
    replaced = space.ledger.by_ref([*given.supersedes, *namesakes]).values()
    recent = space.ledger.seqs(session)[-_QUOTABLE_EVENTS:] if session else []
    quoted = [
        entry.ref
        for entry in [*cited, *space.ledger.by_seq(recent).values()]
        if not entry.event.is_note and said_by_person(given.text, entry)
        if all(corrects(entry, old) for old in replaced if old.event.is_persons)
    ]
    if quoted:
        given = replace(given, citations=[*given.citations, quoted[-1]])
    else:
        given = replace(given, authority="agent_inference")
    private = {session, *(entry.event.session for entry in cited)} & register.isolated
    return replace(given, state="proposed") if private else given


def _replaceable(space: Workspace, ref: str) -> str:
    try:
        note = writing.find(space, ref)
    except NotFoundError:
        return space.entry(ref).ref
    if note.state == "superseded":
        newest = space.register().chain(note)[-1]
        raise ConflictError(f"{note.ref} has already been superseded, by {newest.ref}")
    if note.state in ("dropped", "done"):
        raise ConflictError(f"{note.ref} is already {note.state}: roll it back first")
    return note.ref


class Notebook:
    """A note is named by its ref, or by its name while it holds."""

    def __init__(
        self, space: Workspace, sync: NoteSync, index: Follower, distillation: Distillation
    ) -> None:
        self._space, self._sync, self._index = space, sync, index
        self._endpoints = distillation.endpoints

    @property
    def folder(self) -> Path:
        """Where the workspace's notes are kept as Markdown."""
        return self._sync.folder(self._space).path

    def list(self, as_of: datetime | str | None = None, *, all: bool = False) -> Notes:
        """Those that hold, oldest first; or with `all`, every revision in any state."""
        register = self._sync.fresh(self._space)
        return register.notes if all else register.holding(parse_end(as_of or now()))

    def get(self, ref: str) -> Note:
        self._sync.fresh(self._space)
        return writing.find(self._space, ref)

    def history(self, ref: str) -> Notes:
        """The revisions before and after this one, oldest first."""
        return self._chain(self.get(ref))

    def expand(self, ref: str, max_chars: int = 24_000) -> Cited:
        """The cited events that can still be read, cut to fit `max_chars` between them."""
        note = self.get(ref)
        source = self._space.named(note.cited_in or self._space.name)
        if self._space.caller.agent_in is not None and source is not self._space:
            return []  # an agent is given nothing of another workspace
        found = source.ledger.by_ref(note.citations)
        entries = [found[r] for r in note.citations if r in found and source.readable(found[r])]
        share = check_number("max_chars", max_chars, 1 << 30) // max(len(entries), 1)
        return [(each.ref, replace(each.event, text=each.event.text[:share])) for each in entries]

    def close(self, ref: str, state: str = "dropped", reason: str = "") -> Note:
        """End a note without a successor. A goal or a to-do can be `done`."""
        with self._sync.changing(self._space):
            note = writing.find(self._space, ref)
            if state not in ("dropped", "done" if note.kind in ("goal", "to-do") else "dropped"):
                raise InputError("state must be dropped, or done for a goal or a to-do")
            self._expect(note, "active")
            writing.set_state(
                self._space, note, state, writing.fit_reason(reason, self._sync.redact)
            )
        return self.get(note.ref)

    def rollback(self, ref: str) -> Note:
        """Undo a note's latest change, or return to the old revision given, as a new revision."""
        with self._sync.changing(self._space):
            note = writing.find(self._space, ref)
            held = [n for n in self._chain(note) if any(s == "active" for _, s in n.states)]
            events = set(note.supersedes) - self._space.register().all_notes.keys()
            if events and held == [note] and note.state != "rejected":
                writing.set_state(self._space, note, "rejected", "rolled back")  # they are back
                return writing.home(self._space, note.scope).register().all_notes[note.ref]
            if note not in held or (note.state == "active" and held[0] == note):
                raise InputError(f"{note.ref} has no earlier state to go back to")
            wanted = held[held.index(note) - 1] if note.state == "active" else note
            edits = {"supersedes": [held[-1].ref], "reason": f"rolled back to {wanted.ref}"}
            return writing.write(
                self._space, writing.revision_of(wanted, **edits), self._sync.redact
            )

    def inbox(self) -> Inbox:
        """Proposals, notes from a repository that nobody has approved, and quarantined events."""
        space, register = self._space, self._sync.fresh(self._space)
        held = self._index.read(
            lambda view: visibility.quarantined(register, view.catalog, space.ledger)
        )
        seqs = [seq for seq in np.flatnonzero(held).tolist() if seq not in register.forgotten]
        entries = sorted(space.ledger.by_seq(seqs).values(), key=lambda entry: -entry.seq)
        undecided = [e for e in entries if e.ref not in register.verdicts and not e.event.is_note]
        undecided = list(filter(space.readable, undecided))
        proposals = [note for note in reversed(register.notes) if _waits(note)]
        return Inbox(proposals, [(entry.ref, entry.event) for entry in undecided])

    def accept(self, ref: str) -> Note | None:
        """Give a note a person's authority, or release a quarantined event."""
        with self._sync.changing(self._space):
            if not (note := self._note_or_verdict(ref, released=True)):
                return None
            self._expect(note, "proposed", "active")
            if note.state == "active" and note.trusted:
                return note
            known = self._space.register()
            found = self._space.ledger.by_ref(note.supersedes).values()
            replaced = [each.ref for each in found if each.seq not in known.forgotten]
            later = [n.ref for n in self._chain(note) if n.state == "active"]
            authority = "user_correction" if replaced else "user_explicit"
            edits = {"supersedes": [note.ref, *replaced, *later], "reason": "accepted"}
            return writing.write(
                self._space,
                writing.revision_of(note, authority=authority, **edits),
                self._sync.redact,
            )

    def reject(self, ref: str, reason: str = "") -> None:
        """Turn a proposal down, or keep an event in quarantine for good."""
        with self._sync.changing(self._space):
            if note := self._note_or_verdict(ref, released=False):
                if not _waits(note):
                    raise ConflictError(f"{note.ref} is {note.state}, and not in the inbox")
                writing.set_state(
                    self._space, note, "rejected", writing.fit_reason(reason, self._sync.redact)
                )

    def distil(self, at_least: int = 1) -> Notes:
        """Propose notes from the messages since the last run, if there are so many."""
        return Distiller(self._space, self._sync, self._endpoints, self._index).run(at_least)

    def _chain(self, note: Note) -> Notes:
        return self._space.register().chain(note)

    def _note_or_verdict(self, ref: str, *, released: bool) -> Note | None:
        try:
            return writing.find(self._space, ref)
        except NotFoundError:
            entry = self._space.entry(ref)
        if not is_suspect(entry.event):
            raise ConflictError(f"{entry.ref} is not in quarantine")
        self._space.record(changes.Verdict(ref=entry.ref, released=released))
        return None

    @staticmethod
    def _expect(note: Note, *states: str) -> None:
        if note.state not in states:
            raise ConflictError(f"{note.ref} is {note.state}")


def _waits(note: Note) -> bool:
    arrived = note.state == "active" and note.authority == "external_information"
    return note.state == "proposed" or (arrived and note.reason.startswith("its file"))
