"""Read a labelled set, in whichever layout it is."""

from dataclasses import replace
from pathlib import Path

from tailrecall import InputError
from tailrecall_eval.suites import beir, locomo, longmemeval, plain
from tailrecall_eval.suites.files import at, document
from tailrecall_eval.suites.suite import Haystack, Question, Suite

__all__ = ["Haystack", "Question", "Suite", "is_suite", "load"]


def load(path: Path, questions: Path | None = None, lessons: Path | None = None) -> Suite:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    suite = plain.read(path, questions) if questions else _recognise(path)
    if not suite.questions:
        raise InputError(f"{questions or path} holds no questions")
    recorded = plain.read_lessons(lessons) if lessons else []
    return replace(
        suite, haystacks=[replace(haystack, lessons=recorded) for haystack in suite.haystacks]
    )


def is_suite(path: Path) -> bool:
    """Return whether the path is a labelled suite, rather than session logs without labels."""
    if path.is_dir():
        return (path / "corpus.jsonl").exists() or _questions_of(path) is not None
    if path.name.endswith("questions.jsonl") or path.suffix in (".xz", ".gz"):
        return True
    with at(path), path.open("rb") as file:
        opening = file.read(1 << 20)
    return any(key in opening for key in (b'"haystack_sessions"', b'"dia_id"'))


def _questions_of(folder: Path) -> Path | None:
    beside = folder.resolve().parent / f"{folder.resolve().name}.questions.jsonl"
    return next(filter(Path.exists, (folder / "questions.jsonl", beside)), None)


def _recognise(path: Path) -> Suite:
    if path.name == "questions.jsonl":
        return plain.read(path.parent, path)
    if path.is_dir():
        if questions := _questions_of(path):
            return plain.read(path, questions)
        if (path / "corpus.jsonl").exists():
            return beir.read(path)
        raise InputError(f"{path} has no questions.jsonl and no corpus.jsonl; try --questions FILE")
    entries = document(path)
    first = entries[0] if isinstance(entries, list) and entries else None
    if isinstance(first, dict) and first.keys() & {"qa", "conversation"}:
        return locomo.read(path, entries)
    if isinstance(first, dict) and first.keys() & {"haystack_sessions", "question_id"}:
        return longmemeval.read(path, entries)
    raise InputError(f"{path} is neither a LoCoMo nor a LongMemEval file")
