"""Import the notes of dsh-adaptive-context, dsh-memory and dsh-workspace-memories."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from tailrecall.notes import markdown, writing
from tailrecall.notes.syncing import NoteSync
from tailrecall.notes.writing import Revision
from tailrecall.state.note import AUTHORITIES
from tailrecall.state.note_names import name_from
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import InputError, from_micros, parse_time, short_id
from tailrecall_indexers.logs import Position, records

_STATES = {"active": "active", "quarantined": "proposed", "superseded": "superseded"}
_KIND_OF_DOMAIN = {"user_preference": "preference", "style": "preference", "experience": "lesson"}
_KIND_OF_TYPE = {"user": "preference", "feedback": "lesson", "project": "fact"}
_HEADER = re.compile(r"\s*<!--\s*dsh-memory:(.*?)-->", re.DOTALL)
_SHAPE_ERRORS = (InputError, KeyError, TypeError, AttributeError, ValueError, OverflowError)


def import_notes(space: Workspace, sync: NoteSync, path: Path) -> int:
    """Import the notes at `path`, and return how many were new.

    The notes refer to each other by id. Each id is replaced with a ref as the notes are written.
    """
    found = _folder(path) if path.is_dir() or path.suffix == ".md" else _adaptive_context(path)
    revisions = {revision.id or "": revision for revision in found}
    if not revisions:
        raise InputError(f"{path} is no tailrecall export, and holds no notes that can be imported")
    links = {id: {*r.supersedes, *r.citations} & revisions.keys() for id, r in revisions.items()}
    try:
        order = list(TopologicalSorter(links).static_order())
    except CycleError:
        raise InputError(f"{path}: its notes supersede each other in a circle") from None
    refs, new = dict[str, str](), 0
    with sync.changing(space):
        for revision in revisions.values():
            # All are checked first, so that a fault writes nothing.
            writing.completed(space, replace(revision, supersedes=()), sync.redact)
        for id in order:
            revision = revisions[id]
            if known := writing.home(space, revision.scope or "").ledger.change(f"note {id}"):
                refs[id] = known.data["ref"]
                continue
            readable = {note.ref for note in space.state().notes}
            cited, replaced = (
                [refs[link] for link in some if refs.get(link) in readable]
                for some in (revision.citations, revision.supersedes)
            )
            refs[id] = writing.write(
                space, replace(revision, citations=cited, supersedes=replaced), sync.redact
            ).ref
            new += 1
    return new


def _adaptive_context(path: Path) -> Iterator[Revision]:
    with path.open("rb") as file:
        for record in records(file, Position()):
            try:
                if record.error:
                    raise InputError(record.error)
                line = record.value or {}
                if line.get("kind") in ("evidence", "observation"):
                    if line["version"] != 1:
                        raise InputError(f"version {line['version']!r} is not known")
                    if line["data"].get("state") != "redacted":
                        yield _evidence(line["data"], line["ts"])
            except _SHAPE_ERRORS as error:
                raise InputError(f"{path}:{record.line}: {_cause(error)}") from None


def _evidence(data: dict[str, Any], written: object) -> Revision:
    text = data.get("content") or data["text"]
    authority = data.get("authority", "single_observation")
    domain = data.get("claimDomain")
    return Revision(
        text,
        authority if authority in AUTHORITIES else "external_information",
        kind=_KIND_OF_DOMAIN.get(domain or "", "fact"),
        domain=domain,
        valid_from=_time(data.get("validFrom")),
        valid_until=_time(data.get("validUntil")),
        citations=[_id(link) for link in data.get("evidenceIds") or ()],
        supersedes=[_id(link) for link in data.get("supersedes") or ()],
        state=_STATES.get(data.get("state", "active"), "proposed"),
        reason="imported from dsh-adaptive-context",
        time=_time(data.get("observedAt") or written),
        id=_id(data.get("id") or text),
    )


def _folder(path: Path) -> Iterator[Revision]:
    files = sorted(path.rglob("*.md")) if path.is_dir() else [path]
    if len({file.parent for file in files if file.parent.name != "_user"}) > 1:
        raise InputError(f"{path} holds several projects' notes: import each into its workspace")
    for file in files:
        try:
            if (revision := _file(file)).text.strip():
                yield revision
        except _SHAPE_ERRORS as error:
            raise InputError(f"{file}: {_cause(error)}") from None


def _file(path: Path) -> Revision:
    """Read one Markdown note.

    It gets low authority, because an agent may have written it. Only the sessions of its citations
    are kept, because the citations name positions that tailrecall does not store.
    """
    content = markdown.read(path)
    match = _HEADER.match(content)
    header = json.loads(match[1]) if match else {}
    text = content[match.end() :] if match else content
    name = name_from(header.get("name") or path.stem)
    sessions = ", ".join(str(cited["sessionId"]) for cited in header.get("citations") or ())
    return Revision(
        text.strip() or header.get("description", ""),
        "single_observation",
        name=name,
        kind=_KIND_OF_TYPE.get(header.get("type", ""), "fact"),
        scope="user" if path.parent.name == "_user" else "workspace",
        reason=f"imported from {path.name}" + (f"; cites sessions {sessions}" if sessions else ""),
        time=_time(header.get("updatedAt")),
        id=_id(f"{name} {text}"),
    )


def _id(theirs: object) -> str:
    return short_id("imported", str(theirs))


def _time(value: object) -> datetime | None:
    if isinstance(value, int | float):
        return from_micros(int(value * 1000))
    return parse_time(value) if value else None


def _cause(error: Exception) -> str:
    return f"it has no {error}" if isinstance(error, KeyError) else str(error)
