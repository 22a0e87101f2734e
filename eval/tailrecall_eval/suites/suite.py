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
    """Return only the text's letters and digits, in lower case. Labels are compared this way."""
    return _NOT_LETTERS.sub("", text.lower())


# A phrase that occurs in more events than this is too common to show that a pack has the answer.
COMMON = 60


@dataclass(frozen=True)
class Question:
    """A query, with the labels by which its pack is judged.

    `evidence` gives a grade to each relevant event, named as `id` or `session/id`. Alternatively,
    `sessions` names the relevant sessions. With `answers`, the pack is judged by its text, which
    must contain one alternative of each part of the answer.

    A task is sent as the prompt of a `step` in a new session, so the relevance threshold applies.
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
    """A real prompt, named by the start of its id. If it has no `answers`, it needed nothing."""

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
    # What is to be hidden of the logs' contents.
    withheld: Withheld = field(default_factory=Withheld)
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
        """Return the first or the second half of the suite.

        Several histories are split in their order. With a single history, the questions are split
        by a hash of their ids.
        """
        half = PARTS.index(name)
        if len(self.haystacks) > 1:
            middle = len(self.haystacks) // 2
            haystacks = [self.haystacks[:middle], self.haystacks[middle:]][half]
        else:
            ordered = sorted(self.questions, key=lambda question: hash64(question.id))
            moments = self.haystacks[0].moments[half::2]
            haystacks = [replace(self.haystacks[0], questions=ordered[half::2], moments=moments)]
        return replace(self, name=f"{self.name}, {name} half", haystacks=haystacks)
