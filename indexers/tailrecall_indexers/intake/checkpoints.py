"""Take a repository's checkpoints into the ledger, as other people's sessions."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import READING, VIA_GIT, Event, storable
from tailrecall_indexers.core.hashing import check_bits
from tailrecall_indexers.core.times import parse_time
from tailrecall_indexers.intake.intake import IngestReport, Intake
from tailrecall_indexers.intake.routing import Router
from tailrecall_indexers.ledger import Change, Ledger, SessionFacts, changes
from tailrecall_indexers.logs.checkpoints import Commit, Repository, Transcript
from tailrecall_indexers.logs.log import Log, Reading
from tailrecall_indexers.logs.reader import Item

_AUTHOR_CHARS = 30


class _ColleaguesLog(Log):
    """A log from a git checkpoint, whose events are all marked as having come via git.

    Anyone who can push to the repository may have written it, so items that name one of the
    user's own sessions are dropped.
    """

    author: str
    blobs: list[str]
    is_users: Callable[[str], bool]

    def __iter__(self) -> Iterator[Reading]:
        for reading in super().__iter__():
            named = (item for item in reading.items if not self._is_of_the_users(item))
            yield replace(reading, items=list(map(self._attributed, named)))

    def cursor(self, *, finished: bool) -> Any:
        found = super().cursor(finished=finished)
        return found and found | {"blobs": self.blobs if finished else None}

    def _is_of_the_users(self, item: Item) -> bool:
        session = getattr(item, "session", None)
        return session is not None and self.is_users(storable(str(session)))

    def _attributed(self, item: Item) -> Item:
        if isinstance(item, SessionFacts):
            # No host of the user's had this session, so the mark keeps it from being sent to one.
            return replace(item, host=f"{item.host}{VIA_GIT}")
        if not isinstance(item, Event):
            return item
        return replace(item, speaker=(self.author if item.is_persons else "agent") + VIA_GIT)


def ingest_checkpoints(router: Router, folder: Path) -> IngestReport:
    report, repository = IngestReport(), Repository(folder)
    ledger = Ledger(router.store.database, router.default)

    @cache
    def is_users(session: str) -> bool:
        first = next(ledger.follow(session=session), None)
        return first is not None and not first.event.is_from_git

    try:
        transcripts, commits = repository.transcripts(), repository.commits()
    except InputError as error:
        raise InputError(f"{folder}: {error}") from None
    report.workspaces[router.default] = 0
    for transcript in transcripts:
        links = [
            (metadata, commit)
            for metadata in transcript.checkpoints
            for commit in commits.get(metadata.checkpoint_id, ())[:1]
        ]
        author = router.store.redact(storable(links[0][1].author)) if links else ""
        intake = Intake(router, storable(f"checkpoint of {transcript.name}"), report)
        known = intake.cursor or {}
        try:
            if (known.get("blobs"), known.get("reading")) != (transcript.blobs, READING):
                with TemporaryDirectory() as scratch, Path(scratch, "log").open("w+b") as file:
                    repository.write(transcript, file)
                    log = _ColleaguesLog(file, Path(file.name), router.store.redact, intake.cursor)
                    log.author = author[:_AUTHOR_CHARS] or "colleague"
                    log.blobs, log.is_users = transcript.blobs, is_users
                    if not log.resumed:
                        log.rename(storable(transcript.name))
                    intake.run(log)
            report.files += 1
        except InputError as error:
            report.errors[storable(f"{folder}: {transcript.name:.80}")] = str(error)
    _record_commits(ledger, transcripts, commits)
    report.errors |= {storable(f"{folder}: {at}"): why for at, why in repository.problems.items()}
    return report


def _record_commits(
    ledger: Ledger, transcripts: list[Transcript], commits: dict[str, list[Commit]]
) -> None:
    archived = ledger.session_facts().keys()
    with ledger.writing() as writer:
        for metadata in (m for transcript in transcripts for m in transcript.checkpoints):
            session, time = storable(metadata.session_id), parse_time(metadata.created_at)
            names = map(posixpath.basename, metadata.files_touched or ())
            files = sorted({check_bits(storable(name)) for name in names})
            for commit in commits.get(metadata.checkpoint_id, ()) if session in archived else ():
                body = changes.Committed(commit=commit.id, files=files)
                key = storable(f"commit {commit.id} {metadata.checkpoint_id:.40} {session}")
                writer.record(Change(body, session, "ingest", key, time))
