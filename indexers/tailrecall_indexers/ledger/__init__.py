"""The append-only record of events and changes of state: the only source of truth."""

from tailrecall_indexers.ledger import changes
from tailrecall_indexers.ledger.copying import LEDGER, copy_ledger, supersede
from tailrecall_indexers.ledger.cursors import (
    Skipped,
    all_skipped,
    move_cursors,
    redact_cursors,
    refused_logs,
    scrub_cursors,
)
from tailrecall_indexers.ledger.database import DamagedLedgerError, Database
from tailrecall_indexers.ledger.linking import OPEN_CALLS
from tailrecall_indexers.ledger.reading import (
    FileChange,
    Ledger,
    SessionExtent,
    current_name,
    event_counts,
    workspaces_of_session,
    workspaces_with,
)
from tailrecall_indexers.ledger.remains import Remains, restore_access
from tailrecall_indexers.ledger.rows import (
    Change,
    Draft,
    Entry,
    LedgerVersion,
    SessionFacts,
    in_order,
)
from tailrecall_indexers.ledger.tokens import Grant, Tokens
from tailrecall_indexers.ledger.writing import Writer, in_chunks

__all__ = [
    "LEDGER",
    "OPEN_CALLS",
    "Change",
    "DamagedLedgerError",
    "Database",
    "Draft",
    "Entry",
    "FileChange",
    "Grant",
    "Ledger",
    "LedgerVersion",
    "Remains",
    "SessionExtent",
    "SessionFacts",
    "Skipped",
    "Tokens",
    "Writer",
    "all_skipped",
    "changes",
    "copy_ledger",
    "current_name",
    "event_counts",
    "in_chunks",
    "in_order",
    "move_cursors",
    "redact_cursors",
    "refused_logs",
    "restore_access",
    "scrub_cursors",
    "supersede",
    "workspaces_of_session",
    "workspaces_with",
]
