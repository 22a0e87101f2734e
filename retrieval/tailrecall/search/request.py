"""A request: what sets the pipeline going, parsed once."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from tailrecall_indexers.core import InputError, LimitError, storable
from tailrecall_indexers.index import Array
from tailrecall_indexers.text import FILLER, both_ends, terms

# A batch is what an agent has just said and done. A call is one command, file or error.
Trigger = Literal["question", "prompt", "batch", "call", "start"]

MAX_QUERY_CHARS = 200_000
_READ_CHARS = 4000
_ENOUGH_TERMS = 3
_REPEATS = 3
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_PRINTED = re.compile(
    r"\d\d:\d\d:\d\d|\b(?:INFO|DEBUG|WARN(?:ING)?|ERROR|TRACE)\b|^\s*(?:[$>|]|at \S|File \")"
    r"|^(?:    |\t)|^Traceback|\.\w+:\d+|[;{}]$"
)


@dataclass(frozen=True)
class Request:
    trigger: Trigger
    text: str = ""
    vector: Callable[[], Array | None] = lambda: None  # waits until the text is embedded
    context: str = ""  # recent turns, which count for less
    now: datetime | None = None  # what "last week" is counted from
    own: tuple[str, ...] = ()  # the session that asks, and those it was forked from
    underway: bool = False  # that session has a reply in view
    branch: str | None = None  # that session's
    failed: bool = False  # the call did
    wants_output: bool = False  # a tool's own lines are wanted, and not what was concluded

    @cached_property
    def typed(self) -> str:
        """The text without what was pasted into it, unless that leaves too little to go by."""
        lines = _FENCED.sub("", self.text).splitlines()
        shapes = Counter(re.sub(r"\d+", "", line) for line in lines)
        kept = "\n".join(
            line
            for line in lines
            if not _PRINTED.search(line) and shapes[re.sub(r"\d+", "", line)] < _REPEATS
        )
        return kept if len(set(terms(kept)) - FILLER) >= _ENOUGH_TERMS else self.text

    @property
    def embedded_tokens(self) -> int:
        """Embedding time grows with length, and an agent says what it is about to do first."""
        return 48 if self.trigger == "batch" else 192


def abridged(text: str) -> str:
    return storable(both_ends(text, _READ_CHARS)).strip()


def checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"the query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARS:
        raise LimitError(
            f"the query has {len(text):,} characters; the limit is {MAX_QUERY_CHARS:,}"
        )
    return abridged(text)
