"""Read the prompts that a person types while Claude Code is busy.

The host logs such a prompt when it is queued. If the running turn takes the prompt in, the host
logs a `remove` that does not say which prompt it means, and newer versions also log an attachment.
Otherwise the prompt later becomes a `user` record.
"""

import re
from collections.abc import Iterator
from typing import Any

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.core.times import parse_time
from tailrecall_indexers.logs.blocks import own_words
from tailrecall_indexers.logs.reader import Json, Reader, text_blocks
from tailrecall_indexers.text.redaction import Redactor

# The host queues its own notices too, and commands that it carries out by itself.
_NOT_A_PROMPT = re.compile(r'\{"task_id":|/[\w:-]+$|<bash-input>')
_MOST_WAITING = 50


class PromptQueue:
    """Tracks the queued prompts, so that each is archived once.

    The waiting prompts, and the hashes of those that were archived, are kept in the reader's state.
    """

    def __init__(self, reader: Reader, redact: Redactor) -> None:
        self._reader, self._redact = reader, redact

    def operation(self, record: Json) -> Iterator[Event]:
        kind, words = record.get("operation"), self._words(record.get("content"))
        if kind == "enqueue" and words:
            self._waiting.append([words, self._reader.time and self._reader.time.isoformat()])
            del self._waiting[:-_MOST_WAITING]
        elif kind == "remove":
            for text, time in self._waiting:
                self._reader.time = time and parse_time(time)
                self._taken.append(short_id(text))
                yield from self._prompt(text)
            self._waiting.clear()
        elif kind == "popAll":  # the person took them back, to edit them
            self._waiting.clear()

    def attachment(self, attachment: Json) -> Iterator[Event]:
        if attachment.get("commandMode", "prompt") != "prompt" or attachment.get("isMeta"):
            return
        if (words := self._words(attachment.get("prompt"))) and not self._claim(words):
            yield from self._prompt(words)

    def repeats(self, prompt: Event) -> bool:
        """Whether a `user` record says what was archived from the queue just before."""
        if not (self._waiting or self._taken):
            return False
        repeated = self._claim(self._redact(prompt.text).strip())
        self._taken.clear()
        return repeated

    def _claim(self, words: str) -> bool:
        """Remove a prompt from the queue, because it has arrived in another record.

        Returns whether the prompt has already been archived from the queue.
        """
        self._waiting[:] = [
            queued for queued in self._waiting if f"\n{queued[0]}\n" not in f"\n{words}\n"
        ]
        if is_taken := short_id(words) in self._taken:
            self._taken.remove(short_id(words))
        return is_taken

    def _prompt(self, words: str) -> Iterator[Event]:
        """Yield a queued prompt. Its id is made from its words, so a fork's copy shares it."""
        counts, key = self._reader.state.extra.setdefault("queued", {}), short_id(words)[:4]
        counts[key] = counts.get(key, 0) + 1
        yield from self._reader.message(f"queued-{key}-{counts[key]}", "user", words)

    def _words(self, content: object) -> str:
        words = "\n".join(filter(None, map(own_words, text_blocks(content)))).strip()
        return "" if _NOT_A_PROMPT.match(words) else self._redact(words)

    @property
    def _waiting(self) -> list[list[Any]]:
        return self._reader.state.extra.setdefault("queue", [])  # type: ignore[no-any-return]

    @property
    def _taken(self) -> list[str]:
        return self._reader.state.extra.setdefault("taken", [])  # type: ignore[no-any-return]
