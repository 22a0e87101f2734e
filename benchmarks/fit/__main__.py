"""Fit the scorer on labelled histories and conversations, and report on what it has not seen.

It writes the shipped weights, the curves that `tune` leans on, and prints the report as JSON.
"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import Memory, Parallel, delayed

from benchmarks.fit import report, training
from benchmarks.fit.examples import Example, log_moments, log_questions, log_unlabelled
from tailrecall.search.scorer import WEIGHTS, load_scorer
from tailrecall_eval import suites
from tailrecall_eval.suites import Suite
from tailrecall_eval.tuning import SHIPPED


def history(folder: Path, labels: Path) -> Suite:
    lessons = labels / f"{folder.name}.lessons.jsonl"
    return suites.load(
        folder, labels / f"{folder.name}.questions.jsonl", lessons if lessons.exists() else None
    )


def logged(args: Namespace, histories: list[Suite]) -> list[Example]:
    """Only the first half of a set of conversations is fitted on."""
    cache = Memory(args.cache, verbose=0).cache
    prompts = [[question.query for question in suite.questions] for suite in histories]
    jobs = [
        delayed(cache(log_questions))(suite, prompts[n - 1], vectors=True)
        for n, suite in enumerate(histories)
    ]
    for path in (*args.talk, *args.talk_on_words):
        half = replace(suites.load(path).part("first"), name=path.name)
        jobs.append(
            delayed(cache(log_questions))(half, [*chain(*prompts)][::-1], vectors=path in args.talk)
        )
    jobs += [
        delayed(cache(log_moments))(s.name, s.haystacks[0])
        for s in histories
        if s.haystacks[0].moments
    ]
    jobs += map(delayed(cache(log_unlabelled)), histories)
    return list(chain.from_iterable(Parallel(args.jobs)(jobs)))


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.fit", description=__doc__)
    parser.add_argument(
        "histories", metavar="HISTORY", type=Path, nargs="+", help="a folder of logs"
    )
    parser.add_argument("--labels", type=Path, required=True, help="holds NAME.KIND.jsonl")
    parser.add_argument("--talk", type=Path, nargs="*", default=[], help="sets of conversations")
    parser.add_argument("--talk-on-words", type=Path, nargs="*", default=[], help="not to embed")
    parser.add_argument("--cache", type=Path, help="keeps the features: delete it when they change")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the weights of each left-out history"
    )
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    histories = [history(folder, args.labels) for folder in args.histories]
    fit_and_report(args, histories, logged(args, histories))


def fit_and_report(args: Namespace, histories: list[Suite], examples: list[Example]) -> None:
    start = load_scorer()
    reported = [suite for suite in histories if suite.haystacks[0].moments]
    folds = [
        [e for e in examples if e.source != left_out]
        for left_out in [None, *(s.name for s in reported)]
    ]
    shipped, *others = Parallel(args.jobs)(delayed(training.fit)(fold, start) for fold in folds)
    WEIGHTS.write_text(json.dumps(training.as_json(shipped), indent=1) + "\n")
    with TemporaryDirectory() as scratch:
        files = [(args.keep or Path(scratch)) / f"{suite.name}.json" for suite in reported]
        for file, scorer in zip(files, others, strict=True):
            file.write_text(json.dumps(training.as_json(scorer)))
        measured = Parallel(args.jobs)(map(delayed(report.measure), reported, files))
    SHIPPED.write_text(json.dumps(report.shipped_curves(measured)) + "\n")
    held_out = [
        (e, scorer)
        for s, scorer in zip(reported, others, strict=True)
        for e in examples
        if e.source == s.name
    ]
    found = {"figures": report.figures(measured), "calibration": report.calibration(held_out)}
    print(json.dumps(found | {"agreement": report.agreement(measured)}, indent=1))


if __name__ == "__main__":
    main()
