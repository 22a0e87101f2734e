"""The Python half of the DeepSeek Harness plugin."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel

from tailrecall.api import slash, tools
from tailrecall.api.cooling import cool_batch
from tailrecall.api.operation import HostSession
from tailrecall.hosts.notices import opening_notice
from tailrecall.memory import Memory
from tailrecall_indexers.core import (
    MAX_EVENT_CHARS,
    Event,
    InputError,
    NotFoundError,
    TailrecallError,
)
from tailrecall_indexers.logs import describe_call, text_of

Json = dict[str, Any]

EXCLUDED = "This project is excluded in tailrecall's settings."


class Header(BaseModel):
    id: str
    cwd: str = "default"


class Step(BaseModel):
    """`messages` is the new input; `answering` says that the request follows tool results."""

    name: str
    messages: list[Json]
    answering: bool
    planning: bool
    deadline: float


class ToolUse(BaseModel):
    name: str
    arguments: Json


class Lessons(BaseModel):
    """A request for the next session to write lessons for, with the last one's `answer`."""

    past: bool = False  # any session, and not only one that has lately ended or gone quiet
    session: str = ""
    upto: int = 0
    answer: str = ""


class Call(BaseModel):
    """A call from the plugin, with rows of the session's log and at most one request.

    The rows begin at number `start`, where the header is row 0.
    """

    header: Header
    start: int
    rows: list[Json]
    window: int | None = None
    used: int | None = None
    keep: tuple[str, ...] = ()
    step: Step | None = None
    tool: ToolUse | None = None
    command: str | None = None
    hold: ToolUse | None = None
    lessons: Lessons | None = None
    ended: bool = False


def answer(memory: Memory, call: Call, ended: Collection[str]) -> Json:
    """Archive the call's rows, and answer its request.

    The reply's `next` is the number of the row that the plugin should send next. The request is
    answered only once all the rows before it are archived.
    """
    session = call.header.id
    if memory.excludes(call.header.cwd):
        said = "" if call.step else EXCLUDED
        return {"next": call.start + len(call.rows), "text": said, "receipts": {}}
    result: Json = {"next": memory.follow("dsh", session, call.start, call.rows)}
    if result["next"] < call.start + len(call.rows):
        return result
    host = HostSession(session, call.window, call.used, call.keep)
    try:
        if call.step:
            return result | _step(memory, host, call.step)
        if call.tool:
            said = tools.run(memory, call.tool.name, call.tool.arguments, session)
            return result | {"text": said}
        if call.hold:
            text, _ = describe_call(call.hold.arguments)
            asked = Event(session, "call", "assistant", text[:MAX_EVENT_CHARS], tool=call.hold.name)
            return result | {"text": memory.hold(session, asked).text}
        if call.lessons:
            return result | _lessons(memory, call.lessons, ended)
        if call.command is not None:
            said = slash.run(memory.using(actor="user"), host, call.command)
            # The host has no other way to say something to the person alone.
            notice = None
            if "inbox" not in call.command:
                notice = opening_notice(memory, session, "/tailrecall {}")
            return result | {"text": f"{said}\n{notice}" if notice else said}
    except (InputError, NotFoundError) as error:
        return result | {"error": str(error)}
    return result


def _lessons(memory: Memory, given: Lessons, ended: Collection[str]) -> Json:
    """File the model's last answer, and return the next request for lessons.

    Only the plugin can reach the host's model, so it fetches each request and sends it itself.
    """
    writer = memory.using(actor="distillation").notes.writer
    result: Json = {"quiet_ms": writer.settings.quiet_minutes * 60_000, "learned": 0}
    if not writer.by_hosts:
        return result | {
            "problem": "To let this host's model write lessons, run `tailrecall learn --on`."
        }
    try:
        if given.session:
            learned = writer.hand_in(given.session, given.upto, given.answer, "dsh")
            result["learned"] = len(learned.notes)
        sessions = writer.waiting("dsh") if given.past else writer.due(ended, "dsh")
        task = next(filter(None, map(writer.hand_out, sessions)), None)
    except TailrecallError as error:
        return result | {"problem": str(error)}
    return result | {"assignment": task and asdict(task)}


def _step(memory: Memory, host: HostSession, step: Step) -> Json:
    """The reply lists all receipts, not only new ones, so that a lost reply does no harm."""
    status, text = memory.cooling(host.name), ""
    if status.on and not step.planning and cool_batch(memory, host):
        status = memory.cooling(host.name)
    prompts = [text_of(m.get("content")) for m in step.messages if _is_prompt(m)]
    if not step.planning and (prompts or step.answering):
        text = memory.step(
            host.name,
            prompt="\n".join(prompts) if prompts else None,
            batch=step.name,
            deadline=step.deadline,
            card=bool(prompts),
            search=bool(prompts or status.receipts),
        ).text
    return {
        "text": text,
        "receipts": {receipt.event_id: receipt.text for receipt in status.receipts},
    }


def _is_prompt(message: Json) -> bool:
    return isinstance(source := message.get("source"), dict) and source.get("kind") == "user"
