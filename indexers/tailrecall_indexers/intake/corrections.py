"""Bring what a log says into line with what the ledger holds already.

A log that is read again may correct what an earlier release made of it, and may hold events that
were missed. Nothing that was forgotten comes back that way.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import content_hash, handle
from tailrecall_indexers.ledger import Change, Draft, Entry, Ledger, Writer, changes
from tailrecall_indexers.ledger.linking import OPEN_CALLS
from tailrecall_indexers.logs.reader import DERIVED, REPORT_TOOL, Misread
from tailrecall_indexers.text.previews import is_preview


def retract(writer: Writer, entries: Iterable[Entry], reason: str) -> None:
    if refs := sorted({entry.ref for entry in entries}):
        body = changes.Retracted(refs=refs, reason=reason)
        writer.record(Change(body, actor="ingest", key=f"retraction {handle(*refs)}"))


class Corrections:
    """For one batch of one log. `stored` has the workspace's events that share an id with it."""

    def __init__(self, ledger: Ledger, writer: Writer, stored: list[Entry]) -> None:
        self._ledger, self._writer = ledger, writer
        self._stored = {(each.event.session, each.event.id): each for each in stored}
        self._misread: list[Entry] = []
        self._reordered: set[str] = set()
        self._earlier = {each.event.session for each in stored if each.provisional}

    def misread(self, key: Misread) -> None:
        if (old := self._stored.get(key)) and old.provisional:
            self._misread.append(old)

    def admits(self, draft: Draft, *, again: bool, may_revise: bool) -> bool:
        """Whether the draft is to be appended. `again` says that its line may have been read."""
        event = draft.event
        if old := self._stored.get((event.session, event.id)):
            if is_correction := may_revise and old.provisional:
                self._revise(old, draft)
            return not is_correction
        source = self._stored.get((event.session, event.id.partition(DERIVED)[0]))
        if self._is_forgotten(event, source if source and source.provisional else None, again):
            return False
        if source and source.provisional and source.hash == content_hash(event.text):
            self._misread.append(source)  # the same event, under the id that it once had
        if again and event.session in self._earlier:
            self._reordered.add(event.session)
        return True

    def finish(self) -> None:
        retract(self._writer, self._misread, "an earlier release misread its log")
        for session in self._reordered:
            self._writer.relink(session)

    def _revise(self, old: Entry, draft: Draft) -> None:
        event = draft.event
        if old.purged or (is_preview(event.text) and not is_preview(old.event.text)):
            return
        if replace(old.event, time=event.time) != event:
            self._writer.revise(old, draft)
            self._reordered.add(event.session)

    def _is_forgotten(self, event: Event, source: Entry | None, again: bool) -> bool:
        """A new event goes with the one that it was part of, and with its session as it was."""
        if not (again or source or event.tool == REPORT_TOOL):
            return False
        refs, sessions = self._forgotten
        if source and refs:
            later = islice(self._ledger.follow(source.seq, event.session), OPEN_CALLS)
            parts = (e for e in later if source.event.id in (e.event.id, e.event.result_of))
            if any(part.ref in refs for part in parts):
                return True
        names = [event.session] * again + [event.target] * (event.tool == REPORT_TOOL)
        times = (sessions[name] for name in names if name in sessions)
        return any(event.time is None or event.time <= time for time in times)

    @cached_property
    def _forgotten(self) -> tuple[set[str], dict[str, datetime]]:
        """The refs, and the sessions with when each was last forgotten."""
        refs, sessions = set[str](), dict[str, datetime]()
        for change, body in self._ledger.forgettings():
            refs.update(body.refs)
            sessions |= dict.fromkeys(body.sessions, change.time)
        return refs, sessions
