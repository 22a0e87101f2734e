"""`Memory`, through which hosts, the command line and evaluations all use a store."""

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
    """Archives and recalls the history of one workspace in a store.

    Threads may share a `Memory`, and other processes may write to the same store meanwhile.
    """

    def __init__(self, parts: Parts, scope: Scope) -> None:
        self._parts, self._space, self._store = parts, parts.space, parts.store
        # Whether ingesting, importing, exporting and redacting act on the whole store or only on
        # this workspace. A method's own `scope` argument overrides it.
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
        """Open the store's folder, and create it if it does not exist.

        `workspace` defaults to the workspace of the current folder. If you name one, the `scope`
        attribute is "workspace", and otherwise it is "store". `settings` override the values in the
        store's settings file. `count_tokens` is the host's own tokenizer; if you give it, budgets
        are measured with it.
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
        # This uses only the built-in rules. The user's own patterns are applied to stored text only
        # when the user asks for that, with `redact`.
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
        """Return a `Memory` on the same open store, with some of its options changed.

        You can change the workspace, the token counter, the settings, and the `actor`, which is the
        name that the audit trail records.

        With `agent_in`, the new `Memory` acts for the agent of that session; pass "" if the session
        is unknown. The notes that it writes then have an agent's authority, and it cannot read
        other sessions that are isolated.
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
        """Return a `Memory` that acts in the name and with the authority of a token's holder."""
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

    # Archiving

    def add(self, events: Iterable[Event]) -> int:
        """Archive the events, either all of them or none, and return how many were new."""
        return recording.add(self._space, events, self._store.redact)

    def ingest(
        self, paths: PathLike | Iterable[PathLike], *, route: bool = False, index: bool = False
    ) -> IngestReport:
        """Archive log files, or folders of them. One bad file does not stop the others.

        With `route`, or if the scope is the store, each log goes to the workspace of the folder
        that the log records. With `index`, events are indexed on another core while they are
        archived, instead of at the next search.
        """
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        files = (Path(path).expanduser() for path in given)
        report = ingest(self._router(by_folder=route or self.scope == "store"), files, index=index)
        if report.ties:  # the logs tie notes to their sessions, which may have been purged
            for name in report.workspaces:
                self.using(name)._parts.forgetter.finish_all_purges()
        return report

    def ingest_checkpoints(self, repository: PathLike) -> IngestReport:
        """Archive the sessions that the tool Entire has committed to a git repository.

        The repository is only read. The sessions count as evidence, but a rule found in them
        applies only after a person accepts it. They go to the repository's workspace if the scope
        is the store, and otherwise to this workspace.
        """
        folder = Path(repository).expanduser().absolute()
        if self.excludes(folder):
            raise InputError(f"{folder} is excluded in the settings")
        memory = self.using(self.workspace_for(folder)) if self.scope == "store" else self
        return ingest_checkpoints(memory._router(by_folder=False), folder)

    def follow(self, format: str, log: str, start: int, records: Sequence[Any]) -> int:
        """Archive records of a log that is still being written.

        `start` is the number of the first of `records` in the log. Returns the number of the record
        that the caller should send next.
        """
        return ingest_records(self._router(by_folder=False), format, log, start, records)

    def _router(self, *, by_folder: bool) -> Router:
        return Router(self._store, self.workspace, by_folder, self.settings.exclude)

    def embed(
        self, progress: maintenance.Progress | None = None, *, background: bool = False
    ) -> int:
        """Compute the vector of every highlight that lacks one, and return how many there were.

        The model is downloaded on first use. `progress(done, total)` is called as work is saved.
        With `background`, all the work is done on the calling thread.
        """
        return maintenance.embed(
            self._store.vectors, self._parts.index, progress, background=background
        )

    # Searching and reading

    def search(
        self, query: str, k: int = 10, *, deep: bool = False, **filters: Unpack[Filters]
    ) -> Hits:
        """Return the `k` events that match the query best, without duplicates.

        With `deep`, a cross-encoder also ranks them.
        """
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
        """Return the best matches for a question, as one block of at most `budget` tokens.

        A question about a day, a week or the last session is answered from the sessions' digests.
        """
        parts = self._parts
        with self._space.database.request():
            parts.note_sync.take_in_edits(self._space)
            return answering.recall(parts.work, parts.searcher, query, budget, filters, deep=deep)

    def read(self, ref: str) -> Event:
        """Return the whole original event that a ref points to."""
        if ":" in tidy_ref(ref) and self.settings.sources:
            return self._parts.searcher.sources.read(tidy_ref(ref))
        return self._space.entry(ref).event

    def around(self, ref: str, count: int = 3) -> tuple[notebook.Cited, notebook.Cited]:
        """Return up to `count` events before the ref's event in its session, and as many after.

        Each of the two lists holds pairs of a ref and its event.
        """
        if ":" in tidy_ref(ref):  # another source's event can be read, but not its neighbours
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
        """Record a batch of events, and return a pack of the history that is relevant now.

        The pack is empty if nothing is relevant. The host is expected to append the pack to the
        conversation and keep it there. A retry gets the same pack; it is recognised by the same
        `batch` name, or else by the same events and prompt. If the step takes more than `timeout`
        seconds, or runs past a `deadline` in seconds since 1970, the events are still recorded but
        nothing counts as injected.

        If a session's first step has no prompt, or sets `card`, its pack also lists recurring
        failures and says where the work stopped. If the batch has a failed result with a known fix,
        the pack includes the fix. With `search=False`, the pack holds only such items, and no
        excerpts. A `dry_run` returns what the session would be given and records nothing, not even
        the events.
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
        """Return a pack with a known fix, a rule or a hint about a file, for one tool call.

        The pack is nearly always empty. Unlike `step`, this method neither archives the events nor
        searches, so it takes only milliseconds.
        """
        recording.checked_events([call, result] if result else [call])
        with self._space.database.request():
            return self._parts.stepper.remind(
                session, Action(call, result), budget, deadline_of(None, deadline)
            )

    def hold(self, session: str, call: Event, *, deadline: float | None = None) -> Pack:
        """Check a tool call before it runs, and return a pack of the rules against its command.

        If the pack has text, do not run the call, and give the text to the model as the reason.
        Each rule stops only one call in a session, so the call goes through if the model repeats
        it. An empty pack does not mean that the call is approved.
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
        """Record a session's folder and branch, and how it is related to other sessions.

        `branch` defaults to the branch that is checked out in `folder`. `subagent_of` names the
        session that this one works for. `continues` names the session that the person cleared to
        start this one.
        """
        facts = session, folder, branch, subagent_of, continues
        recording.describe(self._space, self._store.redact, *facts)

    def compacted(self, session: str, keep_from: str | None = None) -> None:
        """Record that the host compacted the session, so that the model no longer sees its events.

        If `keep_from` is an event's id, only the events before that one are out of view.
        """
        recording.compacted(self._space, session, keep_from)

    def forked(self, session: str, parent: str) -> None:
        """Record that `session` is a fork, which starts with all that `parent` has in view now."""
        recording.forked(self._space, session, parent)

    def showing(self, session: str, events: Iterable[Event]) -> list[Event]:
        """Record that the model's request holds exactly these events, and return the new ones.

        Any other event or pack of the session counts as out of view from now on.
        """
        return recording.showing(self._space, session, events)

    def read_back(self, session: str, text: str) -> None:
        """Add the tokens of `text`, a reply from a tailrecall tool, to the session's cost."""
        spent = self._parts.count_tokens(text)
        self._space.record(changes.ReadBack(tokens=spent), session_name(session))

    @property
    def packs(self) -> Packs:
        return Packs(self._space, self._parts.stepper)

    # Cooling. `window` is the size of the model's context, and `used` is how much of it is taken.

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
        """Replace a batch of old tool results with receipts, if a batch is due or `now` is set.

        `keep` lists the ids of events that must not be replaced. With `digest`, the batch instead
        replaces a run of old receipts with one digest that a model writes.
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
        """Undo one receipt, or all without `ref`, and return the events for the host to put back.

        Each event is the original tool result that a receipt stood in for.
        """
        return self._parts.cooler.restore(session, ref, window, used)

    def cooling(
        self,
        session: str,
        on: bool | None = None,
        *,
        window: int | None = None,
        used: int | None = None,
    ) -> swapping.CoolingStatus:
        """Return the session's receipts and what cooling has cost.

        If `on` is given, cooling is first switched on or off for the session. Switching it off
        restores all receipts, and the status then lists the originals as `restored`.
        """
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
        """Save a note and return it. It supersedes any note that has the same name.

        The note has a person's authority, unless this `Memory` came from `using(agent_in=…)`. With
        a `command`, such as `git add -A`, the note is a rule that holds such calls back.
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
        """Forget one event or note, a session, or everything in the workspace.

        Without `apply`, this only returns a preview. With `apply`, it hides what was named, and
        with `purge` as well it removes the bytes for good. It refuses if outstanding receipts point
        to the events, unless `override` is set.
        """
        request = forgetting.Request(ref, session, everything, apply, purge, override, reason)
        return self._parts.forgetter.forget(request)

    def unforget(self, undo: str) -> None:
        """Undo a forgetting, given the `undo` key that `forget` returned. A purge is final."""
        self._parts.forgetter.unforget(undo)

    def isolate(self, session: str, isolated: bool = True) -> bool:
        """Keep a session's contents from all other sessions, or publish it with `isolated=False`.

        Returns whether the session has any events. The result is False if a host isolates a session
        before its first event, which is allowed, and also if the name is mistyped.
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
        """Apply the current redaction rules to the text in the whole store or in this workspace.

        Without `apply`, this only returns a preview. With `apply`, it removes what the rules find
        for good, as a purge does. It refuses if outstanding receipts point to the events, unless
        `override` is set.
        """
        redactor = StoreRedactor(
            self._space, self._store, self._parts.note_sync, self._store.redact
        )
        return redactor.run(everything=self._is_store(scope), apply=apply, override=override)

    def backup(self, path: PathLike) -> None:
        """Write the store to one file, leaving out what can be rebuilt.

        Other processes may go on writing to the store meanwhile.
        """
        self._parts.note_sync.fresh(self._space)
        backups.write(self._store.folder, self._space.database, Path(path).expanduser())

    @staticmethod
    def restore_backup(path: PathLike, store: PathLike | None = None) -> backups.Restored:
        """Restore a store from a backup.

        Anything that was forgotten, redacted, isolated or revoked since the backup stays so. The
        store that is replaced is saved as another backup, in the same folder as `path`.
        """

        def redact() -> None:
            with Memory.open(store) as memory:
                memory.redact(apply=True, override=True)

        return backups.restore(_own_folder(store), Path(path).expanduser(), redact)

    @staticmethod
    def salvage(store: PathLike | None = None) -> salvaging.Salvaged:
        """Replace a damaged ledger with a new one that holds all that can still be read from it.

        Nothing else may have the store open meanwhile.
        """
        return salvaging.salvage(_own_folder(store))

    def record_request(self, operation: str, session: str | None = None, events: int = 0) -> None:
        """Record in the audit trail that the caller asked for an operation that writes."""
        # "-" stands in for a missing session, because a change without a session would make every
        # reader compute the workspace's state again.
        request = changes.TokenUsed(operation=operation, events=events)
        self._space.record(request, session_name(session or "-"))

    def ledger_version(self) -> tuple[int, int]:
        """Return the workspace's counts of events and changes, as a cheap check for new data."""
        version = self._space.ledger.version()
        return version.events, version.changes

    def can_unforget(self, undo: str) -> bool:
        """Return whether undoing the forgetting with this key would bring anything back."""
        return bool(restorable(self._space, undo))

    def audit(self, session: str | None = None, offset: int = 0, limit: int = 100) -> list[Change]:
        """List who changed what, and what was injected into which session, newest first."""
        return audit.latest(self._space, session, offset, limit)

    def export(self, path: PathLike, *, scope: Scope | None = None) -> transfer.TransferCounts:
        """Write the whole store, or this workspace, as JSON Lines."""
        file, sync = Path(path).expanduser(), self._parts.note_sync
        return transfer.export(self._space, sync, file, everything=self._is_store(scope))

    def import_(self, path: PathLike, *, scope: Scope | None = None) -> transfer.TransferCounts:
        """Import an export, or another tool's notes. What the store already has is left unchanged.

        If the scope is the store, each line goes to the workspace that it was exported from.
        """
        file, sync = Path(path).expanduser(), self._parts.note_sync
        return transfer.import_(self._space, self._store, sync, file, route=self._is_store(scope))

    def _is_store(self, scope: Scope | None) -> bool:
        if scope not in ("store", "workspace", None):
            raise InputError('scope must be "store" or "workspace"')
        return (scope or self.scope) == "store"

    def workspace_for(self, folder: PathLike) -> str:
        """Return the name of the workspace that work in the folder belongs to."""
        return self._space.named(self._store.places.workspace(os.fspath(folder))).name

    def excludes(self, folder: PathLike) -> bool:
        """Return whether the `exclude` setting keeps the folder's project out of the store."""
        patterns = self.settings.exclude
        return bool(patterns) and is_excluded(
            patterns, os.fspath(folder), self.workspace_for(folder)
        )

    def merge_into(self, target: str) -> transfer.TransferCounts:
        """Move everything in this workspace into `target`, which may be new or exist already.

        Afterwards, this workspace's name refers to `target`.
        """
        other = self._space.named(_workspace_name(target))
        return merging.merge(self._space, other, self._store, self._parts.note_sync)

    @property
    def tokens(self) -> Tokens:
        """The access tokens with which other people and agents may use this store's service."""
        return Tokens(self._space.database, self._space.caller.actor)

    # Looking around

    def workspaces(self, ref: str | None = None, *, emptied: bool = False) -> dict[str, int]:
        """Return the number of events in each workspace, or in each one that holds `ref`.

        A workspace in which everything is forgotten is left out. With `emptied`, it is listed for
        as long as the forgetting can be undone.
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
        """List the workspace's sessions, newest first.

        With a query or a period, list only the sessions about that subject or from that time, with
        the best match first.
        """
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
        """Return the session with this name, or else the only one whose name begins with it."""
        return sessions.named(self._space, name)

    def digest(self, session: str, *, by_model: bool = False) -> Digest:
        """Sum up what a session was asked, what came of it, what it changed and what it left open.

        A unique prefix of the session's name is enough. With `by_model`, the endpoint in the
        settings adds a summary with citations.
        """
        name, title = (summary := self.session(session)).session, summary.title
        work = self._parts.work
        digest = work.read(lambda snapshot: snapshot.session_slice(name).digest(title), [name])
        return summarised(work, digest, self._parts.summariser) if by_model else digest

    def edits(self, path: PathLike) -> list[Edit]:
        """List the turns that changed a file, newest first. The end of its path is enough."""
        check_name("path", given := os.fspath(path))
        return self._parts.work.read(
            lambda snapshot: edits(snapshot.history, snapshot.log, storable(given))
        )

    def edited_files(self) -> list[str]:
        """List the project's files that sessions have changed, the most worked on first."""
        return self._parts.work.read(lambda snapshot: edited_files(snapshot.history, snapshot.log))

    def judge_fix(self, ref: str, verdict: str | None) -> None:
        """Record a person's verdict on a fix.

        A "pinned" fix is the one that is offered for its error, and a "rejected" fix is never
        offered. None removes the verdict.
        """
        if self._space.caller.agent_in is not None:
            raise InputError("only a person can pin or reject a fix")
        if verdict not in ("pinned", "rejected", None):
            raise InputError("verdict must be pinned or rejected")
        if (ref := tidy_ref(ref)) not in {fix.ref for error in self.fixes() for fix in error.fixes}:
            raise NotFoundError(f"no fix has the ref {ref!r:.40}")
        self._space.record(changes.FixJudged.model_validate({"ref": ref, "verdict": verdict}))

    def fixes(self, error: str | None = None) -> list[KnownError]:
        """List known errors with their fixes, costliest first: all, or those like `error`."""
        wanted = None if error is None else self._store.redact(checked(error))
        return self._parts.work.read(lambda snapshot: snapshot.fixes.known(wanted))

    def turns(self, session: str) -> list[Turn]:
        """List the session's turns: each prompt with the events and operations that followed."""
        return sessions.turns(self._space, session)

    def events(self, session: str | None = None) -> Iterator[tuple[str, Event]]:
        """Yield each event with its ref, in the order in which the events were archived."""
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
        """Return the store's counts, the progress of embedding, and the skipped records."""
        spent = self.notes.writer.spending()
        return maintenance.status(self._space, self._store, self._parts.note_sync, spent)

    def notice(self) -> str | None:
        """Return the reason why recall is using words alone, without vectors, or else None."""
        return maintenance.notice(self._store.vectors, self._parts.index)

    def warm(self) -> None:
        """Load the embedding model, if it is downloaded, so that the first search is quick."""
        if self._store.vectors.model():
            self._store.vectors.embedder()

    def verify(self) -> list[str]:
        """Check the whole ledger and every content hash, and list the faults."""
        return maintenance.verify(self._space)

    def prepare(self) -> None:
        """Compute in advance what `step` and `remind` need, so that they answer quickly."""
        self._parts.note_sync.fresh(self._space, quickly=True)
        self._parts.work.read(lambda snapshot: (snapshot.log, snapshot.fixes.recurring()))

    def index(self, *, rebuild: bool = False) -> int:
        """Index new events now instead of at the next search, and return the index's event count.

        With `rebuild`, the index is built again from the ledger and the stored vectors.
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
