"""The append-only record of events and changes of state: the only source of truth."""

from tailrecall_indexers.ledger.database import Database
from tailrecall_indexers.ledger.reading import Ledger
from tailrecall_indexers.ledger.rows import Change, Draft, Entry, Heads
from tailrecall_indexers.ledger.writing import Appended, Writer

__all__ = ["Appended", "Change", "Database", "Draft", "Entry", "Heads", "Ledger", "Writer"]
