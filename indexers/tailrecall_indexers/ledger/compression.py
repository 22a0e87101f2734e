"""Keep long texts as zstd frames in SQLite. PostgreSQL compresses long values by itself."""

import threading

import zstandard

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.ledger.database import DamagedLedgerError

PATCH_DELETES = "*** Delete File: "

_SHORTEST_CHARS = 400  # a shorter text gains too little
# Each thread keeps its own coders, since making one costs more than using it and threads cannot
# share one.
_coders = threading.local()


def stored(event: Event) -> str | bytes:
    """Return the event's text as SQLite stores it: a zstd frame if it is long.

    Prompts, and patches that delete files, are never compressed, because SQL queries look inside
    them.
    """
    text = event.text
    if len(text) < _SHORTEST_CHARS or event.role == "user" or PATCH_DELETES in text:
        return text
    if not hasattr(_coders, "compressor"):
        _coders.compressor = zstandard.ZstdCompressor()
    frame: bytes = _coders.compressor.compress(text.encode())
    return frame


def text_of(value: str | bytes) -> str:
    if isinstance(value, str):
        return value
    if not hasattr(_coders, "decompressor"):
        _coders.decompressor = zstandard.ZstdDecompressor()
    try:
        return str(_coders.decompressor.decompress(value), "utf-8")
    except (zstandard.ZstdError, MemoryError, UnicodeDecodeError) as error:
        raise DamagedLedgerError(f"a text in the ledger is damaged ({error})") from error
