"""Carry out `eval`, `replay` and `tune`. The user's store lends its settings, lessons and marks."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tailrecall import InputError, Memory
from tailrecall.harness import (
    Withheld,
    all_host_logs,
    has_ledger,
    load_settings,
    save_settings,
    show,
    store_folder,
    warn,
)
from tailrecall_eval import moments, silence, suites, systems, trec, tuning
from tailrecall_eval.evaluation import Evaluation
from tailrecall_eval.marks import Marks
from tailrecall_eval.replay import cooling, recordings
from tailrecall_eval.replay.player import Lessons
from tailrecall_eval.replay.summary import replay
from tailrecall_eval.reporting import regression
from tailrecall_eval.reporting.tables import headline, tables
from tailrecall_eval.statistics import Json
from tailrecall_eval.suites.plain import read_lessons

_KINDS = {"preference": "rule", "lesson": "procedure", "decision": "decision", "to-do": "open"}


def run_eval(args: Namespace) -> int:
    settings, stored = _prepare(args), args.baseline and regression.load(args.baseline, "eval")
    suite = _suite(args, args.suite)
    compared = _systems(args, settings) + ([systems.DEEP] if args.deep else [])
    suite = suite.part(args.part) if args.part else suite
    evaluation = Evaluation(suite, settings, compared, args.budgets, _unrelated(args))
    result = evaluation.run()
    if suite.haystacks[0].moments:
        result["moments"] = moments.measure(suite.haystacks[0], settings)
    if args.trec:
        trec.export(args.trec, evaluation.answers)
    return _finish(args, result, stored)


def run_replay(args: Namespace) -> int:
    settings, stored = _prepare(args), args.baseline and regression.load(args.baseline, "replay")
    history, scored, skipped = _recordings(args, args.paths, settings)
    if not (scored := recordings.part(scored, args.part) if args.part else scored):
        raise InputError(f"the {args.part} half has no session")
    if args.cooling:
        if args.baseline:
            raise InputError("--baseline does not apply to --cooling")
        groups = cooling.compare(scored, settings, args.batches)
        return _finish(args, {"kind": "cooling", "groups": groups, "skipped": skipped}, None)
    compared = [systems.DEFAULT] if args.work else _systems(args, settings)
    result = replay(
        history,
        scored,
        settings,
        _lessons(args, history),
        compared,
        tuning.within_reach(args.budgets),
    )
    if not result["held"]:
        warn("nothing had to be said, learned or put right twice, so there is no need to score")
    return _finish(args, result | {"skipped": skipped}, stored)


def run_tune(args: Namespace) -> int:
    settings, marks, skipped = _prepare(args), Marks.of(args.store), list[str]()
    if args.marks:
        if not (marks.useful or marks.noise):
            raise InputError(
                "no pack of excerpts is marked: see a session's prompts in `tailrecall ui`"
            )
        return _recommend(args, tuning.tune_by_marks(marks, settings))
    paths, budgets = args.paths or all_host_logs(), tuning.within_reach(args.budgets)
    if args.cooling:
        return _recommend(args, _tune_cooling(args, paths, settings))
    if len(paths) == 1 and not args.replay and (args.questions or suites.is_suite(paths[0])):
        suite, curves = _suite(args, paths[0]), {}
        if (labels := suite.haystacks[0]).moments:
            history, lessons = moments.recorded(labels, settings)
            judges = {"moments": tuning.judge_by(labels, history, lessons)}
            given = history, history, settings, lessons, tuning.sweep([]), judges
            curves = tuning.curves_of_history(*given)["moments"]
        curves["budget"] = tuning.curve_of_questions(suite, settings, budgets)
        if not curves["budget"].met:
            raise InputError(f"{suite.name} has no question that can be scored")
    else:
        history, scored, skipped = _recordings(args, paths, settings)
        lessons = _lessons(args, history)
        judges = {"repeats": tuning.judge_by(None, history, lessons)}
        given = history, scored, settings, lessons, tuning.sweep(budgets), judges
        curves = tuning.curves_of_history(*given)["repeats"]
    result = tuning.tune(curves, settings, args.margin, marks)
    return _recommend(args, result | {"skipped": skipped})


def _tune_cooling(args: Namespace, paths: list[Path], settings: Json) -> Json:
    _, scored, skipped = _recordings(args, paths, settings)
    groups = cooling.compare(scored, settings, args.batches)
    size = cooling.best_batch(groups, args.batches)
    name, value = ("batch", size) if size else ("default", False)
    chosen = {"cooling": {name: value}}
    changes = chosen if settings["cooling"][name] != value else {}
    return {
        "kind": "cooling",
        "groups": groups,
        "recommended": chosen,
        "changes": changes,
        "skipped": skipped,
    }


def _recommend(args: Namespace, result: Json) -> int:
    """Show the recommendation and, with `--apply`, save the settings that it changes.

    Unchanged values are not saved, because a saved value would override a later version's default.
    """
    _finish(args, result | {"applied": args.apply}, None)
    if args.apply and result["changes"]:
        warn(f"wrote {save_settings(store_folder(args.store), result['changes'])}")
    elif args.apply:
        warn("the settings are as recommended, so nothing was written")
    return 0


def _lessons(args: Namespace, history: list[recordings.Recording]) -> Lessons:
    """Return lessons by session: from the `--lessons` file, or else from the user's store."""
    if args.lessons:
        return moments.lessons_by_session(history, read_lessons(args.lessons))
    found: dict[str, list[Json]] = {}
    if has_ledger(args.store):
        with Memory.open(args.store) as memory:
            for notes in (memory.using(name).notes for name in memory.workspaces()):
                learned = [
                    note
                    for note in notes.list(all=True)
                    if note.reason == "learned" and note.was_in_force
                ]
                for note, source in zip(learned, notes.provenance(learned), strict=True):
                    lesson = {
                        "kind": _KINDS.get(note.kind, "finding"),
                        "quote": source.quoted,
                        "lesson": note.text,
                    }
                    found.setdefault(note.written_in or "", []).append(
                        lesson | {"when": note.when, "worth": note.worth}
                    )
    return found


def _prepare(args: Namespace) -> Json:
    """Return the settings to measure, after checking the options that are used only later.

    A bad option then fails at once, rather than at the end of a long run.
    """
    if args.report:
        args.report.parent.mkdir(parents=True, exist_ok=True)
        if args.report.is_dir():
            raise InputError(f"--report needs a file's name, and {args.report} is a folder")
    settings = load_settings(store_folder(args.store))
    settings.overridden({"budget": max(args.budgets)}, "--budgets")
    return settings.overridden({"model": ""} if args.no_embed else {}).model_dump(mode="json")


def _suite(args: Namespace, path: Path) -> suites.Suite:
    suite, withheld = suites.load(path, args.questions, args.lessons), Withheld.by(args.store)
    return replace(
        suite, haystacks=[replace(haystack, withheld=withheld) for haystack in suite.haystacks]
    )


def _systems(args: Namespace, settings: Json) -> list[systems.System]:
    chosen = [systems.DEFAULT]
    if args.compare != "none":
        chosen += systems.baselines(vectors=bool(settings["model"]))
    return chosen + (systems.ablations() if args.compare == "all" else [])


def _unrelated(args: Namespace) -> Sequence[str]:
    if not args.unrelated:
        return silence.UNRELATED
    questions = suites.load(args.unrelated).questions
    return [question.query for question in [q for q in questions if q.is_task] or questions]


def _recordings(
    args: Namespace, paths: list[Path], settings: Json
) -> tuple[list[recordings.Recording], list[recordings.Recording], list[str]]:
    """All the sessions, those of them that are to be scored, and what could not be read."""
    found, skipped = recordings.read(paths, settings, Withheld.by(args.store), args.as_workspace)
    return found, recordings.shuffled(found)[: args.limit], skipped


def _finish(args: Namespace, result: Json, stored: dict[str, Json] | None) -> int:
    fallen = [] if stored is None else regression.regressions(stored, result, args.tolerance)
    result = result | {"baseline": regression.beside(stored, result)} if stored else result
    show(args, result, "\n\n".join([headline(result), *map(str, tables(result))]))
    if args.report:
        from tailrecall_eval.reporting import page  # matplotlib is slow to import

        page.write(args.report, result)
    for line in fallen:
        warn(f"regression: {line}")
    return 1 if fallen else 0
