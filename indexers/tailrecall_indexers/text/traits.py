"""What kind of thing an event says, whatever the query."""

import re
from enum import IntFlag

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.permissions import permits_once
from tailrecall_indexers.text.quarantine import is_suspect

_READ_CHARS = 2000
_FILE_CHARS = 160
_FILE_NAME = re.compile(r"[\w~./\\:@+-]*\.\w{1,8}")
_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|last|next|week(?:end)?|month|year"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|20\d\d)s?\b"
    r"|[昨今明前]天|[上下这本]个?[周月]|[去今明]年|最近"
)


class Trait(IntFlag):
    CALL = 1
    ASKS = 2
    BLANK = 4
    TIMED = 8
    FILE = 16  # it holds text that was read from a file or written to one
    NOTE = 32
    SUSPECT = 64  # it looks like a prompt injection
    PERMISSION = 128  # a person allows something, for that occasion, or a command skips a check


def traits(event: Event) -> int:
    text = event.text.rstrip()
    is_operation = event.role == "tool" or event.is_call
    names_file = is_operation and _FILE_NAME.fullmatch(event.target or "")
    holds = (
        (Trait.CALL, event.is_call),
        (Trait.BLANK, not text),
        (Trait.NOTE, event.is_note),
        (Trait.SUSPECT, is_suspect(event)),
        (Trait.PERMISSION, permits_once(event)),
        (Trait.FILE, names_file and len(text) >= _FILE_CHARS and not event.failed),
        (Trait.ASKS, not is_operation and text.endswith(("?", "？"))),
        (Trait.TIMED, not is_operation and _TIME.search(text[:_READ_CHARS].lower())),
    )
    return sum(int(trait) for trait, is_true in holds if is_true)
