"""Everything that an operation on one workspace needs."""

from dataclasses import dataclass
from functools import cached_property

from tailrecall.packing.tokens import TokenCounter
from tailrecall.sessions import Sessions
from tailrecall.settings import Settings
from tailrecall_indexers.errors import NotFoundError
from tailrecall_indexers.events import storable
from tailrecall_indexers.index.follower import Follower
from tailrecall_indexers.ledger import Entry, Ledger
from tailrecall_indexers.store import Store


@dataclass(frozen=True)
class Workspace:
    name: str
    store: Store
    settings: Settings
    count_tokens: TokenCounter
    sessions: Sessions

    @cached_property
    def follower(self) -> Follower:
        return self.store.follower(self.name)

    @property
    def ledger(self) -> Ledger:
        return self.follower.ledger

    def entry(self, ref: str) -> Entry:
        wanted = tidy_ref(ref)
        if entry := self.ledger.by_ref([wanted]).get(wanted):
            return entry
        raise NotFoundError(f"no ref {wanted!r:.40} in the workspace {self.name}")


def tidy_ref(ref: str) -> str:
    """A ref as people and models copy it from a label."""
    return storable(ref).strip("[]#`'\" \t\r\n").lower()
