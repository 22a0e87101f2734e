"""One workspace's part of the ledger."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sql

from tailrecall_indexers.core.events import NOTE_SESSION
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.core.times import from_micros, to_micros
from tailrecall_indexers.ledger.changes import Body, ForgettingUndone, Forgot, Stepped
from tailrecall_indexers.ledger.compression import PATCH_DELETES
from tailrecall_indexers.ledger.database import Database
from tailrecall_indexers.ledger.rows import (
    CLOCK_SKEW,
    Change,
    Entry,
    LedgerVersion,
    SessionFacts,
    change_from_row,
    entry_from_row,
)
from tailrecall_indexers.ledger.schema import changes, events, sessions, workspaces
from tailrecall_indexers.ledger.sessions import FACTS
from tailrecall_indexers.ledger.writing import HEADS, REF_CHARS, Writer, in_chunks

_ID = (
    sql.select(workspaces.c.id).where(workspaces.c.name == sql.bindparam("workspace"))
).scalar_subquery()
_EVENTS = sql.select(events).where(events.c.workspace == _ID)
_BY_SEQ = _EVENTS.where(events.c.seq.in_(sql.bindparam("values", expanding=True)))
_BY_REF = sql.select(events).where(
    events.c.ref.in_(sql.bindparam("values", expanding=True)), events.c.workspace + 0 == _ID
)
_FOLLOW = _EVENTS.where(events.c.seq >= sql.bindparam("start")).order_by(events.c.seq)
_FOLLOW_SESSION = _FOLLOW.where(events.c.session == sql.bindparam("session"))
_CHANGES = (
    sql.select(changes)
    .where(changes.c.workspace == _ID, changes.c.seq >= sql.bindparam("start"))
    .order_by(changes.c.seq)
)
_SESSION_CHANGES = _CHANGES.where(changes.c.session == sql.bindparam("session"))
_BY_KEY = sql.select(changes).where(
    changes.c.workspace == _ID, changes.c.key == sql.bindparam("key")
)
_MERGED_INTO = sql.select(workspaces.c.merged_into).filter_by(name=sql.bindparam("workspace"))
_FIRST_PAGE, _LARGEST_PAGE, _PAGE_CHARS = 32, 256, 1_000_000
_SKEW = CLOCK_SKEW // timedelta(microseconds=1)
_TIME = sql.case(  # the same rule as `Entry.time`
    (events.c.time > events.c.recorded + _SKEW, events.c.recorded - _SKEW),
    else_=sql.func.coalesce(events.c.time, events.c.recorded),
)


class SessionExtent(NamedTuple):
    session: str
    events: int
    first: datetime
    last: datetime


class FileChange(NamedTuple):
    """A call that may have changed or removed files, or the result of any call that failed."""

    seq: int
    session: str
    id: str
    role: str
    tool: str | None
    target: str | None
    result_of: str | None
    failed: bool
    exit_code: int | None
    files: list[list[str]] | None  # those read, and those changed
    deletes: bool  # it is a patch that deletes a file


class Ledger:
    def __init__(self, database: Database, workspace: str) -> None:
        self.database = database
        self.workspace = workspace

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self.database.writing() as connection:
            yield Writer(connection, self.workspace)

    def version(self) -> LedgerVersion:
        return LedgerVersion(*self.database.row(HEADS, self.workspace) or ())

    def by_seq(self, seqs: Sequence[int]) -> dict[int, Entry]:
        return {entry.seq: entry for entry in self._among(_BY_SEQ, seqs)}

    def by_ref(self, refs: Sequence[str]) -> dict[str, Entry]:
        return {entry.ref: entry for entry in self._among(_BY_REF, refs)}

    def find(self, session: str, id: str) -> Entry | None:
        full = short_id(session, id)
        found = self._among(_BY_REF, [full[:REF_CHARS], full])
        return next((e for e in found if (e.event.session, e.event.id) == (session, id)), None)

    def follow(self, start: int = 0, session: str | None = None) -> Iterator[Entry]:
        """Stream the entries from sequence number `start` on."""
        query = _FOLLOW if session is None else _FOLLOW_SESSION
        # Page by page, so that a slow consumer holds no transaction open.
        size = _FIRST_PAGE
        while rows := self._rows(query.limit(size), start=start, session=session):
            chars = 0
            for entry in map(entry_from_row, rows):
                chars += len(entry.event.text)
                yield entry
            if len(rows) < size:
                return
            start = rows[-1][1] + 1
            fitting = size * _PAGE_CHARS // max(chars, 1)
            size = max(1, min(fitting, _LARGEST_PAGE))

    def changes(self, start: int = 0, session: str | None = None) -> list[Change]:
        """Return the changes from sequence number `start` on.

        A `session` limits them to that session's, and "" to those of the workspace as a whole.
        """
        query = _CHANGES if session is None else _SESSION_CHANGES
        return [change_from_row(row) for row in self._rows(query, start=start, session=session)]

    def changes_of_kind(self, *kinds: type[Body]) -> list[Change]:
        query = _CHANGES.where(changes.c.kind.in_([kind.KIND for kind in kinds]))
        return [change_from_row(row) for row in self._rows(query, start=0)]

    def forgettings(self) -> list[tuple[Change, Forgot]]:
        """Return each `Forgot` change that has not been undone, paired with its body."""
        query = _SESSION_CHANGES.where(changes.c.kind.in_([Forgot.KIND, ForgettingUndone.KIND]))
        found = [change_from_row(row) for row in self._rows(query, start=0, session="")]
        undone = {
            change.body.forget for change in found if isinstance(change.body, ForgettingUndone)
        }
        return [(c, c.body) for c in found if isinstance(c.body, Forgot) and c.key not in undone]

    def latest_changes(self, session: str | None, offset: int, limit: int) -> list[Change]:
        """Return a page of changes, newest first, leaving out the steps that injected nothing."""
        data = changes.c.data
        query = _CHANGES.where((changes.c.kind != Stepped.KIND) | (data["tokens"].as_integer() > 0))
        if session is not None:
            query = query.where(
                (changes.c.session == session) | (data["session"].as_string() == session)
            )
        query = query.order_by(None).order_by(changes.c.seq.desc()).offset(offset).limit(limit)
        return [change_from_row(row) for row in self._rows(query, start=0)]

    def seqs(self, session: str) -> list[int]:
        query = _FOLLOW_SESSION.with_only_columns(events.c.seq)
        return [seq for (seq,) in self._rows(query, start=0, session=session)]

    def copies(self, entry: Entry) -> list[Entry]:
        """The events that have exactly this one's text, itself among them."""
        query = _EVENTS.where(events.c.hash == entry.hash).order_by(events.c.seq)
        return [entry_from_row(row) for row in self._rows(query)]

    def purged(self) -> list[Entry]:
        query = _FOLLOW.where(events.c.redacted, events.c.text == "")
        return [entry_from_row(row) for row in self._rows(query, start=0)]

    def change(self, key: str) -> Change | None:
        return next(map(change_from_row, self._rows(_BY_KEY, key=key)), None)

    def sessions(self, among: Collection[str] | None = None) -> list[SessionExtent]:
        """Return each session's count of events and its first and last times, newest first."""
        query = (
            sql.select(events.c.session, sql.func.count(), sql.func.min(_TIME), sql.func.max(_TIME))
            .where(events.c.workspace == _ID, ~events.c.session.startswith(NOTE_SESSION))
            .where(_is_among(events.c.session, among))
            .group_by(events.c.session)
            .order_by(sql.func.max(_TIME).desc(), events.c.session)
        )
        return [
            SessionExtent(session, count, from_micros(first), from_micros(last))
            for session, count, first, last in self._rows(query)
        ]

    def sessions_beginning(self, opening: str) -> list[str]:
        query = sql.select(sessions.c.session).where(sessions.c.workspace == _ID)
        rows = self._rows(query.where(sessions.c.session.startswith(opening, autoescape=True)))
        return [name for (name,) in rows if name.startswith(opening)]  # SQLite ignores the case

    def session_counts(self, seqs: Collection[int]) -> Counter[str]:
        """How many of those events each session has."""
        query = _BY_SEQ.with_only_columns(events.c.session)
        chunks = (self._rows(query, values=some) for some in in_chunks(list(seqs)))
        return Counter(name for rows in chunks for (name,) in rows)

    def session_facts(
        self, among: Collection[str] | None = None, *, with_parent: bool = False
    ) -> dict[str, SessionFacts]:
        """Return the facts of each session, by name, leaving out the sessions that hold notes.

        `among` limits the result to those names, and `with_parent` to forks and subagents.
        """
        query = FACTS.where(sessions.c.workspace == _ID, _is_among(sessions.c.session, among))
        query = query.where(~sessions.c.session.startswith(NOTE_SESSION))
        rows = self._rows(query.where(sessions.c.parent.is_not(None)) if with_parent else query)
        return {row.session: SessionFacts(*row) for row in rows}

    def file_changes(self, start: int, stop: int) -> list[FileChange]:
        """What the events of that range say of changes to files, without their long texts."""
        removes = events.c.target.like("%rm %") | events.c.target.like("%mv %")
        wanted = events.c.files.is_not(None) | (events.c.tool.is_not(None) & removes)
        deletes = events.c.files.is_not(None) & events.c.text.contains(PATCH_DELETES)
        query = (
            sql.select(*(events.c[name] for name in FileChange._fields[:-1]), deletes)
            .where(events.c.workspace == _ID, events.c.seq >= start, events.c.seq < stop)
            .where(wanted | events.c.failed | (events.c.exit_code != 0))
        )
        return [FileChange(*row) for row in self._rows(query.order_by(events.c.seq))]

    def openings(
        self, chars: int, among: Collection[str] | None = None
    ) -> dict[str, tuple[int, str]]:
        """For each session, the sequence number of its first prompt and how that begins."""
        prompts = sql.select(sql.func.min(events.c.seq)).where(
            events.c.workspace == _ID, events.c.role == "user", _is_among(events.c.session, among)
        )
        query = sql.select(events.c.session, events.c.seq, sql.func.substr(events.c.text, 1, chars))
        firsts = events.c.seq.in_(prompts.group_by(events.c.session))
        rows = self._rows(query.where(events.c.workspace == _ID, firsts))
        return {session: (seq, text) for session, seq, text in rows}

    def _among(self, query: sql.Select[Any], values: Sequence[Any]) -> Iterator[Entry]:
        for some in in_chunks(values):
            yield from map(entry_from_row, self._rows(query, values=some))

    def _rows(self, query: sql.Executable, **given: Any) -> Sequence[Any]:
        with self.database.reading() as connection:
            return connection.execute(query, {"workspace": self.workspace, **given}).all()


def _is_among(column: sql.Column[Any], names: Collection[str] | None) -> sql.ColumnElement[bool]:
    return sql.true() if names is None else column.in_(names)


def event_counts(database: Database) -> dict[str, int]:
    """Events by workspace."""
    query = sql.select(workspaces.c.name, workspaces.c.events).where(workspaces.c.events > 0)
    with database.reading() as connection:
        return dict(sorted((name, count) for name, count in connection.execute(query)))


def current_name(database: Database, workspace: str) -> str:
    """Return the name of the workspace that this one was moved or merged into, or else its own."""
    while (row := database.row(_MERGED_INTO, workspace)) and row[0]:
        workspace = row[0]
    return workspace


def workspaces_of_session(database: Database, session: str) -> list[str]:
    holders = sql.select(sessions.c.workspace).filter_by(session=session)
    query = sql.select(workspaces.c.name).where(workspaces.c.id.in_(holders))
    with database.reading() as connection:
        return sorted(connection.execute(query).scalars())


def first_holder(database: Database, id: str, time: datetime) -> tuple[str, str | None]:
    """The workspace and the session that first archived an event with that id and time."""
    query = sql.select(workspaces.c.name, events.c.session).where(
        events.c.workspace.in_(sql.select(workspaces.c.id)),  # this makes SQLite use its index
        events.c.workspace == workspaces.c.id,
        events.c.id == id,
        events.c.time == to_micros(time),
    )
    with database.reading() as connection:
        row = connection.execute(query.order_by(events.c.recorded).limit(1)).first()
    return (row.name, row.session) if row else ("", None)


def workspaces_with(database: Database, ref: str) -> list[str]:
    holders = sql.select(events.c.workspace).where(events.c.ref == ref)
    query = sql.select(workspaces.c.name).where(workspaces.c.id.in_(holders))
    with database.reading() as connection:
        return sorted(connection.execute(query).scalars())
