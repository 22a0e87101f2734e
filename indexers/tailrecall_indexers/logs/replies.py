"""Find a person's words in a tool's result: why they rejected a call, or what they answered."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tailrecall_indexers.core.events import Event

_REJECTION = re.compile(
    r"((?:The user doesn't want to|Permission for this tool use was denied)[^\n]*?"
    r"(?:the user said|following reason for the rejection)):\s*(.*?)"
    r"(?:\s*\nNote: The user's next message.*)?",
    re.DOTALL,
)
_ANSWERED = re.compile(
    r"[^\n\"]*(?:answered|answers)[^\n\"]*: (\".*?)(?:\. (?:You can now|Read the answers)[^\"]*)?",
    re.DOTALL,
)
_QUESTION = re.compile(r'(?:^|, )"((?:(?!", ").){1,2000}?)"="', re.DOTALL)
_CLOSING_QUOTE = re.compile(r'"(?:$|(?: selected preview:.*?)?(?= user notes: |$))', re.DOTALL)
_ASKING_TOOLS = ("ask_user_question", "request_user_input")


def split_reply(result: Event) -> tuple[str, str]:
    """What is left of the result, and the person's words. Only the host's own forms count."""
    text = result.text
    if result.failed and (rejection := _REJECTION.fullmatch(text)):
        return f"{rejection[1].rpartition('. ')[0] or rejection[1]}.", rejection[2]
    if result.tool == "AskUserQuestion" and (answered := _ANSWERED.fullmatch(text.strip())):
        _, *parts = _QUESTION.split(answered[1])
        answers = (_CLOSING_QUOTE.sub("", each, 1) for each in parts[1::2])
        return "\n".join(parts[::2]), "\n".join(answers)
    if result.tool in _ASKING_TOOLS and not result.failed:
        try:
            return "The user answered.", "\n".join(_answers(json.loads(text)["answers"]))
        except (ValueError, KeyError, TypeError):
            pass
    return text, ""


def _answers(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [each for name, each in value.items() if name != "id"]
    if isinstance(value, list):
        yield from (answer for each in value for answer in _answers(each))
    elif isinstance(value, str) and value:
        yield value
