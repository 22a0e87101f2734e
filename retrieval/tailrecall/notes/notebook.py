"""`Memory.notes`: look at notes, correct them, and decide on what waits in the inbox."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from tailrecall.base.checks import check_number, session_name, tidy_ref
from tailrecall.base.host_models import Model
from tailrecall.base.settings import Settings
from tailrecall.notes import writing
from tailrecall.notes.authority import corrects, said_by_person
from tailrecall.notes.distillation import Distiller
from tailrecall.notes.instruction_files import copy_into
from tailrecall.notes.lesson_writer import LessonWriter
from tailrecall.notes.lessons import Filer, Learned
from tailrecall.notes.provenance import Provenance, provenance
from tailrecall.notes.syncing import NoteSync
from tailrecall.notes.writing import Revision
from tailrecall.state.history import quarantined
from tailrecall.state.note import TRUSTED, Note, line_of
from tailrecall.state.workspace import Workspace
from tailrecall.work.snapshot import Work
from tailrecall_indexers.core import ConflictError, Event, InputError, NotFoundError, now, parse_end
from tailrecall_indexers.ledger import Entry, changes
from tailrecall_indexers.text import is_suspect, states_a_rule

Notes = list[Note]
Cited = list[tuple[str, Event]]

_QUOTABLE_EVENTS = 200
_ACCEPTED = "accepted"


@dataclass(frozen=True)
class Inbox:
    proposals: Notes
    quarantined: Cited
    rejected: Cited  # events that a person kept in quarantine, and can still release


def remember(space: Workspace, sync: NoteSync, given: Revision) -> Note:
    with sync.changing(space):
        given = replace(given, supersedes=[_replaceable(space, ref) for ref in given.supersedes])
        cited = _cited(space, given)
        if (session := space.caller.agent_in) is not None:
            given = _as_agent(space, session, given, cited)
        if not (given.kind or given.supersedes) and _is_a_persons_rule(given):
            given = replace(given, kind="preference")
        return writing.write(space, given, sync.redact)


def _is_a_persons_rule(given: Revision) -> bool:
    return given.authority in TRUSTED and isinstance(given.text, str) and states_a_rule(given.text)


def _cited(space: Workspace, given: Revision) -> list[Entry]:
    """Return the events that the revision cites. Raises NotFoundError for an unknown new citation.

    A citation inherited from a superseded note is skipped instead if it cannot be read, since its
    event may have been forgotten or may be in another workspace.
    """
    replaced, refs = space.state().among(given.supersedes), list(map(tidy_ref, given.citations))
    inherited = {ref: note.cited_in for note in replaced for ref in note.citations}
    local = [ref for ref in refs if inherited.get(ref, "") in (None, space.name)]
    kept = filter(space.readable, space.ledger.by_ref(local).values())
    return [*kept, *(space.entry(ref) for ref in refs if ref not in inherited)]


def _as_agent(space: Workspace, session: str, given: Revision, cited: list[Entry]) -> Revision:
    """An agent's note has the person's authority only where it quotes them."""
    state, name = space.state(), (given.name or "").strip().casefold()
    namesakes = [note.ref for note in state.holding(now()) if note.name == name]
    replaced = space.ledger.by_ref([*given.supersedes, *namesakes]).values()
    recent = space.ledger.seqs(session)[-_QUOTABLE_EVENTS:] if session else []
    quoted = [
        entry.ref
        for entry in [*cited, *space.ledger.by_seq(recent).values()]
        if not entry.event.is_note and said_by_person(given.text, entry)
        if all(corrects(entry, old) for old in replaced if old.event.is_persons)
    ]
    given = replace(given, command=None)  # only the person says which calls are held
    if quoted:
        given = replace(given, citations=[*given.citations, quoted[-1]])
    else:
        given = replace(given, authority="agent_inference")
    private = {session, *(entry.event.session for entry in cited)} & state.isolated
    return replace(given, written_in=session or None, state="proposed" if private else given.state)


def _replaceable(space: Workspace, ref: str) -> str:
    try:
        note = writing.find(space, ref)
    except NotFoundError:
        return space.entry(ref).ref
    if note.state == "superseded":
        chain = space.state().chain(note)
        newest = (line_of(chain, note) or chain)[-1]
        raise ConflictError(f"{note.ref} has already been superseded, by {newest.ref}")
    if note.state in ("dropped", "done", "withdrawn"):
        raise ConflictError(f"{note.ref} is already {note.state}: roll it back first")
    return note.ref


class Notebook:
    """The notes of one workspace. A `ref` may also be the name of a note that is in force."""

    def __init__(self, space: Workspace, sync: NoteSync, work: Work, settings: Settings) -> None:
        self._space, self._sync, self._work = space, sync, work
        self._settings = settings

    @property
    def folder(self) -> Path:
        """Where the workspace's notes are kept as Markdown."""
        return self._sync.folder(self._space).path

    def list(self, as_of: datetime | str | None = None, *, all: bool = False) -> Notes:
        """Return the notes in force now or at `as_of`, oldest first.

        With `all`, return every revision that is not forgotten, whatever its state.
        """
        state = self._sync.fresh(self._space)
        return state.notes if all else [*state.holding(parse_end(as_of or now()))]

    def scheduled(self) -> Notes:
        """Return the notes that will take effect in the future, the soonest first."""
        found = (note for note in self._sync.fresh(self._space).notes if note.is_scheduled)
        return sorted(found, key=lambda note: note.start)

    def ended(self) -> Notes:
        """Return the notes that are done, dropped, rejected or expired.

        They are sorted by the time of their last change of state, oldest first.
        """
        state = self._sync.fresh(self._space)
        expired = (n for n in state.notes if n.valid_until and n.valid_until <= now())
        found = [note for note in expired if note.state == "active"]
        found += [note for note in state.notes if note.state in ("done", "dropped", "rejected")]
        return sorted(found, key=lambda note: note.states[-1][0])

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
        return [
            (entry.ref, replace(entry.event, text=entry.event.text[:share])) for entry in entries
        ]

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

    def rollback(self, ref: str, *, replacing: str | None = None) -> Note:
        """Undo a note's latest change, or return to the old revision given, as a new revision.

        `replacing` is the revision that the caller takes for the latest. If it is not, this fails.
        """
        with self._sync.changing(self._space):
            note = writing.find(self._space, ref)
            held = line_of(self._chain(note), note)
            if replacing and held and held[-1].ref != tidy_ref(replacing):
                raise ConflictError(f"the note has been changed meanwhile, to {held[-1].ref}")
            events = set(note.supersedes) - self._space.state().all_notes.keys()
            if events and held == [note] and note.state != "rejected":
                # This brings back the events that the note replaced.
                writing.set_state(self._space, note, "rejected", "rolled back")
                return writing.home(self._space, note.scope).state().all_notes[note.ref]
            if note not in held or (note.state == "active" and held[0] == note):
                raise InputError(f"{note.ref} has no earlier state to go back to")
            wanted = held[held.index(note) - 1] if note.state == "active" else note
            edits = {"supersedes": [held[-1].ref], "reason": f"rolled back to {wanted.ref}"}
            return writing.write(
                self._space, writing.revision_of(wanted, **edits), self._sync.redact
            )

    def inbox(self) -> Inbox:
        """Proposals, notes from a repository that nobody has approved, and quarantined events."""
        space, state = self._space, self._sync.fresh(self._space)
        held = self._work.index.read(lambda indexes: quarantined(state, indexes.catalog, space))
        seqs = [seq for seq in np.flatnonzero(held).tolist() if seq not in state.forgotten]
        entries = sorted(space.ledger.by_seq(seqs).values(), key=lambda entry: -entry.seq)
        events = [(e.ref, e.event) for e in entries if not e.event.is_note and space.readable(e)]
        undecided = [(ref, event) for ref, event in events if ref not in state.verdicts]
        proposals = [note for note in reversed(state.notes) if _waits(note)]
        return Inbox(proposals, undecided, [e for e in events if e[0] in state.verdicts])

    def accept(self, ref: str, *, replacing: str | None = None) -> Note | None:
        """Give a note a person's authority, or release a quarantined event.

        A proposal replaces a revision that is newer than itself only if `replacing` names that.
        """
        with self._sync.changing(self._space):
            if not (note := self._note_or_verdict(ref, released=True)):
                return None
            self._expect(note, "proposed", "active")
            if note.state == "active" and note.trusted:
                return note
            known = self._space.state()
            found = self._space.ledger.by_ref(note.supersedes).values()
            replaced = [entry.ref for entry in found if entry.seq not in known.forgotten]
            later = [revision.ref for revision in known.standing(note)]
            seen = {note.ref, *note.supersedes, tidy_ref(replacing or "")}
            if unseen := [later_ref for later_ref in later if later_ref not in seen]:
                raise ConflictError(
                    f"the note has been changed since this was proposed: to accept it all the "
                    f"same, say that it is replacing {unseen[-1]}"
                )
            authority = "user_correction" if replaced else "user_explicit"
            edits: dict[str, Any] = {
                "supersedes": [note.ref, *replaced, *later],
                "reason": _ACCEPTED,
            }
            # It keeps its date, or accepting an old statement would put it after a newer one.
            edits |= {
                "dated": known.entries[note.ref].time,
                "written_in": note.written_in if note.worth else None,
            }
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

    def reopen(self, ref: str) -> None:
        """Undo `accept` or `reject`. For a note that was accepted, give the ref that it got."""
        with self._sync.changing(space := self._space):
            if (event := tidy_ref(ref)) in space.state().verdicts:
                return space.record(changes.VerdictUndone(ref=event))
            note = writing.find(space, ref)
            if note.state == "rejected" and len(note.states) > 1:
                states = [(note, note.states[-2][1])]
            elif note.state == "active" and note.reason == _ACCEPTED:
                replaced = space.state().among(note.supersedes)
                states = [(note, "withdrawn"), *((n, _state_before(n, note)) for n in replaced)]
            else:
                raise ConflictError(f"{note.ref} is {note.state}, so no decision can be undone")
            return writing.set_states(space, states, "the decision was undone")

    def pin(self, ref: str, pinned: bool = True) -> Note:
        """Put a note on every card, with the person's authority, or let it compete again."""
        return self._amend(ref, "pinned" if pinned else "unpinned", pinned=pinned)

    def hold(self, ref: str, command: str) -> Note:
        """Make a note a rule that holds such commands back. An empty `command` ends that."""
        return self._amend(ref, "its command was set", command=command, kind="preference")

    def copy(self, ref: str) -> Path:
        """Add a note to the project's AGENTS.md, after which a lesson is no longer injected."""
        if not (checkout := self._work.checkout):
            raise InputError(f"the workspace {self._space.name} is no repository on this machine")
        return copy_into(checkout, self.get(ref).text)

    def provenance(self, notes: Sequence[Note]) -> Sequence[Provenance]:
        return provenance(self._space, notes)

    def learn(self, session: str, lessons: Iterable[Mapping[str, Any]]) -> Learned:
        """File lessons from an archived session. Filing the same again adds nothing.

        Each has a `kind`, a `quote` of the session, the `lesson`, `when` it matters and a `worth`.
        """
        return self._filer.file(session_name(session), lessons)

    def write_lessons(self, session: str, model: Model | None = None) -> Learned:
        """Have a model write the lessons of what is new in a session, and file them.

        `model(instructions, material)` returns its answer. Without it, the settings name the model.
        """
        return self.writer.write(session_name(session), model)

    @property
    def writer(self) -> LessonWriter:
        return LessonWriter(self._space, self._filer, self._settings.distillation)

    def announce(self, session: str) -> Notes:
        """Return the lessons not yet announced to the person, and record them as announced."""
        state, ledger = self._space.state(), self._space.ledger
        told = ledger.changes_of_kind(changes.LessonsAnnounced)
        upto = told[-1].data["upto"] if told else 0
        seqs = {
            n.ref: state.entries[n.ref].seq for n in state.holding(now()) if n.quote and n.is_ranked
        }
        if new := state.among(ref for ref, seq in seqs.items() if seq >= upto):
            self._space.record(
                changes.LessonsAnnounced(upto=max(seqs.values()) + 1), session_name(session)
            )
        return new

    def notice_rules(self, at_least: int = 1) -> Notes:
        """Look for rules in the person's new messages by their wording, and file them as lessons.

        Returns the notes that were made. It does nothing until at least `at_least` messages have
        arrived since the last run, unless an isolated session has been published meanwhile.
        """
        guesses = not self._settings.distillation.has_a_model
        return Distiller(self._space, self._filer, self._work.index, guesses).run(at_least)

    def distil(self, at_least: int = 1) -> Notes:
        """Learn from what is new: by its wording, and through the endpoints if there are any."""
        notes = self.notice_rules(at_least)
        for session in self.writer.waiting() if self._settings.distillation.endpoints else ():
            notes += self.writer.write(session).notes
        return notes

    @property
    def _filer(self) -> Filer:
        return Filer(self._space, self._sync, self._settings.notes.review)

    def _amend(self, ref: str, reason: str, **edits: Any) -> Note:
        """Write a revision with the same text and date, and with the person's authority."""
        with self._sync.changing(space := self._space):
            self._expect(note := writing.find(space, ref), "active")
            edits |= {
                "authority": note.authority if note.trusted else "user_explicit",
                "reason": reason,
            }
            edits |= {
                "dated": space.state().entries[note.ref].time,
                "written_in": note.written_in,
            }
            return writing.write(
                space, writing.revision_of(note, supersedes=[note.ref], **edits), self._sync.redact
            )

    def _chain(self, note: Note) -> Notes:
        return self._space.state().chain(note)

    def _note_or_verdict(self, ref: str, *, released: bool) -> Note | None:
        try:
            return writing.find(self._space, ref)
        except NotFoundError:
            entry = self._space.entry(ref)
        if not is_suspect(entry.event):
            raise ConflictError(f"{entry.ref} is not in quarantine")
        if self._space.state().verdicts.get(entry.ref) != released:
            self._space.record(changes.Verdict(ref=entry.ref, released=released))
        return None

    @staticmethod
    def _expect(note: Note, *states: str) -> None:
        if note.state not in states:
            raise ConflictError(f"{note.ref} is {note.state}")


def _state_before(old: Note, new: Note) -> str:
    earlier = (state for since, state in reversed(old.states) if since < new.time)
    return next(earlier, old.states[0][1])


def _waits(note: Note) -> bool:
    arrived = note.state == "active" and note.authority == "external_information"
    return note.state == "proposed" or (arrived and note.reason.startswith("its file"))
