"""Measure each history through `Memory`, with weights that were fitted without it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.fit import training
from benchmarks.fit.examples import Example
from tailrecall import Settings
from tailrecall.search.scorer import Scorer, probability
from tailrecall_eval import moments, silence, tuning
from tailrecall_eval.cases import Gaps, cases
from tailrecall_eval.marks import Marks
from tailrecall_eval.replay.player import play
from tailrecall_eval.statistics import Json
from tailrecall_eval.suites import Suite

_BUDGETS = (200, 450, 900, 1800)
_RANKERS = ("newest", "words", "context")
_PASSAGE_BINS, _REQUEST_BINS = (0, 0.01, 0.03, 0.1, 0.3, 1), (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
_TRIGGERS = {
    "question": "question",
    "lookup": "question",
    "foreign": "question",
    "young": "young history",
    "start": "start",
    "call": "call",
}


@dataclass
class Measured:
    values: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    curves: dict[str, dict[str, tuning.Curve]] = field(default_factory=dict)  # by judge and setting


def measure(suite: Suite, weights: Path) -> Measured:
    found = Measured()
    for with_vectors, with_lessons in product((False, True), repeat=2):
        mode = ("vectors" if with_vectors else "words") + (" and lessons" if with_lessons else "")
        chosen = {"scorer": {"weights": str(weights)}} | ({} if with_vectors else {"model": ""})
        settings, haystack = Settings().overridden(chosen).model_dump(), suite.haystacks[0]
        haystack = haystack if with_lessons else replace(haystack, lessons=[])
        for number, case in enumerate(
            cases(replace(suite, haystacks=[haystack]), settings, Gaps())
        ):
            held, form = (
                case.held_by(case.pack()),
                "tasks" if case.question.is_task else "questions",
            )
            found.values[f"{mode}: answer in pack"].append(held)
            found.values[f"{mode}: answer in pack, {form}"].append(held)
            if not (number or with_lessons):
                routine = (silence.first_step(case.memory, each).tokens for each in silence.ROUTINE)
                found.values[f"{mode}: tokens on a routine prompt"] += routine
        history, lessons = moments.recorded(haystack, settings)
        observer = moments.MomentsObserver(haystack.moments, haystack.lessons)
        for beat in play(history, settings, lessons, quietly=True):
            observer.see(beat, beat.pack)
        for moment in (moment for moment in haystack.moments if moment.id in observer.outcomes):
            name = "met" if moment.answers else "needless"
            found.values[f"{mode}: {name}"].append(observer.outcomes[moment.id])
        summary = observer.summary()
        found.values[f"{mode}: tokens a session"] += [summary["tokens_a_session"]] * summary[
            "sessions"
        ]
        if mode == "words and lessons":
            found.curves = curves_of(suite, settings)
    return found


def curves_of(suite: Suite, settings: dict[str, Any]) -> dict[str, dict[str, tuning.Curve]]:
    """By the labelled moments, by what came up again, and by the questions."""
    history, lessons = moments.recorded(labels := suite.haystacks[0], settings)
    judges = {
        "moments": tuning.judge_by(labels, history, lessons),
        "repeats": tuning.judge_by(None, history, lessons),
    }
    tried = {**tuning.sweep(_BUDGETS), "ranker": _RANKERS}
    found = tuning.curves_of_history(history, history, settings, lessons, tried, judges)
    return found | {"questions": {"budget": tuning.curve_of_questions(suite, settings, _BUDGETS)}}


def figures(measured: Sequence[Measured]) -> Json:
    joined = {
        name: [v for measurement in measured for v in measurement.values[name]]
        for name in measured[0].values
    }
    return {name: [round(mean(values), 3), len(values)] for name, values in sorted(joined.items())}


def pooled(measured: Sequence[Measured], judge: str, setting: str) -> list[list[Any]]:
    """Each of the setting's values, with the tokens spent and the share of needs met."""
    some = [measurement.curves[judge][setting] for measurement in measured]
    return [
        [
            value,
            round(mean(curve.tokens[value] for curve in some)),
            round(mean(outcome for curve in some for outcome in curve.met[value]), 3),
        ]
        for value in some[0].met
    ]


def shipped_curves(measured: Sequence[Measured]) -> Json:
    return {
        "budget, a session": [[0, 0, 0], *pooled(measured, "moments", "budget")],
        "card, a session": pooled(measured, "moments", "card"),
        "threshold, a session": pooled(measured, "moments", "threshold"),
        "budget, a pack": [[0, 0, 0], *pooled(measured, "questions", "budget")],
    }


def agreement(measured: Sequence[Measured]) -> Json:
    """With labels and without: how settings and rankers come out, and each history's advice."""

    def advice(curves: dict[str, tuning.Curve]) -> Json:
        tuned = {name: curve for name, curve in curves.items() if name != "ranker"}
        return dict(tuning.tune(tuned, Settings().model_dump(), 0.02, Marks([], []))["knees"])

    return {
        judge: {name: pooled(measured, judge, name) for name in measured[0].curves[judge]}
        | {"advice": [advice(measurement.curves[judge]) for measurement in measured]}
        for judge in ("moments", "repeats")
    }


def calibration(held_out: Sequence[tuple[Example, Scorer]]) -> Json:
    """For each range of the probability: its mean, the share that was useful, and the count."""
    pairs = defaultdict[str, list[np.ndarray]](list)
    for example, scorer in held_out:
        trigger = _TRIGGERS.get(example.kind, "prompt")
        chances = probability(training.scores_of(example, scorer.passage))
        pairs[f"passages, {trigger}"].append(np.c_[chances, example.useful][example.known])
        if trigger not in ("start", "call"):
            features, contexts = training.of_request(example, scorer.passage)
            chance = probability(scorer.request.log_odds(features[None], contexts[None])[0])
            pairs[f"requests, {trigger}"].append(np.array([[chance, example.needed]]))
    found: Json = {}
    for name, parts in sorted(pairs.items()):
        table, bins = (
            np.concatenate(parts),
            _PASSAGE_BINS if name.startswith("passages") else _REQUEST_BINS,
        )
        rows = {
            f"to {high}": table[(table[:, 0] > low) & (table[:, 0] <= high)]
            for low, high in pairwise(bins)
        }
        found[name] = {
            k: [*some.mean(axis=0).round(3).tolist(), len(some)]
            for k, some in rows.items()
            if len(some)
        }
    return found
