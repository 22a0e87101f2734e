"""Log the features that the real pipeline measures, with a label for each passage."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, cycle, islice, product
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from benchmarks.fit.wordings import Vocabulary
from tailrecall import Event, Memory, Settings
from tailrecall.harness import observed
from tailrecall.search.ranking import Ranking
from tailrecall.search.request import Request
from tailrecall.state.history import History
from tailrecall_eval import moments
from tailrecall_eval.cases import Case, Gaps, cases
from tailrecall_eval.replay.player import Beat, play
from tailrecall_eval.replay.recordings import is_named_by
from tailrecall_eval.scratch import scratch_memory
from tailrecall_eval.silence import first_step
from tailrecall_eval.suites import Haystack, Suite
from tailrecall_eval.suites.suite import Moment, Question, RecordedLesson, bare
from tailrecall_indexers.index import Array

ON_WORDS: dict[str, Any] = {"scorer": {"without": "meaning"}}
_NO_ROOM = 10  # tokens, so that nothing is given which the next request would then not see
_YOUNG_SIZES = (1, 4, 15, 60, 200)  # events
_LOOKUPS = 20  # in each history
_YOUNG_EACH = 100  # young histories from each suite, at most

# By the opening of a real prompt's id, the content hashes of the passages that a model judged
JUDGED = Path(__file__).with_name("judged")

Judged = dict[str, list[int]]
Judge = Callable[[Event, str, str], bool]  # given an event, its passage and that passage's letters


@dataclass(frozen=True)
class Example:
    """One request, with a row for each passage. `needed` says whether it needed anything."""

    source: str
    id: str
    kind: str  # one of `training.SHARES`
    needed: bool
    features: Array
    contexts: Array
    useful: Array
    known: Array  # whether `useful` is a label, or only a default


@dataclass
class Log:
    source: str
    lessons: Sequence[RecordedLesson] = ()
    examples: list[Example] = field(default_factory=list)
    answer: Event | None = None  # one that was useful in the newest example
    _texts: dict[tuple[Path, int], tuple[Event, str, str]] = field(default_factory=dict)

    def watching(
        self, memory: Memory, id: str, kind: str, judge: Judge | None, judged: Judged | None = None
    ) -> Memory:
        triggers = (kind,) if kind in ("start", "call") else ("question", "prompt")

        def observe(history: History, request: Request, ranking: Ranking) -> None:
            if (
                request.trigger in triggers
                and ranking.features is not None
                and ranking.contexts is not None
            ):
                texts = self._read(history, ranking.passages)
                useful = np.array([bool(judge and judge(*text)) for text in texts])
                answers = (event for event, _, _ in compress(texts, useful) if not event.is_note)
                self.answer = next(answers, None)
                known = np.ones(len(texts), bool)
                if judged:
                    keys = history.catalog.passages["content"][ranking.passages]
                    useful = np.isin(keys, judged["useful"])
                    known = useful | np.isin(keys, judged["useless"])
                arrays = ranking.features.astype(np.float16), ranking.contexts.astype(np.float16)
                needed = bool(judge or useful.any())
                self.examples.append(Example(self.source, id, kind, needed, *arrays, useful, known))

        return observed(memory, observe)

    def judge(self, labels: Iterable[Moment | Question]) -> Judge | None:
        """A passage is useful if it has a phrase of an answer, and a lesson if it states one."""
        labels = list(labels)
        phrases = [bare(phrase) for label in labels for part in label.answers for phrase in part]
        lines = {line for label in labels for line in label.lessons}
        stating = {
            bare(lesson.fields["lesson"])
            for lesson in self.lessons
            if lesson.line in lines or any(p in bare(lesson.fields["quote"]) for p in phrases)
        }

        def judge(event: Event, text: str, letters: str) -> bool:
            return letters in stating or any(phrase in letters for phrase in phrases)

        return judge if phrases else None

    def _read(self, history: History, passages: Array) -> list[tuple[Event, str, str]]:
        table, build = history.catalog.passages, history.indexes.folder
        new = [each for each in passages.tolist() if (build, each) not in self._texts]
        entries = history.space.ledger.by_seq(np.unique(table["event"][new]).tolist())
        for each in new:
            event = entries[int(table["event"][each])].event
            text = event.text[table["start"][each] : table["end"][each]]
            self._texts[build, each] = event, text, bare(text)
        return [self._texts[build, each] for each in passages.tolist()]


def log_questions(suite: Suite, foreign: Sequence[str], *, vectors: bool) -> list[Example]:
    """Each question, and beside it one of another history's, for which this one has nothing."""
    log, settings = Log(suite.name, suite.haystacks[0].lessons), _settings(vectors=vectors)
    young, every = [], -(-len(suite.questions) // _YOUNG_EACH)
    sizes, listed, events, words = cycle(_YOUNG_SIZES), None, list[Event](), Vocabulary([])
    for number, (case, other) in enumerate(zip(cases(suite, settings, Gaps()), cycle(foreign))):
        question = case.question
        judge = log.judge([question]) or partial(_is_evidence, case)
        for mode in ({}, ON_WORDS) if vectors else ({},):
            memory, kind = case.memory.using(**mode), "task" if question.is_task else "question"
            log.watching(memory, question.id, "foreign", None).recall(other, _NO_ROOM)
            replace(case, memory=log.watching(memory, question.id, kind, judge)).pack(_NO_ROOM)
        if number % every or not log.answer:
            continue
        if case.memory is not listed:
            listed, events = case.memory, [event for _, event in case.memory.events()]
            words = Vocabulary(events)
        at, size, short = events.index(log.answer), next(sizes), words.shortened(question.query)
        start, wording = max(at - size // 2, 0), short if short and number % 2 else question.query
        young.append((wording, judge, events[start : start + size]))
        shorts = [(short, judge), (words.shortened(other) if number % 2 else None, None)]
        for (text, its), mode in product(shorts, ({}, ON_WORDS) if vectors else ({},)):
            if text:
                memory = log.watching(case.memory.using(**mode), question.id, "short", its)
                first_step(memory, text, _NO_ROOM)
    return log.examples + _log_young(suite.name, young, settings)


def _log_young(
    name: str, asked: list[tuple[str, Judge, list[Event]]], settings: dict[str, Any]
) -> list[Example]:
    """A user's first day: the events around an answer, asked for it and for something else."""
    examples, rng = [], Random(0)
    for query, judge, chosen in asked:
        log, others = Log(name), [each[0] for each in rng.sample(asked, 2) if each[0] != query]
        with scratch_memory(settings, "young") as memory:
            memory.add(chosen)
            memory.embed()
            for mode in ({}, ON_WORDS) if settings["model"] else ({},):
                for text, its in [(query, judge), *((other, None) for other in others[:1])]:
                    log.watching(memory.using(**mode), text, "young", its).recall(text, _NO_ROOM)
        examples += log.examples
    return examples


def log_unlabelled(suite: Suite) -> list[Example]:
    """Everyday orders, which need nothing, and searches for a word that only one event has.

    The orders are not the routine prompts that are reported. They go to `recall`, since a step
    would not rank most of them.
    """
    log = Log(suite.name)
    chores = Path(__file__).with_name("chores.txt").read_text().splitlines()
    for case in islice(cases(suite, _settings(vectors=True), Gaps()), 1):
        for chore, mode in product(chores, ({}, ON_WORDS)):
            log.watching(case.memory.using(**mode), chore, "chore", None).recall(chore, _NO_ROOM)
        unique = Vocabulary(event for _, event in case.memory.events()).unique_words(_LOOKUPS)
        for word, mode in zip(unique, cycle(({}, ON_WORDS))):
            holds = partial(_has_word, word)
            log.watching(case.memory.using(**mode), word, "lookup", holds).recall(word, _NO_ROOM)
    return log.examples


def log_moments(name: str, haystack: Haystack) -> list[Example]:
    """At a start or a call, what is useful is what the session goes on to need."""
    log, settings = Log(name, haystack.lessons), _settings(vectors=True)
    found, lessons = moments.recorded(haystack, settings)
    path = JUDGED / f"{name}.json"
    judged: dict[str, Judged] = json.loads(path.read_bytes()) if path.exists() else {}
    ahead: dict[str, list[Moment]] = {}
    current: dict[str, list[Moment]] = {}
    for beat in play(found, settings, lessons):
        session = beat.recording.session
        if beat.kind == "start" and not beat.position:
            ahead[session] = [m for m in haystack.moments if is_named_by(session, m.session)]
        if beat.kind == "prompt":
            ahead[session] = [
                moment for moment in ahead[session] if moment not in current.get(session, ())
            ]
            current[session] = moments.moments_at(beat, haystack.moments)
            _log_prompt(log, beat, current[session], judged.get(beat.event.id[:8]))
        elif beat.kind == "call" or (beat.kind == "start" and not beat.position):
            beat.run(log.watching(beat.memory, session, beat.kind, log.judge(ahead[session])))
    return log.examples


def _log_prompt(log: Log, beat: Beat, labels: list[Moment], judged: Judged | None) -> None:
    judge = log.judge(labels)
    kind = "judged" if judged else "moment" if judge else "none"
    for mode in ({}, ON_WORDS) if labels or judged else ():
        beat.run(log.watching(beat.memory.using(**mode), beat.event.id, kind, judge, judged))


def _has_word(word: str, event: Event, text: str, letters: str) -> bool:
    return bare(word) in letters


def _is_evidence(case: Case, event: Event, text: str, letters: str) -> bool:
    return event in case.evidence if case.evidence else event.session in case.sessions


def _settings(*, vectors: bool) -> dict[str, Any]:
    return (
        Settings()
        .overridden({"budget": _NO_ROOM} | ({} if vectors else {"model": ""}))
        .model_dump()
    )
