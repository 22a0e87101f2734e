"""Everything that an operation on one workspace needs."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from tailrecall.notes.register import Register, Registers
from tailrecall.packing.tokens import TokenCounter
from tailrecall.sessions import Sessions
from tailrecall.settings import Settings
from tailrecall_indexers.errors import InputError, NotFoundError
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
    agent_in: str | None = None  # for an agent, its session or ""; None for a person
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
        register = self.registers.current(self.ledger)
        return register if self.settings.notes.user_scope else register.without_user_notes()

    def own_sessions(self) -> tuple[str, ...]:
        return tuple(self.register().lineage(self.agent_in)) if self.agent_in else ()

    def readable(self, entry: Entry) -> bool:
        """A person can look into an isolated session, and another session's agent cannot."""
        register, session = self.register(), entry.event.session
        closed = self.agent_in is not None and session in register.isolated
        return entry.seq not in register.forgotten and (
            not closed or session in self.own_sessions()
        )

    def entry(self, ref: str) -> Entry:
        wanted = tidy_ref(ref)
        entry = self.ledger.by_ref([wanted]).get(wanted)
        if entry is None or not self.readable(entry):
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
    if not isinstance(ref, str):
        raise InputError(f"a ref must be a string, not {type(ref).__name__}")
    return storable(ref).strip("[]#`'\" \t\r\n").lower()
