"""Looking around a store."""

from dataclasses import asdict

from tailrecall.api.operation import Json, Operation
from tailrecall.api.shapes import excerpt_json, page
from tailrecall.base.checks import tidy_ref
from tailrecall.memory import Memory

_PREVIEW_CHARS = 240
_NEIGHBOURS = 3
_NEIGHBOUR_CHARS = 600


def status(memory: Memory) -> Json:
    """Counts, embedding progress and skipped records."""
    return asdict(memory.status())


def workspaces(memory: Memory, ref: str | None = None) -> Json:
    """The store's workspaces with their event counts: all, or those that hold a ref."""
    return {"workspaces": memory.workspaces(ref)}


def events(memory: Memory, session: str, offset: int = 0, limit: int = 100) -> Json:
    """A session's events in order, each with the opening of its text."""
    found, following = page(memory.events(session), offset, limit)
    rows = [excerpt_json(ref, event, _PREVIEW_CHARS) for ref, event in found]
    return {"events": rows, "next": following}


def around(memory: Memory, ref: str) -> Json:
    """An event among its neighbours, each with the opening of its text."""
    before, after = memory.around(ref, _NEIGHBOURS)
    pairs = [*before, (tidy_ref(ref), memory.read(ref)), *after]
    return {"events": [excerpt_json(each, event, _NEIGHBOUR_CHARS) for each, event in pairs]}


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
        {"ref": each.ref, "session": each.event.session, "line": each.number, "text": each.text}
        for each in found
    ]
    return {"lines": rows, "next": following}


OPERATIONS = [
    Operation(status),
    Operation(workspaces),
    Operation(events),
    Operation(grep),
    Operation(around, public=False),
]
