"""Migrate the ids of a log whose events' ids are hashes of their text.

When the readers or the rules of redaction change, so do those ids. The log is then compared once
with what is stored, and a table of the differences goes into the ledger. Events keep the ids and
refs that they have, so whatever was purged or forgotten stays so.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import dropwhile, groupby, islice, takewhile

from tailrecall_indexers.core.events import READING, Event
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.intake.drafts import draft
from tailrecall_indexers.ledger import Change, Entry, Ledger, changes, event_counts
from tailrecall_indexers.ledger.agreement import agree
from tailrecall_indexers.logs.log import Reading
from tailrecall_indexers.logs.reader import Item
from tailrecall_indexers.text.redaction import Redactor

Pair = tuple[Event, Entry]


def migrate_ids(ledger: Ledger, session: str, log: Iterable[Reading], redact: Redactor) -> None:
    """Record which stored id each of the log's events has, where that differs from its new id.

    `log` yields the whole log. It is read only if there are stored events to compare it with.
    """
    first = next(ledger.follow(session=session), None)
    if ledger.change(_key(session)) or (first and not first.provisional):
        return
    # A log under a new name may be a copy of one from which something was forgotten.
    originals = [] if first else list(_partly_forgotten(ledger))
    if not (first or originals):
        return
    by_session = defaultdict[str, list[Event]](list)
    for item in (item for reading in log for item in reading.items):
        if isinstance(item, Event) and (drafted := draft(item, redact)):
            by_session[item.session].append(drafted.event)
    for name, events in by_session.items():
        pairs = list(_pairs(events, list(ledger.follow(session=name)), redact))
        pairs += [pair for stored in originals for pair in _pairs_of_copy(events, stored, redact)]
        ids = {new.id: old.event.id for new, old in pairs if new.id != old.event.id}
        if ids or first:
            with ledger.writing() as writer:
                writer.record(Change(changes.IdsChanged(stored=ids), name, "ingest", _key(name)))


def with_stored_ids(ledger: Ledger, readings: Sequence[Reading]) -> list[Reading]:
    """The readings, with each event under the id that the ledger has it by."""
    tables = {c.session: c.data["stored"] for c in ledger.changes_of_kind(changes.IdsChanged)}

    def renamed(item: Item) -> Item:
        if not (isinstance(item, Event) and (ids := tables.get(item.session))):
            return item
        call = item.result_of and ids.get(item.result_of, item.result_of)
        return replace(item, id=ids.get(item.id, item.id), result_of=call)

    return [replace(reading, items=list(map(renamed, reading.items))) for reading in readings]


def _key(session: str) -> str:
    return f"ids {READING} {short_id(session)}"


def _partly_forgotten(ledger: Ledger) -> Iterator[list[Entry]]:
    """Yield the events of each session, in any workspace, that has a forgotten event.

    Only a forgotten event that is undated and was made by an older version of the readers counts.
    """
    for workspace in event_counts(ledger.database):
        other = Ledger(ledger.database, workspace)
        bodies = [body for _, body in other.forgettings()]
        gone = [*other.by_ref([ref for forgetting in bodies for ref in forgetting.refs]).values()]
        sessions = {name for forgetting in bodies for name in forgetting.sessions}
        gone += (entry for name in sessions for entry in islice(other.follow(session=name), 1))
        for name in {e.event.session for e in gone if e.provisional and not e.event.time}:
            yield list(other.follow(session=name))


def _pairs_of_copy(events: list[Event], stored: list[Entry], redact: Redactor) -> list[Pair]:
    """Pair the log's events with a stored session's if the log is a copy of it, or return [].

    The log is a copy if it matches every stored event that was not purged, or if one of its
    events has the id of a purged one.
    """
    pairs = list(_pairs(events, stored, redact))
    left = {entry.seq for entry in stored if not entry.purged}
    has_the_rest = left and left <= {old.seq for _, old in pairs}
    is_copy = has_the_rest or any(new.id == old.event.id for new, old in pairs if old.purged)
    return pairs if is_copy else []


def _pairs(events: list[Event], stored: list[Entry], redact: Redactor) -> Iterator[Pair]:
    """Pair the log's events with the stored ones.

    Events with the same id or text are paired first, as anchors. The others are then paired within
    each gap between anchors.
    """
    shared = {event.id for event in events} & {entry.event.id for entry in stored}
    stored = [replace(e, event=replace(e.event, text=redact(e.event.text))) for e in stored]
    new = [e.id if e.id in shared else (e.role, e.text) for e in events]
    old = [
        e.event.id if e.purged or e.event.id in shared else (e.event.role, e.event.text)
        for e in stored
    ]
    for kind, i, j, k, m in SequenceMatcher(None, new, old, autojunk=False).get_opcodes():
        if kind == "equal":
            yield from zip(events[i:j], stored[k:m], strict=True)
        else:
            yield from _between_anchors(events[i:j], stored[k:m])


def _between_anchors(events: list[Event], stored: list[Entry]) -> Iterator[Pair]:
    for (is_purged, role), group in groupby(stored, lambda entry: (entry.purged, entry.event.role)):
        entries = list(group)
        if is_purged:
            # A purged event has no text to compare, so the next run of events with the same role
            # is taken to be that event.
            events = list(dropwhile(lambda event, role=role: event.role != role, events))  # type: ignore[misc]
            run = list(takewhile(lambda event, role=role: event.role == role, events))  # type: ignore[misc]
            yield from ((new, entries[min(n, len(entries) - 1)]) for n, new in enumerate(run))
            events = events[len(run) :]
            continue
        for entry in entries:
            at = next((n for n, event in enumerate(events) if _alike(event, entry)), None)
            if at is not None:
                yield events[at], entry
                events = events[at + 1 :]


def _alike(new: Event, stored: Entry) -> bool:
    """Return whether the two have the same role, and texts that can be the same message.

    One text may contain the other, since a newer reader may strip more from a message, or less.
    """
    old = stored.event
    is_part = new.text and old.text and (new.text in old.text or old.text in new.text)
    return new.role == old.role and (bool(is_part) or agree(old.text, new.text))
