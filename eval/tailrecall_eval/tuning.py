"""Choose weights, threshold and budget on one half of the data, and report on the other."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tailrecall.harness import FAMILIES
from tailrecall_eval.marks import Marks
from tailrecall_eval.statistics import Json, columns, estimate, paired_p
from tailrecall_eval.systems import scaled_family

Settings = Mapping[str, Any]
# For each named choice of settings, each prompt's values: `tokens`, `noise`, and where they apply
# `recall` and `needless`, the tokens given to a prompt that needed nothing.
Trial = Callable[[Mapping[str, Settings]], dict[str, list[dict[str, float]]]]
Found = dict[str, dict[str, list[float]]]

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_SCALES = (0.5, 2.0)
_MOST_NOISE = 0.03
_SIGNIFICANCE = 0.05
_FEWEST_CASES = 5


def tune(
    fit: Trial, report: Trial, now: Settings, budgets: Sequence[int], margin: float, marks: Marks
) -> Json:
    """Each sweep starts from the choice of the one before. What is `undecided` stays as it is."""
    sweeps: dict[str, Json] = {}

    def sweep(name: str, choices: Mapping[str, Settings]) -> Found:
        found = _by_measure(fit(choices))
        sweeps[name] = {choice: _estimates(values) for choice, values in found.items()}
        return found

    options = _weightings(now)
    chosen = dict(options[_best_weights(sweep("weights", options))])
    thresholds = sorted({*THRESHOLDS, now["threshold"]})
    options = {str(n): chosen | {"threshold": n} for n in thresholds}
    swept = float(_best_threshold(sweep("threshold", options), str(now["threshold"])))
    # A person's word on real packs counts before the sweep's guess at what was needed.
    chosen["threshold"] = marks.threshold(thresholds, swept)
    options = {str(n): chosen | {"budget": n} for n in sorted({*budgets, now["budget"]})}
    budget = _smallest_budget(sweep("budget", options), str(now["budget"]), margin)
    chosen = dict(options[budget or str(now["budget"])])

    found = _by_measure(report({"current": {}, "recommended": chosen, **options}))
    return {
        "kind": "tune",
        "margin": margin,
        "budget": now["budget"],
        "recommended": chosen,
        "undecided": budget is None,
        "fitted": sweeps,
        "marks": marks.summary(thresholds, chosen["threshold"], swept),
        "held_out": {choice: _estimates(values) for choice, values in found.items()},
        "p": paired_p(found["recommended"]["recall"], found["current"]["recall"]),
    }


def tune_by_marks(marks: Marks, now: Settings) -> Json:
    thresholds = sorted({*THRESHOLDS, now["threshold"]})
    chosen = marks.threshold(thresholds, now["threshold"])
    summary = marks.summary(thresholds, chosen, now["threshold"])
    return {"kind": "marks", "recommended": {"threshold": chosen}, "marks": summary}


def _by_measure(rows: Mapping[str, list[dict[str, float]]]) -> Found:
    return {choice: defaultdict(list, columns(each)) for choice, each in rows.items()}


def _weightings(now: Settings) -> dict[str, Settings]:
    scaled = {
        f"{family} ×{scale}": scaled_family(now, family, scale)
        for family in FAMILIES
        for scale in _SCALES
    }
    return {"current": {}, **scaled}


def _best_weights(found: Found) -> str:
    best = max(found, key=lambda choice: _mean(found[choice]["recall"]))
    return best if _exceeds(found, best, "current", "recall") else "current"


def _best_threshold(found: Found, current: str) -> str:
    """The best recall among those that are quiet enough. Of equals, the nearest to the current."""
    noise = {choice: _mean(values["noise"]) for choice, values in found.items()}
    quiet = [choice for choice in found if noise[choice] <= max(_MOST_NOISE, min(noise.values()))]
    best = max(quiet, key=lambda c: (_mean(found[c]["recall"]), -abs(float(c) - float(current))))
    if current not in quiet:
        return best if _exceeds(found, current, best, "noise") else current
    is_better = _exceeds(found, best, current, "recall")
    return best if is_better and not _exceeds(found, best, current, "needless") else current


def _exceeds(found: Found, one: str, other: str, measure: str) -> bool:
    """Of many tries one wins by luck, so the test is Bonferroni-corrected."""
    first, second = found[one][measure], found[other][measure]
    is_significant = paired_p(first, second) * (len(found) - 1) < _SIGNIFICANCE
    return len(first) >= _FEWEST_CASES and _mean(first) > _mean(second) and is_significant


def _smallest_budget(found: Found, current: str, margin: float) -> str | None:
    """None unless the data show that a larger one gains, or that a smaller one loses little."""
    recall = {choice: _mean(values["recall"]) for choice, values in found.items()}
    best = min((c for c in recall if recall[c] >= max(recall.values()) - margin), key=int)
    if len(found[best]["recall"]) < _FEWEST_CASES or max(recall.values()) <= 2 * margin:
        return None
    if int(best) > int(current):
        return best if _exceeds(found, best, current, "recall") else None
    losses = np.subtract(found[current]["recall"], found[best]["recall"]).tolist()
    return best if estimate(losses)["high"] <= 2 * margin else None


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else 0.0


def _estimates(values: Mapping[str, list[float]]) -> Json:
    shares = {name: estimate(values[name]) for name in ("recall", "noise")}
    return shares | {name: round(_mean(values[name])) for name in ("tokens", "needless")}
