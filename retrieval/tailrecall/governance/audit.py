"""The audit trail: the ledger's changes, less what they repeat of forgotten text."""

from collections.abc import Container

from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import storable
from tailrecall_indexers.ledger import Change, changes


def latest(space: Workspace, session: str | None, offset: int, limit: int) -> list[Change]:
    found = space.ledger.latest_changes(session and storable(session), offset, limit)
    named = space.ledger.by_ref([ref for change in found for ref in _quoted(change.body)])
    forgotten = space.register().forgotten
    hidden = {ref for ref, entry in named.items() if entry.seq in forgotten}
    return [without(change, hidden) for change in found]


def _quoted(body: changes.Body) -> list[str]:
    """The refs of the events whose words the change may repeat."""
    if isinstance(body, changes.Cooled):
        return [ref for each in body.receipts for ref in (each.ref, *each.covers)]
    return [body.ref] if isinstance(body, changes.NoteWritten | changes.NoteStateSet) else []


def without(change: Change, refs: Container[str]) -> Change:
    """The change, with nothing that those events said."""
    match body := change.body:
        case changes.Cooled():
            blank = {"text": ""}
            kept = [
                each.model_copy(update=blank)
                if any(r in refs for r in (each.ref, *each.covers))
                else each
                for each in body.receipts
            ]
            return change.edited(receipts=kept)
        case changes.NoteWritten() if body.ref in refs:
            return change.edited(name="", reason="")
        case changes.NoteStateSet() if body.ref in refs:
            return change.edited(reason="")
    return change
