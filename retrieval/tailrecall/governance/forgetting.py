"""Forget: preview, hide, undo, or purge."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from tailrecall.base.checks import tidy_ref
from tailrecall.governance import purging
from tailrecall.notes import writing
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.workspace import Workspace
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall_indexers.core import ConflictError, InputError, NotFoundError, storable
from tailrecall_indexers.intake import Store
from tailrecall_indexers.ledger import (
    OPEN_CALLS,
    Entry,
    changes,
    workspaces_of_session,
    workspaces_with,
)

_SAMPLES = 5
_MIN_MENTION_CHARS = 12


@dataclass(frozen=True)
class Forgetting:
    """What was forgotten, or in a preview what would be.

    Once the forgetting is applied, `undo` is the key to pass to `Memory.unforget`.
    """

    events: int
    notes: int
    samples: dict[str, str]  # the start of a few of the texts, by ref
    receipts: list[str]  # the outstanding receipts that point to the forgotten events
    mentions: list[str]  # other events that hold the same text, and stay
    applied: bool = False
    purged: bool = False
    undo: str | None = None
    revisions: list[str] = field(default_factory=list)  # other revisions of its notes, which stay
    forked_from: str | None = None  # the session that holds the turns that this one began with
    sessions: dict[str, int] = field(default_factory=dict)  # how many events go from each


@dataclass
class _Choice:
    refs: list[str] = field(default_factory=list)
    sessions: dict[str, int] = field(default_factory=dict)  # with how many events each has now
    seqs: set[int] = field(default_factory=set)

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.seq not in self.seqs:
                self.refs.append(entry.ref)
                self.seqs.add(entry.seq)


@dataclass(frozen=True)
class Request:
    ref: str | None
    session: str | None
    workspace: bool
    apply: bool
    purge: bool
    override: bool
    reason: str


@dataclass(frozen=True)
class Forgetter:
    space: Workspace
    store: Store
    sync: NoteSync

    def forget(self, request: Request) -> Forgetting:
        space = self.space
        if [bool(request.ref), bool(request.session), request.workspace].count(True) != 1:
            raise InputError("name one thing to forget: a ref, a session or the whole workspace")
        with self.sync.changing(space):
            choice = _choose(space, request)
            preview = _preview(space, choice, request)
            if not request.apply:
                return preview
            if not request.purge and (earlier := _same_before(space, choice)):
                return replace(preview, applied=True, undo=earlier)
            if not request.override:
                refuse_if_any(preview.receipts)
            reason = writing.fit_reason(request.reason, self.store.redact)
            change = space.change(
                changes.Forgot(
                    refs=choice.refs, sessions=choice.sessions, reason=reason, purged=request.purge
                )
            )
            everywhere = _user_notes(space, choice.refs)
            owner = writing.home(space, "user" if everywhere else "workspace")
            with space.ledger.writing() as writer:
                writer.record(change)
            if everywhere:
                with owner.ledger.writing() as writer:
                    writer.record(change.edited(refs=everywhere, sessions={}))
            if request.purge:
                self._erase(choice.seqs, everywhere)
        if request.purge:
            purging.reclaim(self.store)
        undo = None if request.purge else change.key
        return replace(preview, applied=True, purged=request.purge, undo=undo)

    def unforget(self, undo: str) -> None:
        space = self.space
        with self.sync.changing(space):
            found = space.ledger.change(undo := tidy_ref(undo))
            if found is None or undo not in space.state().forgettings:
                raise NotFoundError(f"there is no forgetting {undo!r:.40} to undo")
            if isinstance(found.body, changes.Forgot) and found.body.purged:
                raise ConflictError("that was a purge, which cannot be undone")
            _check_names(space, undo)
            change = space.change(changes.ForgettingUndone(forget=undo))
            for workspace in (space.named(USER_WORKSPACE), space):
                if workspace.ledger.change(undo):
                    with workspace.ledger.writing() as writer:
                        writer.record(change)

    def finish_all_purges(self) -> None:
        self.finish_purges(c.key for c, body in self.space.ledger.forgettings() if body.purged)

    def finish_purges(self, keys: Iterable[str]) -> None:
        """Erase any text that these purges cover and that is still stored.

        That happens if a purge was made in another store, or if a note was tied to it afterwards.
        """
        space = self.space
        with self.sync.changing(space):
            seqs = {seq for key in keys for seq in space.state().forgettings.get(key, ())}
            left = [
                entry for entry in space.ledger.by_seq(sorted(seqs)).values() if entry.event.text
            ]
            if not left:
                return
            self._erase({entry.seq for entry in left}, _user_notes(space, [e.ref for e in left]))
        purging.reclaim(self.store)

    def _erase(self, seqs: set[int], user_notes: list[str]) -> None:
        """Erase the events from this workspace, and their copies from the other workspaces.

        A user note is copied into every workspace, and a session that was moved leaves a hidden
        copy in the workspace that it came from.
        """
        by_workspace = {self.space.name: seqs} | _left_elsewhere(self.space, seqs)
        for ref in user_notes:
            for name in workspaces_with(self.space.database, ref):
                copy = self.space.named(name).ledger.by_ref([ref])[ref]
                by_workspace.setdefault(name, set()).add(copy.seq)
        for name, some in by_workspace.items():
            purging.erase(self.space.named(name), self.store, self.sync, sorted(some))


def _left_elsewhere(space: Workspace, seqs: set[int]) -> dict[str, set[int]]:
    found = defaultdict[str, set[int]](set)
    entries = space.ledger.by_seq(sorted(seqs)).values()
    for session in {entry.event.session for entry in entries if not entry.event.is_note}:
        refs = [entry.ref for entry in entries if entry.event.session == session]
        for name in {*workspaces_of_session(space.database, session)} - {space.name}:
            other = space.named(name)
            refiled = other.state().forgettings.get(f"{changes.Refiled.KIND} {session}", ())
            found[name] |= {e.seq for e in other.ledger.by_ref(refs).values() if e.seq in refiled}
    return {name: some for name, some in found.items() if some}


def _same_before(space: Workspace, choice: _Choice) -> str | None:
    """Return the key of an earlier, undoable forgetting of exactly these events, or None.

    A repeated request reuses that key, so that a single undo makes the events visible again.
    """
    hidden = space.state().forgettings
    undoable = (change.key for change, body in space.ledger.forgettings() if not body.purged)
    return next((key for key in undoable if hidden.get(key) == frozenset(choice.seqs)), None)


def restorable(space: Workspace, undo: str) -> frozenset[int]:
    """Return the sequence numbers of the events that no other forgetting hides as well."""
    forgettings, change = space.state().forgettings, space.ledger.change(undo)
    if not (change and isinstance(change.body, changes.Forgot)) or change.body.purged:
        return frozenset()
    others = (seqs for key, seqs in forgettings.items() if key != undo)
    own = forgettings.get(undo, frozenset())
    return own.difference(*others)


def _check_names(space: Workspace, undo: str) -> None:
    state = space.state()
    taken = {(held.scope, held.name): held.ref for held in state.notes if held.state == "active"}
    for ref, note in state.all_notes.items():
        returns = note.state == "active" and state.entries[ref].seq in state.forgettings[undo]
        other = taken.get((note.scope, note.name))
        # A correction that has yet to start shares its name with the note that it will replace.
        own = [revision.ref for revision in state.standing(note)] if note.is_scheduled else []
        if returns and other and other not in own:
            raise ConflictError(
                f"the note {other} has since taken the name of {ref}: close it first"
            )


def _choose(space: Workspace, request: Request) -> _Choice:
    """Choose the events and notes that the request forgets.

    An event is forgotten with its copies and its result, and a session with its subagents. A note
    is forgotten too if all the events that it cites are, or if the agent of a forgotten session
    wrote it.
    """
    choice, state, ledger = _Choice(), space.state(), space.ledger
    if request.ref:
        entry = _named(space, request.ref, hidden_too=request.purge)
        choice.add(copies := ledger.copies(entry) if entry.event.text else [entry])
        choice.add(result for entry in copies if (result := _result_of(space, entry)))
        stood_for = [seq for ref in choice.refs for seq in state.restated.get(ref, [])]
        choice.add(ledger.by_seq(stood_for).values())
    else:
        names = [request.session] if request.session else [s.session for s in ledger.sessions()]
        for name in state.lineage.with_subagents(map(storable, names)):
            seqs = ledger.seqs(name)
            choice.sessions[name] = len(seqs)
            choice.seqs.update(seqs)
        if request.session:
            choice.add(_copies_in_forks(space, list(choice.sessions)))
    for note in state.all_notes.values():
        is_from_here = note.is_from(space.name)
        cited = {e.seq for e in ledger.by_ref(note.citations if is_from_here else ()).values()}
        is_own = is_from_here and note.written_in in choice.sessions
        follows = is_own or (cited and cited <= choice.seqs)
        whole = request.workspace and note.scope == "workspace"
        if whole or (follows and not request.workspace):
            choice.add([state.entries[note.ref]])
    if not choice.seqs:
        what = f"session {request.session!r:.60}" if request.session else "events"
        raise NotFoundError(f"no {what} in the workspace {space.name}")
    return choice


def _copies_in_forks(space: Workspace, sessions: list[str]) -> Iterator[Entry]:
    """Yield the events at the start of each fork that are copies of these sessions' events.

    A fork has such copies if the host sent its whole conversation, or if its log was read before
    its parent's.
    """
    lineage, ledger = space.state().lineage, space.ledger
    forks = [
        child
        for child in lineage.children
        if {*lineage.ancestors(child)} & {*sessions} and child not in sessions
    ]
    texts = {e.hash for name in sessions if forks for e in ledger.follow(session=name)}
    for name in forks:
        yield from takewhile(lambda entry: entry.hash in texts, ledger.follow(session=name))


def _named(space: Workspace, ref: str, *, hidden_too: bool) -> Entry:
    if hidden_too and (entry := space.ledger.by_ref([tidy_ref(ref)]).get(tidy_ref(ref))):
        return entry
    with suppress(NotFoundError):
        ref = writing.find(space, ref).ref
    return space.entry(ref)


def _result_of(space: Workspace, call: Entry) -> Entry | None:
    """Find a call's result, which is forgotten with the call because it repeats its target."""
    event = call.event
    if not (event.is_call and event.target):
        return None
    later = islice(space.ledger.follow(call.seq + 1, event.session), OPEN_CALLS)
    return next((entry for entry in later if entry.event.result_of == event.id), None)


def _preview(space: Workspace, choice: _Choice, request: Request) -> Forgetting:
    state = space.state()
    going = choice.seqs if request.purge else choice.seqs - state.forgotten
    notes = sum(state.entries[ref].seq in going for ref in state.all_notes)
    samples = space.ledger.by_seq(sorted(going)[:_SAMPLES]).values()
    text = _named(space, request.ref, hidden_too=request.purge).event.text if request.ref else ""
    others = space.ledger.follow() if len(text) >= _MIN_MENTION_CHARS else ()
    unmentioned = choice.seqs if request.purge else choice.seqs | state.forgotten
    forked_from = state.lineage.ancestors(storable(request.session or ""), forks_only=True)[1:]
    visible = [entry for entry in samples if entry.seq not in state.forgotten]
    return Forgetting(
        len(going) - notes,
        notes,
        {entry.ref: entry.event.text[:160] for entry in visible},
        receipts_for(space, choice.seqs),
        [e.ref for e in others if text in e.event.text and e.seq not in unmentioned],
        revisions=_other_revisions(state, choice.seqs),
        forked_from=next(iter(forked_from), None),
        sessions=_by_session(space, choice, going),
    )


def _by_session(space: Workspace, choice: _Choice, going: set[int]) -> dict[str, int]:
    counts = Counter({n: len(going.intersection(space.ledger.seqs(n))) for n in choice.sessions})
    single = (entry for entry in space.ledger.by_ref(choice.refs).values() if entry.seq in going)
    counts.update(entry.event.session for entry in single if not entry.event.is_note)
    return dict(+counts)


def _other_revisions(state: WorkspaceState, seqs: set[int]) -> list[str]:
    going = [note for ref, note in state.all_notes.items() if state.entries[ref].seq in seqs]
    linked = (revision.ref for note in going for revision in state.chain(note))
    return [ref for ref in dict.fromkeys(linked) if state.entries[ref].seq not in seqs]


def refuse_if_any(receipts: list[str]) -> None:
    if receipts:
        raise ConflictError(
            f"{len(receipts)} outstanding receipts point to this, such as {receipts[0]}: "
            "restore them first, or override"
        )


def receipts_for(space: Workspace, seqs: set[int]) -> list[str]:
    refs: set[str] = set()
    cooled = {change.session for change in space.ledger.changes_of_kind(changes.Cooled)}
    lineage = space.state().lineage
    forks = {
        child for child in lineage.children if cooled & {*lineage.ancestors(child, forks_only=True)}
    }
    for name in cooled | forks:
        with space.live_session(name) as session:
            refs.update(item.ref for seq, item in session.cooled.items() if seq in seqs)
    return sorted(refs)


def _user_notes(space: Workspace, refs: list[str]) -> list[str]:
    notes = space.state().all_notes
    return [ref for ref in refs if ref in notes and notes[ref].scope == "user"]
