"""Read and change the texts of chat messages, whatever provider's shape they have."""

from collections.abc import Callable, Mapping
from typing import Any

from tailrecall_indexers.core import InputError

_SIGNED_BLOCKS = ("thinking", "redacted_thinking")
_SIGNED_FIELDS = ("thinking_blocks", "reasoning_details")

Json = dict[str, Any]
Message = Any  # a dict, or an SDK's pydantic object


def without_stale_thinking(given: list[Json], shown: list[Json]) -> list[Json]:
    """Return `shown` without the thinking blocks after the first message that differs from `given`.

    The provider's signature on a thinking block covers everything before it, so the block is
    invalid once an earlier message changes. A message that held only thinking becomes `{}`.
    """
    first = next((n for n, message in enumerate(shown) if message != given[n]), len(shown))
    return shown[: first + 1] + list(map(_without_thinking, shown[first + 1 :]))


def _without_thinking(message: Json) -> Json:
    # LiteLLM and OpenRouter carry the same blocks beside an OpenAI-style message.
    rest = {name: value for name, value in message.items() if name not in _SIGNED_FIELDS}
    if not isinstance(blocks := rest.get("content"), list):
        return rest
    kept = [b for b in blocks if not (isinstance(b, dict) and b.get("type") in _SIGNED_BLOCKS)]
    return rest | {"content": kept} if kept or not blocks or rest.get("tool_calls") else {}


def as_dict(message: Message, position: int) -> dict[str, Any]:
    found = _plain(message)
    if not isinstance(found, dict):
        raise InputError(f"messages[{position}] is a {type(message).__name__}, not a message")
    return found


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(exclude_none=True)
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def mapped(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a message or a block, with each of its texts changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [mapped(item, change) for item in value]
    if isinstance(value, dict) and value.get("role") not in ("system", "developer"):
        return value | {n: mapped(value[n], change) for n in ("content", "text") if n in value}
    return value


def swapped(message: dict[str, Any], receipts: dict[str, str]) -> Any:
    return mapped(message, lambda text: receipts.get(text, text))


def texts_of(message: dict[str, Any]) -> list[str]:
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    mapped(message, note)
    return found
