"""The export: the ledger as JSON Lines, between a line that opens it and one that ends it."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, TextIO

from pydantic import BaseModel, ValidationError, create_model

from tailrecall.notes.note import SCOPES
from tailrecall.settings import explain
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.events import check_name, event_from_json, event_to_json, storable
from tailrecall_indexers.ledger import Change, Draft, Entry
from tailrecall_indexers.logs.records import Position, records
from tailrecall_indexers.times import parse_time

FORMAT = 1

# Every search folds these kinds of change, so a malformed one would stop the whole workspace.
_DATA: dict[str, dict[str, Any]] = {
    "note": {
        **dict.fromkeys(("ref", "name", "kind", "authority", "domain", "state", "reason"), str),
        **dict.fromkeys(("citations", "supersedes", "restates"), list[str]),
        **dict.fromkeys(("valid_from", "valid_until"), datetime | None),
        "scope": Literal[*SCOPES],
        "cited_in": str | None,
    },
    "note state": {"ref": str, "state": str},
    "forget": {"refs": list[str], "sessions": dict[str, int], "purged": bool},
    "undo": {"forget": str},
    "isolate": {"session": str},
    "publish": {"session": str},
    "fork": {"parent": str},
    "verdict": {"ref": str, "released": bool},
    "distillation": {"upto": str, "error": str | None},
}
_SHAPES = {kind: create_model(kind, **fields) for kind, fields in _DATA.items()}


class _Change(BaseModel):
    kind: str
    data: dict[str, Any]
    session: str
    actor: str
    key: str
    time: datetime


class Line(NamedTuple):
    number: int
    workspace: str
    item: Draft | Change


def write(file: TextIO, items: Iterable[tuple[str, Change | Entry]]) -> None:
    file.write(json.dumps({"tailrecall": FORMAT}) + "\n")
    for name, item in items:
        file.write(json.dumps({"workspace": name} | _record(item), ensure_ascii=False) + "\n")
    file.write(json.dumps({"end": True}) + "\n")


def is_export(path: Path) -> bool:
    with path.open("rb") as file:
        first = next((r.value for r in records(file, Position()) if r.value or r.error), None)
    if not (isinstance(first, dict) and "tailrecall" in first):
        return False
    if (found := first["tailrecall"]) != FORMAT:
        raise InputError(
            f"{path} has export format {found!r:.20}, and this version reads {FORMAT}: "
            "if a newer version wrote it, upgrade tailrecall"
        )
    return True


def read(path: Path) -> Iterator[Line]:
    ended = False
    with path.open("rb") as file:
        for record in records(file, Position()):
            try:
                if record.error:
                    raise InputError(record.error)
                if record.value is None or "tailrecall" in record.value:
                    continue
                if not (ended := "end" in record.value):
                    check_name("workspace", name := record.value["workspace"])
                    yield Line(record.line, storable(name), _item(record.value))
            except ValidationError as error:
                raise InputError(f"{path}:{record.line}: {explain(error.errors())}") from None
            except InputError as error:
                raise InputError(f"{path}:{record.line}: {error}") from None
            except (KeyError, TypeError, AttributeError):
                raise InputError(f"{path}:{record.line}: not a line of an export") from None
    if not ended:
        raise InputError(f"{path} is cut short: its last line is missing")


def _record(item: Change | Entry) -> dict[str, Any]:
    if isinstance(item, Change):
        fields = {name: getattr(item, name) for name in _Change.model_fields}
        return {"change": fields | {"time": item.time.isoformat()}}
    details = {"ref": item.ref, "recorded": item.recorded.isoformat(), "redacted": item.redacted}
    return {"event": event_to_json(item.event)} | details


def _item(record: dict[str, Any]) -> Draft | Change:
    if "change" in record:
        change = Change(**dict(_Change.model_validate(record["change"])))
        if shape := _SHAPES.get(change.kind):
            shape.model_validate_json(json.dumps(change.data), strict=True)
        return change
    event = event_from_json(record["event"] | {"text": storable(record["event"]["text"])})
    return Draft(event, bool(record["redacted"]), record["ref"], parse_time(record["recorded"]))
