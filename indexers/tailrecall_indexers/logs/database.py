"""Read the sessions in OpenCode's live SQLite database, each as a log of its own.

It is opened read-only, and every statement is read to its end at once. The database has a
write-ahead log, so such a reader holds up neither a write nor a checkpoint. `DATABASE/SESSION`
names one session in it, as a path names a log.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import READING
from tailrecall_indexers.logs.log import Reading
from tailrecall_indexers.logs.opencode import OpenCode
from tailrecall_indexers.logs.parsing import Position
from tailrecall_indexers.logs.reader import Json, Reader, ReaderState, Rewind, read_record
from tailrecall_indexers.text.redaction import Redactor

_MAGIC = b"SQLite format 3\0"
_SESSIONS = """
SELECT id, parent_id, directory, title, revert, time_updated, '{messages}' AS messages_in,
       (SELECT count(*) FROM {messages} WHERE session_id = {sessions}.id) AS messages,
       (SELECT max(id) FROM {messages} WHERE session_id = {sessions}.id) AS newest
FROM {sessions} WHERE :only IS NULL OR id = :only OR parent_id = :only ORDER BY time_created, id
"""
# OpenCode 2 uses the same file. It leaves the old tables alone, and writes to the second pair here.
_TABLES = {"session": "message", "session_v2": "session_message"}
_PLACES = "SELECT time_created, id FROM {} WHERE session_id = ? ORDER BY time_created, id"
_MESSAGE = "SELECT * FROM {} WHERE id = ?"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, timeout=2, uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda data: data.decode(errors="replace")
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"cannot be read as OpenCode's database: {error}") from None


def sessions_in(connection: sqlite3.Connection, only: str | None) -> list[Json]:
    """Return all the sessions, or the session `only` and its subagents.

    The oldest comes first, so that a fork follows its parent.
    """
    names = {row["name"] for row in connection.execute("SELECT name FROM sqlite_master")}
    found: dict[str, Json] = {}
    for sessions in [table for table in _TABLES if table in names] or ["session"]:
        query = _SESSIONS.format(sessions=sessions, messages=_TABLES[sessions])
        rows = connection.execute(query, {"only": only}).fetchall()
        found |= {row["id"]: dict(row) for row in rows if row["messages"] or row["id"] not in found}
    return list(found.values())


def stamp_of(session: Json) -> list[Any]:
    facts = session["time_updated"], session["messages"], session["newest"], _undone_from(session)
    return [READING, *facts]


def _undone_from(session: Json) -> str | None:
    """Return the id of the first message that the user undid, or None.

    `/undo` only marks that message. OpenCode deletes it and all later ones at the next prompt.
    """
    return json.loads(session["revert"]).get("messageID") if session["revert"] else None


class SessionLog:
    """A `Source` that reads one session of the database. Each message counts as a line."""

    resumed = True

    def __init__(
        self, connection: sqlite3.Connection, session: Json, redact: Redactor, cursor: Any
    ) -> None:
        self._connection, self._session = connection, session
        cursor = cursor if cursor and cursor.get("reading") == READING else None
        self.is_from_start = not cursor
        state = ReaderState(**cursor["state"]) if cursor else ReaderState(session["id"])
        self._opencode = OpenCode(state, redact)
        self.reader: Reader = self._opencode
        self.unchanged = bool(cursor) and cursor["stamp"] == stamp_of(session)
        self.position = Position(line=cursor["count"] if cursor else 0)
        self._last: tuple[Any, ...] = tuple(cursor["last"]) if cursor else ()
        self._is_whole = False

    def __iter__(self) -> Iterator[Reading]:
        yield Reading(self.position.line, *read_record(self.reader, {"session": self._session}, 0))
        query = _PLACES.format(self._session["messages_in"])
        places = list(map(tuple, self._connection.execute(query, [self._session["id"]])))
        ids, undone = [id for _, id in places], _undone_from(self._session)
        places = places[: ids.index(undone)] if undone in ids else places
        read = [place for place in places if place <= self._last]
        if len(read) != self.position.line:  # some were undone, or have been redone
            messages = filter(None, (self._message(id) for _, id in read))
            kept = frozenset(map(self._opencode.id_of, messages))
            self.position = Position(line=len(read))
            yield Reading(len(read), [Rewind(self._session["id"], uuid4().hex, kept)])
        for line, place in enumerate(places[len(read) :], len(read) + 1):
            try:
                record = self._record(place[1], [id for _, id in places[line:]])
            except (ValueError, KeyError, TypeError):
                reading = Reading(line, problem=f"the message {place[1]} is malformed")
            else:
                if record is None:
                    return
                reading = Reading(line, *read_record(self.reader, record, line))
            self.position, self._last = Position(line=line), place
            yield reading
        self._is_whole = True

    def cursor(self, *, finished: bool) -> Any:
        return {
            "reading": READING,
            "count": self.position.line,
            "last": self._last,
            "state": asdict(self.reader.state),
            "stamp": stamp_of(self._session) if finished and self._is_whole else None,
        }

    def _message(self, id: str) -> Json | None:
        query = _MESSAGE.format(self._session["messages_in"])
        if not (rows := list(map(dict, self._connection.execute(query, [id])))):
            return None
        message: Json = json.loads(rows[0]["data"])
        return message | ({"role": rows[0]["type"]} if "type" in rows[0] else {})

    def _record(self, id: str, later: list[str]) -> Json | None:
        """Return the message as a record, or None if it is missing or still being written.

        A message that a crash cut off is never completed, so a later reply also marks it as over.
        """
        if not (message := self._message(id)):
            return None
        if self._session["messages_in"] == "session_message":  # it holds its own parts
            is_streamed = message["role"] in ("assistant", "shell")
            is_open = is_streamed and "completed" not in message["time"]
            return None if is_open and not (later or message.get("error")) else {"message": message}
        parts = [json.loads(data) for (data,) in self._connection.execute(_PARTS, [id]).fetchall()]
        # A prompt's parts are written one by one, and are all there once its reply has begun.
        is_over = message["role"] == "assistant" and "completed" in message["time"]
        roles = ((self._message(later_id) or {}).get("role") for later_id in later)
        if is_over or message.get("error") or "assistant" in roles:
            return {"message": message, "parts": parts}
        return None
