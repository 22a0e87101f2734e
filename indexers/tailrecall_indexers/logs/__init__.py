"""Readers for the session logs of agent hosts."""

from tailrecall_indexers.logs.blocks import own_words
from tailrecall_indexers.logs.chat import Chat
from tailrecall_indexers.logs.database import is_database
from tailrecall_indexers.logs.discovery import logs_under
from tailrecall_indexers.logs.log import read_record
from tailrecall_indexers.logs.parsing import Position, records
from tailrecall_indexers.logs.parts import bare_output, persons_words, text_in
from tailrecall_indexers.logs.reader import ReaderState, describe_call, text_of

__all__ = [
    "Chat",
    "Position",
    "ReaderState",
    "bare_output",
    "describe_call",
    "is_database",
    "logs_under",
    "own_words",
    "persons_words",
    "read_record",
    "records",
    "text_in",
    "text_of",
]
