"""Commands that put things into the store."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

from tailrecall.cli.command import Command, count, open_memory, show, warn
from tailrecall_indexers.core import ModelError

if TYPE_CHECKING:
    from tailrecall.memory import Memory

_SHOWN_SKIPS = 20


def _ingest_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="default: the hosts' own logs")
    parser.add_argument("--no-embed", action="store_true", help="leave vectors for `embed`")


def ingest(args: Namespace) -> int:
    from tailrecall.hosts.installed import all_host_logs

    paths = args.paths or all_host_logs()
    with open_memory(args) as memory:
        report = memory.ingest(paths)
        for skipped in report.skipped[:_SHOWN_SKIPS]:
            warn(f"skipped {skipped.path}:{skipped.line}: {skipped.reason}")
        if len(report.skipped) > _SHOWN_SKIPS:
            warn("`tailrecall status --json` lists the other skipped records")
        for path, reason in report.errors.items():
            warn(f"{path}: {reason}")
        warn_of_unknown(report.unknown)
        for name in report.workspaces:
            memory.using(name).index()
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

    from tailrecall_indexers.models import find_model

    if (model := memory.settings.model) and not find_model(model):
        warn(f"fetching and preparing {model}; this happens once, and takes about a minute")
    with tqdm(desc="embedding", unit=" highlights", delay=1, mininterval=1) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return memory.embed(progress)


COMMANDS = [
    Command("ingest", "Archive", "read session logs", ingest, _ingest_arguments),
    Command("embed", "Archive", "fill in the vectors of one workspace, or of all", embed),
    Command("reindex", "Archive", "rebuild the indexes of one workspace, or of all", reindex),
]
