"""From a log or a batch to the ledger, and the store that holds it all."""

from tailrecall_indexers.intake.drafts import draft, fit_facts, sighting
from tailrecall_indexers.intake.ingesting import IngestReport, ingest, ingest_records
from tailrecall_indexers.intake.routing import Router
from tailrecall_indexers.intake.store import Store

__all__ = [
    "IngestReport",
    "Router",
    "Store",
    "draft",
    "fit_facts",
    "ingest",
    "ingest_records",
    "sighting",
]
