"""Place each event of a session in its turn, and join each result to its call."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.operations import exit_code_in, files_of

OPEN_CALLS = 200  # how many calls can wait for their results at once


class OpenCall(NamedTuple):
    id: str
    tool: str | None
    target: str | None


class Linker:
    """Links one session's events, which must be given in the order in which they happened."""

    def __init__(self, turn: str | None = None, calls: Iterable[OpenCall] = ()) -> None:
        self.turn = turn
        self._calls = list(calls)

    def link(self, event: Event) -> dict[str, Any]:
        """The values of the event's columns `turn`, `result_of`, `exit_code` and `files`."""
        result_of = exit_code = files = None
        if event.role == "user" and event.result_of:
            result_of = event.result_of
        elif event.role == "user" and not event.is_note:
            self.turn = event.id
        elif event.is_call:
            self._calls.append(OpenCall(event.id, event.tool, event.target))
            del self._calls[:-OPEN_CALLS]
            files = touched if any(touched := files_of(event)) else None
        elif event.role == "tool":
            result_of = event.result_of or self._call_of(event)
            self._calls = [call for call in self._calls if call.id != result_of]
            exit_code = exit_code_in(event.text) if event.exit_code is None else event.exit_code
        return {"turn": self.turn, "result_of": result_of, "exit_code": exit_code, "files": files}

    def _call_of(self, result: Event) -> str | None:
        """Return the id of the latest open call that fits the result's tool and target, or None."""
        fitting = (
            call.id
            for call in reversed(self._calls)
            if result.tool in (None, "", call.tool) and result.target in (None, "", call.target)
        )
        return next(fitting, None)
