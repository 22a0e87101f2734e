"""Fit the default weights and gate, and cross-validate them. See docs/evaluation.md."""

import json
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

from tailrecall.base.settings import Settings
from tailrecall_eval import fitting, suites, systems
from tailrecall_eval.cases import Gaps, cases
from tailrecall_eval.evaluation import Evaluation
from tailrecall_eval.statistics import columns, estimate
from tailrecall_eval.suites.suite import PARTS, Suite

# How much each set counts, with vectors and on words alone.
SHARES = {
    "locomo": (1.5, 0.3),
    "longmemeval": (1.0, 0.0),
    "madial": (0.7, 0.0),
    "coding": (0.5, 0.3),
    "scifact": (0.0, 0.7),
}
# The sets whose questions are unrelated to each set's history.
OTHER_DOMAINS = {
    "locomo": ("coding", "scifact"),
    "longmemeval": ("coding", "scifact"),
    "madial": ("coding", "scifact"),
    "coding": ("locomo", "longmemeval", "madial", "scifact"),
    "scifact": ("locomo", "coding"),
}
NOISE_COST = 2.0  # of a needless pack, against a missing one


@dataclass
class Half:
    name: str
    part: str
    suite: Suite
    vectors: bool
    share: float
    unrelated: list[str]
    examples: list[fitting.Example] = field(default_factory=list)
    prompts: dict[bool, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def settings(self, fitted: dict[str, Any]) -> dict[str, Any]:
        return Settings().overridden(fitted | ({} if self.vectors else {"model": ""})).model_dump()

    def measure(self) -> None:
        for case, other in zip(cases(self.suite, self.settings({}), Gaps()), cycle(self.unrelated)):
            self.examples.append(fitting.example(case))
            self.prompts[True].append(fitting.judged(case.memory, case.question.query))
            self.prompts[False].append(fitting.judged(case.memory, other))


def halves(loaded: dict[str, Suite]) -> Iterator[Half]:
    for name, suite in loaded.items():
        for part in PARTS:
            others = (loaded[other].part(part).questions for other in OTHER_DOMAINS[name])
            unrelated = [each.query for row in zip(*others, strict=False) for each in row]
            for vectors, share in zip((True, False), SHARES[name], strict=True):
                if share:
                    yield Half(name, part, suite.part(part), vectors, share, unrelated)


def fit(chosen: list[Half]) -> dict[str, Any]:
    weights = fitting.fit_weights([(each.examples, each.share) for each in chosen])
    prompts = [
        (found, answerable, each.share * (1 if answerable else NOISE_COST))
        for each in chosen
        for answerable, found in each.prompts.items()
    ]
    return {"weights": weights, "gate": fitting.fit_gate(prompts)}


def cross_validate(everything: list[Half]) -> dict[str, Any]:
    """Each half is measured through `Memory`, with what was fitted on the other halves."""
    rows: dict[str, list[dict[str, float]]] = defaultdict(list)
    for part in PARTS:
        fitted = fit([each for each in everything if each.part != part])
        for half in (each for each in everything if each.part == part):
            settings = half.settings(fitted)
            run = Evaluation(half.suite, settings, [systems.DEFAULT], unrelated=half.unrelated)
            run.run()
            name = half.name + ("" if half.vectors else ", words only")
            rows[name] += [answer.scores for answer in run.answers["default"]]
            rows[name] += [{kind: each} for kind, found in run.injected.items() for each in found]
    return {
        name: {n: estimate(v) for n, v in columns(found).items()} for name, found in rows.items()
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    for name in SHARES:
        parser.add_argument(f"--{name}", type=Path, required=True)
    loaded = {name: suites.load(path) for name, path in vars(parser.parse_args()).items()}
    loaded["locomo"] = loaded["locomo"].part("first")  # the last five are for reporting only
    everything = list(halves(loaded))
    for half in everything:
        half.measure()
    print(json.dumps(fit(everything)), flush=True)
    print(json.dumps(cross_validate(everything)))


if __name__ == "__main__":
    main()
