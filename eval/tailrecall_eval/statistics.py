"""Means with their uncertainty, and percentiles."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

Json = dict[str, Any]


def estimate(values: Sequence[float]) -> Json:
    """The mean of shares, with Student's 95% interval."""
    mean, count = float(np.mean(values)) if values else 0.0, len(values)
    reach = float(stats.t.ppf(0.975, count - 1) * stats.sem(values)) if count > 1 else 1.0
    low, high = max(mean - reach, 0.0), min(mean + reach, 1.0)
    return {"mean": round(mean, 4), "low": round(low, 4), "high": round(high, 4), "n": count}


def paired_p(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided paired t-test."""
    differences = np.subtract(first, second, dtype=float)
    if len(differences) < 2 or not differences.any():
        return 1.0
    if np.ptp(differences) < 1e-12:
        return 0.0
    return round(float(stats.ttest_1samp(differences, 0).pvalue), 5)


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
