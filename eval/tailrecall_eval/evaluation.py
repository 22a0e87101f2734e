"""Ask a suite's questions of each system, and sum up the answers."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from statistics import mean
from typing import Any
from urllib.parse import quote

from tailrecall import Hit, InputError, Pack
from tailrecall_eval import metrics, silence
from tailrecall_eval.cases import Case, Gaps, cases
from tailrecall_eval.metrics import Scores
from tailrecall_eval.statistics import Json, columns, estimate, latency, paired_p
from tailrecall_eval.suites import Suite
from tailrecall_eval.systems import System

_EVENTS_RANKED = 30
_EVENTS_RANKED_FOR_SESSIONS = 100
_MISSES = 12
_UNRELATED = 100  # prompts of each kind, for each history


@dataclass
class Answer:
    question: str
    category: str
    grades: dict[str, int]
    ranked: list[str]
    scores: Scores
    tokens: dict[int, int] = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)
    session: str = ""  # the session of its evidence, or else the question's id
    silence: str = ""  # why the pack was empty


@dataclass
class Evaluation:
    """One run of a suite against several systems, of which the first must be the default.

    `budget` is the budget in the settings, and `budgets` are the others to try.
    """

    suite: Suite
    settings: Mapping[str, Any]
    systems: Sequence[System]
    budgets: Sequence[int] = ()
    unrelated: Sequence[str] = silence.UNRELATED
    answers: dict[str, list[Answer]] = field(default_factory=lambda: defaultdict(list))
    spent: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    _misses: list[Json] = field(default_factory=list)
    _gaps: Gaps = field(default_factory=Gaps)

    @property
    def budget(self) -> int:
        return int(self.settings["budget"])

    @property
    def injected(self) -> dict[str, list[float]]:
        """For each kind of prompt, a 1 for every prompt that got a pack and a 0 for the rest."""
        return {kind: [float(n > 0) for n in tokens] for kind, tokens in self.spent.items()}

    def run(self) -> Json:
        others = {
            "contentless": silence.CONTENTLESS,
            "routine": silence.ROUTINE,
            "unrelated": self.unrelated,
        }
        asked_of: object = None
        for case in cases(self.suite, self.settings, self._gaps):
            for system in self.systems:
                self.answers[system.name].append(self._ask(case, system))
            prompts = [("answerable", case.question.query)]
            if case.memory is not asked_of:  # ask these only once for each history
                prompts += [
                    (kind, prompt) for kind, some in others.items() for prompt in some[:_UNRELATED]
                ]
                asked_of = case.memory
            for kind, prompt in prompts:
                self.spent[kind].append(silence.first_step(case.memory, prompt).tokens)
        if not self.answers:
            cause = next(iter(self._gaps.unresolved), "no question has evidence")
            raise InputError(f"{self.suite.name}: nothing can be scored; {cause}")
        return self._result()

    def _ask(self, case: Case, system: System) -> Answer:
        memory, query = case.memory.using(**system.settings), case.question.query
        recall = partial(replace(case, memory=memory).pack, deep=system.deep)
        search = partial(memory.search, query, deep=system.deep, as_of=case.question.asked)
        # This call goes first, so that it is timed with the query's embedding.
        started = time.perf_counter()
        packs = {self.budget: recall()}
        total = (time.perf_counter() - started) * 1000
        for budget in self.budgets if system.kind in ("default", "baseline") else ():
            packs[budget] = packs.get(budget) or recall(budget)
        hits: list[Hit]
        if case.evidence:
            hits = search(_EVENTS_RANKED)
            grades = {metrics.document_id(event): n for event, n in case.evidence.items()}
            ranked = [metrics.document_id(hit.event) for hit in hits]
        else:
            hits = search(_EVENTS_RANKED_FOR_SESSIONS) if case.sessions else []
            grades = dict.fromkeys(map(quote, sorted(case.sessions)), 1)
            ranked = list(map(quote, metrics.sessions_of(hits)))
        scores = {}
        if grades:
            scores = metrics.ranking_scores(grades, ranked)
            scores |= metrics.session_scores(case.sessions, hits)
        answer = Answer(case.question.id, case.question.category, grades, ranked, scores)
        answer.timings = {**packs[self.budget].timings, "total": total}
        answer.session = min(case.sessions or case.question.sessions or [case.question.id])
        if not packs[self.budget].text:
            answer.silence = packs[self.budget].silence or "nothing matched that fitted the budget"
        for budget, pack in sorted(packs.items()):
            scores[f"in pack@{budget}"] = case.held_by(pack)
            answer.tokens[budget] = pack.tokens
        if system.kind == "default" and scores[f"in pack@{self.budget}"] < 1:
            self._misses.append(_miss(case, packs[self.budget], scores, self.budget))
        return answer

    def _result(self) -> Json:
        default = self.answers[self.systems[0].name]
        worst = sorted(self._misses, key=lambda miss: (miss["in_pack"], miss["reciprocal_rank"]))
        return {
            "kind": "eval",
            "name": self.suite.name,
            "questions": len(default),
            "unanswerable": self.suite.unanswerable,
            **asdict(self._gaps),
            "budget": self.budget,
            "settings": dict(self.settings),
            "systems": {
                system.name: _summary(system, self.answers[system.name], default)
                for system in self.systems
            },
            "injects": {kind: estimate(values) for kind, values in self.injected.items()},
            "tokens_injected": {
                kind: round(mean(tokens), 1) for kind, tokens in self.spent.items()
            },
            "batch_ms": [round(answer.timings["total"], 2) for answer in default],
            "rows": [
                {
                    "id": answer.question,
                    "tokens": answer.tokens[self.budget],
                    "silence": answer.silence,
                }
                | answer.scores
                for answer in default
            ],
            "misses": worst[:_MISSES],
        }


def _miss(case: Case, pack: Pack, scores: Scores, budget: int) -> Json:
    missed = [event.text[:600] for event in case.evidence if not metrics.quotes(pack, event)]
    missed += [" | ".join(part) for part in case.question.answers]
    return {
        "id": case.question.id,
        "query": case.question.query[:1200],
        "evidence": missed or [f"session {name}" for name in sorted(case.sessions)],
        "pack": pack.text,
        "in_pack": scores[f"in pack@{budget}"],
        "reciprocal_rank": scores.get("MRR", 0.0),
    }


def _summary(system: System, answers: list[Answer], default: list[Answer]) -> Json:
    own, others = (columns(answer.scores for answer in group) for group in (answers, default))
    summary: Json = {
        "kind": system.kind,
        "metrics": {name: estimate(values) for name, values in own.items()},
        "tokens": _tokens(answers),
        "categories": {
            category: _category([answer for answer in answers if answer.category == category])
            for category in sorted({answer.category for answer in answers} - {""})
        },
    }
    if system.kind != "default":
        summary["p"] = {
            name: paired_p(values, others[name], [a.session for a in answers if name in a.scores])
            for name, values in own.items()
        }
    if system.kind in ("default", "deep"):
        summary["latency"] = latency([answer.timings for answer in answers])
    return summary


def _category(answers: list[Answer]) -> Json:
    scores = columns(answer.scores for answer in answers)
    return {
        "metrics": {name: estimate(values) for name, values in scores.items()},
        "tokens": _tokens(answers),
        "latency": latency([answer.timings for answer in answers]),
    }


def _tokens(answers: list[Answer]) -> dict[str, int]:
    """Return the mean number of tokens in a pack, for each budget."""
    spent = columns({str(budget): n for budget, n in answer.tokens.items()} for answer in answers)
    return {budget: round(sum(values) / len(values)) for budget, values in spent.items()}
