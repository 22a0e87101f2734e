"""Draw needs met against tokens for each setting, and recommend the knee of each curve."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from tailrecall import Settings
from tailrecall.harness import MOST_TOKENS
from tailrecall_eval.cases import Gaps, cases
from tailrecall_eval.marks import Marks
from tailrecall_eval.moments import MomentsObserver
from tailrecall_eval.replay.player import Lessons, play
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.replay.repeats import Repeats, needs_in
from tailrecall_eval.statistics import Json, estimate
from tailrecall_eval.suites import Haystack, Suite
from tailrecall_eval.variants import Judge, Variants

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
CARDS = (0, 300, 600, 900)
STEP_TOKENS = 200  # `margin` is the share of needs that this many more tokens must meet
SHIPPED = Path(__file__).with_name("shipped_curves.json")

_SHIPPED_CASES = 30  # the shipped curve counts as much as so many of the user's needs
_CLEAR = 1.645  # standard errors, for a one-sided test at 5%

Sweep = Mapping[str, Sequence[Any]]  # the values to try, by setting


@dataclass(frozen=True)
class Curve:
    """For each value of one setting: whether each need was met, and the tokens per `unit`."""

    unit: str  # "session" or "pack"
    met: dict[float, list[float]] = field(default_factory=dict)
    tokens: dict[float, float] = field(default_factory=dict)


def judge_by(
    labels: Haystack | None, history: Sequence[Recording], lessons: Lessons
) -> Callable[[], Judge]:
    """Return a factory for judges, which decide whether the packs met each need.

    With `labels`, the needs are the labelled moments. Without, they are the things that had to
    be said, learned or fixed a second time.
    """
    if labels:
        return partial(MomentsObserver, labels.moments, labels.lessons)
    return partial(Repeats, needs_in(history, lessons))


def sweep(budgets: Sequence[int]) -> Sweep:
    return {"budget": budgets, "card": CARDS, "threshold": THRESHOLDS}


def curves_of_history(
    history: Sequence[Recording],
    scored: Sequence[Recording],
    settings: Mapping[str, Any],
    lessons: Lessons,
    tried: Sweep,
    judges: Mapping[str, Callable[[], Judge]],
) -> dict[str, dict[str, Curve]]:
    """Replay the history, and return a curve for each judge and each setting in `tried`.

    While one of budget, card and threshold is varied, the other two have their default values,
    not the user's.
    """
    choices = {(name, value): _choice(name, value) for name in tried for value in tried[name]}
    variants, names = Variants(choices, judges), {recording.session for recording in scored}
    for beat in play(history, _as_shipped(settings), lessons):
        variants.see(beat, is_scored=beat.recording.session in names)
        if beat.kind == "start":  # the card that is in view sets the price at the prompts
            beat.run(beat.memory)
    found = {judge: {name: Curve("session") for name in tried} for judge in judges}
    for judge, (name, value) in product(judges, choices):
        found[judge][name].met[value] = variants.met((name, value), judge)
        found[judge][name].tokens[value] = variants.tokens_a_session((name, value))
    return found


def curve_of_questions(suite: Suite, settings: Mapping[str, Any], budgets: Sequence[int]) -> Curve:
    curve, spent = Curve("pack"), dict[float, list[int]]()
    for case in cases(suite, _as_shipped(settings), Gaps()):
        for budget in budgets:
            pack = case.pack(budget)
            curve.met.setdefault(budget, []).append(case.held_by(pack))
            spent.setdefault(budget, []).append(pack.tokens)
    return replace(curve, tokens={budget: mean(tokens) for budget, tokens in spent.items()})


def within_reach(budgets: Sequence[int]) -> list[int]:
    """Return the distinct budgets in order, each capped at the most that a hook can inject."""
    return sorted({min(budget, MOST_TOKENS) for budget in budgets})


def tune(curves: Mapping[str, Curve], now: Mapping[str, Any], margin: float, marks: Marks) -> Json:
    points = {name: _points(name, curve) for name, curve in curves.items()}
    shipped, in_force = _values(Settings().model_dump()), _values(now)
    knees = {name: _knee(points[name], curves[name], shipped[name], margin) for name in curves}
    swept = knees.get("threshold", now["threshold"])
    # A person's word on real packs counts before the replay's guess at what was needed.
    knees["threshold"] = marks.threshold(THRESHOLDS, swept)
    changed = {name: value for name, value in knees.items() if value != in_force[name]}
    needs = max(len(next(iter(curve.met.values()), ())) for curve in curves.values())
    return {
        "kind": "tune",
        "margin": margin,
        "needs": needs,
        "leans_on_shipped": needs < _SHIPPED_CASES,
        "curves": {
            name: {"unit": curves[name].unit, "points": some} for name, some in points.items()
        },
        "in_force": in_force,
        "knees": knees,
        "effects": {
            name: _effect(points[name], in_force[name], changed[name])
            for name in changed
            if name in points
        },
        "recommended": _settings(knees),
        "changes": _settings(changed),
        "marks": marks.summary(THRESHOLDS, knees["threshold"], swept),
    }


def tune_by_marks(marks: Marks, now: Mapping[str, Any]) -> Json:
    thresholds = sorted({*THRESHOLDS, now["threshold"]})
    chosen = {"threshold": marks.threshold(thresholds, now["threshold"])}
    summary = marks.summary(thresholds, chosen["threshold"], now["threshold"])
    changes = chosen if summary["decided"] else {}
    return {"kind": "marks", "recommended": chosen, "changes": changes, "marks": summary}


def _points(name: str, curve: Curve) -> list[Json]:
    """Return the points of a curve, one for each value of the setting.

    `expected` is a weighted mean of the user's own share of needs met and the shipped curve's share
    at the corresponding point.
    """
    shipped = np.array(json.loads(SHIPPED.read_bytes())[f"{name}, a {curve.unit}"])
    default, points = Settings().budget, []
    # The budget is only a cap, so its point on the shipped curve is found by the tokens spent. The
    # other settings' points are found by their value.
    # The two curves are scaled to spend the same at the default budget.
    usual_tokens = float(np.interp(default, shipped[:, 0], shipped[:, 1]))
    scale = usual_tokens / (curve.tokens.get(default) or usual_tokens)
    for value, met in curve.met.items():
        along = curve.tokens[value] * scale if name == "budget" else value
        known = shipped[:, 1] if name == "budget" else shipped[:, 0]
        usual = float(np.interp(along, known, shipped[:, 2]))
        expected = (sum(met) + _SHIPPED_CASES * usual) / (len(met) + _SHIPPED_CASES)
        own = {"met": estimate(met), "tokens": round(curve.tokens[value])}
        points.append({"value": value, "expected": round(expected, 4), **own})
    return points


def _knee(points: Sequence[Json], curve: Curve, shipped: float, margin: float) -> float:
    """Return the value beyond which further tokens gain less than the margin. The first tie wins.

    On a flat curve a single need would decide, so the shipped value stays unless another beats it
    by more than chance would.
    """

    def worth(point: Json) -> float:
        pairs = zip(curve.met[point["value"]], curve.met.get(shipped, ()), strict=False)
        differing = sum(one != other for one, other in pairs) + 1
        doubt = _CLEAR * math.sqrt(differing) / (len(curve.met[point["value"]]) + _SHIPPED_CASES)
        gain: float = point["expected"] - margin * point["tokens"] / STEP_TOKENS
        return round(gain - (0 if point["value"] == shipped else doubt), 4)

    value: float = max(points, key=worth)["value"]
    return value


def _effect(points: Sequence[Json], before: float, after: float) -> Json:
    def at(value: float, measure: str) -> float:
        return float(np.interp(value, [p["value"] for p in points], [p[measure] for p in points]))

    return {name: round(at(after, name) - at(before, name), 3) for name in ("expected", "tokens")}


def _choice(name: str, value: float) -> dict[str, Any]:
    return _settings(_values(Settings().model_dump()) | {name: value})


def _values(settings: Mapping[str, Any]) -> dict[str, float]:
    card = settings["notes"]["card_budget"]
    return {"budget": settings["budget"], "card": card, "threshold": settings["threshold"]}


def _settings(values: Mapping[str, float]) -> dict[str, Any]:
    card = {"notes": {"card_budget": values["card"]}} if "card" in values else {}
    return {name: value for name, value in values.items() if name != "card"} | card


def _as_shipped(settings: Mapping[str, Any]) -> dict[str, Any]:
    defaults = _choice("budget", Settings().budget)
    return Settings().overridden(settings).overridden(defaults).model_dump()
