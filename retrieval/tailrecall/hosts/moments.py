"""What is asked of a `Memory` at each moment of a session.

Hooks, the plugin and the harness's player all go through this, so a replay measures what hosts get.
"""

import math
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from tailrecall.base.results import Pack
from tailrecall.base.tokens import count_tokens
from tailrecall.memory import Memory
from tailrecall_indexers.core import Event

# Claude Code cuts at 10,000 characters, and Codex at 2,500 tokens, which it takes to be 4 bytes.
_MOST_BYTES = 9_500
MOST_TOKENS = 2_300


class Moments:
    """`escapes_brackets` is for a host that writes them as entities, which cost more tokens."""

    def __init__(
        self, memory: Memory, deadline: float | None = None, *, escapes_brackets: bool = False
    ) -> None:
        budget = min(memory.settings.budget, MOST_TOKENS)

        def count(text: str) -> int:
            text = text.replace("<", "&lt;").replace(">", "&gt;") if escapes_brackets else text
            return max(count_tokens(text), math.ceil(len(text.encode()) * budget / _MOST_BYTES))

        self._memory = memory.using(count_tokens=count)
        self._limits: dict[str, Any] = {"budget": budget, "deadline": deadline}

    def prompt(
        self, session: str, text: str, events: Sequence[Event] = (), *, dry_run: bool = False
    ) -> Pack:
        """With no text, it is a session's start. Hosts never repeat a hook, so none is a retry."""
        options = {"card": True, "batch": uuid4().hex, "dry_run": dry_run, **self._limits}
        return self._memory.step(session, events, text, **options)

    def call(self, call: Event, result: Event) -> Pack:
        return self._memory.remind(call.session, call, result, **self._limits)
