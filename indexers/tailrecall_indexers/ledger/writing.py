"""Append to one workspace within one transaction."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import sqlalchemy as sql

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.core.events import READING, Event
from tailrecall_indexers.core.hashing import content_hash, short_id
from tailrecall_indexers.core.times import now, to_micros
from tailrecall_indexers.ledger import compression
from tailrecall_indexers.ledger.agreement import agree
from tailrecall_indexers.ledger.changes import Forked
from tailrecall_indexers.ledger.linking import Linker
from tailrecall_indexers.ledger.rows import (
    Change,
    Draft,
    Entry,
    LedgerVersion,
    SessionFacts,
    change_from_row,
    entry_from_row,
)
from tailrecall_indexers.ledger.schema import changes, events, sessions, workspaces
from tailrecall_indexers.ledger.sessions import SessionTable
from tailrecall_indexers.text.operations import Files

T = TypeVar("T")

_FEW_SESSIONS = 50
REF_CHARS = 8  # a key whose short ref is taken gets the whole handle instead

_WORKSPACE: sql.BindParameter[Any] = sql.bindparam("workspace")
HEADS = sql.select(*(workspaces.c[name] for name in LedgerVersion._fields)).where(
    workspaces.c.name == _WORKSPACE
)
_HOLDERS = sql.select(events.c.ref, events.c.session, events.c.id, events.c.hash).where(
    events.c.ref.in_(sql.bindparam("refs", expanding=True)),
    events.c.workspace + 0 == _WORKSPACE,  # the sum keeps SQLite on the index of refs
)
_KNOWN_KEY = sql.select(changes.c.seq).where(
    changes.c.workspace == _WORKSPACE, changes.c.key == sql.bindparam("key")
)
# This is raw SQL because both engines accept it, while SQLAlchemy needs a construct for each.
_NEW_WORKSPACE = sql.text(
    "INSERT INTO workspaces (name, events, changes, generation) VALUES (:name, 0, 0, 0)"
    " ON CONFLICT DO NOTHING"
)
_SET_HEADS = workspaces.update().where(workspaces.c.id == _WORKSPACE)


@dataclass
class Appended:
    refs: list[str] = field(default_factory=list)  # one for each draft, new or not
    new: int = 0
    conflicts: list[int] = field(default_factory=list)  # drafts whose key holds another text


class Writer:
    def __init__(self, connection: sql.Connection, workspace: str) -> None:
        self.connection = connection
        query = HEADS.add_columns(workspaces.c.merged_into).with_for_update()
        find = query, {"workspace": workspace}
        if (row := connection.execute(*find).first()) is None:
            connection.execute(_NEW_WORKSPACE, {"name": workspace})
            row = connection.execute(*find).one()
        *version, merged_into = row
        if merged_into:
            raise StoreError(f"{workspace} has been merged into {merged_into}: open it again")
        self.version = LedgerVersion(*version)
        self._sessions = SessionTable(connection, self.version.id)

    def append(self, drafts: Sequence[Draft]) -> Appended:
        """Add the events whose keys are new. The first text under a key is the one that stays."""
        handles = [short_id(draft.event.session, draft.event.id) for draft in drafts]
        holders = self._holders([full[:REF_CHARS] for full in handles])
        appended, rows, recorded = Appended(), list[dict[str, Any]](), to_micros(now())
        new: list[Event] = []
        for position, (draft, full) in enumerate(zip(drafts, handles, strict=True)):
            key, ref = (draft.event.session, draft.event.id), full[:REF_CHARS]
            held = holders.get(ref)
            if (held and held[:2] != key) or (not held and draft.ref == full):
                ref = full
                held = holders.get(ref) or self._holders([ref]).get(ref)
            digest = content_hash(draft.event.text)
            if held is None:
                holders[ref] = (*key, digest)
                seq = self.version.events + len(rows)
                rows.append(self._row(draft, seq, ref, digest, recorded))
                new.append(draft.event)
            elif held[2] != digest and self._conflicts(ref, draft):
                appended.conflicts.append(position)
            appended.refs.append(ref)
        if rows:
            self._link(new, rows)
            self.connection.execute(events.insert(), rows)
            self._advance(events=self.version.events + len(rows))
        # An import can bring events that are already purged. `purged_with_ids` looks only in
        # workspaces whose generation is above 0, so the generation is raised for them.
        if not self.version.generation and any(row["redacted"] and not row["text"] for row in rows):
            self._advance(generation=1)
        appended.new = len(rows)
        return appended

    def describe(self, facts: SessionFacts) -> None:
        """Record facts about a session. Only the title can replace a stored value."""
        if self._sessions.describe(facts):
            self._advance(links=self.version.links + 1)

    def orphan(self, session: str) -> None:
        """Clear the parent of a session that was recorded as a fork but is really the parent."""
        row = sessions.update().filter_by(
            workspace=self.version.id, session=session, relation="fork"
        )
        self.connection.execute(row.values(parent=None, relation=None))

    def record(self, change: Change) -> bool:
        """Add a change. Return False, and add nothing, if its key is already recorded."""
        identity = {"workspace": self.version.id, "key": change.key}
        if self.connection.execute(_KNOWN_KEY, identity).first():
            return False
        row = {name: getattr(change, name) for name in ("session", "kind", "actor", "data")}
        row["time"] = to_micros(change.time)
        place = {"seq": self.version.changes, "position": self.version.events}
        self.connection.execute(changes.insert(), identity | row | place)
        self._advance(changes=self.version.changes + 1)
        if isinstance(change.body, Forked):
            self.describe(SessionFacts(change.session, parent=change.body.parent, relation="fork"))
        return True

    def erase(self, seqs: Sequence[int], scrubbed: Sequence[Change]) -> None:
        """Purge these events: blank their text and details, and rewrite the `scrubbed` changes.

        Each row keeps its session and id, so reading its log again cannot bring the text back.
        """
        blank = {"text": "", "hash": content_hash(""), "redacted": True}
        blank |= dict.fromkeys(("speaker", "tool", "target", "files"))
        sessions: set[str] = set()
        for some in in_chunks(seqs):
            rows = events.update().where(
                events.c.workspace == self.version.id, events.c.seq.in_(some)
            )
            erasing = rows.values(blank).returning(events.c.session)
            sessions.update(self.connection.execute(erasing).scalars())
        self._sessions.scrub(sessions)
        self.rewrite(scrubbed)

    def rewrite(self, scrubbed: Sequence[Change]) -> None:
        """Overwrite stored changes that quoted text which `erase` or `redact` has removed.

        This also raises the workspace's generation, so that its indexes are rebuilt.
        """
        for change in scrubbed:
            row = changes.update().filter_by(workspace=self.version.id, seq=change.seq)
            self.connection.execute(row.values(data=change.data))
        self._advance(generation=self.version.generation + 1)

    def redact(self, seq: int, event: Event, *, is_altered: bool) -> None:
        """Overwrite a stored event's text and target with those of the redacted `event`.

        `is_altered` says that the text is no longer the same as the host's.
        """
        values = {
            "text": self._text(event),
            "hash": content_hash(event.text),
            "target": event.target,
        }
        row = events.update().filter_by(workspace=self.version.id, seq=seq)
        self.connection.execute(row.values(values | {"redacted": is_altered}))

    def relabel(self, facts: SessionFacts) -> None:
        """Overwrite a session's title and branch, to remove a secret from them."""
        row = sessions.update().filter_by(workspace=self.version.id, session=facts.session)
        self.connection.execute(row.values(title=facts.title, branch=facts.branch))

    def retarget(self, seq: int, target: str) -> None:
        """Overwrite an event's target, where the old one quotes text that `erase` has removed."""
        row = events.update().filter_by(workspace=self.version.id, seq=seq)
        self.connection.execute(row.values(target=target))

    def revise(self, old: Entry, draft: Draft) -> None:
        """Correct what older readers made of a record. The event keeps its ref and its place."""
        row = self._row(draft, old.seq, old.ref, content_hash(draft.event.text), 0)
        row |= {"recorded": to_micros(old.recorded), "exit_code": draft.event.exit_code}
        row["result_of"] = draft.event.result_of
        self.connection.execute(
            events.update().filter_by(workspace=self.version.id, seq=old.seq), row
        )
        self._advance(generation=self.version.generation + 1)

    def confirm(self, seqs: Sequence[int]) -> None:
        """Mark these events as up to date: the current readers produce the same events."""
        for some in in_chunks(seqs):
            mine = events.update().filter_by(workspace=self.version.id)
            rows = mine.where(events.c.seq.in_(some))
            self.connection.execute(rows.values(reading=READING))

    def relink(self, session: str, retracted: Container[str]) -> None:
        """Work out the session's turns again, by time, once its events have been corrected."""
        mine = events.select().filter_by(workspace=self.version.id, session=session)
        stored = map(entry_from_row, self.connection.execute(mine.order_by(events.c.seq)))
        linker = Linker()
        for entry in sorted((e for e in stored if e.ref not in retracted), key=lambda e: e.time):
            links = linker.link(entry.event)
            if (links["turn"], links["files"] or Files()) != (entry.turn, entry.files):
                row = events.update().filter_by(workspace=self.version.id, seq=entry.seq)
                self.connection.execute(row, links)
        self._sessions.set_turn(session, linker.turn)
        self._advance(generation=self.version.generation + 1)

    def with_ids(self, ids: Iterable[str], among: Collection[str] | None) -> list[Entry]:
        """The events that have those ids, in those sessions or in any, oldest first."""
        mine = events.select().filter_by(workspace=self.version.id)
        if among is not None and len(among) <= _FEW_SESSIONS:
            mine = mine.where(events.c.session.in_(among))
        found = (
            entry_from_row(row)
            for some in in_chunks(list(set(ids)))
            for row in self.connection.execute(mine.where(events.c.id.in_(some)))
        )
        return sorted(found, key=lambda entry: entry.seq)

    def history_of(self, session: str) -> tuple[list[Entry], list[Change]]:
        """Return the session's events and changes, including those written in this transaction."""
        events_and_changes = (
            self.connection.execute(
                table.select().filter_by(workspace=self.version.id, session=session).order_by("seq")
            ).all()
            for table in (events, changes)
        )
        said, changed = events_and_changes
        return list(map(entry_from_row, said)), list(map(change_from_row, changed))

    def purged_with_ids(self, ids: Iterable[str]) -> list[tuple[str, Entry]]:
        """Return each purged event with one of these ids, in any workspace, and where it is."""
        touched = sql.select(workspaces.c.id, workspaces.c.name).where(workspaces.c.generation > 0)
        names = {row.id: row.name for row in self.connection.execute(touched)}
        query = events.select().where(events.c.workspace.in_(names), events.c.redacted)
        return [
            (names[row.workspace], entry_from_row(row))
            for some in in_chunks(list(set(ids)) if names else [])
            for row in self.connection.execute(
                query.where(events.c.id.in_(some), events.c.text == "")
            )
        ]

    def close_into(self, target: str) -> None:
        """Empty this workspace once it is copied to `target`, and make its name point to that."""
        for table in (events, changes, sessions):
            self.connection.execute(table.delete().filter_by(workspace=self.version.id))
        self._advance(events=0, changes=0, links=0, generation=self.version.generation + 1)
        self.connection.execute(_SET_HEADS, {"workspace": self.version.id, "merged_into": target})

    def _conflicts(self, ref: str, draft: Draft) -> bool:
        """Return whether the draft conflicts with the different text that its key already holds.

        It does not if either text was purged, or if `agree` finds that they can be one event.
        """
        query = events.select().filter_by(ref=ref, workspace=self.version.id)
        if (row := self.connection.execute(query).first()) is None:  # it is in this very batch
            return True
        stored, is_purged = entry_from_row(row), draft.redacted and not draft.event.text
        return not (stored.purged or is_purged or agree(stored.event.text, draft.event.text))

    def _link(self, new: list[Event], rows: list[dict[str, Any]]) -> None:
        by_session = defaultdict[str, list[int]](list)
        for position, event in enumerate(new):
            by_session[event.session].append(position)
        for session, positions in by_session.items():
            linker = self._sessions.linker(session, [new[position] for position in positions])
            before = linker.turn
            for position in positions:
                rows[position] |= linker.link(new[position])
            if linker.turn != before:
                self._sessions.set_turn(session, linker.turn)

    def _advance(self, **version: int) -> None:
        self.connection.execute(_SET_HEADS, {"workspace": self.version.id, **version})
        self.version = self.version._replace(**version)

    def _holders(self, refs: list[str]) -> dict[str, tuple[Any, ...]]:
        holders: dict[str, tuple[Any, ...]] = {}
        for some in in_chunks(refs):
            rows = self.connection.execute(_HOLDERS, {"workspace": self.version.id, "refs": some})
            holders |= {row[0]: tuple(row[1:]) for row in rows}
        return holders

    def _text(self, event: Event) -> str | bytes:
        return compression.stored(event) if self.connection.dialect.name == "sqlite" else event.text

    def _row(self, draft: Draft, seq: int, ref: str, digest: str, recorded: int) -> dict[str, Any]:
        event = draft.event
        return {
            "workspace": self.version.id,
            "seq": seq,
            "ref": ref,
            "session": event.session,
            "id": event.id,
            "role": event.role,
            "time": to_micros(event.time) if event.time else None,
            "recorded": to_micros(draft.recorded) if draft.recorded else recorded,
            "speaker": event.speaker,
            "tool": event.tool,
            "target": event.target,
            "failed": event.failed,
            "delegated": event.delegated,
            "redacted": draft.redacted,
            "hash": digest,
            "text": self._text(event),
            "reading": draft.reading,
        }


def in_chunks(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Split the values into chunks that are small enough to be one statement's parameters."""
    return (values[start : start + 900] for start in range(0, len(values), 900))
