"""The arguments of the harness's commands. Nothing heavy is imported until one runs."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from tailrecall import Command


def _positive(text: str) -> int:
    if not (text.strip().isdecimal() and int(text)):
        raise ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _numbers(text: str) -> list[int]:
    return sorted({_positive(number) for number in text.split(",")})


def _share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"{text!r} is not from 0 to 1")
    return float(text)


def _common(parser: ArgumentParser) -> None:
    budgets = "200,450,900,1800"
    text = f"the budgets to try (default: {budgets})"
    parser.add_argument("--budgets", metavar="N,N…", type=_numbers, default=budgets, help=text)
    text = "recorded lessons, as JSON Lines, each filed when its session ends"
    parser.add_argument("--lessons", metavar="FILE", type=Path, help=text)
    parser.add_argument("--no-embed", action="store_true", help="use words only")
    parser.add_argument("--report", metavar="FILE", type=Path, help="write an HTML report")


def _comparing(parser: ArgumentParser) -> None:
    text = "what to run beside the default (default: all, which adds ablations)"
    parser.add_argument("--compare", choices=["none", "baselines", "all"], default="all", help=text)
    parser.add_argument("--part", choices=["first", "second"], help="use one half of the data")
    text = "an earlier --json result; exit with status 1 if a figure has fallen"
    parser.add_argument("--baseline", metavar="FILE", type=Path, help=text)
    text = "the fall that --baseline allows (default: 0.005)"
    parser.add_argument("--tolerance", metavar="X", type=_share, default=0.005, help=text)


def _labelled(parser: ArgumentParser) -> None:
    text = "a plain suite's questions, if they are not beside its logs"
    parser.add_argument("--questions", metavar="FILE", type=Path, help=text)
    text = "a suite from another domain, on whose questions `step` should be silent"
    parser.add_argument("--unrelated", metavar="SUITE", type=Path, help=text)


def _recorded(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", metavar="N", type=_positive, help="score only N of the sessions")
    text = "take all logs for one project's, whatever folders they record"
    parser.add_argument("--as-workspace", metavar="NAME", help=text)
    parser.add_argument("--cooling", action="store_true", help="measure cooling instead of recall")
    text = "the batch sizes that --cooling tries (default: 2,5,10)"
    parser.add_argument("--batches", metavar="N,N…", type=_numbers, default="2,5,10", help=text)


def _eval_arguments(parser: ArgumentParser) -> None:
    text = "a LoCoMo or LongMemEval file, a BEIR folder, or a plain suite"
    parser.add_argument("suite", metavar="SUITE", type=Path, help=text)
    parser.add_argument("--deep", action="store_true", help="also measure deep mode")
    parser.add_argument("--trec", metavar="FOLDER", type=Path, help="write TREC runs and qrels")
    for add in (_labelled, _comparing, _common):
        add(parser)


def _replay_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="session logs")
    text = "the same as --compare none"
    parser.add_argument("--work", action="store_true", help=text)
    for add in (_recorded, _comparing, _common):
        add(parser)


def _tune_arguments(parser: ArgumentParser) -> None:
    text = "a suite, or session logs to replay (default: the hosts' own logs)"
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="*", help=text)
    parser.add_argument("--replay", action="store_true", help="replay even if there are questions")
    text = "only choose the threshold, from the packs that you marked on the page"
    parser.add_argument("--marks", action="store_true", help=text)
    text = "the share of needs that each further 200 tokens must meet (default: 0.02)"
    parser.add_argument("--margin", metavar="X", type=_share, default=0.02, help=text)
    parser.add_argument("--apply", action="store_true", help="write what changes to the settings")
    for add in (_labelled, _recorded, _common):
        add(parser)


def _label_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="a new folder for the suite")
    text = "label the latest N sessions (default: 30)"
    parser.add_argument("--limit", metavar="N", type=_positive, default=30, help=text)


def _label(args: Namespace) -> int:
    return int(import_module("tailrecall_eval.drafting").run_label(args))


def _command(name: str, summary: str, arguments: Callable[[ArgumentParser], None]) -> Command:
    def run(args: Namespace) -> int:
        return int(getattr(import_module("tailrecall_eval.running"), f"run_{name}")(args))

    return Command(name, "Measure", summary, run, arguments, workspace=False)


COMMANDS = [
    Command("label", "Measure", "have your model draft a labelled set", _label, _label_arguments),
    _command("eval", "measure recall and latency on a labelled set", _eval_arguments),
    _command("replay", "measure on recorded sessions, without labels", _replay_arguments),
    _command("tune", "choose the budget, the card and the threshold", _tune_arguments),
]
