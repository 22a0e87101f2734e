"""What part an event plays in its turn. All kinds but the last two count as prose."""

from enum import IntEnum

from tailrecall_indexers.core.events import Event

_REPORTING_TOOLS = ("task", "agent", "subagent", "taskoutput", "invoke_agent")
_OPENING_CHARS = 900  # past this point, a long command or failure is mostly data


class EventKind(IntEnum):
    PROMPT = 0
    REPLY = 1
    NOTE = 2
    COMMAND = 3
    REPORT = 4  # a subagent's prompt or report, or a plan or page that the agent wrote
    FAILURE = 5
    CALL = 6
    OUTPUT = 7


def kind_of(event: Event) -> EventKind:
    if event.is_note:
        return EventKind.NOTE
    if event.role == "tool":
        if event.failed:
            return EventKind.FAILURE
        is_report = (event.tool or "").lower() in _REPORTING_TOOLS
        return EventKind.REPORT if is_report else EventKind.OUTPUT
    if event.is_persons:
        return EventKind.PROMPT
    if not event.is_call:
        return EventKind.REPORT if event.delegated else EventKind.REPLY
    if event.text.startswith(("command: ", "cmd: ")):
        return EventKind.COMMAND
    writes_page = (event.target or "").endswith(".md") and "\ncontent: " in f"\n{event.text}"
    return EventKind.REPORT if writes_page or event.text.startswith("plan: ") else EventKind.CALL


def is_prose(kind: EventKind, start: int) -> bool:
    """Whether the event's text is prose at that character."""
    if kind in (EventKind.COMMAND, EventKind.FAILURE):
        return start < _OPENING_CHARS
    return kind < EventKind.CALL
