"""Walk a store without ranking: workspaces, sessions, events and lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tailrecall.ranking.query import checked
from tailrecall.workspace import Workspace
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.events import Event, storable

_LINE_CHARS = 240


@dataclass(frozen=True)
class Line:
    """A line that `grep` found, cut to the part around the match. `number` counts from 1."""

    ref: str
    event: Event
    number: int
    text: str


def events(space: Workspace, session: str | None) -> Iterator[tuple[str, Event]]:
    entries = space.ledger.follow(session=session and storable(session))
    return ((entry.ref, entry.event) for entry in entries)


def grep(
    space: Workspace, pattern: str, session: str | None, *, regex: bool, ignore_case: bool
) -> Iterator[Line]:
    checked(pattern)
    try:
        flags = re.MULTILINE | (re.IGNORECASE if ignore_case else 0)
        wanted = re.compile(pattern if regex else re.escape(pattern), flags)
    except (re.error, OverflowError) as error:
        raise InputError(f"the pattern is not a regular expression: {error}") from None
    return (
        Line(ref, event, number, line[max(0, match.start() - _LINE_CHARS // 2) :][:_LINE_CHARS])
        for ref, event in events(space, session)
        if regex or wanted.search(event.text)
        for number, line in enumerate(event.text.splitlines(), 1)
        if (match := wanted.search(line))
    )
