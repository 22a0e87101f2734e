"""Read and write exports: the ledger as JSON Lines, between a header line and an end line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from pydantic import BaseModel, TypeAdapter, ValidationError

from tailrecall.base.checks import explain
from tailrecall_indexers.core import (
    InputError,
    check_name,
    event_from_json,
    event_to_json,
    parse_time,
    storable,
)
from tailrecall_indexers.ledger import Change, Draft, Entry, SessionFacts, changes
from tailrecall_indexers.logs import Position, records

FORMAT = 1

_FACTS = TypeAdapter(SessionFacts)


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
    item: Draft | Change | SessionFacts


def write(file: TextIO, items: Iterable[tuple[str, Change | Entry, SessionFacts | None]]) -> None:
    """Write an export. A session's facts go on the line of its first event."""
    file.write(json.dumps({"tailrecall": FORMAT}) + "\n")
    for name, item, facts in items:
        record = {"workspace": name} | _record(item) | ({"session": asdict(facts)} if facts else {})
        file.write(json.dumps(record, ensure_ascii=False) + "\n")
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
                    if facts := record.value.get("session"):
                        yield Line(record.line, storable(name), _FACTS.validate_python(facts))
            except ValidationError as error:
                raise InputError(f"{path}:{record.line}: {explain(error.errors())}") from None
            except InputError as error:
                raise InputError(f"{path}:{record.line}: {error}") from None
            except (KeyError, TypeError, AttributeError, ValueError):
                raise InputError(f"{path}:{record.line}: not a line of an export") from None
    if not ended:
        raise InputError(f"{path} is cut short: its last line is missing")


def _record(item: Change | Entry) -> dict[str, Any]:
    if isinstance(item, Change):
        fields = {name: getattr(item, name) for name in _Change.model_fields}
        return {"change": fields | {"time": item.time.isoformat()}}
    details = {"ref": item.ref, "recorded": item.recorded.isoformat(), "redacted": item.redacted}
    return {"event": event_to_json(item.event), "reading": item.reading} | details


def _item(record: dict[str, Any]) -> Draft | Change:
    if "change" in record:
        given = _Change.model_validate(record["change"])
        if given.kind not in changes.KINDS:
            raise InputError(
                f"the kind of change {given.kind!r:.40} is unknown: upgrade tailrecall"
            )
        body = changes.KINDS[given.kind].model_validate_json(json.dumps(given.data), strict=True)
        return Change(body, given.session, given.actor, given.key, given.time)
    event = event_from_json(record["event"] | {"text": storable(record["event"]["text"])})
    recorded, reading = parse_time(record["recorded"]), int(record.get("reading", 0))
    return Draft(event, bool(record["redacted"]), record["ref"], recorded, reading)
