"""Forget: preview, hide, undo, or purge."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from tailrecall.governance import purging
from tailrecall.notes import syncing, writing
from tailrecall.notes.note import USER_WORKSPACE
from tailrecall.workspace import Workspace, tidy_ref
from tailrecall_indexers.errors import ConflictError, InputError, NotFoundError
from tailrecall_indexers.events import storable
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.ledger.reading import workspaces_with

_SAMPLES = 5
_TELLING_CHARS = 12
_PARALLEL_EVENTS = 200  # how far a result can be from its call


@dataclass(frozen=True)
class Forgetting:
    """What goes, or would go. `undo` names it for `Memory.unforget`, once it is applied."""

    events: int
    notes: int
    samples: dict[str, str]  # the opening of a few, by ref
    receipts: list[str]  # outstanding ones that point to it
    mentions: list[str]  # other events that hold the same text, and stay
    applied: bool = False
    purged: bool = False
    undo: str | None = None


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


def forget(space: Workspace, request: Request) -> Forgetting:
    if [bool(request.ref), bool(request.session), request.workspace].count(True) != 1:
        raise InputError("name one thing to forget: a ref, a session or the whole workspace")
    with syncing.changing(space):
        choice = _choose(space, request)
        preview = _preview(space, choice, request)
        if not request.apply:
            return preview
        if preview.receipts and not request.override:
            raise ConflictError(
                f"{len(preview.receipts)} outstanding receipts point to this, such as "
                f"{preview.receipts[0]}: restore them first, or override"
            )
        data = {"refs": choice.refs, "sessions": choice.sessions, "reason": request.reason}
        change = space.change("forget", **data, purged=request.purge)
        everywhere = _user_notes(space, choice.refs)
        owner = writing.home(space, "user" if everywhere else "workspace")
        with space.ledger.writing() as writer:
            writer.record(change)
        if everywhere:
            shared = replace(change, data=change.data | {"refs": everywhere, "sessions": {}})
            with owner.ledger.writing() as writer:
                writer.record(shared)
        if request.purge:
            _erase(space, choice.seqs, everywhere)
    if request.purge:
        space.store.database.reclaim()
    undo = None if request.purge else change.key
    return replace(preview, applied=True, purged=request.purge, undo=undo)


def unforget(space: Workspace, undo: str) -> None:
    with syncing.changing(space):
        forgotten = space.ledger.change(undo := tidy_ref(undo))
        if forgotten is None or undo not in space.register().forgettings:
            raise NotFoundError(f"there is no forgetting {undo!r:.40} to undo")
        if forgotten.data["purged"]:
            raise ConflictError("that was a purge, which cannot be undone")
        _check_names(space, undo)
        change = space.change("undo", forget=undo)
        for each in (space.named(USER_WORKSPACE), space):
            if each.ledger.change(undo):
                with each.ledger.writing() as writer:
                    writer.record(change)


def _check_names(space: Workspace, undo: str) -> None:
    register = space.register()
    taken = {(n.scope, n.name): n.ref for n in register.notes if n.state == "active"}
    for ref, note in register.all_notes.items():
        returns = note.state == "active" and register.entries[ref].seq in register.forgettings[undo]
        if returns and (other := taken.get((note.scope, note.name))):
            raise ConflictError(
                f"the note {other} has since taken the name of {ref}: close it first"
            )


def _choose(space: Workspace, request: Request) -> _Choice:
    """A ref takes along its exact copies and its result, and events the notes that rest on them."""
    choice, register, ledger = _Choice(), space.register(), space.ledger
    if request.ref:
        entry = _named(space, request.ref, hidden_too=request.purge)
        choice.add(copies := ledger.copies(entry) if entry.event.text else [entry])
        choice.add(result for each in copies if (result := _result_of(space, each)))
        stood_for = [seq for ref in choice.refs for seq in register.restated.get(ref, [])]
        choice.add(ledger.by_seq(stood_for).values())
    else:
        names = [request.session] if request.session else [s.session for s in ledger.sessions()]
        for name in map(storable, names):
            seqs = ledger.seqs(name)
            choice.sessions[name] = len(seqs)
            choice.seqs.update(seqs)
    for note in register.all_notes.values():
        here = note.citations if note.cited_in in (None, space.name) else ()
        cited = {entry.seq for entry in ledger.by_ref(here).values()}
        whole = request.workspace and note.scope == "workspace"
        if whole or (cited and cited <= choice.seqs and not request.workspace):
            choice.add([register.entries[note.ref]])
    if not choice.seqs:
        what = f"session {request.session!r:.60}" if request.session else "events"
        raise NotFoundError(f"no {what} in the workspace {space.name}")
    return choice


def _named(space: Workspace, ref: str, *, hidden_too: bool) -> Entry:
    if hidden_too and (entry := space.ledger.by_ref([tidy_ref(ref)]).get(tidy_ref(ref))):
        return entry
    with suppress(NotFoundError):
        ref = writing.find(space, ref).ref
    return space.entry(ref)


def _result_of(space: Workspace, call: Entry) -> Entry | None:
    """A result repeats its call's target."""
    event = call.event
    if not (event.is_call and event.target):
        return None
    later = islice(space.ledger.follow(call.seq + 1, event.session), _PARALLEL_EVENTS)
    wanted = "tool", event.tool, event.target
    return next((e for e in later if (e.event.role, e.event.tool, e.event.target) == wanted), None)


def _preview(space: Workspace, choice: _Choice, request: Request) -> Forgetting:
    register = space.register()
    notes = sum(register.entries[ref].seq in choice.seqs for ref in register.all_notes)
    samples = space.ledger.by_seq(sorted(choice.seqs)[:_SAMPLES]).values()
    text = next((e.event.text for e in samples if e.ref == tidy_ref(request.ref or "")), "")
    others = space.ledger.follow() if len(text) >= _TELLING_CHARS else ()
    return Forgetting(
        len(choice.seqs) - notes,
        notes,
        {each.ref: each.event.text[:160] for each in samples if each.seq not in register.forgotten},
        _receipts(space, choice.seqs),
        [e.ref for e in others if text in e.event.text and e.seq not in choice.seqs],
    )


def _receipts(space: Workspace, seqs: set[int]) -> list[str]:
    refs: set[str] = set()
    changes = space.ledger.changes_of_kind("cooled", "fork")
    for name in {c.session for c in changes} if any(c.kind == "cooled" for c in changes) else ():
        with space.sessions.current(space.ledger, name) as session:
            refs.update(item.ref for seq, item in session.cooled.items() if seq in seqs)
    return sorted(refs)


def _erase(space: Workspace, seqs: set[int], user_notes: list[str]) -> None:
    doomed = {space.name: seqs}
    for ref in user_notes:
        for name in workspaces_with(space.store.database, ref):
            copy = space.named(name).ledger.by_ref([ref])[ref]
            doomed.setdefault(name, set()).add(copy.seq)
    for name, some in doomed.items():
        purging.erase(space.named(name), sorted(some))


def finish_purges(space: Workspace, keys: Iterable[str]) -> None:
    """Carry out purges that were made in another store, and have arrived here."""
    with syncing.changing(space):
        seqs = {seq for key in keys for seq in space.register().forgettings.get(key, ())}
        left = [entry for entry in space.ledger.by_seq(sorted(seqs)).values() if entry.event.text]
        if not left:
            return
        _erase(space, {entry.seq for entry in left}, _user_notes(space, [e.ref for e in left]))
    space.store.database.reclaim()


def _user_notes(space: Workspace, refs: list[str]) -> list[str]:
    notes = space.register().all_notes
    return [ref for ref in refs if ref in notes and notes[ref].scope == "user"]
