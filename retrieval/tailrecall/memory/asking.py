"""The methods of `Memory` that search the history, and look at sessions, files and fixes."""

import os
from collections.abc import Iterator
from datetime import datetime
from typing import Unpack

from tailrecall.base.checks import tidy_ref
from tailrecall.base.results import Hits, Pack
from tailrecall.memory import browsing, sessions
from tailrecall.memory.handle import Handle, PathLike
from tailrecall.memory.sessions import SessionSummary, Turn
from tailrecall.notes import notebook
from tailrecall.search.request import checked
from tailrecall.search.scope import Filters
from tailrecall.work import answering
from tailrecall.work.digests import Digest
from tailrecall.work.files import Edit, edited_files, edits
from tailrecall.work.finding import find_sessions
from tailrecall.work.fixes import KnownError
from tailrecall.work.summaries import summarised
from tailrecall_indexers.core import Event, InputError, NotFoundError, check_name, storable
from tailrecall_indexers.ledger import changes


class Asking(Handle):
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

    def fixes(self, error: str | None = None) -> list[KnownError]:
        """List known errors with their fixes, costliest first: all, or those like `error`."""
        wanted = None if error is None else self._store.redact(checked(error))
        return self._parts.work.read(lambda snapshot: snapshot.fixes.known(wanted))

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
