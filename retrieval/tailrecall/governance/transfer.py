"""Export and import: the ledger as JSON Lines, in the order things happened."""

import heapq
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from tailrecall.governance import foreign
from tailrecall.notes import syncing
from tailrecall.notes.note import USER_WORKSPACE
from tailrecall.sessions import place
from tailrecall.settings import explain
from tailrecall.workspace import Workspace
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.events import check_name, event_from_json, event_to_json, storable
from tailrecall_indexers.files import replacing
from tailrecall_indexers.ledger import Change, Draft, Entry
from tailrecall_indexers.ledger.reading import event_counts
from tailrecall_indexers.logs.records import Position, records
from tailrecall_indexers.times import parse_time

FORMAT = 1
_LINES_PER_COMMIT = 500


@dataclass
class Moved:
    """For an import, only what was new."""

    events: int = 0
    notes: int = 0
    changes: int = 0

    def count(self, item: Entry | Draft | Change) -> None:
        if isinstance(item, Change):
            self.changes += 1
        else:
            self.notes += item.event.is_note
            self.events += not item.event.is_note


class _Change(BaseModel):
    kind: str
    data: dict[str, Any]
    session: str
    actor: str
    key: str
    time: datetime


def export(space: Workspace, path: Path, *, everything: bool) -> Moved:
    moved = Moved()
    names = list(event_counts(space.store.database)) if everything else [space.name]
    with replacing(path) as file:
        file.write(json.dumps({"tailrecall": FORMAT}) + "\n")
        for name in names:
            syncing.fresh(each := space.named(name))
            changes = each.ledger.changes()  # first, so that every event they name is there
            both: list[Iterable[Change | Entry]] = [changes, each.ledger.follow()]
            for item in heapq.merge(*both, key=place):
                file.write(json.dumps({"workspace": name} | _line(item), ensure_ascii=False) + "\n")
                moved.count(item)
        file.write(json.dumps({"end": True}) + "\n")
    return moved


def _line(item: Change | Entry) -> dict[str, Any]:
    if isinstance(item, Change):
        fields = {name: getattr(item, name) for name in _Change.model_fields}
        return {"change": fields | {"time": item.time.isoformat()}}
    details = {"ref": item.ref, "recorded": item.recorded.isoformat(), "redacted": item.redacted}
    return {"event": event_to_json(item.event)} | details


def import_(space: Workspace, path: Path, *, route: bool) -> Moved:
    """Without `route`, all goes to this workspace. A faulty file is refused whole."""
    if path.is_dir() or not _is_ours(path):
        return Moved(notes=foreign.import_notes(space, path))
    names = {name for name, _ in _items(space, path)}
    if not route and len(names - {USER_WORKSPACE}) > 1:
        raise InputError(f"{path} holds several workspaces, so it cannot go into one")
    moved = Moved()
    for name, group in groupby(_items(space, path), lambda pair: pair[0]):
        target = space.named(name) if route or name == USER_WORKSPACE else space
        while batch := list(islice(group, _LINES_PER_COMMIT)):
            with target.ledger.writing() as writer:
                for _, item in batch:
                    new = (
                        writer.record(item)
                        if isinstance(item, Change)
                        else writer.append([item]).new
                    )
                    if new:
                        moved.count(item)
        syncing.fresh(target)
    return moved


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        first = next((r.value for r in records(file, Position()) if r.value or r.error), None)
    if not (isinstance(first, dict) and "tailrecall" in first):
        return False
    if first["tailrecall"] != FORMAT:
        raise InputError(f"{path} was exported by a newer version: upgrade tailrecall")
    return True


def _items(space: Workspace, path: Path) -> Iterator[tuple[str, Draft | Change]]:
    ended = False
    with path.open("rb") as file:
        for record in records(file, Position()):
            try:
                if record.error:
                    raise InputError(record.error)
                if record.value is None or "tailrecall" in record.value:
                    continue
                if not (ended := "end" in record.value):
                    check_name("workspace", record.value["workspace"])
                    yield storable(record.value["workspace"]), _item(space, record.value)
            except ValidationError as error:
                raise InputError(f"{path}:{record.line}: {explain(error.errors())}") from None
            except InputError as error:
                raise InputError(f"{path}:{record.line}: {error}") from None
            except (KeyError, TypeError, AttributeError):
                raise InputError(f"{path}:{record.line}: not a line of an export") from None
    if not ended:
        raise InputError(f"{path} is cut short: its last line is missing")


def _item(space: Workspace, line: dict[str, Any]) -> Draft | Change:
    if "change" in line:
        return Change(**dict(_Change.model_validate(line["change"])))
    text = space.store.redact(storable(line["event"]["text"]))  # this store may know more secrets
    event = event_from_json(line["event"] | {"text": text})
    redacted = bool(line["redacted"]) or text != line["event"]["text"]
    return Draft(event, redacted, line["ref"], parse_time(line["recorded"]))
