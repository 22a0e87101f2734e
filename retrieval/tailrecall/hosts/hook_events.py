"""What the service does for each hook that a host runs."""

import json
import logging
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from pydantic import BaseModel, Field, ValidationError

from tailrecall.base.checks import explain
from tailrecall.base.results import Pack
from tailrecall.base.tokens import count_tokens
from tailrecall.hosts import known
from tailrecall.hosts.notices import waiting_notice
from tailrecall.memory import Memory
from tailrecall_indexers.core import (
    MAX_EVENT_CHARS,
    MAX_NAME_CHARS,
    Event,
    InputError,
    Role,
    branch_of,
    now,
)
from tailrecall_indexers.logs import describe_call, own_words

log = logging.getLogger("tailrecall")

# Claude Code cuts at 10,000 characters, and Codex at 2,500 tokens, which it takes to be 4 bytes.
_MOST_BYTES = 9_500
_MOST_TOKENS = 2_300
_INBOX = "`tailrecall inbox`"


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
    tool_name: str = ""
    tool_input: Any = None
    tool_response: Any = None
    error: str | None = None

    @property
    def is_at_call(self) -> bool:
        return self.name in ("PostToolUse", "PostToolUseFailure")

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


def parse(host: str, raw: bytes) -> HookEvent:
    if host not in known.NAMES:
        raise InputError(f"there is no host {host!r:.40}")
    try:
        payload = json.loads(raw.decode("utf-8-sig", "replace"), strict=False)
        return HookEvent.model_validate(payload | {"host": host})
    except (json.JSONDecodeError, TypeError, RecursionError):
        raise InputError("the hook's input is not a JSON object") from None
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
    if event.name not in ("SessionStart", "SubagentStart", "UserPromptSubmit"):
        return Answer(workspace, None)
    if event.name != "UserPromptSubmit":  # the transcript has yet to say so
        parent = event.session_id if event.agent_id else None
        memory.describe(session, branch=branch_of(event.cwd), subagent_of=parent)
    events = [] if event.transcript else _said(session, "user", event.prompt)
    # A host never repeats a hook, so the same prompt again is no retry.
    options: dict[str, Any] = {"budget": budget, "batch": uuid4().hex, "deadline": deadline}
    pack = memory.step(session, events, own_words(event.prompt), card=True, **options)
    output = _context(event, pack)
    if event.name == "SessionStart" and event.source != "compact":
        output |= {"systemMessage": said} if (said := waiting_notice(memory, _INBOX)) else {}
    return Answer(workspace, output or None)


def answer_call(
    store: Memory, event: HookEvent, deadline: float, placed: Mapping[str, str | None]
) -> dict[str, Any] | None:
    """The transcript is left for the next prompt or stop. `placed` has the workspaces seen then."""
    workspace = placed.get(event.session_id, "")
    if workspace is None or store.excludes(event.cwd) or "tailrecall" in event.tool_name:
        return None
    memory = store.using(workspace or store.workspace_for(event.cwd), actor=event.host)
    text, target = describe_call(event.tool_input)
    about: dict[str, Any] = {"tool": event.tool_name or None}
    about["target"] = " ".join((target or "")[:MAX_NAME_CHARS].split()) or None
    call = Event(event.session, "call", "assistant", text[:MAX_EVENT_CHARS], **about)
    # Where the host does not say that a call failed, only a known error in its output can.
    failed = event.name == "PostToolUseFailure" or not known.host(event.host).reports_failures
    output = (event.error or _output(event.tool_response))[:MAX_EVENT_CHARS]
    result = Event(event.session, "result", "tool", output, failed=failed, **about)
    return _context(event, memory.remind(event.session, call, result, deadline=deadline)) or None


def _output(response: object) -> str:
    if isinstance(response, dict):
        return "\n".join(filter(None, (str(response.get(n) or "") for n in ("stdout", "stderr"))))
    return response if isinstance(response, str) else ""


def _context(event: HookEvent, pack: Pack) -> dict[str, Any]:
    context = {"hookEventName": event.name, "additionalContext": pack.text}
    return {"hookSpecificOutput": context} if pack.text else {}


def _said(session: str, role: Role, text: str | None) -> list[Event]:
    return [Event(session, uuid4().hex, role, text[:MAX_EVENT_CHARS], now())] if text else []
