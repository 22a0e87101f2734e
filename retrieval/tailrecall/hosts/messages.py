"""For Python hosts that keep a list of messages."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from tailrecall.cooling.receipts import ref_of
from tailrecall.memory import Memory
from tailrecall_indexers.core import Event, InputError, NotFoundError, handle
from tailrecall_indexers.logs import Chat, ReaderState, Unknown, read_record, text_message
from tailrecall_indexers.text import Redactor, without_packs

log = logging.getLogger("tailrecall")

_SIGNED_BLOCKS = ("thinking", "redacted_thinking")
_SIGNED_FIELDS = ("thinking_blocks", "reasoning_details")

Json = dict[str, Any]
Message = Any  # a dict, or an SDK's pydantic object


def with_recall(
    memory: Memory,
    session: str,
    messages: Sequence[Message],
    *,
    budget: int | None = None,
    window: int | None = None,
) -> list[Message]:
    """Archive what is new, and return the messages with a pack at the tail if anything is relevant.

    Keep the returned list as the conversation. Earlier messages are the very objects that were
    given, unless cooling is on for the session and has put receipts in them. The thinking blocks
    after such a change are dropped, since their signatures no longer hold.
    """
    given = [_as_dict(each, position) for position, each in enumerate(messages)]
    whole = [_mapped(each, lambda text: _original(memory, text)) for each in given]
    events = list(_events(session, whole))
    flat = [event for _, event in events]
    new = memory.showing(session, flat)
    status = memory.cooling(session)
    if status.on:
        memory.step(session, new, budget=0, batch=uuid4().hex)
        # A receipt can stand in only for what is one whole text of its message.
        keep = [event.id for at, event in events if event.text not in _texts(whole[at])]
        if memory.cool(session, window=window, keep=keep):
            status = memory.cooling(session)
    receipts = {each.event_id: each.text for each in status.receipts}
    swaps: list[dict[str, str]] = [{} for _ in whole]
    for position, event in events:
        if event.id in receipts:
            swaps[position][event.text] = receipts[event.id]
    shown = _without_stale_thinking(given, list(map(_swapped, whole, swaps)))
    result = [own if a == b else b for own, a, b in zip(messages, given, shown, strict=True) if b]
    last = flat[-1] if flat else None
    asked = last and last.role == "user" and without_packs(last.text)
    wanted = asked or (last and last.role == "tool")
    options: dict[str, Any] = {"batch": uuid4().hex, "search": bool(asked or receipts)}
    pack = memory.step(session, new, budget=budget if wanted else 0, **options)
    return [*result, text_message(given, pack.text)] if pack.text else result


def _without_stale_thinking(given: list[Json], shown: list[Json]) -> list[Json]:
    """A thinking block is signed together with all that came before it, so it cannot follow a swap.

    A message that has nothing else becomes empty.
    """
    first = next((n for n, each in enumerate(shown) if each != given[n]), len(shown))
    return shown[: first + 1] + list(map(_without_thinking, shown[first + 1 :]))


def _without_thinking(message: Json) -> Json:
    # LiteLLM and OpenRouter carry the same blocks beside an OpenAI-style message.
    rest = {name: value for name, value in message.items() if name not in _SIGNED_FIELDS}
    if not isinstance(blocks := rest.get("content"), list):
        return rest
    kept = [b for b in blocks if not (isinstance(b, dict) and b.get("type") in _SIGNED_BLOCKS)]
    return rest | {"content": kept} if kept or not blocks or rest.get("tool_calls") else {}


def _as_dict(message: Message, position: int) -> dict[str, Any]:
    found = _plain(message)
    if not isinstance(found, dict):
        raise InputError(f"messages[{position}] is a {type(message).__name__}, not a message")
    return found


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(exclude_none=True)
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


class _Messages(Chat):
    """An id comes from the content alone, so that it holds when the host trims its list."""

    def __init__(self, session: str) -> None:
        super().__init__(ReaderState(session), Redactor())
        self._seen = Counter[str]()

    def id_of(self, event: Event) -> str:
        self._seen[content := handle(event.role, event.text)] += 1
        return f"{content}-{self._seen[content]}"


def _events(session: str, messages: list[Json]) -> Iterator[tuple[int, Event]]:
    reader = _Messages(session)
    for position, message in enumerate(messages):
        items, problem = read_record(reader, message, position)
        events = [item for item in items if isinstance(item, Event)]
        for kind in (item.kind.partition(" ")[2] for item in items if isinstance(item, Unknown)):
            unknown = f"the {kind} is none of OpenAI's, Anthropic's, Gemini's or Bedrock's"
            if events:
                log.warning("messages[%d]: %s, and is not archived", position, unknown)
            else:
                problem = unknown
        if problem:
            raise InputError(f"messages[{position}]: {problem}")
        yield from ((position, event) for event in events)


def _original(memory: Memory, text: str) -> str:
    if ref := ref_of(text):
        with suppress(NotFoundError):
            return memory.read(ref).text
    return text


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a message or a block, with each of its texts changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_mapped(each, change) for each in value]
    if isinstance(value, dict) and value.get("role") not in ("system", "developer"):
        return value | {n: _mapped(value[n], change) for n in ("content", "text") if n in value}
    return value


def _swapped(message: dict[str, Any], receipts: dict[str, str]) -> Any:
    return _mapped(message, lambda text: receipts.get(text, text))


def _texts(message: dict[str, Any]) -> list[str]:
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    _mapped(message, note)
    return found
