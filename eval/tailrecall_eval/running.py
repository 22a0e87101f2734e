"""Carry out `eval`, `replay` and `tune`. The user's store lends its settings and its marks."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tailrecall import InputError
from tailrecall.harness import (
    Withheld,
    all_host_logs,
    load_settings,
    save_settings,
    show,
    store_folder,
    warn,
)
from tailrecall_eval import silence, suites, systems, trec, trials, tuning
from tailrecall_eval.evaluation import Evaluation
from tailrecall_eval.marks import Marks
from tailrecall_eval.replay import cooling, recordings
from tailrecall_eval.replay.summary import replay, replay_prompts
from tailrecall_eval.replay.work import replay_work
from tailrecall_eval.reporting import regression
from tailrecall_eval.reporting.tables import headline, tables
from tailrecall_eval.statistics import Json
from tailrecall_eval.suites.suite import PARTS


def run_eval(args: Namespace) -> int:
    settings, stored = _prepare(args), args.baseline and regression.load(args.baseline, "eval")
    suite = _suite(args, args.suite)
    compared = _systems(args, settings) + [systems.DEEP] * args.deep
    suite = suite.part(args.part) if args.part else suite
    evaluation = Evaluation(suite, settings, compared, args.budgets, _unrelated(args))
    result = evaluation.run()
    if args.trec:
        trec.export(args.trec, evaluation.answers)
    return _finish(args, result, stored)


def run_replay(args: Namespace) -> int:
    settings, stored = _prepare(args), args.baseline and regression.load(args.baseline, "replay")
    found, skipped = _recordings(args, args.paths, settings)
    everything, found = found, recordings.part(found, args.part) if args.part else found
    if not found:
        raise InputError(f"the {args.part} half has no session")
    if args.cooling:
        if args.baseline:
            raise InputError("--baseline does not apply to --cooling")
        groups = cooling.compare(found, settings, args.batches)
        return _finish(args, {"kind": "cooling", "groups": groups, "skipped": skipped}, None)
    if args.work:
        if args.baseline:
            raise InputError("--baseline does not apply to --work")
        result = {
            "kind": "work",
            "sessions": len(found),
            "work": replay_work(everything, found, settings),
        }
        return _finish(args, result | {"skipped": skipped}, None)
    compared = _systems(args, settings)
    if args.in_view:
        result = replay(found, settings, compared, args.budgets, args.in_view)
    else:
        result = replay_prompts(everything, found, settings, compared, args.budgets)
        result["work"] = replay_work(everything, found, settings)
    if not result["held"]:
        warn("no session went on to need anything that was out of its view")
    return _finish(args, result | {"skipped": skipped}, stored)


def run_tune(args: Namespace) -> int:
    settings, marks, skipped = _prepare(args), Marks.of(args.store), list[str]()
    if args.marks:
        if not (marks.useful or marks.noise):
            raise InputError(
                "no pack of excerpts is marked: see a session's prompts in `tailrecall ui`"
            )
        return _recommend(args, tuning.tune_by_marks(marks, settings))
    paths = args.paths or all_host_logs()
    if args.cooling:
        return _recommend(args, _tune_cooling(args, paths, settings))
    if len(paths) == 1 and not args.replay and (args.questions or suites.is_suite(paths[0])):
        suite = _suite(args, paths[0])
        fit, report = (trials.on_suite(suite.part(n), settings, _unrelated(args)) for n in PARTS)
    else:
        found, skipped = _recordings(args, paths, settings)
        halves, unrelated = [recordings.part(found, n) for n in PARTS], _unrelated(args)
        fit, report = (
            trials.at_intents(half, settings, args.in_view, unrelated)
            if args.in_view
            else trials.at_prompts(found, half, settings, unrelated)
            for half in halves
        )
    result = tuning.tune(fit, report, settings, args.budgets, args.margin, marks)
    return _recommend(args, result | {"skipped": skipped})


def _tune_cooling(args: Namespace, paths: list[Path], settings: Json) -> Json:
    found, skipped = _recordings(args, paths, settings)
    if len(found) < len(PARTS):
        raise InputError("too few sessions to tune on: each half needs one")
    fit, report = (
        cooling.compare(recordings.part(found, n), settings, args.batches) for n in PARTS
    )
    size = cooling.best_batch(fit)
    groups = {f"First half, {name}": each for name, each in fit.items()}
    groups |= {f"Second half, {name}": each for name, each in report.items()}
    chosen = {"cooling": {"batch": size} if size else {"default": False}}
    return {"kind": "cooling", "groups": groups, "recommended": chosen, "skipped": skipped}


def _recommend(args: Namespace, result: Json) -> int:
    _finish(args, result | {"applied": args.apply}, None)
    if args.apply:
        warn(f"wrote {save_settings(store_folder(args.store), result['recommended'])}")
    return 0


def _prepare(args: Namespace) -> Json:
    """The settings to measure. What would fail at the end of a long run fails here."""
    if args.report:
        args.report.parent.mkdir(parents=True, exist_ok=True)
        if args.report.is_dir():
            raise InputError(f"--report needs a file's name, and {args.report} is a folder")
    settings = load_settings(store_folder(args.store))
    settings.overridden({"budget": max(args.budgets)}, "--budgets")
    return settings.overridden({"model": ""} if args.no_embed else {}).model_dump(mode="json")


def _suite(args: Namespace, path: Path) -> suites.Suite:
    suite, withheld = suites.load(path, args.questions), Withheld.by(args.store)
    return replace(suite, haystacks=[replace(each, withheld=withheld) for each in suite.haystacks])


def _systems(args: Namespace, settings: Json) -> list[systems.System]:
    chosen = [systems.DEFAULT]
    if args.compare != "none":
        chosen += systems.baselines(vectors=bool(settings["model"]))
    return chosen + (systems.ablations() if args.compare == "all" else [])


def _unrelated(args: Namespace) -> Sequence[str]:
    if not args.unrelated:
        return silence.UNRELATED
    questions = suites.load(args.unrelated).questions
    return [each.query for each in [q for q in questions if q.is_task] or questions]


def _recordings(
    args: Namespace, paths: list[Path], settings: Json
) -> tuple[list[recordings.Recording], list[str]]:
    found, skipped = recordings.read(paths, settings, Withheld.by(args.store), args.as_workspace)
    return recordings.shuffled(found)[: args.limit], skipped


def _finish(args: Namespace, result: Json, stored: dict[str, Json] | None) -> int:
    fallen = [] if stored is None else regression.regressions(stored, result, args.tolerance)
    show(args, result, "\n\n".join([headline(result), *map(str, tables(result))]))
    if args.report:
        from tailrecall_eval.reporting import page  # matplotlib is slow to import

        page.write(args.report, result)
    for line in fallen:
        warn(f"regression: {line}")
    return 1 if fallen else 0
