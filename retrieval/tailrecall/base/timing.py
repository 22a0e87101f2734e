"""Time the stages of one recall."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Add the milliseconds since the last lap to the total for `stage`."""
        previous, self._last = self._last, time.perf_counter()
        self.laps[stage] = self.laps.get(stage, 0.0) + (self._last - previous) * 1000
