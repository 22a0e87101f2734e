"""Write what a host hands over."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher

from tailrecall.base.checks import session_name
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import Event, InputError, branch_of, now, storable
from tailrecall_indexers.intake import (
    draft,
    is_copy,
    is_reply,
    note_kept,
    pack_seen_change,
    replace_reply,
    sanitise_facts,
)
from tailrecall_indexers.ledger import Draft, Entry, SessionFacts, Writer, changes
from tailrecall_indexers.text import OPEN, Redactor, quoted_refs, without_packs

log = logging.getLogger("tailrecall")


def add(space: Workspace, events: Iterable[Event], redact: Redactor) -> int:
    """Archive the events, and return how many were new.

    The whole batch is refused if any of its ids is already archived with another text.
    """
    batch = _drafts(space, checked_events(events), redact)
    if not batch:
        return 0
    with space.ledger.writing() as writer:
        appended = writer.append(batch := _without_purged(space, writer, batch))
        for position in appended.conflicts:
            problem = _conflict(batch[position].event)
            raise InputError(f"{problem}: give the new text a new id. Nothing was added.")
    return appended.new


def add_live(space: Workspace, events: Iterable[Event], redact: Redactor) -> list[str]:
    """Archive a batch from a live session, and return the ids of its archived events.

    Unlike `add`, this accepts an id that is already archived with another text. A changed reply
    may replace the stored one; otherwise the stored text stays, and a warning is logged.
    """
    given = [
        event if event.time else replace(event, time=now()) for event in checked_events(events)
    ]
    batch = _drafts(space, given, redact)
    sightings = [
        change
        for event in given
        for change in (pack_seen_change(event), note_kept(event))
        if change
    ]
    if batch or sightings:
        with space.ledger.writing() as writer:
            batch = _without_purged(space, writer, batch)
            for position in writer.append(batch).conflicts:
                if not replace_reply(space.ledger, writer, batch[position], must_grow=False):
                    log.warning("%s, which stays", _conflict(batch[position].event))
            for change in sightings:
                writer.record(change)
    return [drafted.event.id for drafted in batch]


def checked_events(events: Iterable[Event]) -> list[Event]:
    given: list[Event] = [events] if isinstance(events, Event) else list(events)
    if odd := [type(event).__name__ for event in given if not isinstance(event, Event)]:
        raise InputError(f"events must be tailrecall.Event objects, not {odd[0]}")
    return given


def _drafts(space: Workspace, events: list[Event], redact: Redactor) -> list[Draft]:
    # Otherwise this caller could write a message as the person, and then quote it to gain their
    # authority.
    if space.caller.never_a_person:
        events = [replace(e, delegated=True) if e.role == "user" else e for e in events]
    return [drafted for event in events if (drafted := draft(event, redact))]


def _without_purged(space: Workspace, writer: Writer, batch: list[Draft]) -> list[Draft]:
    """Return the batch without the events that are copies of purged events.

    When a session is forked, the host sends the parent's events again under the same ids.
    Archiving those copies would bring purged text back.
    """
    if not writer.version.generation:
        return batch
    lineage, found = space.state().lineage, writer.purged_with_ids(e.event.id for e in batch)
    purged = {(e.event.session, e.event.id): e.event for name, e in found if name == space.name}

    def is_back(event: Event) -> bool:
        inherited = (
            (name, event.id) for name in lineage.ancestors(event.session, forks_only=True)[1:]
        )
        is_dated_copy = event.time and any(is_copy(event, old) for old in purged.values())
        return bool(is_dated_copy) or any(key in purged for key in inherited)

    return [drafted for drafted in batch if not is_back(drafted.event)] if purged else batch


def _conflict(event: Event) -> str:
    return f"event {event.id!r} of session {event.session!r} is archived with another text"


def compacted(space: Workspace, session: str, keep_from: str | None) -> None:
    session = session_name(session)
    if keep_from is not None and not space.ledger.find(session, storable(keep_from)):
        raise InputError(f"keep_from: session {session!r} has no event {keep_from!r:.60}")
    space.record(changes.Compacted(keep_from=keep_from and storable(keep_from)), session)


def showing(space: Workspace, name: str, events: Iterable[Event]) -> list[Event]:
    given = checked_events(events)
    ids, refs = {e.id for e in given}, {ref for e in given for ref in quoted_refs(e.text)}
    with space.live_session(name := session_name(name)) as session:
        shown = [*session.events.values(), *session.cooled.values()]
        lost = [excerpt.ref for excerpt in shown if excerpt.id not in ids]
        # A card that only lists notes has no label to be found by.
        any_pack = any(OPEN in event.text for event in given)
        packs = [p.key for p in session.injections if not (p.refs & refs if p.refs else any_pack)]
        if lost or packs:
            space.record(changes.LostFromView(events=lost, packs=packs), name)
        known = {excerpt.id for excerpt in shown}
        new = [event for event in given if event.id not in known]
        if any(map(is_reply, new)):
            before = space.ledger.by_seq(sorted([*session.events, *session.cooled]) if lost else [])
            _hide_replaced(space, name, [before[seq] for seq in sorted(before)], given)
    return new


def _hide_replaced(space: Workspace, name: str, before: list[Entry], given: list[Event]) -> None:
    """Hide the archived replies that the host has since replaced in its list of messages.

    A reply counts as replaced if a new reply is at the same position, or starts with the whole
    of its text. If prompts or calls vanished along with it, the host may only have trimmed its
    list, so the position alone is not enough. A hidden reply that reappears in `given` is made
    visible again.
    """
    given = [event for event in given if without_packs(event.text)]
    ids = [entry.event.id for entry in before], [event.id for event in given]
    replaced: list[str] = []
    for kind, i, j, k, m in SequenceMatcher(None, *ids, autojunk=False).get_opcodes():
        if kind == "replace" and is_reply(given[k]):
            old = [entry for entry in before[i:j] if is_reply(entry.event)]
            is_in_place = i > 0 and len(old) == j - i
            grown = (e for e in old if any(n.text.startswith(e.event.text) for n in given[k:m]))
            replaced += (entry.ref for entry in (old if is_in_place else grown))
    hidden = space.state().forgettings.get(f"{changes.Rewound.KIND} {name}", ())
    earlier = space.ledger.by_seq(sorted(hidden)).values()
    kept = [entry.ref for entry in earlier if entry.event.id not in ids[1]]
    if replaced or len(kept) < len(earlier):
        space.record(changes.Rewound(session=name, refs=[*kept, *replaced]))


def forked(space: Workspace, session: str, parent: str) -> None:
    session, parent = session_name(session), session_name(parent)
    with space.ledger.writing() as writer:
        change = space.change(changes.Forked(parent=parent), session)
        writer.record(replace(change, key=f"fork {session} {parent}"))


def describe(
    space: Workspace,
    redact: Redactor,
    session: str,
    folder: str | os.PathLike[str] | None,
    branch: str | None,
    parent: str | None,
    continues: str | None,
) -> None:
    facts = SessionFacts(
        session_name(session),
        folder=(folder and os.fspath(folder)) or None,
        branch=branch or (branch_of(os.fspath(folder)) if folder else None),
        parent=parent and session_name(parent),
        relation="subagent" if parent else None,
    )
    with space.ledger.writing() as writer:
        writer.describe(sanitise_facts(facts, redact))
        if continues:
            body = changes.Continued(previous=session_name(continues))
            writer.record(space.change(body, facts.session))
