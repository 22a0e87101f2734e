"""Add recall to a conversation, for hosts that keep it as a list of messages."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

from tailrecall.base.checks import deadline_of, session_name
from tailrecall.base.results import TOO_LATE, Pack
from tailrecall.cooling.receipts import ref_of
from tailrecall.memory.facade import Memory
from tailrecall.session.conversations import Conversation
from tailrecall.session.message_edits import Message, swapped, without_stale_thinking
from tailrecall_indexers.core import Event, NotFoundError
from tailrecall_indexers.logs import text_message
from tailrecall_indexers.text import without_packs

# The share of a timeout that the step may use. The rest is for recording what the step returned.
_SHARE_FOR_THE_STEP = 0.9


class Messages(list[Message]):
    """The messages to send to the model.

    `pack` is what was added at the tail. If nothing was added, `pack.silence` says why.
    """

    def __init__(self, messages: Iterable[Message], pack: Pack) -> None:
        super().__init__(messages)
        self.pack = pack

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a plain list, so that a host's stored conversation holds no pack object."""
        return list, (list(self),)


def with_recall(
    memory: Memory,
    session: str,
    messages: Sequence[Message],
    *,
    budget: int | None = None,
    window: int | None = None,
    timeout: float | None = None,
) -> Messages:
    """Archive what is new, and return the messages with a pack at the tail if anything is relevant.

    Keep the returned list as the conversation. Earlier messages are the very objects that were
    given, unless cooling is on for the session and has put receipts in them. The thinking blocks
    after such a change are dropped, since their signatures no longer hold. A pack that takes more
    than `timeout` seconds is left out.
    """
    deadline, session, messages = deadline_of(timeout), session_name(session), list(messages)
    conversations = memory._parts.conversations
    conversation, new = _read(
        memory, session, messages, conversations.take(memory.workspace, session)
    )
    receipts = _receipts(memory, session, conversation, new, window)
    shown = messages
    if receipts != conversation.receipts:
        shown = _with_receipts(conversation, messages, receipts)
    last = conversation.events[-1][1] if conversation.events else None
    is_asked = bool(last and last.role == "user" and without_packs(last.text))
    is_due = is_asked or bool(last and last.role == "tool")
    pack = memory.step(
        session,
        new,
        budget=budget if is_due else 0,
        batch=uuid4().hex,
        deadline=deadline,
        search=is_asked or bool(receipts),
    )
    tail = [text_message(conversation.given, pack.text)] if pack.text else []
    if shown == messages:
        conversation.receipts = receipts
        conversation.expect([*shown, *tail])
        conversations.keep(memory.workspace, session, conversation)
    return Messages([*shown, *tail], pack if is_due else Pack(silence="no reply is due"))


async def with_recall_async(
    memory: Memory,
    session: str,
    messages: Sequence[Message],
    *,
    budget: int | None = None,
    window: int | None = None,
    timeout: float = 2.0,
) -> Messages:
    """Run `with_recall` on another thread.

    If it takes more than `timeout` seconds, the messages are returned unchanged, but they are still
    archived.
    """
    deadline_of(timeout)
    given = list(messages)
    work = partial(with_recall, budget=budget, window=window, timeout=timeout * _SHARE_FOR_THE_STEP)
    running = asyncio.get_running_loop().run_in_executor(None, work, memory, session, given)
    await asyncio.wait([running], timeout=timeout)  # unlike `wait_for`, this cancels nothing
    return running.result() if running.done() else Messages(given, Pack(silence=TOO_LATE))


def _read(
    memory: Memory, session: str, messages: list[Message], known: Conversation
) -> tuple[Conversation, list[Event]]:
    """Return the up-to-date conversation, and those of its events that the model has not seen."""
    original, before = partial(_original, memory), len(known.events)
    if known.is_continued_by(messages):
        new = known.read(messages, original)
        if known.replaced.isdisjoint(event.id for event in new):
            return known, new
    conversation = Conversation(session)
    events = conversation.read(messages, original)
    earlier = known.replaced | {event.id for _, event in known.events[:before]}
    conversation.replaced = earlier - {event.id for event in events}
    return conversation, memory.showing(session, events)


def _receipts(
    memory: Memory, session: str, conversation: Conversation, new: list[Event], window: int | None
) -> dict[str, str]:
    """Return the text of each receipt that the model should be shown, keyed by its event's id.

    If cooling is on, this first archives the `new` events and cools any results that are due.
    """
    status = memory.cooling(session)
    if status.on:
        memory.step(session, new, budget=0, batch=uuid4().hex)
        if memory.cool(session, window=window, keep=conversation.unswappable):
            status = memory.cooling(session)
    return {receipt.event_id: receipt.text for receipt in status.receipts}


def _with_receipts(
    conversation: Conversation, messages: list[Message], receipts: Mapping[str, str]
) -> list[Message]:
    swaps: list[dict[str, str]] = [{} for _ in messages]
    for position, event in conversation.events:
        if event.id in receipts:
            swaps[position][event.text] = receipts[event.id]
    given = conversation.given
    shown = without_stale_thinking(given, list(map(swapped, conversation.whole, swaps)))
    return [
        original if before == after else after
        for original, before, after in zip(messages, given, shown, strict=True)
        if after
    ]


def _original(memory: Memory, text: str) -> str:
    if ref := ref_of(text):
        with suppress(NotFoundError):
            return memory.read(ref).text
    return text
