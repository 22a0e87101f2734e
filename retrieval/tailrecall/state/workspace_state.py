"""What a workspace's changes add up to: its notes, and what is forgotten, isolated or released."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import cached_property, wraps
from typing import Any, TypeVar

from tailrecall.state.lineage import Lineage
from tailrecall.state.note import AGENT, Note
from tailrecall_indexers.ledger import Change, Entry, Ledger, LedgerVersion, changes
from tailrecall_indexers.text import occasion_of

T = TypeVar("T")

_UNDONE = ("rejected", "withdrawn")  # such a note replaces nothing


def _until_a_note_changes(
    method: Callable[["WorkspaceState", datetime], T],
) -> Callable[["WorkspaceState", datetime], T]:
    """Cache a method's result for as long as no note starts, expires or changes state.

    The decorated methods go through all the notes and are called for every request, but their
    results can change only at the times that `_turning_points` lists.
    """

    @wraps(method)
    def remembered(state: "WorkspaceState", time: datetime) -> T:
        period = bisect_right(state.memoised(_turning_points), time)
        known: tuple[int, T] | None = state.memos.get(method)
        if known is None or known[0] != period:
            known = state.memos[method] = period, method(state, time)
        return known[1]

    return remembered


def _turning_points(state: "WorkspaceState") -> list[datetime]:
    notes = state.all_notes.values()
    limits = (time for note in notes for time in (note.valid_from, note.valid_until) if time)
    return sorted([*limits, *(since for note in notes for since, _ in note.states)])


@dataclass
class WorkspaceState:
    """The sum of a workspace's changes. It is immutable once handed out, so needs no lock."""

    all_notes: dict[str, Note] = field(default_factory=dict)  # forgotten ones too, oldest first
    # Refs of notes, oldest first: by name, by text, and by a ref that they supersede
    by_name: dict[str, tuple[str, ...]] = field(default_factory=dict)
    by_text: dict[str, tuple[str, ...]] = field(default_factory=dict)
    by_superseded: dict[str, tuple[str, ...]] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)  # of notes, and of what they replace
    restated: dict[str, list[int]] = field(default_factory=dict)  # events that a note stands for
    forgettings: dict[str, frozenset[int]] = field(default_factory=dict)  # by the change's key
    forgotten: frozenset[int] = frozenset()
    # For each session that was forgotten whole, the keys and times of those changes
    forgotten_sessions: dict[str, tuple[tuple[str, datetime], ...]] = field(default_factory=dict)
    isolation: dict[str, bool] = field(default_factory=dict)  # sessions isolated, or published
    lineage: Lineage = field(default_factory=Lineage)
    isolated: frozenset[str] = frozenset()  # with their forks and subagents
    verdicts: dict[str, bool] = field(default_factory=dict)  # on quarantined refs: released or not
    distilled: str | None = None  # the last event that distillation has seen
    # Sessions that were isolated or published, and that distillation has yet to go back over.
    undistilled: set[str] = field(default_factory=set)
    version: int = 0  # how many changes are in it

    @cached_property
    def memos(self) -> dict[object, Any]:
        return {}

    def memoised(self, work_out: Callable[["WorkspaceState"], T]) -> T:
        if work_out not in self.memos:
            self.memos[work_out] = work_out(self)
        known: T = self.memos[work_out]
        return known

    @cached_property
    def notes(self) -> list[Note]:
        return self.among(self.all_notes)

    def among(self, refs: Iterable[str]) -> list[Note]:
        """The notes of those refs that are not forgotten."""
        found = filter(None, map(self.all_notes.get, refs))
        return [note for note in found if self.entries[note.ref].seq not in self.forgotten]

    def active(self, name: str, scope: str) -> list[Note]:
        named = self.among(self.by_name.get(name, ()))
        return [note for note in named if (note.scope, note.state) == (scope, "active")]

    @_until_a_note_changes
    def holding(self, time: datetime) -> list[Note]:
        """Return the notes that are in force at `time`.

        A user note is left out if a workspace note was explicitly given the same name, unless the
        user note is trusted and the workspace note is not.
        """
        valid = [note for note in self.notes if note.holds_at(time)]
        masks = {n.name: n for n in valid if n.scope == "workspace" and n.named}
        return [
            note
            for note in valid
            if note.scope == "workspace"
            or note.name not in masks
            or masks[note.name].trusted < note.trusted
        ]

    @_until_a_note_changes
    def holding_by_ref(self, time: datetime) -> dict[str, Note]:
        return {note.ref: note for note in self.holding(time)}

    @_until_a_note_changes
    def kept(self, time: datetime) -> list[Note]:
        """Return the notes in force at `time`, except learned lessons that nobody has pinned."""
        return [note for note in self.holding(time) if not note.is_ranked]

    def without_user_notes(self) -> "WorkspaceState":
        theirs = {self.entries[ref].seq for ref, n in self.all_notes.items() if n.scope == "user"}
        return replace(self, forgotten=self.forgotten | theirs) if theirs else self

    def for_agent_in(self, session: str) -> "WorkspaceState":
        """Return this state without the inactive notes that other, isolated sessions wrote.

        Such notes wait in the inbox, and an agent in `session` must not see them.
        """
        closed = self.isolated.difference(self.lineage.family(session)) if self.isolated else ()
        notes = (n for n in self.all_notes.values() if closed and n.written_in in closed)
        theirs = {self.entries[note.ref].seq for note in notes if note.state != "active"}
        return replace(self, forgotten=self.forgotten | theirs) if theirs else self

    def chain(self, note: Note) -> list[Note]:
        """All revisions that are linked to this one, oldest first."""
        found = self.among(self._linked(note.ref))
        return sorted(found, key=lambda revision: self.entries[revision.ref].seq)

    def standing(self, note: Note) -> list[Note]:
        """Return the note's active revisions, except corrections that have yet to start."""
        return [n for n in self.chain(note) if n.state == "active" and not n.is_scheduled]

    def _linked(self, first: str) -> set[str]:
        refs, waiting = set[str](), [first]
        while waiting:
            if (ref := waiting.pop()) not in refs:
                refs.add(ref)
                waiting += self.by_superseded.get(ref, ())
                waiting += self.all_notes[ref].supersedes if ref in self.all_notes else ()
        return refs & self.all_notes.keys()

    @_until_a_note_changes
    def outdated(self, time: datetime) -> set[int]:
        """The notes that do not hold at that time, and the events that notes have replaced."""
        holding = self.holding_by_ref(time)
        seqs = {self.entries[ref].seq for ref in self.all_notes if ref not in holding}
        visible = {note.ref for note in self.notes}
        for note in self.all_notes.values():
            if note.state_at(time) not in (None, "proposed", *_UNDONE):
                seqs.update(self.restated[note.ref])
                if note.ref not in visible:
                    continue
                replaced = (ref for ref in note.supersedes if ref not in self.all_notes)
                seqs.update(self.entries[ref].seq for ref in replaced if ref in self.entries)
        return seqs

    @_until_a_note_changes
    def overruled(self, time: datetime) -> dict[str, str]:
        """Map the ref of each message behind a corrected or rejected note to a note's ref.

        That is the ref of the correction, or of the rejected note if nothing replaced it.
        """
        found, standing = dict[str, str](), set[str]()
        heirs = {ref: n for n in self.notes if n.state not in _UNDONE for ref in n.supersedes}
        for note in self.notes:
            state, heir = note.state_at(time), heirs.get(note.ref)
            # A lesson rests on a few words of its message, whose other words may well hold.
            is_corrected = state == "superseded" and heir and heir.text != note.text
            if not note.quote and (state == "rejected" or is_corrected):
                found |= dict.fromkeys(note.citations, (heir or note).ref)
            elif note.holds_at(time) and not note.supersedes:  # a correction inherits citations
                standing.update(note.citations)
        return {ref: note for ref, note in found.items() if ref not in standing}

    def after(self, recent: list[Change], lineage: Lineage, ledger: Ledger) -> "WorkspaceState":
        new = WorkspaceState(**{part.name: copy(getattr(self, part.name)) for part in fields(self)})
        new.version, new.lineage = self.version + len(recent), lineage
        for change in recent:
            new._apply(change, ledger)
        if new.forgettings != self.forgettings:
            new.forgotten = frozenset().union(*new.forgettings.values())
        if new.isolation:
            new.isolated = frozenset(filter(new._is_isolated, {*new.isolation, *lineage.children}))
        return new

    def _is_isolated(self, session: str) -> bool:
        """Return whether the session is isolated.

        The nearest of itself and its ancestors that was isolated or published decides.
        """
        ancestors = self.lineage.ancestors(session)
        return next((self.isolation[name] for name in ancestors if name in self.isolation), False)

    def _apply(self, change: Change, ledger: Ledger) -> None:
        match body := change.body:
            case changes.NoteWritten():
                self._add(change, body, ledger)
            case changes.NoteStateSet():
                if body.state != "active":
                    self._cancel_pending([body.ref], change.time)
                self._set(body.ref, body.state, change.time)
            case changes.NoteRepeated() if note := self.all_notes.get(body.ref):
                self.all_notes[note.ref] = replace(
                    note,
                    repeats=note.repeats + 1,
                    citations=(*note.citations, body.citation),
                    repeated=max(change.time, note.repeated or change.time),
                )
            case changes.Forgot():
                self._forget(change, body, ledger)
            case changes.AlsoForgot() if body.forget in self.forgettings:
                self.forgettings[body.forget] |= {e.seq for e in ledger.by_ref(body.refs).values()}
            case changes.NoteTied():
                self._tie(change, body)
            case changes.Retracted() | changes.Rewound() | changes.Refiled():
                # A rewind or a refiling replaces the session's previous one.
                is_final = isinstance(body, changes.Retracted)
                key = change.key if is_final else f"{body.KIND} {change.data['session']}"
                self.forgettings[key] = frozenset(e.seq for e in ledger.by_ref(body.refs).values())
            case changes.ForgettingUndone():
                self._bring_back(self.forgettings.pop(body.forget, frozenset()), change.time)
            case _:
                self._apply_to_the_rest(change)

    def _apply_to_the_rest(self, change: Change) -> None:
        """The changes that need no look into the ledger."""
        match body := change.body:
            case changes.Isolated() | changes.Published():
                self.isolation[body.session] = isinstance(body, changes.Isolated)
                self.undistilled.add(body.session)
            case changes.Verdict():
                self.verdicts[body.ref] = body.released
            case changes.VerdictUndone():
                self.verdicts.pop(body.ref, None)
            case changes.Distilled() if not body.error:
                self.distilled = body.upto
                self.undistilled.difference_update(body.published)

    def _forget(self, change: Change, body: changes.Forgot, ledger: Ledger) -> None:
        seqs = [entry.seq for entry in ledger.by_ref(body.refs).values()]
        for session, count in body.sessions.items():
            seqs += ledger.seqs(session)[:count]
            earlier = self.forgotten_sessions.get(session, ())
            self.forgotten_sessions[session] = (*earlier, (change.key, change.time))
        self.forgettings[change.key] = frozenset(seqs)
        self._cancel_pending([ref for ref in body.refs if ref in self.all_notes], change.time)

    def _tie(self, change: Change, tie: changes.NoteTied) -> None:
        """Attach an agent's note to the session that wrote it, if the note has no session yet.

        What has already happened to that session then applies to the note: it goes to the inbox if
        the session is isolated, and is forgotten if the session was forgotten after it was written.
        """
        note = self.all_notes.get(tie.ref)
        if not note or note.written_in or note.actor != AGENT:
            return
        self.all_notes[note.ref] = replace(note, written_in=tie.session)
        if note.state == "active" and self._is_isolated(tie.session):
            self._set(note.ref, "proposed", change.time)
        for key, time in self.forgotten_sessions.get(tie.session, ()):
            if key in self.forgettings and note.time <= time:
                self.forgettings[key] |= {self.entries[note.ref].seq}

    def _add(self, change: Change, written: changes.NoteWritten, ledger: Ledger) -> None:
        found = ledger.by_ref([written.ref, *written.supersedes, *written.restates])
        if written.cited_in not in (None, ledger.workspace):  # here, those refs are other events
            found = {ref: entry for ref, entry in found.items() if entry.event.is_note}
        self.entries |= found
        self.restated[written.ref] = [found[ref].seq for ref in written.restates if ref in found]
        self.all_notes[written.ref] = Note(
            ref=written.ref,
            text=found[written.ref].event.text,
            name=written.name,
            kind=written.kind,
            scope=written.scope,
            authority=written.authority,
            domain=written.domain,
            time=change.time,
            states=((change.time, written.state),),
            valid_from=written.valid_from,
            valid_until=written.valid_until,
            citations=tuple(written.citations),
            supersedes=tuple(written.supersedes),
            actor=change.actor,
            reason=written.reason,
            cited_in=written.cited_in,
            written_in=written.written_in,
            worth=written.worth,
            when=occasion_of(found[written.ref].event),
            quote=written.quote,
            repeats=written.repeats,
            pinned=written.pinned,
            command=written.command,
        )
        keys = [(self.by_name, written.name), (self.by_text, found[written.ref].event.text)]
        for index, key in keys + [(self.by_superseded, ref) for ref in written.supersedes]:
            index[key] = (*index.get(key, ()), written.ref)
        if written.state not in ("proposed", "rejected"):
            self._replace(self.all_notes[written.ref])

    def _replace(self, new: Note) -> None:
        """Mark the notes that `new` supersedes as superseded, from the time that `new` starts.

        If `new` starts in the future, the old notes stay in force until then.
        """
        old = list(filter(None, map(self.all_notes.get, new.supersedes)))
        unborn = [note.ref for note in old if note.start > new.time and note.start >= new.start]
        self._cancel_pending(unborn, new.time)
        # What is still scheduled for the old note will end the new one instead.
        ends = {end for note in old for end in self.all_notes[note.ref].ends_after(new.start)}
        for end in sorted(ends):
            self._set(new.ref, "superseded", end)
        for note in old:
            self._set(note.ref, "superseded", new.time if note.ref in unborn else new.start)

    def _cancel_pending(self, refs: list[str], time: datetime) -> None:
        """Cancel the replacements that the notes in `refs` were scheduled to make after `time`.

        If a correction is ended before its start date, the note it would have replaced stays valid.
        """
        for note in filter(None, map(self.all_notes.get, refs)):
            if note.valid_from and note.valid_from > time:
                for old in map(self.all_notes.__getitem__, self._linked(note.ref)):
                    states = tuple(s for s in old.states if s != (note.valid_from, "superseded"))
                    self.all_notes[old.ref] = replace(old, states=states)

    def _bring_back(self, seqs: frozenset[int], time: datetime) -> None:
        """Make dated corrections supersede their older revisions again, once they are unforgotten.

        `seqs` holds the events whose forgetting has just been undone.
        """
        for note in [n for n in self.all_notes.values() if self.entries[n.ref].seq in seqs]:
            if note.valid_from and note.state == "active":
                for old in map(self.all_notes.__getitem__, self._linked(note.ref)):
                    if old.start < note.start and old.states[-1][1] == "active":
                        self._set(old.ref, "superseded", max(time, note.valid_from))

    def _set(self, ref: str, state: str, time: datetime) -> None:
        if note := self.all_notes.get(ref):
            # A note that becomes active again is still superseded by any correction that is
            # scheduled.
            ends = [(end, "superseded") for end in note.ends_after(time) if state == "active"]
            self.all_notes[ref] = replace(note, states=(*note.states, (time, state), *ends))


class WorkspaceStates:
    """Each workspace's state, kept up with its ledger."""

    def __init__(self) -> None:
        self._cache: dict[str, tuple[LedgerVersion, WorkspaceState]] = {}
        self._lock = threading.Lock()

    def current(self, ledger: Ledger) -> WorkspaceState:
        version = ledger.version()
        with self._lock:
            seen, state = self._cache.get(ledger.workspace, (LedgerVersion(), WorkspaceState()))
            if version.generation > seen.generation:
                seen, state = LedgerVersion(), WorkspaceState()
            if version.changes > seen.changes or version.links > seen.links:
                new = [c for c in ledger.changes(seen.changes, "") if c.seq < version.changes]
                lineage = state.lineage
                if version.links > seen.links:
                    lineage = Lineage(ledger.session_facts(with_parent=True).values())
                if new or lineage is not state.lineage:
                    state = state.after(new, lineage, ledger)
                self._cache[ledger.workspace] = version, state
            return state
