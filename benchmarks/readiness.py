"""From no vectors to all: how the share of questions answered grows with the time spent."""

import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tailrecall import Memory
from tailrecall_eval import suites
from tailrecall_eval.cases import Case

_SHARES = (0.0, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)  # of the highlights
_NEAR = 0.02
_BUDGET = 900


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    suite = suites.load(parser.parse_args().suite)
    curve: list[tuple[float, float]] = []  # seconds of embedding, and the answer rate
    with TemporaryDirectory() as scratch, Memory.open(scratch, "bench") as memory:
        memory.ingest(suite.haystacks[0].logs, index=True)
        cases = [Case(memory, question, {}, frozenset()) for question in suite.questions]
        started = time.perf_counter()

        def measure(done: int, total: int) -> None:
            nonlocal started
            if done >= _SHARES[len(curve)] * total:
                seconds = time.perf_counter() - started
                rate = float(np.mean([case.held_by(case.pack(_BUDGET)) for case in cases]))
                print(f"{seconds:6.0f} s  {done:>7,} of {total:,}  {rate:.3f}", flush=True)
                curve.append((seconds, rate))
                started = time.perf_counter() - seconds  # the questions' time does not count

        memory.embed(measure)
    whole, final = curve[-1]
    last_short = max((n for n, (_, rate) in enumerate(curve) if rate < final - _NEAR), default=-1)
    ready = curve[last_short + 1][0]
    print(f"within {_NEAR} for good after {ready:.0f} s of {whole:.0f} s: {ready / whole:.2f}")


if __name__ == "__main__":
    main()
