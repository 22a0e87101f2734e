"""`Memory`: the one way in and out, for hosts, the command line and evaluations alike."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, Unpack

from tailrecall import browsing, recording, searching, stepping, upkeep
from tailrecall import settings as configuration
from tailrecall.locations import store_folder
from tailrecall.packing import tokens
from tailrecall.ranking.scope import Filters
from tailrecall.results import Hit, Pack
from tailrecall.sessions import Sessions
from tailrecall.workspace import Workspace, tidy_ref
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.events import Event, check_name, storable
from tailrecall_indexers.ingest import IngestReport, ingest
from tailrecall_indexers.ledger.reading import SessionSummary, event_counts, workspaces_with
from tailrecall_indexers.redaction import Redactor
from tailrecall_indexers.store import Store
from tailrecall_indexers.workspaces import workspace_of

PathLike = str | os.PathLike[str]

_FIXED_AT_OPEN = {"model", "vectors", "redaction"}


class Memory:
    """One workspace of a store. Safe to share between threads; other processes may write too."""

    def __init__(self, space: Workspace, *, named: bool) -> None:
        self._space = space
        self._named = named

    @classmethod
    def open(
        cls,
        store: PathLike | None = None,
        workspace: str | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        count_tokens: tokens.TokenCounter | None = None,
    ) -> Self:
        """Open the store's folder, making it if absent.

        `workspace` defaults to that of the current folder. `settings` override those in the
        store's file. `count_tokens` is the host's own tokenizer, which budgets then obey.
        """
        folder = store_folder(store)
        chosen = configuration.load(folder).but(settings or {})
        name = _workspace_name(workspace_of(Path.cwd()) if workspace is None else workspace)
        redact = Redactor(**chosen.redaction.model_dump())
        opened = Store(folder, chosen.model, redact, chosen.vectors)
        space = Workspace(name, opened, chosen, count_tokens or tokens.count_tokens, Sessions())
        return cls(space, named=workspace is not None)

    def using(self, workspace: str | None = None, **settings: Any) -> Self:
        """The same open store, seen with another workspace or other settings."""
        if fixed := _FIXED_AT_OPEN & settings.keys():
            raise InputError(f"the setting {min(fixed)} can be given only to Memory.open")
        name = self.workspace if workspace is None else _workspace_name(workspace)
        chosen = self.settings.but(settings) if settings else self.settings
        space = replace(self._space, name=name, settings=chosen)
        return type(self)(space, named=self._named or workspace is not None)

    @property
    def workspace(self) -> str:
        return self._space.name

    @property
    def settings(self) -> configuration.Settings:
        return self._space.settings

    def close(self) -> None:
        self._space.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The way in

    def add(self, events: Iterable[Event]) -> int:
        """Archive the events, all or none, and return how many were new."""
        return recording.add(self._space, recording.drafts(self._space, events), strict=True)

    def ingest(self, paths: PathLike | Iterable[PathLike]) -> IngestReport:
        """Archive log files, or folders of them. One bad file does not stop the others.

        Unless a workspace was named, a log goes to that of the folder that it records.
        """
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        files = (Path(path).expanduser() for path in given)
        return ingest(self._space.store, files, self.workspace, route=not self._named)

    def embed(self, progress: upkeep.Progress | None = None) -> int:
        """Give every highlight its vector, and return how many lacked one.

        Fetches the model on first use. `progress(done, total)` is called as work is saved.
        """
        return upkeep.embed(self._space, progress)

    # The way out

    def search(
        self, query: str, k: int = 10, *, deep: bool = False, **filters: Unpack[Filters]
    ) -> list[Hit]:
        """The `k` best events, without duplicates. `deep` adds a cross-encoder."""
        return searching.search(self._space, query, k, filters, deep=deep)

    def recall(
        self,
        query: str,
        budget: int | None = None,
        *,
        deep: bool = False,
        **filters: Unpack[Filters],
    ) -> Pack:
        """The best matches for a question, as one block of at most `budget` tokens."""
        return searching.recall(self._space, query, budget, filters, deep=deep)

    def read(self, ref: str) -> Event:
        """The whole original behind a ref."""
        return self._space.entry(ref).event

    # A live session

    def step(
        self,
        session: str,
        events: Iterable[Event] = (),
        prompt: str | None = None,
        *,
        budget: int | None = None,
        batch: str | None = None,
    ) -> Pack:
        """Record a batch, then recall unasked. The pack is empty unless something is relevant.

        The host is taken to append the pack and keep it. A retry, known by the same `batch` name
        or else by the same events and prompt, gets the same pack.
        """
        return stepping.step(self._space, session, events, prompt, budget, batch)

    def compacted(self, session: str, keep_from: str | None = None) -> None:
        """The model lost sight of the session: of all of it, or of all before that event id."""
        recording.compacted(self._space, session, keep_from)

    def forked(self, session: str, parent: str) -> None:
        """`session` starts with all that `parent` has in view now."""
        recording.forked(self._space, session, parent)

    # Looking around

    def workspaces(self, ref: str | None = None) -> dict[str, int]:
        """The store's workspaces with their event counts: all, or those that hold `ref`."""
        database = self._space.store.database
        counts = event_counts(database)
        names = counts if ref is None else workspaces_with(database, tidy_ref(ref))
        return {name: counts[name] for name in names}

    def sessions(self) -> list[SessionSummary]:
        """Newest first."""
        return self._space.ledger.sessions()

    def events(self, session: str | None = None) -> Iterator[tuple[str, Event]]:
        """Refs and events, in the order in which they were archived."""
        return browsing.events(self._space, session)

    def grep(
        self,
        pattern: str,
        session: str | None = None,
        *,
        regex: bool = False,
        ignore_case: bool = False,
    ) -> Iterator[browsing.Line]:
        return browsing.grep(self._space, pattern, session, regex=regex, ignore_case=ignore_case)

    def status(self) -> upkeep.Status:
        return upkeep.status(self._space)

    def notice(self) -> str | None:
        """Why recall is running on words alone, if it is."""
        return upkeep.notice(self._space)

    def index(self, *, rebuild: bool = False) -> int:
        """Index what is new now, not at the next search, and return the events indexed.

        With `rebuild`, start again from the ledger and the vectors at rest.
        """
        if rebuild:
            return upkeep.reindex(self._space)
        return len(self._space.follower.current().catalog.events)


def _workspace_name(name: str) -> str:
    check_name("workspace", name)
    return storable(name)
