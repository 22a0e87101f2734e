"""Tell a fork from its parent where neither log says which it is, and the fork was read first.

Both logs open with the same turns. The parent is the one that went on first, or that had ended
before the other went on.
"""

from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from tailrecall_indexers.core.events import Event, storable
from tailrecall_indexers.intake.corrections import retract
from tailrecall_indexers.intake.routing import Router
from tailrecall_indexers.ledger import Change, Ledger, changes
from tailrecall_indexers.ledger.reading import first_holder
from tailrecall_indexers.logs.log import Log


def settle_origin(router: Router, log: Log, path: Path) -> None:
    """Check whether this log is the parent of a session that is archived already.

    Call this before the log is read. If it is the parent, the shared turns are retracted from
    the other session, which is recorded as its fork, and will be archived under this one.
    """
    items = (item for reading in log.from_start() for item in reading.items)
    events = (item for item in items if isinstance(item, Event))
    if not (first := next(events, None)) or not first.time or "/" in first.session:
        return
    workspace, other = first_holder(router.store.database, storable(first.id), first.time)
    if other in (None, session := storable(first.session)):
        return
    ledger = Ledger(router.store.database, workspace)
    theirs = {entry.event.id: entry for entry in ledger.follow(session=other)}
    shared, went_on = [], datetime.fromtimestamp(path.stat().st_mtime, UTC)
    for event in chain([first], events):
        if event.id in theirs:
            shared.append(theirs.pop(event.id))
        elif event.time:
            went_on = event.time
            break
    later = [entry.time for entry in theirs.values() if entry.time > shared[-1].time]
    facts = ledger.session_facts(with_parent=True).get(str(other))
    if not (later and went_on < min(later)) or (facts and facts.parent != session):
        return
    with ledger.writing() as writer:
        retract(writer, shared, "a fork's copy of its parent's turns")
        writer.orphan(session)
        body = changes.Forked(parent=session, after=shared[-1].event.id)
        writer.record(Change(body, str(other), log.reader.format, f"fork {other} {session}"))
    log.reader.state.extra["forks"] = {first.session: False}
