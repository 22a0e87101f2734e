"""`Memory`: the one way in and out, for hosts, the command line and evaluations alike."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self, Unpack

from tailrecall import browsing, recording, searching, sources, stepping, upkeep
from tailrecall import settings as configuration
from tailrecall.cooling import swapping
from tailrecall.cooling.planning import Wish
from tailrecall.cooling.receipts import Receipts
from tailrecall.governance import audit, forgetting, transfer
from tailrecall.locations import store_folder, store_url
from tailrecall.notes import book
from tailrecall.notes.note import Note
from tailrecall.notes.writing import Revision
from tailrecall.packing.tokens import TokenCounter
from tailrecall.packing.tokens import count_tokens as default_counter
from tailrecall.ranking.scope import Filters
from tailrecall.results import Hits, Pack
from tailrecall.workspace import Workspace, tidy_ref
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.events import Event, check_name, storable
from tailrecall_indexers.ingest import IngestReport, ingest, ingest_records
from tailrecall_indexers.ledger import Change
from tailrecall_indexers.ledger.reading import SessionSummary
from tailrecall_indexers.ledger.tokens import Tokens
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
        count_tokens: TokenCounter | None = None,
    ) -> Self:
        """Open the store's folder, making it if absent.

        `workspace` defaults to that of the current folder. `settings` override those in the
        store's file. `count_tokens` is the host's own tokenizer, which budgets then obey.
        """
        folder = store_folder(store)
        chosen = configuration.load(folder).but(settings or {})
        name = _workspace_name(workspace_of(Path.cwd()) if workspace is None else workspace)
        redact = Redactor(**chosen.redaction.model_dump())
        opened = Store(folder, chosen.model, redact, chosen.vectors, store_url(store))
        space = Workspace(name, opened, chosen, count_tokens or default_counter)
        return cls(space, named=workspace is not None)

    def using(
        self,
        workspace: str | None = None,
        *,
        actor: str = "",
        agent_in: str | None = None,
        count_tokens: TokenCounter | None = None,
        **settings: Any,
    ) -> Self:
        """The same open store, with another workspace, name to audit, counter or settings.

        With `agent_in`, it acts for the agent of that session, or of an unknown one if "". Its
        notes have an agent's authority, and other sessions that are isolated are closed to it.
        """
        if fixed := _FIXED_AT_OPEN & settings.keys():
            raise InputError(f"the setting {min(fixed)} can be given only to Memory.open")
        name = self.workspace if workspace is None else _workspace_name(workspace)
        chosen = self.settings.but(settings) if settings else self.settings
        actor, count = actor or self._space.actor, count_tokens or self._space.count_tokens
        space = replace(self._space, name=name, settings=chosen, actor=actor, count_tokens=count)
        if agent_in is not None:
            space = replace(space, agent_in=agent_in and recording.session_name(agent_in))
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
        return recording.add(self._space, events)

    def ingest(self, paths: PathLike | Iterable[PathLike], *, route: bool = False) -> IngestReport:
        """Archive log files, or folders of them. One bad file does not stop the others.

        With `route`, or if no workspace was named, a log goes to that of the folder it records.
        """
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        files = (Path(path).expanduser() for path in given)
        return ingest(self._space.store, files, self.workspace, route=route or not self._named)

    def follow(self, format: str, log: str, start: int, records: Sequence[Any]) -> int:
        """Archive a live log's records, from number `start` on. Returns the next number wanted."""
        return ingest_records(self._space.store, format, log, start, records, self.workspace)

    def embed(self, progress: upkeep.Progress | None = None, *, background: bool = False) -> int:
        """Give every highlight its vector, and return how many lacked one.

        Fetches the model on first use. `progress(done, total)` is called as work is saved.
        With `background`, the work stays on the calling thread.
        """
        return upkeep.embed(self._space, progress, background=background)

    # The way out

    def search(
        self, query: str, k: int = 10, *, deep: bool = False, **filters: Unpack[Filters]
    ) -> Hits:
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
        if ":" in tidy_ref(ref) and self.settings.sources:
            return sources.read(self._space, tidy_ref(ref))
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
        deadline: float | None = None,
    ) -> Pack:
        """Record a batch, then recall unasked. The pack is empty unless something is relevant.

        The host is taken to append the pack and keep it. A retry, known by the same `batch` name
        or else by the same events and prompt, gets the same pack. Past `deadline`, in seconds since
        1970, the events are recorded and nothing counts as injected.
        """
        return stepping.step(
            self._space, stepping.Batch(session, events, prompt, budget, batch, deadline)
        )

    def compacted(self, session: str, keep_from: str | None = None) -> None:
        """The model lost sight of the session: of all of it, or of all before that event id."""
        recording.compacted(self._space, session, keep_from)

    def forked(self, session: str, parent: str) -> None:
        """`session` starts with all that `parent` has in view now."""
        recording.forked(self._space, session, parent)

    def showing(self, session: str, events: Iterable[Event]) -> list[Event]:
        """The model sees just these events and the packs in them. Returns those that are new."""
        return recording.showing(self._space, session, events)

    def read_back(self, session: str, text: str) -> None:
        """Count a tool's reply against the session's cost."""
        spent = self._space.count_tokens(text)
        self._space.record("read", recording.session_name(session), tokens=spent)

    # Cooling. `window` and `used` are the host's context size and how much of it is taken.

    def cool(
        self,
        session: str,
        *,
        dry_run: bool = False,
        now: bool = False,
        window: int | None = None,
        used: int | None = None,
        keep: Collection[str] = (),
    ) -> Receipts:
        """Plan and commit one batch, if one is due or `now`. `keep` names events that must stay."""
        return swapping.cool(self._space, session, Wish(dry_run, now, window, used, keep))

    def restore(
        self,
        session: str,
        ref: str | None = None,
        *,
        window: int | None = None,
        used: int | None = None,
    ) -> list[Event]:
        """The originals of one receipt or all, for the host to put back."""
        return swapping.restore(self._space, session, ref, window, used)

    def cooling(
        self,
        session: str,
        on: bool | None = None,
        *,
        window: int | None = None,
        used: int | None = None,
    ) -> swapping.CoolingStatus:
        """The session's receipts and cost. `on` switches cooling; switching off restores first."""
        restored = [] if on is None else swapping.switch(self._space, session, on, window, used)
        return replace(swapping.status(self._space, session), restored=restored)

    # Notes and governance

    def remember(
        self,
        text: str,
        *,
        name: str | None = None,
        kind: str | None = None,
        scope: str | None = None,
        domain: str | None = None,
        valid_from: datetime | str | None = None,
        valid_until: datetime | str | None = None,
        citations: Sequence[str] = (),
        supersedes: str | None = None,
        reason: str = "",
    ) -> Note:
        """Keep a note, as a person unless `using(agent_in=…)`. One of that name is superseded."""
        authority = "user_correction" if supersedes else "user_explicit"
        details = name, kind, scope, domain, valid_from, valid_until, citations
        replaced = [supersedes] if supersedes else []
        revision = Revision(text, authority, *details, supersedes=replaced, reason=reason)
        return book.remember(self._space, revision)

    @property
    def notes(self) -> book.NoteBook:
        return book.NoteBook(self._space)

    def forget(
        self,
        ref: str | None = None,
        *,
        session: str | None = None,
        everything: bool = False,
        apply: bool = False,
        purge: bool = False,
        override: bool = False,
        reason: str = "",
    ) -> forgetting.Forgetting:
        """Preview forgetting a ref, a session or all of the workspace. `apply` hides it.

        `purge` also removes the bytes. `override` goes ahead despite outstanding receipts.
        """
        request = forgetting.Request(ref, session, everything, apply, purge, override, reason)
        return forgetting.forget(self._space, request)

    def unforget(self, undo: str) -> None:
        forgetting.unforget(self._space, undo)

    def isolate(self, session: str, isolated: bool = True) -> None:
        """Nothing leaves an isolated session until it is published, by `isolated=False`."""
        kind = "isolate" if isolated else "publish"
        self._space.record(kind, session=recording.session_name(session))

    def audit(self, session: str | None = None, offset: int = 0, limit: int = 100) -> list[Change]:
        """Who changed what, and what was injected where. Newest first."""
        return audit.latest(self._space, session, offset, limit)

    def export(self, path: PathLike) -> transfer.Moved:
        """Write the whole store as JSON Lines, or only the workspace if one was named."""
        return transfer.export(self._space, Path(path).expanduser(), everything=not self._named)

    def import_(self, path: PathLike) -> transfer.Moved:
        """Read an export, or another tool's notes. What is already here is left as it is."""
        return transfer.import_(self._space, Path(path).expanduser(), route=not self._named)

    @property
    def tokens(self) -> Tokens:
        """Who else may use this store's service."""
        return Tokens(self._space.store.database, self._space.actor)

    # Looking around

    def workspaces(self, ref: str | None = None) -> dict[str, int]:
        """The store's workspaces with their event counts: all, or those that hold `ref`."""
        return browsing.workspaces(self._space, ref)

    def sessions(self) -> list[SessionSummary]:
        """Newest first."""
        return browsing.sessions(self._space)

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

    def warm(self) -> None:
        """Load the model now, if this machine has it, and not at the first search."""
        if self._space.store.model():
            self._space.store.embedder()

    def verify(self) -> list[str]:
        """Check the whole ledger and every content hash, and list the faults."""
        return upkeep.verify(self._space)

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
