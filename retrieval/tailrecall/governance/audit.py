"""The audit trail: the ledger's changes, less what they repeat of forgotten text."""

from collections.abc import Container
from dataclasses import replace

from tailrecall.workspace import Workspace
from tailrecall_indexers.events import storable
from tailrecall_indexers.ledger import Change


def latest(space: Workspace, session: str | None, offset: int, limit: int) -> list[Change]:
    changes = space.ledger.latest_changes(session and storable(session), offset, limit)
    named = [
        each for c in changes for each in (c.data, *c.data.get("receipts", ())) if "ref" in each
    ]
    found, forgotten = space.ledger.by_ref([e["ref"] for e in named]), space.register().forgotten
    hidden = {ref for ref, entry in found.items() if entry.seq in forgotten}
    return [without(change, hidden) for change in changes]


def without(change: Change, refs: Container[str]) -> Change:
    """The change, with nothing that those events said."""
    data = change.data
    if change.kind == "cooled":
        receipts = [
            each | {"text": ""} if each["ref"] in refs else each for each in data["receipts"]
        ]
        return replace(change, data=data | {"receipts": receipts})
    if data.get("ref", "") in refs:
        return replace(change, data=data | {n: "" for n in ("name", "reason") if n in data})
    return change
