"""Put the layers together for one `Memory`, handing each part just what it needs."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tailrecall.base.caching import SharedCache
from tailrecall.base.settings import Settings
from tailrecall.base.tokens import TokenCounter
from tailrecall.cooling.condensing import Condenser
from tailrecall.cooling.swapping import Cooler
from tailrecall.governance.forgetting import Forgetter
from tailrecall.notes.folders import Stamp
from tailrecall.notes.notebook import Notebook
from tailrecall.notes.syncing import NoteSync
from tailrecall.search.remote import Sources
from tailrecall.search.searcher import Observer, Searcher
from tailrecall.session.conversations import Conversations
from tailrecall.session.stepping import Stepper, Totals
from tailrecall.state.workspace import Workspace
from tailrecall.work.digests import Statement
from tailrecall.work.snapshot import Caches, Work
from tailrecall.work.summaries import Summariser
from tailrecall_indexers import Store
from tailrecall_indexers.index import IndexManager
from tailrecall_indexers.ledger import Entry


@dataclass(frozen=True)
class Parts:
    store: Store
    space: Workspace
    settings: Settings
    count_tokens: TokenCounter
    observer: Observer | None = None
    # Shared with the copies that `Memory.using` makes.
    conversations: Conversations = field(default_factory=Conversations)
    totals: Totals = field(default_factory=Totals)
    _fetched: SharedCache[str, Entry] = field(default_factory=lambda: SharedCache(1000))
    _caches: Caches = field(default_factory=Caches)
    _previews: SharedCache[object, list[Statement]] = field(default_factory=lambda: SharedCache(32))
    _notes_checked: dict[object, object] = field(default_factory=dict)
    _stamps: dict[Path, Stamp] = field(default_factory=dict)

    @cached_property
    def index(self) -> IndexManager:
        return self.store.index_manager(self.space.name)

    @cached_property
    def searcher(self) -> Searcher:
        store, space, settings = self.store, self.space, self.settings
        sources = Sources(settings.sources, space.name, store.redact, self._fetched)
        given = settings, self.count_tokens, self.observer
        return Searcher(space, self.index, store.vectors, sources, *given)

    @cached_property
    def work(self) -> Work:
        return Work(self.space, self.index, self.store.places, self._caches)

    @cached_property
    def note_sync(self) -> NoteSync:
        store, in_workspace = self.store, self.settings.notes.in_workspace
        return NoteSync(store.folder, in_workspace, store.redact, self._notes_checked, self._stamps)

    @property
    def notebook(self) -> Notebook:
        return Notebook(self.space, self.note_sync, self.work, self.settings)

    @property
    def summariser(self) -> Summariser:
        return Summariser(self.space, self.settings.distillation.endpoints, self.store.redact)

    @property
    def cooler(self) -> Cooler:
        return Cooler(self.space, self.settings.cooling, self.count_tokens)

    @property
    def condenser(self) -> Condenser:
        return Condenser(self.space, self.summariser, self.count_tokens, self._previews)

    @property
    def forgetter(self) -> Forgetter:
        return Forgetter(self.space, self.store, self.note_sync)

    @property
    def stepper(self) -> Stepper:
        return Stepper(self.searcher, self.note_sync, self.store.redact, self.work, self.totals)
