"""The part of a workspace's history that one caller may be told of.

This is the one place that decides what may be seen. Search, packs, digests and fixes all read
through it, and a request makes one of these, from one snapshot.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from tailrecall.state.workspace import Workspace
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall_indexers.core import now, to_micros
from tailrecall_indexers.index import Array, Catalog, Indexes, name_key
from tailrecall_indexers.ledger import Entry, SessionFacts
from tailrecall_indexers.text import EventKind, Trait

_PLAN_TOOLS = ("exitplanmode", "exit_plan_mode")  # they ask the person to approve a plan


@dataclass(frozen=True)
class History:
    """One caller's view of the events. The indexes' lock must be held while it is in use."""

    space: Workspace
    state: WorkspaceState
    indexes: Indexes
    time: datetime  # only the notes in force at this time are visible
    visible: Array  # for each event, whether the caller may see it
    quarantined: Array  # the events that only a search or a recall may show

    @classmethod
    def of(
        cls,
        space: Workspace,
        indexes: Indexes,
        own: Iterable[str] = (),
        until: datetime | None = None,
    ) -> "History":
        """Return the history that the caller may see, up to `until` if that is given.

        It hides what is forgotten, replaced or quarantined. It also hides isolated sessions, except
        for the family of the caller's session and of the `own` sessions.
        """
        state, table, time = space.state(), indexes.catalog.events, until or now()
        hidden = _marked(len(table), [*state.forgotten, *state.outdated(time)])
        asking = filter(None, [*own, space.caller.agent_in])
        family = [name for session in asking for name in state.lineage.family(session)]
        if isolated := state.isolated.difference(family):
            hidden[table.having("session", np.array(list(map(name_key, isolated))))] = True
        if until:
            hidden |= table["time"] > to_micros(until)
        suspect = quarantined(state, indexes.catalog, space)
        return cls(space, state, indexes, time, ~(hidden | suspect), suspect & ~hidden)

    @cached_property
    def injectable(self) -> "History":
        """This history, narrowed to the events that may be injected without being asked for.

        It hides one-off permissions, the messages of any turn that opens with one, commands that
        bypass a check, and messages whose note the person later corrected or rejected.
        """
        table = self.catalog.events
        hidden = table["traits"] & Trait.PERMISSION.value > 0
        turns = table.having("turn", table["turn"][hidden & (table["kind"] == EventKind.PROMPT)])
        hidden[turns[table["kind"][turns] < EventKind.CALL]] = True
        overruled = self.space.ledger.by_ref(list(self.state.overruled(self.time))).values()
        hidden |= _marked(len(table), [entry.seq for entry in overruled])
        return replace(self, visible=self.visible & ~hidden)

    @cached_property
    def refused_plans(self) -> Array:
        """For each event: is it a plan that the person then turned down? No pack quotes one."""
        table = self.catalog.events
        asked = table.having("tool", np.array(list(map(name_key, _PLAN_TOOLS))))
        refusals = asked[table["kind"][asked] == EventKind.FAILURE]
        last_refusal = dict(zip(table["turn"][refusals].tolist(), refusals.tolist(), strict=True))
        events = table.having("turn", table["turn"][refusals])
        is_call = table["traits"][events] & Trait.CALL.value > 0
        pages = events[is_call & (table["kind"][events] == EventKind.REPORT)].tolist()
        refused = [seq for seq in pages if seq < last_refusal[table["turn"][seq]]]
        return _marked(len(table), refused)

    def without(self, sessions: Iterable[str]) -> "History":
        theirs = np.isin(self.column("session"), list(map(name_key, sessions)))
        return replace(self, visible=self.visible & ~theirs)

    @property
    def catalog(self) -> Catalog:
        return self.indexes.catalog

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
        """Return the entries with these sequence numbers, in the order given."""
        wanted = [int(seq) for seq in seqs]
        found = self.space.ledger.by_seq(wanted)
        return [found[seq] for seq in wanted if seq in found]


def quarantined(state: WorkspaceState, catalog: Catalog, space: Workspace) -> Array:
    """For each event: does it look like a prompt injection, which nobody has released?"""
    released = space.ledger.by_ref([ref for ref, verdict in state.verdicts.items() if verdict])
    suspect: Array = catalog.events["traits"] & Trait.SUSPECT.value > 0
    return suspect & ~_marked(len(suspect), [entry.seq for entry in released.values()])


def _marked(events: int, seqs: list[int]) -> Array:
    """Return a boolean mask of length `events` that is true at each of `seqs`.

    Numbers beyond the end are ignored, since the ledger may hold events that are not yet indexed.
    """
    marks, wanted = np.zeros(events, bool), np.array(seqs, np.int64)
    marks[wanted[wanted < events]] = True
    return marks
