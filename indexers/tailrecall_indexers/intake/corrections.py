"""Let a log that is read again correct what older readers made of it.

Nothing that was forgotten comes back that way.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.ledger import Change, Draft, Entry, Ledger, Writer, changes
from tailrecall_indexers.ledger.linking import OPEN_CALLS
from tailrecall_indexers.logs.reader import DERIVED, REPORT_TOOL, RecordKey
from tailrecall_indexers.text.previews import is_preview


def retract(writer: Writer, entries: Iterable[Entry], reason: str) -> None:
    if refs := sorted({entry.ref for entry in entries}):
        body = changes.Retracted(refs=refs, reason=reason)
        writer.record(Change(body, actor="ingest", key=f"retraction {short_id(*refs)}"))


class Corrections:
    """Corrects stored events from one batch of a log that is being read again.

    `stored` holds the workspace's events that share an id with the batch.
    """

    def __init__(
        self, ledger: Ledger, writer: Writer, stored: Iterable[Entry], *, is_from_start: bool
    ) -> None:
        self._ledger, self._writer, self._is_from_start = ledger, writer, is_from_start
        self._stored = {(entry.event.session, entry.event.id): entry for entry in stored}
        self._provisional = {key: entry for key, entry in self._stored.items() if entry.provisional}
        self._sessions = {session for session, _ in self._provisional}
        self._retracted: set[str] = set()
        self._confirmed: list[int] = []
        self._reordered: set[str] = set()

    def correct(self, drafts: Iterable[Draft], records: Iterable[RecordKey]) -> set[Event]:
        """Revise or retract the provisional events that these records made before.

        Returns the events of the drafts that matched one, which the caller must not append.
        """
        made = {(draft.event.session, draft.event.id): draft for draft in drafts}
        gone = sorted(self._provisional.keys() & set(records) - made.keys())
        retract(self._writer, map(self._provisional.__getitem__, gone), "its record is no event")
        self._retracted.update(self._provisional[key].ref for key in gone)
        self._reordered.update(session for session, _ in gone)
        found = [key for key in made if key in self._provisional]
        for key in found:
            self._revise(self._provisional[key], made[key])
        return {made[key].event for key in found}

    def admits(self, event: Event) -> bool:
        """Return whether the event may be appended without bringing back something forgotten.

        A new event is refused if it was split out of a forgotten event. It is also refused if it
        is undated or no later than the forgetting of its session (when the log is read from its
        start), or of the subagent whose report it is.
        """
        if (event.session, event.id) in self._stored:
            return True
        source = self._provisional.get((event.session, event.id.partition(DERIVED)[0]))
        if source and self._is_forgotten(source):
            return False
        names = [event.session] if self._is_from_start else []
        names += [event.target] if event.tool == REPORT_TOOL and event.target else []
        times = (self._forgotten[1].get(name) for name in names)
        if any(time and (event.time is None or event.time <= time) for time in times):
            return False
        if self._is_from_start and event.session in self._sessions:
            self._reordered.add(event.session)
        return True

    def finish(self) -> None:
        self._writer.confirm(self._confirmed)
        earlier = self._ledger.changes_of_kind(changes.Retracted) if self._reordered else ()
        self._retracted.update(ref for change in earlier for ref in change.data["refs"])
        for session in self._reordered:
            self._writer.relink(session, self._retracted)

    def _revise(self, old: Entry, draft: Draft) -> None:
        event = draft.event
        if old.purged or (is_preview(event.text) and not is_preview(old.event.text)):
            return
        if replace(old.event, time=event.time) == event:
            refs, sessions = self._forgotten
            # A forgotten event stays provisional, so that `migrate_ids` can match copies to it.
            if not (old.ref in refs or event.session in sessions):
                self._confirmed.append(old.seq)
        elif not self._is_forgotten(old):  # `admits` would refuse any words split out of it
            self._writer.revise(old, draft)
            self._reordered.add(event.session)

    def _is_forgotten(self, entry: Entry) -> bool:
        """Return whether the event, or the result that answers it, was forgotten or rewound."""
        if not (refs := self._forgotten[0]):
            return False
        later = islice(self._ledger.follow(entry.seq, entry.event.session), OPEN_CALLS)
        parts = (part for part in later if entry.event.id in (part.event.id, part.event.result_of))
        return any(part.ref in refs for part in parts)

    @cached_property
    def _forgotten(self) -> tuple[set[str], dict[str, datetime]]:
        """The refs of forgotten events, and the time at which each session was last forgotten.

        If the batch has provisional events, the refs include those that a rewind has hidden.
        """
        refs, sessions = set[str](), dict[str, datetime]()
        for change, body in self._ledger.forgettings():
            refs.update(body.refs)
            sessions |= dict.fromkeys(body.sessions, change.time)
        for change in self._ledger.changes_of_kind(changes.Rewound) if self._provisional else ():
            refs.update(change.data["refs"])
        return refs, sessions
