"""Export and import a store, or one workspace of it."""

import heapq
import logging
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path

from tailrecall.governance import export_format, foreign, forgetting
from tailrecall.governance.cleaning import cleaned_change, cleaned_event
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.note_names import name_in
from tailrecall.state.workspace import Workspace
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall_indexers.core import InputError, replacing, short_id
from tailrecall_indexers.intake import Store, sanitise_facts
from tailrecall_indexers.ledger import (
    Change,
    Draft,
    Entry,
    SessionFacts,
    Writer,
    changes,
    event_counts,
    in_order,
)
from tailrecall_indexers.text import Redactor

log = logging.getLogger("tailrecall")

_LINES_PER_COMMIT = 500


@dataclass
class TransferCounts:
    """How much was exported or imported.

    An import counts only what was new. For an export, `hidden` counts the forgotten or isolated
    events whose text is in the file.
    """

    events: int = 0
    notes: int = 0
    changes: int = 0
    hidden: int = field(default=0, compare=False)

    def count(self, item: Entry | Draft | Change) -> None:
        if isinstance(item, Change):
            self.changes += 1
        else:
            self.notes += item.event.is_note
            self.events += not item.event.is_note


def export(space: Workspace, sync: NoteSync, path: Path, *, everything: bool) -> TransferCounts:
    """Write an export. User notes belong to no workspace, so only a whole store's includes them.

    With `everything` the whole store is exported, and otherwise only this workspace.
    """
    if path.resolve().is_relative_to(sync.store.resolve()):
        raise InputError(f"{path} is inside the store: export to somewhere else")
    moved = TransferCounts()

    def items() -> Iterator[tuple[str, Change | Entry, SessionFacts | None]]:
        for name in event_counts(space.database) if everything else [space.name]:
            state = sync.fresh(workspace := space.named(name))
            notes = state.all_notes.values()
            personal = {note.ref for note in notes if note.scope == "user"}
            # Read the changes first, so that every event that they name is exported too.
            recorded = workspace.ledger.changes()
            facts = workspace.ledger.session_facts()
            both: list[Iterable[Change | Entry]] = [recorded, workspace.ledger.follow()]
            for item in heapq.merge(*both, key=in_order):
                is_copy = name != USER_WORKSPACE and _is_about(item, personal)
                if not is_copy:
                    moved.count(item)
                    moved.hidden += isinstance(item, Entry) and _is_hidden(item, state)
                if everything or not is_copy:
                    session = item.event.session if isinstance(item, Entry) else ""
                    yield name, item, facts.pop(session, None)

    with replacing(path) as file:
        export_format.write(file, items())
    return moved


def _is_hidden(entry: Entry, state: WorkspaceState) -> bool:
    is_private = entry.seq in state.forgotten or entry.event.session in state.isolated
    return is_private and not entry.purged


def import_(
    space: Workspace, store: Store, sync: NoteSync, path: Path, *, route: bool
) -> TransferCounts:
    """Import a file. A file with any fault is refused as a whole.

    With `route`, each line goes to the workspace that it names, and otherwise to this workspace.
    """
    if path.is_dir() or not export_format.is_export(path):
        return TransferCounts(notes=foreign.import_notes(space, sync, path))
    surveys, moved = _survey(path), TransferCounts()
    if not route and len(surveys.keys() - {USER_WORKSPACE}) > 1:
        raise InputError(f"{path} holds several workspaces, so it cannot go into one")
    if space.shared and USER_WORKSPACE in surveys:
        del surveys[USER_WORKSPACE]
        log.warning("user notes were left out, since a team's store has none")
    importers = {
        name: Importer(
            space.named(name) if route or name == USER_WORKSPACE else space,
            store.redact,
            survey,
            moved,
        )
        for name, survey in surveys.items()
    }
    for name, lines in groupby(export_format.read(path), lambda line: line.workspace):
        while name in importers and (batch := list(islice(lines, _LINES_PER_COMMIT))):
            with importers[name].space.ledger.writing() as writer:
                for line in batch:
                    importers[name].take(writer, line.item, f"{path}:{line.number}")
    for name, importer in importers.items():
        forgetting.Forgetter(importer.space, store, sync).finish_purges(surveys[name].purges)
    return moved


@dataclass
class Survey:
    """What the importer needs to know about a workspace before it imports the first line."""

    notes: set[str] = field(default_factory=set)
    personal: set[str] = field(default_factory=set)
    forgotten_sessions: set[str] = field(default_factory=set)
    purges: list[str] = field(default_factory=list)

    def note(self, change: Change) -> None:
        if isinstance(change.body, changes.Forgot):
            self.forgotten_sessions.update(change.body.sessions)
            self.purges += [change.key] if change.body.purged else []


def _survey(path: Path) -> dict[str, Survey]:
    surveys = defaultdict[str, Survey](Survey)
    for number, name, item in export_format.read(path):
        survey = surveys[name]
        if isinstance(item, Draft):
            event = item.event
            if event.is_note and short_id(event.session, event.id).startswith(str(item.ref)):
                survey.notes.add(str(item.ref))
        elif isinstance(item, SessionFacts):
            continue
        elif isinstance(item.body, changes.NoteWritten):
            if (ref := item.body.ref) not in survey.notes:
                raise InputError(f"{path}:{number}: no earlier line has the text of the note {ref}")
            survey.personal |= {ref} if item.body.scope == "user" else set()
        else:
            survey.note(item)
    return surveys


def _warn(where: str) -> None:
    log.warning("%s was left out: the store has another text under its id", where)


class Importer:
    """Imports one workspace's lines into a store that has its own events and redaction rules."""

    def __init__(
        self,
        space: Workspace,
        redact: Redactor,
        survey: Survey,
        moved: TransferCounts,
        on_conflict: Callable[[str], None] = _warn,
    ) -> None:
        self._on_conflict = on_conflict
        self.space, self._redact, self._moved = space, redact, moved
        self._left_out = survey.personal if space.shared else set()
        self._copies = survey.personal if space.name != USER_WORKSPACE else set()
        self._names: dict[str, str] = {}
        # A forgetting covers a session's first so many events. If this store already has events of
        # that session, the count would cover the wrong ones, so their refs are used instead.
        self._merged = {s: list[str]() for s in survey.forgotten_sessions if space.ledger.seqs(s)}

    def take(self, writer: Writer, item: Draft | Change | SessionFacts, where: str) -> None:
        if isinstance(item, SessionFacts):
            writer.describe(sanitise_facts(item, self._redact))
            return
        if _is_about(item, self._left_out):
            return
        if isinstance(item, Change):
            new = writer.record(self._change(item))
        else:
            appended = writer.append([self._draft(item)])
            self._merged.get(item.event.session, []).extend(appended.refs)
            if appended.conflicts:
                self._on_conflict(where)
            new = bool(appended.new)
        if new and not _is_about(item, self._copies):
            self._moved.count(item)

    def _draft(self, draft: Draft) -> Draft:
        event = cleaned_event(draft.event, self._redact)
        if draft.ref and event.is_note and event.target != draft.event.target:
            self._names[draft.ref] = name_in(event.target)
        return draft._replace(
            event=event, redacted=draft.redacted or event.text != draft.event.text
        )

    def _change(self, change: Change) -> Change:
        body, change = change.body, cleaned_change(change, self._redact, self._names)
        if isinstance(body, changes.Forgot):
            counts = body.sessions.items()
            refs = [ref for name, count in counts for ref in self._merged.get(name, [])[:count]]
            sessions = {name: 0 if name in self._merged else count for name, count in counts}
            return change.edited(refs=body.refs + refs, sessions=sessions)
        return change


def _is_about(item: Change | Entry | Draft, notes: Container[str]) -> bool:
    return getattr(item.body if isinstance(item, Change) else item, "ref", "") in notes
