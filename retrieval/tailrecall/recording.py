"""Write what a host hands over."""

import logging
from collections.abc import Iterable

from tailrecall.workspace import Workspace
from tailrecall_indexers.drafts import draft
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.events import Event, check_name, storable
from tailrecall_indexers.ledger import Change, Draft

log = logging.getLogger("tailrecall")


def drafts(space: Workspace, events: Iterable[Event]) -> list[Draft]:
    given = [events] if isinstance(events, Event) else list(events)
    if odd := [type(event).__name__ for event in given if not isinstance(event, Event)]:
        raise InputError(f"events must be tailrecall.Event objects, not {odd[0]}")
    return [drafted for event in given if (drafted := draft(event, space.store.redact))]


def add(space: Workspace, batch: list[Draft], *, strict: bool) -> int:
    """A key that another text holds refuses the whole batch if `strict`, and is logged if not."""
    if not batch:
        return 0
    with space.ledger.writing() as writer:
        appended = writer.append(batch)
        for position in appended.conflicts:
            event = batch[position].event
            problem = (
                f"event {event.id!r} of session {event.session!r} is archived with another text"
            )
            if strict:
                raise InputError(f"{problem}: give the new text a new id. Nothing was added.")
            log.warning("%s, which stays", problem)
    return appended.new


def session_name(session: str) -> str:
    check_name("session", session)
    return storable(session)


def compacted(space: Workspace, session: str, keep_from: str | None) -> None:
    session = session_name(session)
    if keep_from is not None and not space.ledger.find(session, storable(keep_from)):
        raise InputError(f"keep_from: session {session!r} has no event {keep_from!r:.60}")
    with space.ledger.writing() as writer:
        writer.record(
            Change("compaction", {"keep_from": keep_from and storable(keep_from)}, session)
        )


def forked(space: Workspace, session: str, parent: str) -> None:
    session, parent = session_name(session), session_name(parent)
    with space.ledger.writing() as writer:
        writer.record(Change("fork", {"parent": parent}, session, key=f"fork {session} {parent}"))
