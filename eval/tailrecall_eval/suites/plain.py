"""A plain suite: session logs, and questions.jsonl."""

from pathlib import Path
from typing import Literal

from tailrecall import InputError
from tailrecall.harness import logs_under
from tailrecall_eval.metrics import bare
from tailrecall_eval.suites.files import Shape, at, records
from tailrecall_eval.suites.suite import Haystack, Question, Suite


class _Line(Shape):
    id: str
    query: str
    evidence: list[str] | str | None = None
    sessions: list[str] | str | None = None
    category: str | None = None
    answers: list[list[str] | str] | None = None
    form: Literal["question", "task"] | None = None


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
        )
    found = logs_under(logs) if logs.is_dir() else [logs]
    if not (found := [each for each in found if not each.samefile(path)]):
        raise InputError(f"{logs} holds no session logs")
    return Suite(logs.resolve().name, [Haystack(list(questions.values()), logs=found)])


def _listed(ids: list[str] | str | None) -> tuple[str, ...]:
    return (ids,) if isinstance(ids, str) else tuple(ids or ())
