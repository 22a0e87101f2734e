"""What the service does for each hook that a host runs."""

import json
import logging
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from pydantic import BaseModel, Field, ValidationError

from tailrecall.base.checks import explain
from tailrecall.base.results import Pack
from tailrecall.hosts import known
from tailrecall.hosts.moments import Moments
from tailrecall.hosts.notices import opening_notice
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
from tailrecall_indexers.logs import bare_output, describe_call, is_database, text_in

log = logging.getLogger("tailrecall")


class HookEvent(BaseModel):
    host: str
    given: Any = None  # the input as the host wrote it
    name: str = Field(alias="hook_event_name")
    session_id: str
    cwd: str
    transcript: str | None = Field(default=None, alias="transcript_path")
    agent_id: str | None = None
    source: str | None = None
    reason: Any = None
    prompt: str = ""
    last_assistant_message: str | None = None
    tool_name: str = ""
    tool_input: Any = None
    tool_response: Any = None
    error: str | None = None

    @property
    def moment(self) -> str:
        """The name that Claude Code gives this hook, which is used for all hosts."""
        return known.host(self.host).hook_names.get(self.name, self.name)

    @property
    def is_idle(self) -> bool:
        """Whether this is an empty prompt, which Qwen Code submits after every tool result."""
        return self.moment == "UserPromptSubmit" and not self.prompt.strip()

    @property
    def is_at_call(self) -> bool:
        return self.moment in ("PreToolUse", "PostToolUse", "PostToolUseFailure")

    @property
    def session(self) -> str:
        """The session's name, in the form that the host's log reader gives it."""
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
        fields = known.host(host).read_input(payload)
        return HookEvent.model_validate(fields | {"host": host, "given": payload})
    except (json.JSONDecodeError, TypeError, AttributeError, KeyError, RecursionError):
        raise InputError("the hook's input is not a JSON object") from None
    except ValidationError as error:
        raise InputError(f"the hook's input: {explain(error.errors())}") from None


def answer(store: Memory, event: HookEvent, deadline: float, cleared: str | None) -> Answer:
    """Handle a hook that is not about a tool call, and return its workspace and output.

    Events are archived from the transcript rather than from the hook's input, so that each has the
    same id however it arrives. `cleared` is the session that the person cleared to start this one.
    """
    moment, path = event.moment, Path(event.transcript or "")
    has_log = bool(event.transcript) and (path.is_file() or is_database(path.parent))
    if store.excludes(event.cwd):
        return Answer(None, None)
    workspace = store.workspace_for(event.cwd)
    if has_log:
        # The agent's shell may have changed folder, so the folder in which the transcript began
        # decides the workspace, ahead of the hook's folder.
        report = store.using(workspace).ingest(event.transcript or "", route=True)
        if report.excluded:
            return Answer(None, None)
        for kind in report.unknown:
            log.warning("%s holds records of a type that is not known: %s", event.transcript, kind)
        workspace = next(iter(report.workspaces), workspace)
        if moment == "Stop":
            for reason in report.errors.values():
                log.warning("%s: %s", event.transcript, reason)
    memory, session = store.using(workspace, actor=event.host), event.session
    if moment == "Stop" and not has_log:
        memory.add(_said(session, "assistant", event.last_assistant_message))
    if moment == "PostCompact" or (moment == "SessionStart" and event.source == "compact"):
        memory.compacted(session)
    if cleared:
        memory.describe(session, continues=cleared)
    is_asked = moment in ("SessionStart", "SubagentStart", "UserPromptSubmit")
    return Answer(workspace, _output(memory, event, deadline) if is_asked else None)


def _output(memory: Memory, event: HookEvent, deadline: float) -> dict[str, Any] | None:
    host, moment, session = known.host(event.host), event.moment, event.session
    # At a session's start, the transcript does not have the branch and the parent yet.
    if moment != "UserPromptSubmit":
        parent = event.session_id if event.agent_id else None
        memory.describe(session, branch=branch_of(event.cwd), subagent_of=parent)
    output: dict[str, Any] = {}
    if host.keeps_opening or moment != "SessionStart":  # otherwise the card comes with the prompt
        events = [] if event.transcript else _said(session, "user", event.prompt)
        moments = Moments(memory, deadline, escapes_brackets=host.escapes_brackets)
        output = _context(event, moments.prompt(session, event.prompt, events))
    if moment == "SessionStart" and event.source != "compact":
        notice = opening_notice(memory, session, "`tailrecall {}`")
        if notice:
            output |= {"systemMessage": notice}
    return output or None


def answer_call(
    store: Memory, event: HookEvent, deadline: float, placed: str | None
) -> dict[str, Any] | None:
    """Return the output for a hook before or after a tool call, or None if there is nothing to say.

    Before a call, the output denies it if a rule forbids it. After a call, it adds reminders and
    fixes. The transcript is not read here, but at the next prompt or stop. `placed` is the
    workspace that an earlier hook found for the session: "" if none has, and None if the project is
    excluded.
    """
    if placed is None or store.excludes(event.cwd) or "tailrecall" in event.tool_name:
        return None
    memory = store.using(placed or store.workspace_for(event.cwd), actor=event.host)
    text, target = describe_call(event.tool_input)
    about: dict[str, Any] = {"tool": event.tool_name or None}
    about["target"] = " ".join((target or "")[:MAX_NAME_CHARS].split()) or None
    call = Event(event.session, "call", "assistant", text[:MAX_EVENT_CHARS], **about)
    if event.moment == "PreToolUse":
        reason = memory.hold(event.session, call, deadline=deadline).text
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **denial}} if reason else None
    output, failed = _outcome(event)
    result = Event(
        event.session, "result", "tool", output[:MAX_EVENT_CHARS], failed=failed, **about
    )
    return _context(event, Moments(memory, deadline).call(call, result)) or None


def _outcome(event: HookEvent) -> tuple[str, bool]:
    """Return the call's output as the log reader gives it, and whether it may have failed."""
    response = event.tool_response
    fields = response if isinstance(response, dict) else {}
    streams = (str(fields.get(name) or "") for name in ("stdout", "stderr"))
    printed = response if isinstance(response, str) else "\n".join(filter(None, streams))
    output, code = bare_output(event.error or printed or text_in(fields.get("llmContent")))
    has_failed = event.moment == "PostToolUseFailure" or bool(code or fields.get("error"))
    # If the host does not report failures, any call may have failed, and only a known error in its
    # output will show that.
    return output, has_failed or not known.host(event.host).reports_failures


def _context(event: HookEvent, pack: Pack) -> dict[str, Any]:
    context = {"hookEventName": event.name, "additionalContext": pack.text}
    return {"hookSpecificOutput": context} if pack.text else {}


def _said(session: str, role: Role, text: str | None) -> list[Event]:
    return [Event(session, uuid4().hex, role, text[:MAX_EVENT_CHARS], now())] if text else []
