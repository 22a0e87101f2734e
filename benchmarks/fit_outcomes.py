"""Fit the weights and the gate for histories of work, and cross-validate them by history.

See docs/evaluation.md. Each suite is a folder of logs with questions that have `answers`.
"""

import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from scipy.optimize import minimize

from tailrecall import Event, Memory, Settings
from tailrecall.base.weights import Bearing, Outcomes
from tailrecall.harness import Array, hash64, measured_excerpts
from tailrecall_eval import fitting, metrics, silence, suites
from tailrecall_eval.cases import Case, embed
from tailrecall_eval.scratch import scratch_memory
from tailrecall_eval.statistics import estimate
from tailrecall_eval.suites import Question

# The labels cannot teach these: they have no notes, and take an answer inside code for a good one.
BY_JUDGEMENT = ("only_here", "is_note", "overtaken", "raw")
SIGNALS = [name for name in Outcomes.model_fields if name not in BY_JUDGEMENT]
RIDGE, GATE_RIDGE = 0.007, 0.0003
# For each kind of prompt: whether the history bears on it, and how much the kind counts.
KINDS = {
    "task": (True, 1.0),
    "question": (True, 0.6),
    "foreign task": (False, 0.8),
    "foreign question": (False, 0.3),
    "own short prompt": (False, 0.7),
    "own long opening": (True, 0.1),
    "foreign long opening": (False, 0.2),
}
SHORT_CHARS, LONG_CHARS, SAMPLE = 50, 400, 60


@dataclass
class History:
    name: str
    questions: list[Question]
    memories: dict[str, Memory]  # with vectors, and on words alone

    def prompts(self, *, short: bool) -> list[Event]:
        """Real ones, which need no labels: brief follow-ups, or the long openings of sessions."""
        found = [e for _, e in self.memories["words_alone"].events() if e.is_persons]
        if short:
            found = [each for each in found if len(each.text) <= SHORT_CHARS]
        else:
            openings = {each.session: each for each in reversed(found)}
            found = [each for each in openings.values() if len(each.text) >= LONG_CHARS]
        return sorted(found, key=lambda each: hash64(each.id))[:SAMPLE]


def example(memory: Memory, question: Question) -> fitting.Example:
    found = [each for each in measured_excerpts(memory, question.query) if not each[1]["raw"]]
    wanted = [metrics.bare(each) for part in question.answers for each in part]
    right = [any(each in metrics.bare(text) for each in wanted) for text, _ in found]
    signals = np.array([[measured[name] for name in SIGNALS] for _, measured in found])
    return fitting.Example(signals, [np.flatnonzero(right)])


def signs(memory: Memory, prompt: str, parent: str | None = None) -> dict[str, float] | None:
    """None where a step is silent before its gate is asked. A `parent` session is out of reach."""
    session = uuid4().hex
    if parent:
        memory.forked(session, parent)
    items = memory.using(threshold=0.0).step(session, [], prompt).items
    return dict(items[0].signals) if items else None


def gate_examples(own: History, other: History, mode: str, fitted: dict[str, Any]) -> list[Any]:
    memory, found = own.memories[mode].using(**fitted), defaultdict(list)
    for prefix, history in (("", own), ("foreign ", other)):
        for each in history.questions:
            found[prefix + ("task" if each.is_task else "question")].append(
                signs(memory, each.query)
            )
    found["own short prompt"] = [signs(memory, e.text, e.session) for e in own.prompts(short=True)]
    found["own long opening"] = [signs(memory, e.text, e.session) for e in own.prompts(short=False)]
    found["foreign long opening"] = [signs(memory, e.text) for e in other.prompts(short=False)]
    return [
        (each, KINDS[kind][0], KINDS[kind][1] / len(measured))
        for kind, measured in found.items()
        for each in measured
        if each and ("nearness" in each or mode == "words_alone")
    ]


def fit_gate(examples: Sequence[Any], names: list[str]) -> dict[str, float]:
    rows = np.array([[each.get(name, 1.0) for name in names] for each, *_ in examples])
    sides = np.array([-1 if bears else 1 for _, bears, _ in examples])
    shares = np.array([share for *_, share in examples])
    shares *= sum(share for _, share in KINDS.values()) / shares.sum()

    def loss(weights: Array) -> float:
        misfit = shares @ np.logaddexp(0, sides * (rows @ weights))
        return float(misfit + GATE_RIDGE * weights[1:] @ weights[1:])

    return dict(zip(names, minimize(loss, np.zeros(len(names))).x.round(1).tolist(), strict=True))


def fit(chosen: list[History], everything: list[History]) -> dict[str, Any]:
    """Another history lends only its prompts, as ones that the chosen history does not bear on."""
    sets = [
        ([example(memory, each) for each in history.questions], 1.0)
        for history in chosen
        for memory in history.memories.values()
    ]
    fitted: dict[str, Any] = {"outcomes": fitting.fit_weights(sets, SIGNALS, RIDGE)}
    pairs = [(own, everything[everything.index(own) - 1]) for own in chosen]
    gates = {
        mode: fit_gate(
            [each for pair in pairs for each in gate_examples(*pair, mode, fitted)],
            list(getattr(Bearing(), mode)),
        )
        for mode in chosen[0].memories
    }
    return fitted | {"bearing": gates}


def measure(
    own: History, other: History, fitted: dict[str, Any], rows: dict[str, list[float]]
) -> None:
    for mode, opened in own.memories.items():
        memory = opened.using(**fitted)
        for question in own.questions:
            case = Case(memory, question, {}, frozenset())
            for budget in (450, 900):
                pack = case.pack(budget)
                rows[f"{mode}: answer in {budget} tokens"].append(held := case.held_by(pack))
            for part in (own.name, question.category, "tasks" if question.is_task else "questions"):
                rows[f"{mode}: answer in 900 tokens, {part}"].append(held)
            rows[f"{mode}: tokens in a pack"].append(pack.tokens)
            if not question.is_task:
                rows[f"{mode}: own questions called weak"].append(pack.weak)
        for each in other.questions:
            if each.is_task:
                rows[f"{mode}: injects on foreign tasks"].append(
                    bool(silence.first_step(memory, each.query).text)
                )
            else:
                rows[f"{mode}: foreign questions called weak"].append(
                    memory.recall(each.query).weak
                )
        rows[f"{mode}: tokens for routine"] += [
            silence.first_step(memory, p).tokens for p in silence.ROUTINE
        ]


def opened(path: Path, stack: ExitStack) -> History:
    suite, memories = suites.load(path), {}
    for mode, settings in (("with_vectors", Settings()), ("words_alone", Settings(model=""))):
        memories[mode] = stack.enter_context(scratch_memory(settings.model_dump(), "suite"))
        memories[mode].ingest(suite.haystacks[0].logs)
        embed(memories[mode])
    return History(suite.name, suite.questions, memories)


def cross_validate(histories: list[History]) -> dict[str, Any]:
    """Each history is measured through `Memory`, with what was fitted on the others."""
    rows: dict[str, list[float]] = defaultdict(list)
    for place, each in enumerate(histories):
        others = [other for other in histories if other is not each]
        measure(each, histories[place - 1], fit(others, histories), rows)
    return {
        name: round(float(np.mean(values))) if ": tokens" in name else estimate(values)
        for name, values in sorted(rows.items())
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("suites", metavar="SUITE", type=Path, nargs="+")
    if len(paths := parser.parse_args().suites) < 2:
        parser.error("name two histories or more")
    with ExitStack() as stack:
        histories = [opened(path, stack) for path in paths]
        print(json.dumps(fit(histories, histories)), flush=True)
        print(json.dumps(cross_validate(histories)))


if __name__ == "__main__":
    main()
