"""From a log or a batch to the ledger, and the store that holds it all."""

from tailrecall_indexers.intake.checkpoints import ingest_checkpoints
from tailrecall_indexers.intake.drafts import draft, note_kept, pack_seen_change, sanitise_facts
from tailrecall_indexers.intake.forgotten import has_unique_id, is_copy
from tailrecall_indexers.intake.ingesting import ingest, ingest_records
from tailrecall_indexers.intake.intake import IngestReport
from tailrecall_indexers.intake.replies import is_reply, replace_reply
from tailrecall_indexers.intake.routing import Router
from tailrecall_indexers.intake.store import Store

__all__ = [
    "IngestReport",
    "Router",
    "Store",
    "draft",
    "has_unique_id",
    "ingest",
    "ingest_checkpoints",
    "ingest_records",
    "is_copy",
    "is_reply",
    "note_kept",
    "pack_seen_change",
    "replace_reply",
    "sanitise_facts",
]
