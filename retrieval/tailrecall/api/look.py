"""Looking around a store."""

from collections import deque
from dataclasses import asdict
from itertools import islice

from tailrecall.api.operation import Json, Operation
from tailrecall.api.shapes import excerpt_json, page
from tailrecall.memory import Memory
from tailrecall_indexers.core import Event

_PREVIEW_CHARS = 240
_NEIGHBOURS = 3
_NEIGHBOUR_CHARS = 600


def status(memory: Memory) -> Json:
    """Counts, embedding progress and skipped records."""
    return asdict(memory.status())


def workspaces(memory: Memory, ref: str | None = None) -> Json:
    """The store's workspaces with their event counts: all, or those that hold a ref."""
    return {"workspaces": memory.workspaces(ref)}


def sessions(memory: Memory, offset: int = 0, limit: int = 100) -> Json:
    """The workspace's sessions, newest first."""
    found, following = page(memory.sessions(), offset, limit)
    rows = [
        each._asdict()
        | vars(each)
        | {"first": each.first.isoformat(), "last": each.last.isoformat()}
        for each in found
    ]
    return {"sessions": rows, "next": following}


def events(memory: Memory, session: str, offset: int = 0, limit: int = 100) -> Json:
    """A session's events in order, each with the opening of its text."""
    found, following = page(memory.events(session), offset, limit)
    rows = [excerpt_json(ref, event, _PREVIEW_CHARS) for ref, event in found]
    return {"events": rows, "next": following}


def around(memory: Memory, ref: str) -> Json:
    """An event among its neighbours, each with the opening of its text."""
    wanted = memory.read(ref)
    found: deque[tuple[str, Event]] = deque(maxlen=_NEIGHBOURS + 1)
    rest = memory.events(wanted.session)
    for pair in rest:
        found.append(pair)
        if pair[1].id == wanted.id:
            break
    pairs = [*found, *islice(rest, _NEIGHBOURS)] or [(ref, wanted)]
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
    Operation(sessions),
    Operation(events),
    Operation(grep),
    Operation(around, public=False),
]
