"""LoCoMo (Maharana et al., 2024): long conversations between two people."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dateutil.parser import parse

from tailrecall import Event
from tailrecall_eval.suites.files import Shape, at
from tailrecall_eval.suites.suite import Haystack, Question, Suite

_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
_TURN_ID = re.compile(r"D:?(\d+):(\d+)")


class _Turn(Shape):
    speaker: str
    dia_id: str
    text: str
    blip_caption: str | None = None


class _Question(Shape):
    question: str
    category: int
    evidence: list[str] = []  # noqa: RUF012


class _Sample(Shape):
    """The summaries and observations are notes about the answers, and are never read."""

    sample_id: str
    conversation: dict[str, Any]
    qa: list[_Question]


def read(path: Path, entries: list[Any]) -> Suite:
    haystacks, unanswerable = [], 0
    for number, entry in enumerate(entries, 1):
        with at(path, f"entry {number}"):
            sample = _Sample.model_validate(entry)
            events = list(_events(sample.conversation))
        questions = [
            Question(
                f"{sample.sample_id}/{n}", question.question, _evidence(question), category=category
            )
            for n, question in enumerate(sample.qa)
            if (category := _CATEGORIES.get(question.category))
        ]
        unanswerable += len(sample.qa) - len(questions)
        haystacks.append(Haystack(questions, events))
    return Suite(path.name, haystacks, unanswerable)


def _events(conversation: dict[str, Any]) -> Iterator[Event]:
    for session, turns in conversation.items():
        if not isinstance(turns, list):
            continue
        date = conversation.get(f"{session}_date_time")
        time = parse(str(date)) if date else None
        for turn in map(_Turn.model_validate, turns):
            text = turn.text + (f" [image: {turn.blip_caption}]" if turn.blip_caption else "")
            yield Event(session, turn.dia_id, "user", text, time, turn.speaker)


def _evidence(question: _Question) -> dict[str, int]:
    """Return the ids of the question's evidence, repairing any that are run together or padded.

    A label that cannot be repaired is kept as it is, so that it is counted as unresolved.
    """
    return {
        id: 1
        for label in question.evidence
        for id in [f"D{int(s)}:{int(t)}" for s, t in _TURN_ID.findall(label)] or [label]
    }
