"""Everything that an operation on one workspace needs."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tailrecall.notes.register import Register, Registers
from tailrecall.packing.tokens import TokenCounter
from tailrecall.sessions import Sessions
from tailrecall.settings import Settings
from tailrecall_indexers.errors import NotFoundError
from tailrecall_indexers.events import storable
from tailrecall_indexers.index.follower import Follower
from tailrecall_indexers.ledger import Change, Entry, Ledger
from tailrecall_indexers.store import Store


@dataclass(frozen=True)
class Workspace:
    name: str
    store: Store
    settings: Settings
    count_tokens: TokenCounter
    actor: str = "user"  # whom the audit trail names
    sessions: Sessions = field(default_factory=Sessions)
    registers: Registers = field(default_factory=Registers)
    fetched: dict[str, Entry] = field(default_factory=dict)  # other sources' latest excerpts

    @cached_property
    def follower(self) -> Follower:
        return self.store.follower(self.name)

    @property
    def ledger(self) -> Ledger:
        return self.follower.ledger

    def named(self, name: str) -> "Workspace":
        return self if name == self.name else replace(self, name=name)

    def register(self) -> Register:
        return self.registers.current(self.ledger)

    def entry(self, ref: str) -> Entry:
        wanted = tidy_ref(ref)
        entry = self.ledger.by_ref([wanted]).get(wanted)
        if entry is None or entry.seq in self.register().forgotten:
            raise NotFoundError(f"no ref {wanted!r:.40} in the workspace {self.name}")
        return entry

    def change(self, kind: str, session: str = "", /, **data: Any) -> Change:
        if data.get("reason"):
            data["reason"] = self.store.redact(storable(data["reason"]))[:2000]
        return Change(kind, data, session, self.actor)

    def record(self, kind: str, session: str = "", /, **data: Any) -> Change:
        change = self.change(kind, session, **data)
        with self.ledger.writing() as writer:
            writer.record(change)
        return change


def tidy_ref(ref: str) -> str:
    """A ref as people and models copy it from a label."""
    return storable(ref).strip("[]#`'\" \t\r\n").lower()
