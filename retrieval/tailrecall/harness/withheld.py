"""What the user's store has forgotten or isolated. The hosts' logs still hold it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from tailrecall.base.locations import Location, store_folder, store_url
from tailrecall.memory import Memory
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import Event, content_hash
from tailrecall_indexers.intake import has_unique_id
from tailrecall_indexers.ledger import LEDGER, changes, event_counts
from tailrecall_indexers.logs import DERIVED


def has_ledger(store: Location) -> bool:
    return bool(store_url(store)) or (store_folder(store) / LEDGER).exists()


@dataclass
class Withheld:
    sessions: set[str] = field(default_factory=set)
    # Each key is an event's session and id, or its id and time. The second form also matches a copy
    # of the event under another session's name.
    keys: set[tuple[str, str | datetime | None]] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)  # the content hashes of forgotten texts

    @classmethod
    def by(cls, store: Location) -> Self:
        found = cls()
        if has_ledger(store):
            with Memory.open(store) as memory:
                for name in event_counts(memory._space.database):
                    found._add(memory._space.named(name))
        return found

    def hide_in(self, scratch: Memory) -> None:
        """Hide the withheld events in a scratch store's workspace that has just read the logs."""
        space = scratch._space
        if not (self.sessions or self.keys):
            return
        lineage, entries = space.state().lineage, list(space.ledger.follow())
        names = {entry.event.session for entry in entries}
        closed = {name for name in names if self.sessions.intersection(lineage.ancestors(name))}
        refs = [e.ref for e in entries if e.event.session in closed or self._has(e.event)]
        space.record(changes.Forgot(refs=refs, sessions={}, purged=False))

    def _has(self, event: Event) -> bool:
        ids = {event.id, event.id.partition(DERIVED)[0]}
        ids |= {event.result_of} if event.result_of and event.target else set()
        keys = {key for id in ids for key in ((event.session, id), (id, event.time))}
        return not self.keys.isdisjoint(keys) or content_hash(event.text) in self.texts

    def _add(self, space: Workspace) -> None:
        state, ledger = space.state(), space.ledger
        self.sessions |= state.isolated
        renamed = {c.session: c.data["stored"] for c in ledger.changes_of_kind(changes.IdsChanged)}
        for change, body in ledger.forgettings():
            self.sessions.update(body.sessions)
            for entry in ledger.by_seq(sorted(state.forgettings[change.key])).values():
                event = entry.event
                if entry.provisional and not event.time and event.session not in renamed:
                    self.sessions.add(event.session)  # its log may give other ids by now
                others = (n for n, old in renamed.get(event.session, {}).items() if old == event.id)
                for id in (event.id, *others):
                    self.keys.add((event.session, id))
                    self.keys |= {(id, event.time)} if event.time or has_unique_id(event) else set()
                if entry.ref in body.refs and event.text:
                    self.texts.add(entry.hash)
