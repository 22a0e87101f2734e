"""What the service does for each hook that a host runs."""

import logging
import math
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from pydantic import BaseModel, Field, ValidationError

from tailrecall.base.checks import explain
from tailrecall.base.tokens import count_tokens
from tailrecall.hosts import known
from tailrecall.memory import Memory
from tailrecall_indexers.core import MAX_EVENT_CHARS, Event, InputError, Role, now
from tailrecall_indexers.logs import own_words

log = logging.getLogger("tailrecall")

# Claude Code cuts at 10,000 characters, and Codex at 2,500 tokens, which it takes to be 4 bytes.
_MOST_BYTES = 9_500
_MOST_TOKENS = 2_300


class HookEvent(BaseModel):
    host: str
    name: str = Field(alias="hook_event_name")
    session_id: str
    cwd: str
    transcript: str | None = Field(default=None, alias="transcript_path")
    agent_id: str | None = None
    source: str | None = None
    prompt: str = ""
    last_assistant_message: str | None = None

    @property
    def session(self) -> str:
        """Named as the host's log reader names it."""
        if not self.agent_id:
            return self.session_id
        pattern = known.host(self.host).subagent_session
        return pattern.format(session=self.session_id, agent=self.agent_id)


class Answer(NamedTuple):
    workspace: str | None  # None for an excluded project
    output: dict[str, Any] | None


def parse(host: str, payload: dict[str, Any]) -> HookEvent:
    if host not in known.NAMES:
        raise InputError(f"there is no host {host!r:.40}")
    try:
        return HookEvent.model_validate(payload | {"host": host})
    except ValidationError as error:
        raise InputError(f"the hook's input: {explain(error.errors())}") from None


def answer(store: Memory, event: HookEvent, deadline: float) -> Answer:
    """Events are archived from the transcript, so that each has one id however it arrives."""
    has_log = bool(event.transcript) and Path(event.transcript or "").is_file()
    if store.excludes(event.cwd):
        return Answer(None, None)
    workspace = store.workspace_for(event.cwd)
    if has_log:
        # The shell wanders, so the folder that the transcript began in counts before the hook's.
        report = store.using(workspace).ingest(event.transcript or "", route=True)
        if report.excluded:
            return Answer(None, None)
        for kind in report.unknown:
            log.warning("%s holds records of a type that is not known: %s", event.transcript, kind)
        workspace = next(iter(report.workspaces), workspace)
        for reason in report.errors.values() if event.name == "Stop" else ():
            log.warning("%s: %s", event.transcript, reason)
    budget = min(store.settings.budget, _MOST_TOKENS)

    def count(text: str) -> int:
        return max(count_tokens(text), math.ceil(len(text.encode()) * budget / _MOST_BYTES))

    memory, session = store.using(workspace, actor=event.host, count_tokens=count), event.session
    if event.name == "Stop" and not has_log:
        memory.add(_said(session, "assistant", event.last_assistant_message))
    if event.name == "PostCompact" or (event.name == "SessionStart" and event.source == "compact"):
        memory.compacted(session)
    if event.name not in ("SessionStart", "UserPromptSubmit"):
        return Answer(workspace, None)
    events = [] if event.transcript else _said(session, "user", event.prompt)
    # A host never repeats a hook, so the same prompt again is no retry.
    pack = memory.step(
        session,
        events,
        own_words(event.prompt),
        budget=budget,
        batch=uuid4().hex,
        deadline=deadline,
    )
    context = {"hookEventName": event.name, "additionalContext": pack.text}
    return Answer(workspace, {"hookSpecificOutput": context} if pack.text else None)


def _said(session: str, role: Role, text: str | None) -> list[Event]:
    return [Event(session, uuid4().hex, role, text[:MAX_EVENT_CHARS], now())] if text else []
