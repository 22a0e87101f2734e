"""Means with their uncertainty, and percentiles."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

Json = dict[str, Any]


def estimate(values: Sequence[float]) -> Json:
    """The mean of shares, with Wilson's 95% interval, which stays honest at 0 and at 1."""
    count = len(values)
    mean, z = float(np.mean(values)) if count else 0.0, float(stats.norm.ppf(0.975))
    centre = (mean * count + z**2 / 2) / (count + z**2)
    reach = z * (mean * (1 - mean) * count + z**2 / 4) ** 0.5 / (count + z**2)
    low, high = max(centre - reach, 0.0), min(centre + reach, 1.0)
    return {"mean": round(mean, 4), "low": round(low, 4), "high": round(high, 4), "n": count}


def paired_p(
    first: Sequence[float], second: Sequence[float], sessions: Sequence[str] = ()
) -> float:
    """Return the p-value of a two-sided permutation test of paired values.

    If `sessions` is given, the differences within one session are summed and count as one.
    """
    differences = np.subtract(first, second, dtype=float)
    if sessions:
        differences = np.bincount(np.unique(sessions, return_inverse=True)[1], differences)
    if len(differences := differences[differences != 0]) < 2:
        return 1.0
    options = {"permutation_type": "samples", "n_resamples": 1999, "random_state": 0}
    return round(float(stats.permutation_test([differences], np.mean, **options).pvalue), 5)


def percentiles(values: Sequence[float]) -> Json:
    return {f"p{n}": round(float(np.percentile(values, n)), 2) for n in (50, 95, 99)}


def columns(rows: Iterable[Mapping[str, float]]) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for row in rows:
        for name, value in row.items():
            found.setdefault(name, []).append(value)
    return found


def latency(timings: Sequence[Mapping[str, float]]) -> Json:
    """Milliseconds by stage. `total` is the whole call, as the host sees it."""
    return {stage: percentiles(values) for stage, values in columns(timings).items()}
