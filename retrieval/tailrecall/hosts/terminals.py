"""The sessions that hosts have open, as far as their hooks have told the service."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tailrecall.hosts.hook_events import HookEvent

_CLEARING_SECONDS = 60
_TAIL_BYTES = 1 << 20


class OpenSession(NamedTuple):
    name: str
    workspace: str | None  # None for an excluded project
    transcript: str | None


class Terminals:
    def __init__(self) -> None:
        self._open: dict[str, OpenSession] = {}
        self._cleared: dict[tuple[str, str], tuple[str, float]] = {}  # by host and folder

    def seen(self, event: HookEvent, workspace: str | None) -> None:
        name = event.session_id
        self._open[name] = OpenSession(name, workspace, event.transcript)
        if event.moment == "SessionEnd":
            self._open.pop(name, None)

    def workspace(self, event: HookEvent) -> str | None:
        return found.workspace if (found := self._open.get(event.session_id)) else ""

    def cleared_for(self, event: HookEvent) -> str | None:
        """Return the session that was cleared to start this event's session, or None.

        /clear ends one session and starts another, and neither hook names the other session. So the
        two are matched by their host, their folder and their time.
        """
        place = event.host, event.cwd
        if event.moment == "SessionEnd" and event.reason == "clear":
            self._cleared[place] = event.session_id, time.monotonic()
        elif event.moment == "SessionStart" and event.source == "clear":
            name, when = self._cleared.pop(place, (None, 0))
            return name if time.monotonic() - when < _CLEARING_SECONDS else None
        return None

    def caller(self, meta: Mapping[str, Any]) -> OpenSession | None:
        """Return the session that made an MCP tool call, or None if `meta` does not identify one.

        Codex sends the session's id. Claude Code sends the call's id, which is looked for near the
        end of each open session's transcript.
        """
        if isinstance(name := meta.get("threadId"), str):
            return self._open.get(name) or OpenSession(name, "", None)
        call = meta.get("claudecode/toolUseId")
        sessions = list(self._open.values()) if call else []
        return next(
            (session for session in sessions if _ends_with_call(session, f'"{call}"')), None
        )


def _ends_with_call(session: OpenSession, call: str) -> bool:
    with suppress(OSError), Path(session.transcript or "").open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        return call.encode(errors="replace") in file.read()
    return False
