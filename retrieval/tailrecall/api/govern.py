"""Forgetting, isolation and the audit trail."""

from contextlib import suppress

from tailrecall.api.forwarding import forwarded
from tailrecall.api.operation import HostSession, Json, Operation, Slash
from tailrecall.api.shapes import MAX_PAGE, NEXT, fields_of
from tailrecall.base.checks import check_number
from tailrecall.governance.audit import action_of
from tailrecall.governance.forgetting import Forgetting
from tailrecall.memory import Memory
from tailrecall.search.rendering import brief
from tailrecall_indexers.core import NotFoundError
from tailrecall_indexers.ledger import Change

_INTERNAL = ("passages", "items", "restates", "sections", "stale", "checks")
_TITLE_CHARS = 80
_CHANGE: Json = dict.fromkeys(("time", "actor", "kind", "key", "session", "action"), str)
_CHANGE |= {"data": Json, "can_undo?": bool, "title?": str | None}


def isolate(memory: Memory, session: str, isolated: bool = True) -> Json:
    """Hide a session from other sessions, or with `isolated` false, publish it.

    `known` is false if the session has no event yet, which may mean that its name is mistyped.
    """
    return {"known": memory.isolate(session, isolated)}


def audit(memory: Memory, session: str | None = None, offset: int = 0, limit: int = 100) -> Json:
    """Who changed what, when and why, and what was injected where. Newest first."""
    start, count = check_number("offset", offset, 1 << 40), check_number("limit", limit, MAX_PAGE)
    found = memory.audit(session, start, count + 1)
    rows = [_change_json(memory, change) for change in found[:count]]
    for row, change in zip(rows, found, strict=False):
        with suppress(NotFoundError):  # the ref is not a note's, or the note is forgotten
            note = memory.notes.get(change.data["ref"]) if "ref" in change.data else None
            row["title"] = note and brief(note.text, _TITLE_CHARS)
    return {"changes": rows, "next": start + count if len(found) > count else None}


def _change_json(memory: Memory, change: Change) -> Json:
    row: Json = {
        "time": change.time.isoformat(),
        "actor": change.actor,
        "kind": change.kind,
        "key": change.key,
        "session": change.session,
        "action": action_of(change),
    }
    if change.kind == "forget":
        row["can_undo"] = memory.can_unforget(change.key)
    row["data"] = {name: value for name, value in change.data.items() if name not in _INTERNAL}
    return row


def _slash_isolate(memory: Memory, session: HostSession, rest: str) -> str:
    memory.isolate(session.name)
    return "Nothing leaves this session now."


def _slash_publish(memory: Memory, session: HostSession, rest: str) -> str:
    memory.isolate(session.name, isolated=False)
    return "Published."


_ISOLATION_WORDS = Slash("isolate", _slash_isolate), Slash("publish", _slash_publish)
OPERATIONS = [
    Operation(forwarded(Memory.forget), fields_of(Forgetting), writes=True, for_persons=True),
    Operation(forwarded(Memory.unforget), writes=True, for_persons=True),
    Operation(isolate, {"known": bool}, writes=True, for_persons=True, slash=_ISOLATION_WORDS),
    Operation(audit, {"changes": [_CHANGE], **NEXT}),
]
