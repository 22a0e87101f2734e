"""A plain suite: session logs, questions.jsonl, and perhaps moments and recorded lessons."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from tailrecall import InputError
from tailrecall.harness import logs_under
from tailrecall_eval.suites.files import Shape, at, records
from tailrecall_eval.suites.suite import Haystack, Moment, Question, RecordedLesson, Suite, bare

_LABELS = ("questions", "moments", "lessons")


class _Line(Shape):
    id: str
    query: str
    evidence: list[str] | str | None = None
    sessions: list[str] | str | None = None
    category: str | None = None
    answers: list[list[str] | str] | None = None
    form: Literal["question", "task"] | None = None
    lessons: tuple[int, ...] = ()


class _MomentLine(Shape):
    id: str
    session: str
    prompt: str = Field(min_length=1)
    kind: str = "need"
    answers: list[list[str] | str] = Field(default_factory=list)
    lessons: tuple[int, ...] = ()


class _LessonLine(Shape):
    session: str
    lesson: str
    quote: str


def read(logs: Path, path: Path) -> Suite:
    questions: dict[str, Question] = {}
    for place, record in records(path):
        with at(path, place):
            line = _Line.model_validate(record)
            answers = tuple(map(_listed, line.answers or ()))
            if line.evidence is None and line.sessions is None and not answers:
                raise ValueError("the question has neither evidence nor sessions nor answers")
            if not all(part and all(map(bare, part)) for part in answers):
                raise ValueError(
                    "each part of the answers needs alternatives with letters or digits"
                )
            if line.id in questions:
                raise ValueError(f"the id {line.id!r} is used twice")
        evidence, sessions = dict.fromkeys(_listed(line.evidence), 1), _listed(line.sessions)
        questions[line.id] = Question(
            line.id,
            line.query,
            evidence,
            sessions,
            line.category or "",
            None,
            answers,
            line.form == "task",
            line.lessons,
        )
    found = logs_under(logs) if logs.is_dir() else [logs]
    labels = [path.with_name(path.name.replace("questions", kind)).resolve() for kind in _LABELS]
    if not (found := [log for log in found if log.resolve() not in labels]):
        raise InputError(f"{logs} holds no session logs")
    moments = _moments(labels[1]) if labels[1].exists() and labels[1] != labels[0] else []
    return Suite(
        logs.resolve().name, [Haystack(list(questions.values()), logs=found, moments=moments)]
    )


def read_lessons(path: Path) -> list[RecordedLesson]:
    found = []
    for number, (place, record) in enumerate(records(path), 1):
        with at(path, place):
            found.append(RecordedLesson(number, _LessonLine.model_validate(record).session, record))
    return found


def _moments(path: Path) -> list[Moment]:
    found = []
    for place, record in records(path):
        with at(path, place):
            line = _MomentLine.model_validate(record)
            answers = tuple(map(_listed, line.answers))
            if (line.kind == "none") == bool(answers):
                raise ValueError('a moment has either `answers` or the kind "none"')
        found.append(Moment(line.id, line.session, line.prompt, line.kind, answers, line.lessons))
    return found


def _listed(ids: list[str] | str | None) -> tuple[str, ...]:
    return (ids,) if isinstance(ids, str) else tuple(ids or ())
