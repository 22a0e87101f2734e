"""Find a person's words in a tool's result: why they rejected a call, or what they answered."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tailrecall_indexers.core.events import Event

_REJECTION = re.compile(
    r"((?:The user (?:doesn't want to|rejected|denied)|Permission for this tool use was denied)"
    r"[^\n]*?(?:the user said|following reason for the rejection|[Ff]eedback)):\s*(.*?)"
    r"(?:\s*\nNote: The user's next message.*)?",
    re.DOTALL,
)
_PLAN_REJECTED = re.compile(
    r"Plan rejected\. User feedback: (.*?)(?:\s+The plan is stored at: .*)?", re.DOTALL
)
_WANTS_TO_CLARIFY = "The user wants to clarify these questions."
_ANSWERED = re.compile(
    r"[^\n\"]*(?:answered|answers)[^\n\"]*: (\".*?)(?:\. (?:You can now|Read the answers)[^\"]*)?",
    re.DOTALL,
)
_QUESTION = re.compile(r'(?:^|, )"((?:(?!", ").){1,2000}?)"="', re.DOTALL)
_CLOSING_QUOTE = re.compile(r'"(?:$|(?: selected preview:.*?)?(?= user notes: |$))', re.DOTALL)
_ASKING_TOOLS = (
    *("AskUserQuestion", "question", "ask_user", "ask_user_question", "request_user_input"),
    *("ask_question", "ask_followup_question"),
)
_PLAIN_ANSWER = re.compile(
    r"User (?:responded|selected|answered): (.*)|User has provided the following answers:\s*(.*)"
    r"|<answer>(.*)</answer>",
    re.DOTALL,
)
_HEADER = re.compile(r"^\*\*[^\n*]{1,200}\*\*: ", re.MULTILINE)
_NO_ANSWER = re.compile(r"^(?:Unanswered|No valid answers were provided\.)$\n?", re.MULTILINE)


def split_reply(result: Event) -> tuple[str, str]:
    """Split a result into the host's text and the person's words.

    Only the wordings that hosts are known to use are recognised.
    """
    text = result.text
    if result.failed and (rejection := _REJECTION.fullmatch(text)):
        rest, words = f"{rejection[1].rpartition('. ')[0] or rejection[1]}.", rejection[2]
        if words.startswith(_WANTS_TO_CLARIFY):  # the host says this for them
            words = "\n".join(re.findall(r"(?m)^ +Answer: (.+)$", words))
        return rest, words
    if result.tool == "exit_plan_mode" and (rejection := _PLAN_REJECTED.fullmatch(text)):
        return "Plan rejected.", rejection[1]
    if result.tool in _ASKING_TOOLS and not result.failed:
        rest, words = _split_answers(text.strip())
        return rest, _NO_ANSWER.sub("", words).strip()
    return text, ""


def _split_answers(text: str) -> tuple[str, str]:
    if plain := _PLAIN_ANSWER.fullmatch(text):
        return "The user answered.", _HEADER.sub("", plain[plain.lastindex or 0])
    with suppress(ValueError, KeyError, TypeError):
        return "The user answered.", "\n".join(_answers(json.loads(text)["answers"]))
    if answered := _ANSWERED.fullmatch(text):
        _, *parts = _QUESTION.split(answered[1])
        answers = (_CLOSING_QUOTE.sub("", part, 1) for part in parts[1::2])
        return "\n".join(parts[::2]), "\n".join(answers)
    return text, ""


def _answers(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [item for name, item in value.items() if name != "id"]
    if isinstance(value, list):
        yield from (answer for item in value for answer in _answers(item))
    elif isinstance(value, str) and value:
        yield value
