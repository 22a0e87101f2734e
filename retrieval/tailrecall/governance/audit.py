"""The audit trail: the ledger's changes, with any forgotten text that they quote removed."""

from collections.abc import Container

from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import storable
from tailrecall_indexers.ledger import Change, changes

_ACTION_BY_STATE = {
    "dropped": "deleted a note",
    "done": "marked a note as done",
    "rejected": "rejected a note",
    "withdrawn": "took an acceptance back",
    "proposed": "put a note into the inbox",
    "active": "put a note back",
    "superseded": "set a revision aside",
}
_ACTION_BY_KIND: dict[type[changes.Body], str] = {
    changes.Stepped: "injected",
    changes.NoteRepeated: "found a note said again",
    changes.ForgettingUndone: "undid a forgetting",
    changes.VerdictUndone: "put back into quarantine",
    changes.Distilled: "looked for proposals",
    changes.Isolated: "isolated",
    changes.Published: "published",
}


def latest(space: Workspace, session: str | None, offset: int, limit: int) -> list[Change]:
    found = space.ledger.latest_changes(session and storable(session), offset, limit)
    named = space.ledger.by_ref([ref for change in found for ref in _quoted(change.body)])
    forgotten = space.state().forgotten
    hidden = {ref for ref, entry in named.items() if entry.seq in forgotten}
    return [without(change, hidden) for change in found]


def _quoted(body: changes.Body) -> list[str]:
    """The refs of the events whose words the change may repeat."""
    if isinstance(body, changes.Cooled):
        return [ref for receipt in body.receipts for ref in (receipt.ref, *receipt.covers)]
    return [body.ref] if isinstance(body, changes.NoteWritten | changes.NoteStateSet) else []


def without(change: Change, refs: Container[str]) -> Change:
    """Return the change with any text that came from the events in `refs` blanked out."""
    match body := change.body:
        case changes.Cooled():
            blank = {"text": ""}
            kept = [
                receipt.model_copy(update=blank)
                if any(r in refs for r in (receipt.ref, *receipt.covers))
                else receipt
                for receipt in body.receipts
            ]
            return change.edited(receipts=kept)
        case changes.NoteWritten() if body.ref in refs:
            return change.edited(name="", reason="", command="")
        case changes.NoteStateSet() if body.ref in refs:
            return change.edited(reason="")
    return change


def action_of(change: Change) -> str:
    """Describe the change in a few words.

    Its kind is not enough, since one kind can cover opposite actions, such as on and off.
    """
    match body := change.body:
        case changes.NoteWritten():
            return _revision_action(body)
        case changes.NoteStateSet():
            return _ACTION_BY_STATE.get(body.state, f"note {body.state}")
        case changes.Verdict():
            return "released from quarantine" if body.released else "kept in quarantine"
        case changes.Forgot():
            return "purged" if body.purged else "forgot"
        case changes.FixJudged():
            return f"{change.data.get('verdict') or 'reset'} a fix"
        case changes.PackMarked():
            return f"marked a pack as {body.mark}" if body.mark else "took a pack's mark off"
        case changes.CoolingSwitched():
            return f"switched cooling {'on' if body.on else 'off'}"
    return _ACTION_BY_KIND.get(type(body), change.kind)


def _revision_action(note: changes.NoteWritten) -> str:
    if note.state == "proposed":
        return "proposed a correction" if note.supersedes else "proposed a note"
    if note.reason == "accepted":
        return "accepted a proposal"
    if note.reason.startswith("rolled back"):
        return "restored a note"
    return "corrected a note" if note.supersedes else "created a note"
