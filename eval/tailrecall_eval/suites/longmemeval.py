"""LongMemEval (Wu et al., 2025): one chat history for each question."""

from pathlib import Path
from typing import Any, Literal

from dateutil.parser import parse

from tailrecall import Event
from tailrecall_eval.suites.files import Shape, at
from tailrecall_eval.suites.suite import Haystack, Question, Suite


class _Turn(Shape):
    role: Literal["user", "assistant"]
    content: str
    has_answer: bool = False


class _Entry(Shape):
    question_id: str
    question_type: str
    question: str
    question_date: str
    haystack_dates: list[str]
    haystack_sessions: list[list[_Turn]]


def read(path: Path, entries: list[Any]) -> Suite:
    haystacks = []
    for number, entry in enumerate(entries, 1):
        with at(path, f"entry {number}"):
            haystacks.append(_haystack(_Entry.model_validate(entry)))
    return Suite(path.name, haystacks)


def _haystack(entry: _Entry) -> Haystack:
    if len(entry.haystack_dates) != len(entry.haystack_sessions):
        raise ValueError("haystack_dates and haystack_sessions differ in length")
    events, evidence = [], {}
    # Sessions are named by position: the set's own ids repeat, and give the answers away.
    for number, turns in enumerate(entry.haystack_sessions):
        time = parse(entry.haystack_dates[number], fuzzy=True)
        for position, turn in enumerate(turns):
            events.append(Event(f"s{number}", str(position), turn.role, turn.content, time))
            if turn.has_answer:
                evidence[f"s{number}/{position}"] = 1
    # The question is asked at the end of its day, because the set dates some sessions later on that
    # day than the question.
    asked = parse(entry.question_date, fuzzy=True).replace(hour=23, minute=59)
    question = Question(entry.question_id, entry.question, evidence, (), entry.question_type, asked)
    return Haystack([question], events)
