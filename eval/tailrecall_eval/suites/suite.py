"""A labelled set: histories to archive, and questions about each."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from tailrecall import Event
from tailrecall.harness import Withheld, hash64

PARTS = ("first", "second")
_NOT_LETTERS = re.compile(r"[\W_]+")


def bare(text: str) -> str:
    """Labels are compared by their letters and digits alone."""
    return _NOT_LETTERS.sub("", text.lower())


COMMON = 60  # a phrase in more events than this shows nothing of a pack that holds it


@dataclass(frozen=True)
class Question:
    """`evidence` grades events, each named `id` or `session/id`. Or `sessions` names sessions.

    With `answers`, the pack is judged by its text: it needs one alternative of each part. A task
    is the prompt of a `step` in a new session, so the gate counts.
    """

    id: str
    query: str
    evidence: Mapping[str, int] = field(default_factory=dict)
    sessions: tuple[str, ...] = ()
    category: str = ""
    asked: datetime | None = None
    answers: tuple[tuple[str, ...], ...] = ()
    is_task: bool = False
    lessons: tuple[int, ...] = ()  # the lines of the recorded lessons that state the answer


@dataclass(frozen=True)
class Moment:
    """A real prompt, named by the opening of its id. One without `answers` needed nothing."""

    id: str
    session: str
    prompt: str
    kind: str
    answers: tuple[tuple[str, ...], ...] = ()
    lessons: tuple[int, ...] = ()


@dataclass(frozen=True)
class RecordedLesson:
    """`fields` are those that `notes.learn` takes."""

    line: int
    session: str
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class Haystack:
    """One history, which gets a workspace to itself."""

    questions: list[Question]
    events: list[Event] = field(default_factory=list)
    logs: list[Path] = field(default_factory=list)
    withheld: Withheld = field(default_factory=Withheld)  # of the logs
    moments: list[Moment] = field(default_factory=list)
    lessons: list[RecordedLesson] = field(default_factory=list)


@dataclass(frozen=True)
class Suite:
    name: str
    haystacks: list[Haystack]
    unanswerable: int = 0  # questions that the set itself marks as having no answer

    @property
    def questions(self) -> list[Question]:
        return [question for haystack in self.haystacks for question in haystack.questions]

    def part(self, name: str) -> "Suite":
        """One half: of the histories in order, or of a single history's questions by their ids."""
        half = PARTS.index(name)
        if len(self.haystacks) > 1:
            middle = len(self.haystacks) // 2
            haystacks = [self.haystacks[:middle], self.haystacks[middle:]][half]
        else:
            ordered = sorted(self.questions, key=lambda question: hash64(question.id))
            moments = self.haystacks[0].moments[half::2]
            haystacks = [replace(self.haystacks[0], questions=ordered[half::2], moments=moments)]
        return replace(self, name=f"{self.name}, {name} half", haystacks=haystacks)
