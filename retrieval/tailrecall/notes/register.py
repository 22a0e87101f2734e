"""A workspace's notes, and what is forgotten, isolated or released: its own changes, folded."""

import threading
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime

from tailrecall.notes.note import Note
from tailrecall_indexers.ledger import Change, Entry, Heads, Ledger
from tailrecall_indexers.times import parse_time


@dataclass
class Register:
    """Never changed once it is handed out, so readers need no lock."""

    all_notes: dict[str, Note] = field(default_factory=dict)  # forgotten ones too, oldest first
    entries: dict[str, Entry] = field(default_factory=dict)  # of notes, and of what they replace
    restated: dict[str, list[int]] = field(default_factory=dict)  # events that a note stands for
    forgettings: dict[str, frozenset[int]] = field(default_factory=dict)  # by the change's key
    forgotten: frozenset[int] = frozenset()
    isolation: dict[str, bool] = field(default_factory=dict)  # sessions isolated, or published
    parents: dict[str, str] = field(default_factory=dict)  # of forks
    isolated: frozenset[str] = frozenset()  # forks of isolated sessions too
    verdicts: dict[str, bool] = field(default_factory=dict)  # on quarantined refs: released or not
    distilled: str | None = None  # the last event that distillation has seen
    version: int = 0  # how many changes are in it

    @property
    def notes(self) -> list[Note]:
        every = self.all_notes.values()
        return [note for note in every if self.entries[note.ref].seq not in self.forgotten]

    def holding(self, time: datetime) -> list[Note]:
        """A workspace's note masks a user note whose name it was given, given the authority."""
        valid = [note for note in self.notes if note.holds_at(time)]
        masks = {n.name: n for n in valid if n.scope == "workspace" and n.named}
        return [
            note
            for note in valid
            if note.scope == "workspace"
            or note.name not in masks
            or masks[note.name].trusted < note.trusted
        ]

    def without_user_notes(self) -> "Register":
        theirs = {self.entries[ref].seq for ref, n in self.all_notes.items() if n.scope == "user"}
        return replace(self, forgotten=self.forgotten | theirs) if theirs else self

    def lineage(self, session: str) -> list[str]:
        """The session, and those that it was forked from."""
        names = [session]
        while (parent := self.parents.get(names[-1])) and parent not in names:
            names.append(parent)
        return names

    def chain(self, note: Note) -> list[Note]:
        """All revisions that are linked to this one, oldest first."""
        refs, size = {note.ref}, 0
        while size < (size := len(refs)):
            for each in self.all_notes.values():
                if not refs.isdisjoint(links := {each.ref, *each.supersedes}):
                    refs |= links
        return [each for each in self.notes if each.ref in refs]

    def outdated(self, time: datetime) -> set[int]:
        """The notes that do not hold at that time, and the events that notes have replaced."""
        holding = {note.ref for note in self.holding(time)}
        seqs = {self.entries[ref].seq for ref in self.all_notes if ref not in holding}
        visible = {note.ref for note in self.notes}
        for note in self.all_notes.values():
            if note.state_at(time) not in (None, "proposed", "rejected"):
                seqs.update(self.restated[note.ref])
                if note.ref not in visible:
                    continue
                replaced = (ref for ref in note.supersedes if ref not in self.all_notes)
                seqs.update(self.entries[ref].seq for ref in replaced if ref in self.entries)
        return seqs

    def after(self, changes: list[Change], ledger: Ledger) -> "Register":
        new = Register(**{name: copy(value) for name, value in vars(self).items()})
        new.version += len(changes)
        for change in changes:
            new._apply(change, ledger)
        if new.forgettings.keys() != self.forgettings.keys():
            new.forgotten = frozenset().union(*new.forgettings.values())
        if new.isolation:
            new.isolated = frozenset(filter(new._is_isolated, {*new.isolation, *new.parents}))
        return new

    def _is_isolated(self, session: str) -> bool:
        decided = (self.isolation[name] for name in self.lineage(session) if name in self.isolation)
        return next(decided, False)

    def _apply(self, change: Change, ledger: Ledger) -> None:
        data = change.data
        if change.kind == "note":
            self._add(change, ledger)
        elif change.kind == "note state":
            self._set(data["ref"], data["state"], change.time)
        elif change.kind == "forget":
            seqs = [entry.seq for entry in ledger.by_ref(data["refs"]).values()]
            for session, count in data["sessions"].items():
                seqs += ledger.seqs(session)[:count]
            self.forgettings[change.key] = frozenset(seqs)
        elif change.kind == "undo":
            self.forgettings.pop(data["forget"], None)
        elif change.kind in ("isolate", "publish"):
            self.isolation[data["session"]] = change.kind == "isolate"
        elif change.kind == "fork":
            self.parents[change.session] = data["parent"]
        elif change.kind == "verdict":
            self.verdicts[data["ref"]] = data["released"]
        elif change.kind == "distillation" and not data["error"]:
            self.distilled = data["upto"]

    def _add(self, change: Change, ledger: Ledger) -> None:
        data = change.data
        found = ledger.by_ref([data["ref"], *data["supersedes"], *data["restates"]])
        if data["cited_in"] not in (None, ledger.workspace):  # here, those refs are other events
            found = {ref: entry for ref, entry in found.items() if entry.event.is_note}
        self.entries |= found
        self.restated[data["ref"]] = [found[ref].seq for ref in data["restates"] if ref in found]
        self.all_notes[data["ref"]] = Note(
            **{
                name: data[name] for name in ("ref", "name", "kind", "scope", "authority", "domain")
            },
            text=found[data["ref"]].event.text,
            time=change.time,
            states=((change.time, data["state"]),),
            valid_from=data["valid_from"] and parse_time(data["valid_from"]),
            valid_until=data["valid_until"] and parse_time(data["valid_until"]),
            citations=tuple(data["citations"]),
            supersedes=tuple(data["supersedes"]),
            actor=change.actor,
            reason=data["reason"],
            cited_in=data["cited_in"],
        )
        if data["state"] not in ("proposed", "rejected"):
            # A correction that starts later leaves the old note standing until then.
            since = max(change.time, self.all_notes[data["ref"]].valid_from or change.time)
            for ref in data["supersedes"]:
                self._set(ref, "superseded", since)

    def _set(self, ref: str, state: str, time: datetime) -> None:
        if note := self.all_notes.get(ref):
            self.all_notes[ref] = replace(note, states=(*note.states, (time, state)))


class Registers:
    def __init__(self) -> None:
        self._cache: dict[str, tuple[Heads, Register]] = {}
        self._lock = threading.Lock()
        self.synced: dict[object, object] = {}  # how each workspace's files stood when last read

    def current(self, ledger: Ledger) -> Register:
        heads = ledger.heads()
        with self._lock:
            seen, register = self._cache.get(ledger.workspace, (Heads(), Register()))
            if heads.generation > seen.generation:
                seen, register = Heads(), Register()
            if heads.changes > seen.changes:
                new = [c for c in ledger.standing_changes(seen.changes) if c.seq < heads.changes]
                register = register.after(new, ledger) if new else register
                self._cache[ledger.workspace] = heads, register
            return register
