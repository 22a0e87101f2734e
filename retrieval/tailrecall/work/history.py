"""The part of a workspace's history that one caller may be told of."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from tailrecall.state import visibility
from tailrecall.state.register import Register
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import now, to_micros
from tailrecall_indexers.index import Array, Catalog, View, name_key
from tailrecall_indexers.ledger import Entry, SessionFacts


@dataclass(frozen=True)
class History:
    """Whoever makes one holds the view's lock for as long as it is used."""

    space: Workspace
    register: Register
    view: View
    visible: Array  # for each event

    @classmethod
    def of(
        cls, space: Workspace, view: View, own: Iterable[str] = (), until: datetime | None = None
    ) -> "History":
        """Without what is forgotten, quarantined, or isolated in any but the `own` sessions."""
        register, catalog = space.register(), view.catalog
        asking = filter(None, [*own, space.caller.agent_in])
        family = [name for session in asking for name in register.lineage.family(session)]
        hidden = visibility.withheld(register, catalog, until or now(), family)
        hidden |= visibility.quarantined(register, catalog, space.ledger)
        if until:
            hidden |= catalog.events["time"] > to_micros(until)
        return cls(space, register, view, ~hidden)

    @cached_property
    def to_volunteer(self) -> "History":
        """Also without one-off permissions, and what was run on them."""
        allowed = ~visibility.permitted_once(self.view.catalog)
        return replace(self, visible=self.visible & allowed)

    def without(self, sessions: Iterable[str]) -> "History":
        theirs = np.isin(self.column("session"), list(map(name_key, sessions)))
        return replace(self, visible=self.visible & ~theirs)

    @property
    def catalog(self) -> Catalog:
        return self.view.catalog

    @cached_property
    def facts(self) -> dict[str, SessionFacts]:
        return self.space.ledger.session_facts()

    def column(self, name: str) -> Array:
        return self.catalog.events[name]

    def among(self, wanted: Array) -> Array:
        """The sequence numbers of the visible events for which `wanted` is true."""
        return np.flatnonzero(wanted & self.visible)

    def of_session(self, name: str) -> Array:
        return self._having("session", name_key(name))

    def turn_of(self, seq: int) -> Array:
        return self._having("turn", self.column("turn")[seq])

    def _having(self, column: str, value: int) -> Array:
        events = self.catalog.events.having(column, np.array([value]))
        return events[self.visible[events]]

    def entries(self, seqs: Iterable[int]) -> list[Entry]:
        """In the order given."""
        wanted = [int(seq) for seq in seqs]
        found = self.space.ledger.by_seq(wanted)
        return [found[seq] for seq in wanted if seq in found]
