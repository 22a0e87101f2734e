"""The way in: log readers, redaction, the ledger, and the indexes that follow it.

The parts are layers, each of which imports only those before it:
core, text, ledger, models, logs, index, intake. A part's interface is what its `__init__` exports.
`Store` opens them all together.
"""

# The command line imports `core` at every start, and must not wait for the ledger or the indexes.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tailrecall_indexers.intake import IngestReport, Store, ingest, ingest_records

__all__ = ["IngestReport", "Store", "ingest", "ingest_records"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.intake"), name)
