"""Archive a suite's histories, and resolve its labels against what was archived."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tailrecall import Event, InputError, Memory, Pack
from tailrecall_eval import metrics
from tailrecall_eval.moments import lessons_of
from tailrecall_eval.progress import progress
from tailrecall_eval.scratch import scratch_memory
from tailrecall_eval.silence import first_step
from tailrecall_eval.suites import Haystack, Question, Suite
from tailrecall_eval.suites.suite import COMMON, RecordedLesson, bare


@dataclass(frozen=True)
class Case:
    """A question that can be scored, and the memory to ask."""

    memory: Memory
    question: Question
    evidence: dict[Event, int]
    sessions: frozenset[str]
    lessons: Sequence[RecordedLesson] = ()

    def pack(self, budget: int | None = None, *, deep: bool = False) -> Pack:
        question = self.question
        if question.is_task:
            return first_step(self.memory, question.query, budget)
        return self.memory.recall(question.query, budget, deep=deep, as_of=question.asked)

    def held_by(self, pack: Pack) -> float:
        if self.question.answers:
            return float(
                metrics.holds_answer(
                    pack.text, self.question.answers, self.question.lessons, self.lessons
                )
            )
        return metrics.in_pack(pack, self.evidence, self.sessions)


@dataclass
class Gaps:
    """What a suite has that cannot be scored."""

    unresolved: list[str] = field(default_factory=list)  # labels that name nothing, or several
    unscored: list[str] = field(default_factory=list)  # questions left with no label
    skipped: list[str] = field(default_factory=list)  # records of the logs


def cases(suite: Suite, settings: Mapping[str, Any], gaps: Gaps) -> Iterator[Case]:
    """Yield a case for each question that can be scored, and add the others to `gaps`.

    Only one history is open at a time, so a case's memory is closed when the next history begins.
    """
    with progress(suite.name, len(suite.questions), "questions") as bar:
        for haystack in suite.haystacks:
            with scratch_memory(settings, "suite") as memory:
                _archive(memory, haystack, gaps)
                for case in _resolve(memory, haystack.questions, gaps):
                    yield replace(case, lessons=haystack.lessons)
                    bar.update()


def embed(memory: Memory) -> None:
    with progress("embedding", None, "highlights") as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        memory.embed(advance)


def _archive(memory: Memory, haystack: Haystack, gaps: Gaps) -> None:
    memory.add(haystack.events)
    report = memory.ingest(haystack.logs)
    haystack.withheld.hide_in(memory)
    for path, reason in report.errors.items():
        raise InputError(f"{path}: {reason}")
    gaps.skipped += [f"{skip.path}:{skip.line}: {skip.reason}" for skip in report.skipped]
    for summary in reversed(memory.sessions()) if haystack.lessons else ():
        lessons = lessons_of(summary.session, haystack.lessons)
        if lessons and summary.relation != "subagent":
            memory.notes.learn(summary.session, lessons)
    memory.index()
    embed(memory)


def _resolve(memory: Memory, questions: list[Question], gaps: Gaps) -> Iterator[Case]:
    wanted = {name for question in questions for name in question.evidence}
    named: dict[str, list[Event]] = defaultdict(list)
    phrases = {
        bare(phrase) for question in questions for part in question.answers for phrase in part
    }
    seen = Counter[str]()
    for ref, event in memory.events() if wanted or phrases else ():
        for name in wanted & {ref, event.id, f"{event.session}/{event.id}"}:
            named[name].append(event)
        seen.update(filter(bare(event.text).__contains__, phrases) if phrases else ())
    known = {summary.session for summary in memory.sessions()}
    for question in questions:
        evidence = {}
        for name, grade in question.evidence.items():
            if len(named[name]) == 1:
                evidence[named[name][0]] = grade
            else:
                why = "is in several sessions: write session/id" if named[name] else "is unknown"
                gaps.unresolved.append(f"question {question.id}: event {name} {why}")
        # If a question has answers, its sessions are not scored. They only help a person who reads
        # the misses.
        for session in sorted(set(() if question.answers else question.sessions) - known):
            gaps.unresolved.append(f"question {question.id}: session {session} is unknown")
        sessions = known.intersection(question.sessions) or {event.session for event in evidence}
        if fault := _fault_of_answers(question, seen):
            gaps.unresolved.append(f"question {question.id}: an answer {fault}")
            gaps.unscored.append(question.id)
        elif sessions or question.answers:
            yield Case(memory, question, evidence, frozenset(sessions))
        else:
            gaps.unscored.append(question.id)


def _fault_of_answers(question: Question, seen: Counter[str]) -> str | None:
    for counts in ([seen[bare(phrase)] for phrase in part] for part in question.answers):
        if not any(counts):
            return "occurs in no log"
        if min(filter(None, counts)) > COMMON:
            return f"occurs in more than {COMMON} events"
    return None
