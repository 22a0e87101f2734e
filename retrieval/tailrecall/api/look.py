"""Looking around a store."""

from tailrecall.api.forwarding import forwarded
from tailrecall.api.operation import Json, Operation
from tailrecall.api.shapes import EXCERPT, NEXT, excerpt_json, fields_of, page
from tailrecall.memory import Memory
from tailrecall.memory.maintenance import Status

_PREVIEW_CHARS = 240


def workspaces(memory: Memory, ref: str | None = None, emptied: bool = False) -> Json:
    """The store's workspaces with their event counts: all, or those that hold a ref."""
    return {"workspaces": memory.workspaces(ref, emptied=emptied)}


def events(memory: Memory, session: str, offset: int = 0, limit: int = 100) -> Json:
    """A session's events in order, each with the opening of its text."""
    found, following = page(memory.events(session), offset, limit)
    rows = [excerpt_json(ref, event, _PREVIEW_CHARS) for ref, event in found]
    return {"events": rows, "next": following}


def grep(
    memory: Memory,
    pattern: str,
    session: str | None = None,
    regex: bool = False,
    ignore_case: bool = False,
    offset: int = 0,
    limit: int = 100,
) -> Json:
    """Archived lines that hold a string, or match a regular expression."""
    lines = memory.grep(pattern, session, regex=regex, ignore_case=ignore_case)
    found, following = page(lines, offset, limit)
    rows = [
        {"ref": line.ref, "session": line.event.session, "line": line.number, "text": line.text}
        for line in found
    ]
    return {"lines": rows, "next": following}


OPERATIONS = [
    Operation(forwarded(Memory.status), fields_of(Status)),
    Operation(workspaces, {"workspaces": dict[str, int]}),
    Operation(events, {"events": [EXCERPT], **NEXT}),
    Operation(grep, {"lines": [{"ref": str, "session": str, "line": int, "text": str}], **NEXT}),
]
