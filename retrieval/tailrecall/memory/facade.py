"""`Memory`: the one way in and out, for hosts, the command line and evaluations alike."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self, Unpack

from tailrecall.base.checks import deadline_of, session_name, tidy_ref
from tailrecall.base.locations import store_folder, store_url
from tailrecall.base.results import Hits, Pack
from tailrecall.base.settings import Settings, load_settings
from tailrecall.base.tokens import TokenCounter
from tailrecall.base.tokens import count_tokens as default_counter
from tailrecall.cooling import swapping
from tailrecall.cooling.planning import Options
from tailrecall.cooling.receipts import Receipts
from tailrecall.governance import (
    audit,
    backups,
    forgetting,
    isolating,
    merging,
    salvaging,
    transfer,
)
from tailrecall.governance.forgetting import restorable
from tailrecall.governance.redacting import Redaction, StoreRedactor
from tailrecall.memory import browsing, maintenance, sessions
from tailrecall.memory.parts import Parts
from tailrecall.memory.sessions import SessionSummary, Turn
from tailrecall.notes import notebook
from tailrecall.notes.writing import Revision
from tailrecall.search.request import checked
from tailrecall.search.scope import Filters
from tailrecall.session import recording, stepping
from tailrecall.session.packs import Packs
from tailrecall.state.note import AGENT, Note
from tailrecall.state.workspace import Caller, Workspace
from tailrecall.work import answering
from tailrecall.work.digests import Digest
from tailrecall.work.files import Edit, edited_files, edits
from tailrecall.work.finding import find_sessions
from tailrecall.work.fixes import KnownError
from tailrecall.work.hints import Action
from tailrecall.work.summaries import summarised
from tailrecall_indexers import IngestReport, Store, ingest, ingest_records
from tailrecall_indexers.core import (
    Event,
    InputError,
    NotFoundError,
    check_name,
    is_excluded,
    storable,
)
from tailrecall_indexers.index import ModelChoice, rebuild_index
from tailrecall_indexers.intake import Router, ingest_checkpoints
from tailrecall_indexers.ledger import Change, Grant, Tokens, changes, current_name
from tailrecall_indexers.text import Redactor

PathLike = str | os.PathLike[str]
Scope = Literal["store", "workspace"]

_FIXED_AT_OPEN = {"model", "query_prefix", "passage_prefix", "vectors", "redaction"}


class Memory:
    """One workspace of a store. Safe to share between threads; other processes may write too."""

    def __init__(self, parts: Parts, scope: Scope) -> None:
        self._parts, self._space, self._store = parts, parts.space, parts.store
        # What ingesting, importing, exporting and redacting act on, unless they are given a `scope`
        self.scope = scope

    @classmethod
    def open(
        cls,
        store: PathLike | None = None,
        workspace: str | None = None,
        *,
        settings: Settings | Mapping[str, Any] | None = None,
        count_tokens: TokenCounter | None = None,
    ) -> Self:
        """Open the store's folder, making it if absent.

        `workspace` defaults to that of the current folder. Naming one sets `scope` to "workspace",
        and otherwise it is "store". `settings` override those in the store's file. `count_tokens`
        is the host's own tokenizer, which budgets then obey.
        """
        folder = store_folder(store)
        if isinstance(settings, Settings):
            settings = settings.model_dump(exclude_unset=True)
        chosen = load_settings(folder).overridden(settings or {})
        given = None if workspace is None else _workspace_name(workspace)
        redact = Redactor(**chosen.redaction.model_dump())
        model = ModelChoice(chosen.model, chosen.query_prefix, chosen.passage_prefix)
        opened = Store(folder, model, redact, chosen.vectors, store_url(store))
        given = given or _workspace_name(opened.places.workspace(Path.cwd()))
        name = current_name(opened.database, given)
        space = Workspace(
            opened.index_manager(name).ledger, Caller(sees_user_notes=chosen.notes.user_scope)
        )
        parts = Parts(opened, space, chosen, count_tokens or default_counter)
        # Without the user's own patterns, which they apply to the past only when they say so.
        StoreRedactor(space, opened, parts.note_sync, Redactor()).run_if_due()
        return cls(parts, "store" if workspace is None else "workspace")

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
        chosen = self.settings.overridden(settings) if settings else self.settings
        before = self._space.caller
        agent_in = before.agent_in if agent_in is None else agent_in and session_name(agent_in)
        unnamed = AGENT if agent_in is not None and before.actor == Caller().actor else before.actor
        caller = replace(before, actor=actor or unnamed, agent_in=agent_in)
        caller = replace(caller, sees_user_notes=chosen.notes.user_scope)
        space = replace(self._space.named(name), caller=caller)
        count = count_tokens or self._parts.count_tokens
        parts = replace(self._parts, space=space, settings=chosen, count_tokens=count)
        return type(self)(parts, self.scope if workspace is None else "workspace")

    def as_holder_of(self, grant: Grant) -> Self:
        """For whoever has that token: in their name, and with their authority."""
        caller = replace(self._space.caller, actor=grant.name)
        caller = replace(caller, agent_in="", never_a_person=True) if grant.agent else caller
        parts = replace(self._parts, space=replace(self._space, caller=caller))
        return type(self)(parts, self.scope)

    @property
    def workspace(self) -> str:
        return self._space.name

    @property
    def settings(self) -> Settings:
        return self._parts.settings

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The way in

    def add(self, events: Iterable[Event]) -> int:
        """Archive the events, all or none, and return how many were new."""
        return recording.add(self._space, events, self._store.redact)

    def ingest(
        self, paths: PathLike | Iterable[PathLike], *, route: bool = False, index: bool = False
    ) -> IngestReport:
        """Archive log files, or folders of them. One bad file does not stop the others.

        With `route`, or if the scope is the store, a log goes to that of the folder it records.
        With `index`, it is indexed as it goes in, on another core, and not at the next search.
        """
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        files = (Path(path).expanduser() for path in given)
        report = ingest(self._router(by_folder=route or self.scope == "store"), files, index=index)
        for name in report.workspaces if report.ties else ():  # their sessions may have been purged
            self.using(name)._parts.forgetter.finish_all_purges()
        return report

    def ingest_checkpoints(self, repository: PathLike) -> IngestReport:
        """Archive the sessions that Entire has committed to a git repository, which is only read.

        They are evidence, and give no rule until it is accepted. They go to the repository's
        workspace if the scope is the store, and otherwise to this one.
        """
        folder = Path(repository).expanduser().absolute()
        if self.excludes(folder):
            raise InputError(f"{folder} is excluded in the settings")
        memory = self.using(self.workspace_for(folder)) if self.scope == "store" else self
        return ingest_checkpoints(memory._router(by_folder=False), folder)

    def follow(self, format: str, log: str, start: int, records: Sequence[Any]) -> int:
        """Archive a live log's records, from number `start` on. Returns the next number wanted."""
        return ingest_records(self._router(by_folder=False), format, log, start, records)

    def _router(self, *, by_folder: bool) -> Router:
        return Router(self._store, self.workspace, by_folder, self.settings.exclude)

    def embed(
        self, progress: maintenance.Progress | None = None, *, background: bool = False
    ) -> int:
        """Give every highlight its vector, and return how many lacked one.

        Fetches the model on first use. `progress(done, total)` is called as work is saved.
        With `background`, the work stays on the calling thread.
        """
        return maintenance.embed(
            self._store.vectors, self._parts.index, progress, background=background
        )

    # The way out

    def search(
        self, query: str, k: int = 10, *, deep: bool = False, **filters: Unpack[Filters]
    ) -> Hits:
        """The `k` best events, without duplicates. `deep` adds a cross-encoder."""
        with self._space.database.request():
            self._parts.note_sync.take_in_edits(self._space)
            return self._parts.searcher.search(query, k, filters, deep=deep)

    def recall(
        self,
        query: str,
        budget: int | None = None,
        *,
        deep: bool = False,
        **filters: Unpack[Filters],
    ) -> Pack:
        """The best matches for a question, as one block of at most `budget` tokens.

        A question about a day, a week or the last session is answered from the sessions' digests.
        """
        parts = self._parts
        with self._space.database.request():
            parts.note_sync.take_in_edits(self._space)
            return answering.recall(parts.work, parts.searcher, query, budget, filters, deep=deep)

    def read(self, ref: str) -> Event:
        """The whole original behind a ref."""
        if ":" in tidy_ref(ref) and self.settings.sources:
            return self._parts.searcher.sources.read(tidy_ref(ref))
        return self._space.entry(ref).event

    def around(self, ref: str, count: int = 3) -> tuple[notebook.Cited, notebook.Cited]:
        """The refs and events before that one in its session, and those after it."""
        if ":" in tidy_ref(ref):  # a source gives only what its refs name
            return [], []
        return browsing.around(self._space, ref, count)

    # A live session

    def step(
        self,
        session: str,
        events: Iterable[Event] = (),
        prompt: str | None = None,
        *,
        budget: int | None = None,
        batch: str | None = None,
        timeout: float | None = None,
        deadline: float | None = None,
        card: bool = False,
        search: bool = True,
        dry_run: bool = False,
    ) -> Pack:
        """Record a batch, then recall unasked. The pack is empty unless something is relevant.

        The host is taken to append the pack and keep it. A retry, known by the same `batch` name
        or else by the same events and prompt, gets the same pack. After `timeout` seconds, or past
        a `deadline` in seconds since 1970, the events are recorded and nothing counts as injected.

        A first step with no prompt, or with `card`, also tells of recurring failures and of where
        the work stopped. A batch with a failed result gets its fix, if one is known. Without
        `search`, the pack holds only such things, and no excerpts. A `dry_run` records nothing,
        not even the events, and returns what the session would be given.
        """
        deadline = deadline_of(timeout, deadline)
        given = stepping.Batch(
            session, events, prompt, budget, batch, deadline, card, search, dry_run
        )
        with self._space.database.request():
            return self._parts.stepper.step(given)

    def remind(
        self,
        session: str,
        call: Event,
        result: Event | None = None,
        *,
        budget: int | None = None,
        deadline: float | None = None,
    ) -> Pack:
        """A known fix, a rule or a word about a file, for one call. It is nearly always empty.

        Unlike `step`, it neither archives the events nor searches, and so takes milliseconds.
        """
        recording.checked_events([call, result] if result else [call])
        with self._space.database.request():
            return self._parts.stepper.remind(
                session, Action(call, result), budget, deadline_of(None, deadline)
            )

    def hold(self, session: str, call: Event, *, deadline: float | None = None) -> Pack:
        """Before a call runs: the rules against its command. If there are any, do not run it.

        Give the pack to the model as the reason. Each rule holds one call of a session, so the same
        call again goes through. An empty pack approves nothing.
        """
        recording.checked_events([call])
        with self._space.database.request():
            return self._parts.stepper.hold(session, call, deadline_of(None, deadline))

    def describe(
        self,
        session: str,
        *,
        folder: PathLike | None = None,
        branch: str | None = None,
        subagent_of: str | None = None,
        continues: str | None = None,
    ) -> None:
        """Say where a session works, and for whom. `branch` defaults to that of the folder.

        `continues` names the session that the person cleared to start this one.
        """
        facts = session, folder, branch, subagent_of, continues
        recording.describe(self._space, self._store.redact, *facts)

    def compacted(self, session: str, keep_from: str | None = None) -> None:
        """The model lost sight of the session: of all of it, or of all before that event id."""
        recording.compacted(self._space, session, keep_from)

    def forked(self, session: str, parent: str) -> None:
        """`session` starts with all that `parent` has in view now."""
        recording.forked(self._space, session, parent)

    def showing(self, session: str, events: Iterable[Event]) -> list[Event]:
        """Say that the model's request now holds exactly these events, and return the new ones.

        Any other event or pack of the session counts as out of view from now on.
        """
        return recording.showing(self._space, session, events)

    def read_back(self, session: str, text: str) -> None:
        """Count a tool's reply against the session's cost."""
        spent = self._parts.count_tokens(text)
        self._space.record(changes.ReadBack(tokens=spent), session_name(session))

    @property
    def packs(self) -> Packs:
        return Packs(self._space, self._parts.stepper)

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
        digest: bool = False,
    ) -> Receipts:
        """Plan and commit one batch, if one is due or `now`. `keep` names events that must stay.

        With `digest`, the batch replaces a run of old receipts with one digest that a model writes.
        """
        if digest:
            return self._parts.condenser.condense(session, dry_run=dry_run, keep=keep)
        return self._parts.cooler.cool(session, Options(dry_run, now, window, used, keep))

    def restore(
        self,
        session: str,
        ref: str | None = None,
        *,
        window: int | None = None,
        used: int | None = None,
    ) -> list[Event]:
        """The originals of one receipt or all, for the host to put back."""
        return self._parts.cooler.restore(session, ref, window, used)

    def cooling(
        self,
        session: str,
        on: bool | None = None,
        *,
        window: int | None = None,
        used: int | None = None,
    ) -> swapping.CoolingStatus:
        """The session's receipts and cost. `on` switches cooling; switching off restores first."""
        restored = [] if on is None else self._parts.cooler.switch(session, on, window, used)
        return replace(self._parts.cooler.status(session), restored=restored)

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
        command: str | None = None,
    ) -> Note:
        """Keep a note, as a person unless `using(agent_in=…)`. One of that name is superseded.

        With a `command`, such as `git add -A`, it is a rule that holds such calls back.
        """
        authority = "user_correction" if supersedes else "user_explicit"
        kind = kind or ("preference" if command else None)
        details = name, kind, scope, domain, valid_from, valid_until, citations
        replaced = [supersedes] if supersedes else []
        revision = Revision(
            text, authority, *details, supersedes=replaced, reason=reason, command=command
        )
        return notebook.remember(self._space, self._parts.note_sync, revision)

    @property
    def notes(self) -> notebook.Notebook:
        return self._parts.notebook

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
        return self._parts.forgetter.forget(request)

    def unforget(self, undo: str) -> None:
        """Undo a forgetting that was not a purge."""
        self._parts.forgetter.unforget(undo)

    def isolate(self, session: str, isolated: bool = True) -> bool:
        """Nothing leaves an isolated session until it is published, by `isolated=False`.

        A host may isolate a session before its first event. The result is then False, as it is
        for a name with a slip in it.
        """
        name = session_name(session)
        if isolated:
            isolating.isolate(self._space, self._parts.note_sync, name)
        else:
            isolating.publish(self._space, name)
        return bool(self._space.ledger.seqs(name))

    def redact(
        self, *, scope: Scope | None = None, apply: bool = False, override: bool = False
    ) -> Redaction:
        """Preview today's redaction rules on the whole store or on this workspace.

        `apply` removes what they find, as a purge does. `override` goes ahead despite receipts.
        """
        redactor = StoreRedactor(
            self._space, self._store, self._parts.note_sync, self._store.redact
        )
        return redactor.run(everything=self._is_store(scope), apply=apply, override=override)

    def backup(self, path: PathLike) -> None:
        """Write the store, less what can be rebuilt, to one file. Others may go on writing."""
        self._parts.note_sync.fresh(self._space)
        backups.write(self._store.folder, self._space.database, Path(path).expanduser())

    @staticmethod
    def restore_backup(path: PathLike, store: PathLike | None = None) -> backups.Restored:
        """Put a store back as it was, but for later forgetting, redaction, isolation and revoking.

        What it replaces is kept as another backup, beside that one.
        """

        def redact() -> None:
            with Memory.open(store) as memory:
                memory.redact(apply=True, override=True)

        return backups.restore(_own_folder(store), Path(path).expanduser(), redact)

    @staticmethod
    def salvage(store: PathLike | None = None) -> salvaging.Salvaged:
        """Make a new ledger of all that a damaged one holds. Nothing else may have it open."""
        return salvaging.salvage(_own_folder(store))

    def record_request(self, operation: str, session: str | None = None, events: int = 0) -> None:
        """Put into the audit trail that the caller has asked to write."""
        # A change to no session would make every reader work out the workspace's state again.
        request = changes.TokenUsed(operation=operation, events=events)
        self._space.record(request, session_name(session or "-"))

    def ledger_version(self) -> tuple[int, int]:
        """How many events and changes the workspace has had: a cheap sign of anything new."""
        version = self._space.ledger.version()
        return version.events, version.changes

    def can_unforget(self, undo: str) -> bool:
        """Whether undoing that forgetting would bring anything back."""
        return bool(restorable(self._space, undo))

    def audit(self, session: str | None = None, offset: int = 0, limit: int = 100) -> list[Change]:
        """Who changed what, and what was injected where. Newest first."""
        return audit.latest(self._space, session, offset, limit)

    def export(self, path: PathLike, *, scope: Scope | None = None) -> transfer.TransferCounts:
        """Write the whole store, or this workspace, as JSON Lines."""
        file, sync = Path(path).expanduser(), self._parts.note_sync
        return transfer.export(self._space, sync, file, everything=self._is_store(scope))

    def import_(self, path: PathLike, *, scope: Scope | None = None) -> transfer.TransferCounts:
        """Read an export, or another tool's notes. What is already here is left as it is.

        In the scope of the store, each line goes to the workspace that it came from.
        """
        file, sync = Path(path).expanduser(), self._parts.note_sync
        return transfer.import_(self._space, self._store, sync, file, route=self._is_store(scope))

    def _is_store(self, scope: Scope | None) -> bool:
        if scope not in ("store", "workspace", None):
            raise InputError('scope must be "store" or "workspace"')
        return (scope or self.scope) == "store"

    def workspace_for(self, folder: PathLike) -> str:
        """The workspace that work in that folder belongs to."""
        return self._space.named(self._store.places.workspace(os.fspath(folder))).name

    def excludes(self, folder: PathLike) -> bool:
        """Whether the `exclude` setting keeps that folder's project out."""
        patterns = self.settings.exclude
        return bool(patterns) and is_excluded(
            patterns, os.fspath(folder), self.workspace_for(folder)
        )

    def merge_into(self, target: str) -> transfer.TransferCounts:
        """Move this whole workspace into another, or a new one. Its name then means that one."""
        other = self._space.named(_workspace_name(target))
        return merging.merge(self._space, other, self._store, self._parts.note_sync)

    @property
    def tokens(self) -> Tokens:
        """Who else may use this store's service."""
        return Tokens(self._space.database, self._space.caller.actor)

    # Looking around

    def workspaces(self, ref: str | None = None, *, emptied: bool = False) -> dict[str, int]:
        """The store's workspaces with their event counts: all, or those that hold `ref`.

        With `emptied`, also those in which all is forgotten, while that can be undone.
        """
        return browsing.workspaces(self._space, ref, emptied=emptied)

    def sessions(
        self,
        query: str | None = None,
        *,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        host: str | None = None,
        branch: str | None = None,
    ) -> list[SessionSummary]:
        """Newest first, or those about the query's subject and time, the best first."""
        found = {
            summary.session: summary for summary in sessions.sessions(self._space, host, branch)
        }
        if not (query or since or until):
            return list(found.values())
        titles, parts = {name: summary.title for name, summary in found.items()}, self._parts
        period: Filters = {"since": since, "until": until}
        names = find_sessions(parts.work, parts.searcher, titles, query or "", period)
        return [found[name] for name in names]

    def session(self, name: str) -> SessionSummary:
        """The session with that name, or the only one whose name begins so."""
        return sessions.named(self._space, name)

    def digest(self, session: str, *, by_model: bool = False) -> Digest:
        """What was asked, came of it, was changed and was left open. A unique prefix will do.

        With `by_model`, the endpoint in the settings adds a cited summary.
        """
        name, title = (summary := self.session(session)).session, summary.title
        work = self._parts.work
        digest = work.read(lambda snapshot: snapshot.session_slice(name).digest(title), [name])
        return summarised(work, digest, self._parts.summariser) if by_model else digest

    def edits(self, path: PathLike) -> list[Edit]:
        """The turns that changed a file, newest first. The end of its path will do."""
        check_name("path", given := os.fspath(path))
        return self._parts.work.read(
            lambda snapshot: edits(snapshot.history, snapshot.log, storable(given))
        )

    def edited_files(self) -> list[str]:
        """The project's files that sessions have changed, the most worked on first."""
        return self._parts.work.read(lambda snapshot: edited_files(snapshot.history, snapshot.log))

    def judge_fix(self, ref: str, verdict: str | None) -> None:
        """Say that a fix is "pinned", to be the one offered, or "rejected". None undoes that."""
        if self._space.caller.agent_in is not None:
            raise InputError("only a person can pin or reject a fix")
        if verdict not in ("pinned", "rejected", None):
            raise InputError("verdict must be pinned or rejected")
        if (ref := tidy_ref(ref)) not in {fix.ref for error in self.fixes() for fix in error.fixes}:
            raise NotFoundError(f"no fix has the ref {ref!r:.40}")
        self._space.record(changes.FixJudged.model_validate({"ref": ref, "verdict": verdict}))

    def fixes(self, error: str | None = None) -> list[KnownError]:
        """The errors that were mended, or those like `error`, the costliest first."""
        wanted = None if error is None else self._store.redact(checked(error))
        return self._parts.work.read(lambda snapshot: snapshot.fixes.known(wanted))

    def turns(self, session: str) -> list[Turn]:
        """The session's prompts, each with the events and operations that followed it."""
        return sessions.turns(self._space, session)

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

    def status(self) -> maintenance.Status:
        """Counts, embedding progress and skipped records."""
        spent = self.notes.writer.spending()
        return maintenance.status(self._space, self._store, self._parts.note_sync, spent)

    def notice(self) -> str | None:
        """Why recall is running on words alone, if it is."""
        return maintenance.notice(self._store.vectors, self._parts.index)

    def warm(self) -> None:
        """Load the model now, if this machine has it, and not at the first search."""
        if self._store.vectors.model():
            self._store.vectors.embedder()

    def verify(self) -> list[str]:
        """Check the whole ledger and every content hash, and list the faults."""
        return maintenance.verify(self._space)

    def prepare(self) -> None:
        """Work out now what prompts and calls will need, and not when they come."""
        self._parts.note_sync.fresh(self._space, quickly=True)
        self._parts.work.read(lambda snapshot: (snapshot.log, snapshot.fixes.recurring()))

    def index(self, *, rebuild: bool = False) -> int:
        """Index what is new now, not at the next search, and return the events indexed.

        With `rebuild`, start again from the ledger and the vectors at rest.
        """
        if rebuild:
            return rebuild_index(self._store.vectors, self._parts.index)
        return len(self._parts.index.current().catalog.events)


def _own_folder(store: PathLike | None) -> Path:
    if store_url(store):
        raise InputError(backups.NOT_FOR_A_TEAM)
    return store_folder(store)


def _workspace_name(name: str) -> str:
    check_name("workspace", name)
    return storable(name)
