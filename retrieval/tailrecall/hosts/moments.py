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

# Claude Code cuts a hook's output at 10,000 characters. Codex cuts it at 2,500 tokens, and counts 4
# bytes as a token.
_MOST_BYTES = 9_500
MOST_TOKENS = 2_300


class Moments:
    """Asks a `Memory` for packs that are small enough for a hook's output.

    Set `escapes_brackets` for a host that writes angle brackets as HTML entities, which cost more
    tokens.
    """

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
        """Return the pack for a prompt, or for a session's start if `text` is empty.

        Hosts never repeat a hook, so each call gets a new batch name and never counts as a retry.
        """
        options = {"card": True, "batch": uuid4().hex, "dry_run": dry_run, **self._limits}
        return self._memory.step(session, events, text, **options)

    def call(self, call: Event, result: Event) -> Pack:
        return self._memory.remind(call.session, call, result, **self._limits)
