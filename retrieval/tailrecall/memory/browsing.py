"""Walk a store without ranking: workspaces, events and lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tailrecall.base.checks import check_number, tidy_ref
from tailrecall.governance.forgetting import restorable
from tailrecall.notes.notebook import Cited
from tailrecall.search.request import checked
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import Event, InputError, storable
from tailrecall_indexers.ledger import event_counts, workspaces_with

_LINE_CHARS = 240


@dataclass(frozen=True)
class Line:
    """A line that `grep` found, cut to the part around the match. `number` counts from 1."""

    ref: str
    event: Event
    number: int
    text: str


def workspaces(space: Workspace, ref: str | None, *, emptied: bool = False) -> dict[str, int]:
    """Count each workspace's events, leaving out notes and forgotten events."""
    database = space.database
    counts = event_counts(database)
    found = {}
    for name in counts if ref is None else workspaces_with(database, tidy_ref(ref)):
        state = space.named(name).state()
        notes = {state.entries[ref].seq for ref in state.all_notes}
        found[name] = counts[name] - len(state.forgotten | notes)
        is_empty = not (found[name] or notes - state.forgotten)
        if is_empty and emptied:
            is_empty = not any(restorable(space.named(name), key) for key in state.forgettings)
        if name == USER_WORKSPACE or is_empty:
            del found[name]
    return found


def events(space: Workspace, session: str | None) -> Iterator[tuple[str, Event]]:
    """Yield refs and events.

    An isolated session is included only if a person names it, or if the caller is its own agent.
    """
    state, agent_in = space.state(), space.caller.agent_in
    allowed = [session] if agent_in is None else state.lineage.family(agent_in)
    closed = state.isolated - {*allowed}
    return (
        (entry.ref, entry.event)
        for entry in space.ledger.follow(session=session and storable(session))
        if entry.seq not in state.forgotten
        if not (entry.event.is_note or entry.event.session in closed)
    )


def around(space: Workspace, ref: str, count: int) -> tuple[Cited, Cited]:
    entry, forgotten = space.entry(ref), space.state().forgotten
    seqs = [seq for seq in space.ledger.seqs(entry.event.session) if seq not in forgotten]
    at, count = seqs.index(entry.seq), check_number("count", count, 1000)
    sides = seqs[max(at - count, 0) : at], seqs[at + 1 : at + 1 + count]
    before, after = (
        [
            (neighbour.ref, neighbour.event)
            for _, neighbour in sorted(space.ledger.by_seq(side).items())
        ]
        for side in sides
    )
    return before, after


def grep(
    space: Workspace, pattern: str, session: str | None, *, regex: bool, ignore_case: bool
) -> Iterator[Line]:
    checked(pattern)
    try:
        flags = re.MULTILINE | (re.IGNORECASE if ignore_case else 0)
        wanted = re.compile(pattern if regex else re.escape(pattern), flags)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"the pattern is not a regular expression: {error}") from None
    return (
        Line(ref, event, number, line[max(0, match.start() - _LINE_CHARS // 2) :][:_LINE_CHARS])
        for ref, event in events(space, session)
        if regex or wanted.search(event.text)
        for number, line in enumerate(event.text.splitlines(), 1)
        if (match := wanted.search(line))
    )
