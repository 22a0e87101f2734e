"""The Python half of the DeepSeek Harness plugin."""

from typing import Any

from pydantic import BaseModel

from tailrecall.api import slash, tools
from tailrecall.api.cooling import cool_batch
from tailrecall.api.operation import HostSession
from tailrecall.hosts.notices import waiting_notice
from tailrecall.memory import Memory
from tailrecall_indexers.core import InputError, NotFoundError
from tailrecall_indexers.logs import text_of

Json = dict[str, Any]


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


class Call(BaseModel):
    """The log's rows from number `start` on, the header being 0, and at most one request."""

    header: Header
    start: int
    rows: list[Json]
    window: int | None = None
    used: int | None = None
    keep: tuple[str, ...] = ()
    step: Step | None = None
    tool: ToolUse | None = None
    command: str | None = None
    ended: bool = False


def answer(memory: Memory, call: Call) -> Json:
    """`next` is the row wanted next. A request waits until the rows before it are all in."""
    session = call.header.id
    if memory.excludes(call.header.cwd):
        said = "" if call.step else "This project is excluded in tailrecall's settings."
        return {"next": call.start + len(call.rows), "text": said, "receipts": {}}
    result: Json = {"next": memory.follow("dsh", session, call.start, call.rows)}
    if result["next"] < call.start + len(call.rows):
        return result
    host = HostSession(session, call.window, call.used, call.keep)
    try:
        if call.step:
            return result | _step(memory, host, call.step)
        if call.tool:
            return result | {
                "text": tools.run(memory, call.tool.name, call.tool.arguments, session)
            }
        if call.command is not None:
            said = slash.run(memory.using(actor="user"), host, call.command)
            # The host has no other way to say something to the person alone.
            notice = "inbox" not in call.command and waiting_notice(memory, "/tailrecall inbox")
            return result | {"text": f"{said}\n{notice}" if notice else said}
    except (InputError, NotFoundError) as error:
        return result | {"error": str(error)}
    return result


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
    return {"text": text, "receipts": {each.event_id: each.text for each in status.receipts}}


def _is_prompt(message: Json) -> bool:
    return isinstance(source := message.get("source"), dict) and source.get("kind") == "user"
