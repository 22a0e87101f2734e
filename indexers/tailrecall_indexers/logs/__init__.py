"""Readers for the session logs of agent hosts."""

from tailrecall_indexers.logs.blocks import own_words
from tailrecall_indexers.logs.chat import Chat
from tailrecall_indexers.logs.copilot_cli import copilots_result
from tailrecall_indexers.logs.database import is_database
from tailrecall_indexers.logs.discovery import logs_under
from tailrecall_indexers.logs.parsing import Position, records
from tailrecall_indexers.logs.parts import bare_output, persons_words, text_in
from tailrecall_indexers.logs.reader import (
    DERIVED,
    ReaderState,
    Unknown,
    describe_call,
    read_record,
    text_of,
)
from tailrecall_indexers.logs.shapes import text_message

__all__ = [
    "DERIVED",
    "Chat",
    "Position",
    "ReaderState",
    "Unknown",
    "bare_output",
    "copilots_result",
    "describe_call",
    "is_database",
    "logs_under",
    "own_words",
    "persons_words",
    "read_record",
    "records",
    "text_in",
    "text_message",
    "text_of",
]
