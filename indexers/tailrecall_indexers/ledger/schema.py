"""The ledger's tables. A change here needs a new FORMAT, and a script in `migrations`."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, MetaData, Table, Text

FORMAT = 4

metadata = MetaData()


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


meta = Table("meta", metadata, _key("name", Text), _required("value", Text))

# A writer takes its workspace's row first. Sequence numbers therefore have no gaps and commit in
# order, so an index that has seen number n has seen everything before it.
workspaces = Table(
    "workspaces",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    _required("events", BigInteger),
    _required("changes", BigInteger),
    _required("generation", Integer),  # raised when the indexes must start again
    Column("links", Integer, nullable=False, server_default="0"),  # sessions with a parent
    Column("merged_into", Text),  # the workspace that its name now stands for
)

events = Table(
    "events",
    metadata,
    _key("workspace", Integer),
    _key("seq", BigInteger),
    _required("ref", Text),
    _required("session", Text),
    _required("id", Text),
    _required("role", Text),
    Column("time", BigInteger),
    _required("recorded", BigInteger),
    Column("speaker", Text),
    Column("tool", Text),
    Column("target", Text),
    _required("failed", Boolean),
    _required("delegated", Boolean),
    _required("redacted", Boolean),
    _required("hash", Text),
    _required("text", Text),  # in SQLite, a long one may be a blob: see `compression`
    Column("turn", Text),  # the id of the prompt that opened the event's turn
    Column("result_of", Text),  # for a result, the id of its call
    Column("exit_code", BigInteger),
    Column("files", JSON(none_as_null=True)),  # for a call, the paths read and the paths changed
    Column("reading", Integer),  # the version of the readers when it was archived
    Index("events_by_id", "workspace", "id"),
    Index("events_by_ref", "ref", "workspace", unique=True),
    Index("events_by_session", "workspace", "session", "seq"),
)

# What the hosts' logs say of each session. Its times and its count of events come from `events`.
sessions = Table(
    "sessions",
    metadata,
    _key("workspace", Integer),
    _key("session", Text),
    Column("host", Text),
    Column("folder", Text),
    Column("branch", Text),  # this and the title are empty once purged, and then stay so
    Column("title", Text),
    Column("parent", Text),
    Column("relation", Text),
    Column("turn", Text),  # the turn that its next event joins
)

changes = Table(
    "changes",
    metadata,
    _key("workspace", Integer),
    _key("seq", BigInteger),
    _required("position", BigInteger),  # how many events came before it
    _required("key", Text),
    _required("session", Text),  # empty for a change to the whole workspace
    _required("kind", Text),
    _required("actor", Text),
    _required("time", BigInteger),
    _required("data", JSON),
    Index("changes_by_key", "workspace", "key", unique=True),
    Index("changes_by_session", "workspace", "session", "seq"),
)

# Who may use a service. Only a token's hash is kept.
tokens = Table(
    "tokens",
    metadata,
    _key("hash", Text),
    Column("name", Text, nullable=False, unique=True),
    _required("workspaces", JSON),
    _required("writes", Boolean),
    _required("issued", BigInteger),
    Column("revoked", BigInteger),
    Column("agent", Boolean),  # its holder has an agent's authority, and not a person's
)

# How far each log was read, and what in it was skipped. Bookkeeping, so updated in place.
cursors = Table(
    "cursors", metadata, _key("path", Text), _key("workspace", Text), _required("cursor", JSON)
)
skipped = Table(
    "skipped",
    metadata,
    _key("path", Text),
    _key("line", BigInteger),
    _required("workspace", Text),
    _required("reason", Text),
)
