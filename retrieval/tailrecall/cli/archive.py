"""Commands that put things into the store."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tailrecall.cli.command import Command, count, open_memory, show, warn
from tailrecall_indexers.core import InputError, ModelError

if TYPE_CHECKING:
    from tailrecall.memory import Memory

_SHOWN_SKIPS = 20
_MANY_HIGHLIGHTS = 2000
_LONG_EMBEDDING_NOTICE = (
    "embedding what each turn asked and concluded first. Recall works meanwhile, and if you"
    " interrupt this, the service does the rest"
)


def _ingest_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="default: the hosts' own logs")
    text = "read the sessions that Entire has committed to this git repository"
    parser.add_argument("--checkpoints", metavar="REPOSITORY", help=text)
    parser.add_argument("--no-embed", action="store_true", help="leave vectors for `embed`")


def ingest(args: Namespace) -> int:
    from tailrecall.hosts.installed import all_host_logs

    if args.checkpoints and args.paths:
        raise InputError("give logs or --checkpoints, one at a time")
    paths = [] if args.checkpoints else args.paths or all_host_logs()
    with open_memory(args) as memory:
        if args.checkpoints:
            report = memory.ingest_checkpoints(args.checkpoints)
            memory.using(*report.workspaces).index()
        else:
            report = memory.ingest(paths, index=True)
        for skipped in report.skipped[:_SHOWN_SKIPS]:
            warn(f"skipped {skipped.path}:{skipped.line}: {skipped.reason}")
        if len(report.skipped) > _SHOWN_SKIPS:
            warn("`tailrecall status --json` lists the other skipped records")
        for path, reason in report.errors.items():
            warn(f"{path}: {reason}")
        warn_of_unknown(report.unknown)
        summary = f"Added {count(report.added, 'event')} from {count(report.files, 'file')}"
        summary += f"; skipped {count(len(report.skipped), 'record')}." if report.skipped else "."
        lines = [f"{added:>9,}  {name}" for name, added in report.workspaces.items() if added]
        if report.excluded:
            lines.append(f"Left out {count(report.excluded, 'file')} of excluded projects.")
        show(args, asdict(report), "\n".join([summary, *lines]))
        if not args.no_embed:
            embed_if_possible(memory, report.workspaces)
    return 1 if report.errors else 0


def warn_of_unknown(unknown: dict[str, int]) -> None:
    if kinds := [f"{kind} ({number:,})" for kind, number in unknown.items()]:
        warn(f"left out records of types that are not known: {', '.join(kinds[:_SHOWN_SKIPS])}")


def embed_if_possible(memory: "Memory", workspaces: Iterable[str]) -> None:
    try:
        for name in workspaces:
            _embed_with_progress(memory.using(name))
    except ModelError as error:
        warn(f"{error}. Recall works on words only until `tailrecall embed` succeeds.")


def embed(args: Namespace) -> None:
    with open_memory(args) as memory:
        done = sum(_embed_with_progress(memory.using(name)) for name in _chosen(args, memory))
    show(args, {"embedded": done}, f"Gave {count(done, 'highlight')} a vector.")


def reindex(args: Namespace) -> None:
    with open_memory(args) as memory:
        done = sum(memory.using(name).index(rebuild=True) for name in _chosen(args, memory))
    show(args, {"events": done}, f"Indexed {count(done, 'event')} again from the ledger.")


def _chosen(args: Namespace, memory: "Memory") -> list[str]:
    return [memory.workspace] if args.workspace else list(memory.workspaces())


def _embed_with_progress(memory: "Memory") -> int:
    from tqdm import tqdm

    with ExitStack() as stack:
        bars: list[tqdm[Any]] = []

        def progress(done: int, total: int) -> None:
            # The bar starts only once the model is ready, since loading it prints its own progress.
            if not bars:
                if total - done > _MANY_HIGHLIGHTS:
                    warn(_LONG_EMBEDDING_NOTICE)
                shown = {"desc": "embedding", "unit": " highlights", "delay": 1, "mininterval": 1}
                bars.append(stack.enter_context(tqdm(total=total, initial=done, **shown)))  # type: ignore[call-overload]
            bars[0].update(done - bars[0].n)

        return memory.embed(progress)


COMMANDS = [
    Command("ingest", "Archive", "read session logs", ingest, _ingest_arguments),
    Command("embed", "Archive", "fill in the vectors of one workspace, or of all", embed),
    Command("reindex", "Archive", "rebuild the indexes of one workspace, or of all", reindex),
]
