"""Fit the scorer: `python -m benchmarks.fit --help`. docs/evaluation.md gives the method."""
