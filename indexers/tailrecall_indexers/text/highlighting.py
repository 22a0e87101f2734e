"""Choose the passages that are worth a vector, and the text that stands for each."""

import re
from bisect import bisect_right
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.passages import cut, only_narrates
from tailrecall_indexers.text.spans import Span, blocks

_MESSAGE_CHARS = 6000  # anything longer is mostly pasted, and word search finds that well
_TARGET_CHARS = 160
_OUTCOME_LINES = 3
# Anchored at a line's start, so that source code which merely mentions an error is left out.
_OUTCOME = re.compile(
    r"\n(?:E +)?((?:[\w.]*(?:Error|Exception)\b|(?i:error|fatal|panic)[:\[]|FAIL(?:ED)?\b|npm ERR!"
    r"|(?:=+ )?\d+ (?:passed|failed|passing|failing)|Ran \d+ tests?|Tests?:|test result:"
    r"|错误|失败|异常).{0,160})"
)


class Priority(IntEnum):
    """The order in which highlights are embedded, after each turn's prompt and conclusion."""

    PERSON = 1
    REPLY_OPENING = 2
    OPERATION = 3
    REPLY_REST = 4


class Highlight(NamedTuple):
    priority: Priority
    text: str


def highlights(event: Event, spans: list[Span]) -> dict[int, Highlight]:
    """The event's highlights, by the position of their passage in `spans`."""
    if event.role == "tool":
        return _outcome(event, spans)
    if event.is_call:
        if not event.target:
            return {}
        return {0: Highlight(Priority.OPERATION, f"{event.tool} {event.target[:_TARGET_CHARS]}")}
    return _message(event, spans)


def embedded_texts(event: Event) -> set[str]:
    """Every text of the event that may have a vector at rest.

    Stores of format 3 and earlier embedded whole blocks, so a purge looks for those too.
    """
    prefix = f"{event.speaker}: " if event.speaker else ""
    whole = () if event.tool else (event.text[a:b].strip() for a, b in blocks(event.text)[:12])
    current = {highlight.text for highlight in highlights(event, cut(event)).values()}
    return current | {prefix + text for text in whole}


def occasion_of(event: Event) -> str:
    """Return the words that say when a lesson applies, or "" if the event has none.

    They follow the note's kind and name in its target, and are searched but not shown.
    """
    return "".join((event.target or "").split(" ", 2)[2:]) if event.is_note else ""


def _message(event: Event, spans: list[Span]) -> dict[int, Highlight]:
    prefix = f"{event.speaker}: " if event.speaker else ""
    suffix = f"\n{occasion}" if (occasion := occasion_of(event)) else ""
    chosen = {}
    for position, (start, end) in enumerate(spans):
        if start > _MESSAGE_CHARS:
            break
        if event.role == "user":
            priority = Priority.PERSON
        else:
            priority = Priority.REPLY_REST if position else Priority.REPLY_OPENING
        text = event.text[start:end].strip()
        if text and not only_narrates(event, (start, end)):
            chosen[position] = Highlight(priority, prefix + text + suffix)
    return chosen


def _outcome(event: Event, spans: list[Span]) -> dict[int, Highlight]:
    matches = list(islice(_OUTCOME.finditer("\n" + event.text), _OUTCOME_LINES))
    if matches:
        position = bisect_right(spans, matches[0].start(), key=lambda span: span[0]) - 1
        lines = dict.fromkeys(match[1].strip("= \r") for match in matches)
        return {position: Highlight(Priority.OPERATION, "\n".join(lines))}
    if event.failed and (opening := event.text[:_TARGET_CHARS].strip()):
        return {0: Highlight(Priority.OPERATION, opening)}
    return {}
