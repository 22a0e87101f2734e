"""Move a store, or one workspace of it, out to an export and in from one."""

import heapq
import logging
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from pathlib import Path

from tailrecall.governance import export_format, foreign, forgetting
from tailrecall.notes import names, syncing
from tailrecall.notes.note import USER_WORKSPACE
from tailrecall.sessions import place
from tailrecall.workspace import Workspace
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.files import replacing
from tailrecall_indexers.hashing import handle
from tailrecall_indexers.ledger import Change, Draft, Entry, Writer
from tailrecall_indexers.ledger.reading import event_counts

log = logging.getLogger("tailrecall")

_LINES_PER_COMMIT = 500


@dataclass
class Moved:
    """For an import, only what was new."""

    events: int = 0
    notes: int = 0
    changes: int = 0

    def count(self, item: Entry | Draft | Change) -> None:
        if isinstance(item, Change):
            self.changes += 1
        else:
            self.notes += item.event.is_note
            self.events += not item.event.is_note


def export(space: Workspace, path: Path, *, everything: bool) -> Moved:
    """User notes belong to no one workspace, so they go only with the whole store."""
    if path.resolve().is_relative_to(space.store.folder.resolve()):
        raise InputError(f"{path} is inside the store: export to somewhere else")
    moved = Moved()

    def items() -> Iterator[tuple[str, Change | Entry]]:
        for name in event_counts(space.store.database) if everything else [space.name]:
            notes = syncing.fresh(each := space.named(name)).all_notes.values()
            personal = {note.ref for note in notes if note.scope == "user" and not everything}
            changes = each.ledger.changes()  # first, so that every event they name is there
            both: list[Iterable[Change | Entry]] = [changes, each.ledger.follow()]
            for item in heapq.merge(*both, key=place):
                if not _is_about(item, personal):
                    moved.count(item)
                    yield name, item

    with replacing(path) as file:
        export_format.write(file, items())
    return moved


def import_(space: Workspace, path: Path, *, route: bool) -> Moved:
    """Without `route`, all goes to this workspace. A faulty file is refused whole."""
    if path.is_dir() or not export_format.is_export(path):
        return Moved(notes=foreign.import_notes(space, path))
    surveys, moved = _survey(path), Moved()
    if not route and len(surveys.keys() - {USER_WORKSPACE}) > 1:
        raise InputError(f"{path} holds several workspaces, so it cannot go into one")
    if space.store.database.shared and USER_WORKSPACE in surveys:
        del surveys[USER_WORKSPACE]
        log.warning("user notes were left out, since a team's store has none")
    intakes = {
        name: _Intake(space.named(name) if route or name == USER_WORKSPACE else space, each, moved)
        for name, each in surveys.items()
    }
    for name, lines in groupby(export_format.read(path), lambda line: line.workspace):
        while name in intakes and (batch := list(islice(lines, _LINES_PER_COMMIT))):
            with intakes[name].space.ledger.writing() as writer:
                for line in batch:
                    intakes[name].take(writer, line.item, f"{path}:{line.number}")
    for name, intake in intakes.items():
        forgetting.finish_purges(intake.space, surveys[name].purges)
    return moved


@dataclass
class _Survey:
    """What must be known of a workspace before its first line is taken."""

    notes: set[str] = field(default_factory=set)
    personal: set[str] = field(default_factory=set)
    forgotten_sessions: set[str] = field(default_factory=set)
    purges: list[str] = field(default_factory=list)


def _survey(path: Path) -> dict[str, _Survey]:
    surveys = defaultdict[str, _Survey](_Survey)
    for number, name, item in export_format.read(path):
        survey = surveys[name]
        if isinstance(item, Draft):
            if item.event.is_note and handle(item.event.session, item.event.id).startswith(
                str(item.ref)
            ):
                survey.notes.add(str(item.ref))
        elif item.kind == "note":
            if (ref := item.data["ref"]) not in survey.notes:
                raise InputError(f"{path}:{number}: no earlier line has the text of the note {ref}")
            survey.personal |= {ref} if item.data["scope"] == "user" else set()
        elif item.kind == "forget":
            survey.forgotten_sessions.update(item.data["sessions"])
            survey.purges += [item.key] if item.data["purged"] else []
    return surveys


class _Intake:
    """One workspace's lines, made fit for a store that has its own events and secrets."""

    def __init__(self, space: Workspace, survey: _Survey, moved: Moved) -> None:
        self.space, self._moved = space, moved
        self._left_out = survey.personal if space.store.database.shared else set()
        self._names: dict[str | None, str] = {}
        # A forgetting counts a session's events, and here the session has others too.
        self._merged = {s: list[str]() for s in survey.forgotten_sessions if space.ledger.seqs(s)}

    def take(self, writer: Writer, item: Draft | Change, where: str) -> None:
        if _is_about(item, self._left_out):
            return
        if isinstance(item, Change):
            new = writer.record(self._change(item))
        else:
            appended = writer.append([self._draft(item)])
            self._merged.get(item.event.session, []).extend(appended.refs)
            if appended.conflicts:
                log.warning("%s was left out: the store has another text under its id", where)
            new = bool(appended.new)
        if new:
            self._moved.count(item)

    def _draft(self, draft: Draft) -> Draft:
        event, redact = draft.event, self.space.store.redact
        text, target = redact(event.text), event.target and redact(event.target)
        kind, _, name = (event.target or "").partition(" ")
        if event.is_note and text != event.text and names.made_from(name, event.text):
            self._names[draft.ref] = names.slug(text)
            target = f"{kind} {names.slug(text)}"
        redacted = draft.redacted or text != event.text
        return draft._replace(event=replace(event, text=text, target=target), redacted=redacted)

    def _change(self, change: Change) -> Change:
        data = dict(change.data)
        if isinstance(data.get("reason"), str):
            data["reason"] = self.space.store.redact(data["reason"])
        if change.kind == "note":
            data["name"] = self._names.get(data["ref"], data["name"])
        elif change.kind == "forget":
            counts = data["sessions"].items()
            refs = [ref for name, count in counts for ref in self._merged.get(name, [])[:count]]
            data["refs"] = data["refs"] + refs
            data["sessions"] = {name: 0 if name in self._merged else n for name, n in counts}
        return replace(change, data=data)


def _is_about(item: Change | Entry | Draft, notes: Container[str]) -> bool:
    return (item.data.get("ref", "") if isinstance(item, Change) else item.ref) in notes
