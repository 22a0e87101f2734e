"""Choose weights, threshold and budget on one half of the data, and report on the other."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tailrecall.harness import FAMILIES
from tailrecall_eval.statistics import Json, columns, estimate, paired_p

Settings = Mapping[str, Any]
# For each named choice of settings, each question's values: `recall`, `tokens` and `noise`.
Trial = Callable[[Mapping[str, Settings]], dict[str, list[dict[str, float]]]]

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_SCALES = (0.5, 2.0)
_MOST_NOISE = 0.03
_SIGNIFICANCE = 0.05


def tune(fit: Trial, report: Trial, now: Settings, budgets: Sequence[int], margin: float) -> Json:
    """Each sweep starts from the choice of the one before."""
    sweeps: dict[str, Json] = {}

    def sweep(name: str, choices: Mapping[str, Settings]) -> dict[str, dict[str, list[float]]]:
        found = {choice: columns(rows) for choice, rows in fit(choices).items()}
        sweeps[name] = {choice: _estimates(values) for choice, values in found.items()}
        return found

    options = _weightings(now["weights"])
    chosen = dict(options[_best_weights(sweep("weights", options))])
    options = {str(n): chosen | {"threshold": n} for n in sorted({*THRESHOLDS, now["threshold"]})}
    chosen = dict(options[_best_threshold(sweep("threshold", options), str(now["threshold"]))])
    options = {str(n): chosen | {"budget": n} for n in sorted({*budgets, now["budget"]})}
    chosen = dict(options[_smallest_budget(sweep("budget", options), margin)])

    held_out = report({"current": {}, "recommended": chosen, **options})
    found = {choice: columns(rows) for choice, rows in held_out.items()}
    return {
        "kind": "tune",
        "margin": margin,
        "budget": now["budget"],
        "recommended": chosen,
        "fitted": sweeps,
        "held_out": {choice: _estimates(values) for choice, values in found.items()},
        "p": paired_p(found["recommended"]["recall"], found["current"]["recall"]),
    }


def _weightings(weights: Mapping[str, float]) -> dict[str, Settings]:
    scaled = {
        f"{family} ×{scale}": {"weights": {n: round(weights[n] * scale, 3) for n in signals}}
        for family, signals in FAMILIES.items()
        for scale in _SCALES
    }
    return {"current": {}, **scaled}


def _best_weights(found: dict[str, dict[str, list[float]]]) -> str:
    best = max(found, key=lambda choice: np.mean(found[choice]["recall"]))
    return best if _differ(found, best, "current", "recall") else "current"


def _best_threshold(found: dict[str, dict[str, list[float]]], current: str) -> str:
    """The best recall among those that are quiet enough. Of equals, the nearest to the current."""
    noise = {choice: float(np.mean(values["noise"])) for choice, values in found.items()}
    quiet = [choice for choice in found if noise[choice] <= max(_MOST_NOISE, min(noise.values()))]
    best = max(quiet, key=lambda c: (np.mean(found[c]["recall"]), -abs(float(c) - float(current))))
    gain = "recall" if current in quiet else "noise"
    return best if _differ(found, best, current, gain) else current


def _differ(found: dict[str, dict[str, list[float]]], one: str, other: str, measure: str) -> bool:
    """Of many tries one wins by luck, so the test is Bonferroni-corrected."""
    return paired_p(found[one][measure], found[other][measure]) * (len(found) - 1) < _SIGNIFICANCE


def _smallest_budget(found: dict[str, dict[str, list[float]]], margin: float) -> str:
    recall = {choice: np.mean(values["recall"]) for choice, values in found.items()}
    return min((c for c in recall if recall[c] >= max(recall.values()) - margin), key=int)


def _estimates(values: Mapping[str, list[float]]) -> Json:
    shares = {name: estimate(each) for name, each in values.items() if name != "tokens"}
    return shares | {"tokens": round(float(np.mean(values["tokens"])))}
