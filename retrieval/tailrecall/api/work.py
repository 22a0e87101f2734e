"""Operations on past work: sessions and their digests, a file's history, and fixes."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import Literal, TypeVar

from pydantic import Field

from tailrecall.api.operation import HostSession, Json, Offset, Operation, Since, Slash, Tool, Until
from tailrecall.api.shapes import EXCERPT, NEXT, OrNull, excerpt_json, fields_of, page
from tailrecall.base.results import Hit
from tailrecall.memory.facade import Memory
from tailrecall.memory.sessions import SessionSummary
from tailrecall.search.rendering import brief, label_of, quoted
from tailrecall.work.digests import Digest
from tailrecall.work.files import Edit
from tailrecall.work.fixes import KnownError
from tailrecall_indexers.core import InputError, local_day

T = TypeVar("T")

_LISTED = 15
_FIXES = 2
_DIGEST = fields_of(Digest) | {"asked": [EXCERPT], "outcomes": [EXCERPT], "left_open": [EXCERPT]}
_EDIT = fields_of(Edit) | {"request": OrNull(EXCERPT), "outcome": OrNull(EXCERPT)}


def sessions(
    memory: Memory,
    offset: int = 0,
    limit: int = 100,
    query: str | None = None,
    since: str | None = None,
    until: str | None = None,
    host: str | None = None,
    branch: str | None = None,
) -> Json:
    """The workspace's sessions, newest first, or those about a subject or a time."""
    chosen = memory.sessions(query, since=since, until=until, host=host, branch=branch)
    found, following = page(chosen, offset, limit)
    rows = [vars(summary) | _times(summary.first, summary.last) for summary in found]
    return {"sessions": rows, "next": following}


def session(memory: Memory, name: str) -> Json:
    """Return a session's full name, given that name or a prefix that only it has."""
    return {"session": memory.session(name).session}


def digest(memory: Memory, session: str, by_model: bool = False) -> Json:
    """What a session was asked, what came of it, the files it changed, and what it left open."""
    found = memory.digest(session, by_model=by_model)
    cited = {n: list(map(_quote, getattr(found, n))) for n in ("asked", "outcomes", "left_open")}
    summary = list(map(asdict, found.summary))
    return vars(found) | _times(found.first, found.last) | cited | {"summary": summary}


def edits(memory: Memory, path: str, offset: int = 0, limit: int = 100) -> Json:
    """The turns that changed a file, newest first, each with its request and its outcome."""
    found, following = page(memory.edits(path), offset, limit)
    rows = [
        vars(edit)
        | {"time": edit.time.isoformat()}
        | {"request": _quote(edit.request), "outcome": _quote(edit.outcome)}
        for edit in found
    ]
    return {"edits": rows, "next": following}


def fixes(memory: Memory, error: str | None = None, offset: int = 0, limit: int = 100) -> Json:
    """Errors with what made them go away and how often that held, the costliest first."""
    found, following = page(memory.fixes(error), offset, limit)
    return {"errors": list(map(asdict, found)), "next": following}


def judge_fix(memory: Memory, ref: str, verdict: str | None = None) -> Json:
    """Say that a fix is `pinned` or `rejected`. With no verdict, take that back."""
    memory.judge_fix(ref, verdict)
    return {"ref": ref, "verdict": verdict}


def _times(first: datetime, last: datetime) -> Json:
    return {"first": first.isoformat(), "last": last.isoformat()}


def _quote(hit: Hit | None) -> Json | None:
    return excerpt_json(hit.ref, hit.event, 0) | {"text": hit.text} if hit else None


class Lookup(Tool):
    """Look at this project's earlier work. sessions: find them by subject or time, or list the
    newest. digest: what one session was asked, did and left open. edits: which sessions changed a
    file, why, and with what outcome. fixes: what made an error go away before.
    """

    what: Literal["sessions", "digest", "edits", "fixes"]
    about: str = Field("", description="A subject, a session's id, a file's path, or an error.")
    since: Since = None
    until: Until = None
    offset: Offset = 0

    def run(self, memory: Memory) -> str:
        if (self.since or self.until) and self.what != "sessions":
            raise InputError("since and until go with sessions only")
        if not self.about.strip() and self.what in ("digest", "edits"):
            raise InputError(f"about: {self.what} needs one")
        match self.what:
            case "digest":
                return memory.digest(self.about).text
            case "edits":
                return self._listed(memory.edits(self.about), _edit)
            case "fixes":
                return self._listed(memory.fixes(self.about or None), partial(_error, memory))
        found = memory.sessions(self.about, since=self.since, until=self.until)
        return self._listed(found, _session)

    def _listed(self, found: list[T], describe: Callable[[T], str]) -> str:
        listing = self.page_of(found, describe, self.offset, _LISTED)
        return listing or "Nothing in the archive matches."


def _session(found: SessionSummary) -> str:
    branch = f" on {brief(found.branch)}" if found.branch else ""
    title = quoted(found.title or "")
    return f"Session {brief(found.session, 120)}, {local_day(found.last)}{branch}:\n{title}"


def _edit(edit: Edit) -> str:
    verb, day = "deleted" if edit.deleted else "changed", local_day(edit.time)
    told = (label_of(h.event, h.ref) + quoted(h.text) for h in (edit.request, edit.outcome) if h)
    commit = f", in commit {edit.commit[:12]}" if edit.commit else ""
    return f"{brief(edit.path, 120)}, {verb} on {day} by call {edit.ref}{commit}:\n{''.join(told)}"


def _error(memory: Memory, known: KnownError) -> str:
    def cited(ref: str, text: str) -> str:
        return label_of(memory.read(ref), ref) + quoted(text)

    said = (
        f"Met {known.times} times, in {known.sessions} sessions:\n{cited(known.ref, known.error)}"
    )
    for fix in [fix for fix in known.fixes if fix.verdict != "rejected"][:_FIXES]:
        record = f"{fix.held} of {fix.held + fix.failed} times"
        record += "" if fix.holds else ", but not the last"
        said += f"It went away after this {fix.kind}, {record}:\n{cited(fix.ref, fix.text)}"
    return said


def _slash(what: str) -> Callable[[Memory, HostSession, str], str]:
    def run(memory: Memory, session: HostSession, rest: str) -> str:
        about = rest or (session.name if what == "digest" else "")
        return Lookup.model_validate({"what": what, "about": about}).run(memory)

    return run


OPERATIONS = [
    Operation(
        sessions,
        {"sessions": [fields_of(SessionSummary)], **NEXT},
        tool=Lookup,
        slash=(Slash("sessions [QUERY]", _slash("sessions")),),
    ),
    Operation(session, public=False),
    Operation(digest, _DIGEST, slash=(Slash("digest [SESSION]", _slash("digest")),)),
    Operation(judge_fix, {"ref": str, "verdict": str | None}, writes=True, for_persons=True),
    Operation(edits, {"edits": [_EDIT], **NEXT}, slash=(Slash("edits PATH", _slash("edits")),)),
    Operation(
        fixes,
        {"errors": [fields_of(KnownError)], **NEXT},
        slash=(Slash("fixes [ERROR]", _slash("fixes")),),
    ),
]
