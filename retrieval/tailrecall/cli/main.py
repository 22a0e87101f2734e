"""Parse the command line, run the command, and turn failures into one clear line."""

import io
import logging
import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from dataclasses import replace
from importlib.metadata import entry_points
from itertools import groupby

from tailrecall.base.version import VERSION
from tailrecall.cli import (
    archive,
    ask,
    govern,
    hosts,
    installing,
    learning,
    look,
    notes,
    service,
    work,
    workspaces,
)
from tailrecall.cli.agents import agents_session
from tailrecall.cli.command import Command, add_store, warn, workspace_name
from tailrecall_indexers.core import FOR_A_PERSON, ForbiddenError, TailrecallError

_EVERYDAY = ("install", "recall", "remember", "learn", "fixes", "ui", "doctor")


def commands() -> list[Command]:
    added = [
        command for point in entry_points(group="tailrecall.commands") for command in point.load()
    ]
    modules = (
        installing,
        hosts,
        archive,
        workspaces,
        ask,
        work,
        look,
        notes,
        learning,
        govern,
        service,
    )
    return [*(command for module in modules for command in module.COMMANDS), *added]


def build_parser() -> ArgumentParser:
    known = commands()
    everyday = [replace(c, group="Everyday") for name in _EVERYDAY for c in known if c.name == name]
    others = [command for command in known if command.name not in _EVERYDAY]
    listing = "\n\n".join(
        f"{group}:\n" + "\n".join(f"  {command.name:<11}{command.summary}" for command in members)
        for group, members in groupby(everyday + others, lambda command: command.group)
    )
    parser = ArgumentParser(
        "tailrecall",
        usage="tailrecall COMMAND [options]",
        description="Archive agent sessions, and recall what matters as one small cited block.",
        epilog=f"{listing}\n\nRun `tailrecall COMMAND --help` for a command's options.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"tailrecall {VERSION}")
    add_store(parser)
    choices = parser.add_subparsers(prog="tailrecall", metavar="COMMAND", help=SUPPRESS)
    for command in known:
        # An abbreviation that works today would break when a later flag shares its start.
        own = choices.add_parser(command.name, description=command.summary, allow_abbrev=False)
        command.configure(own)
        own.set_defaults(run=command.run, parser=own, for_persons=command.for_persons)
    return parser


def run(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser = build_parser()
    args, rest = parser.parse_known_args(argv, Namespace(store=None, workspace=None))
    if rest and getattr(args, "words", None) == []:  # a query that looks like a flag: "--force"
        args.words, rest = rest, []
    if rest:
        getattr(args, "parser", parser).error(f"unrecognized arguments: {' '.join(rest)}")
    if "run" not in args:
        parser.print_help()
        return 0
    logging.basicConfig(format="tailrecall: %(message)s", level=logging.WARNING)
    logging.getLogger("tailrecall.waits").setLevel(logging.INFO)
    try:
        if args.for_persons and agents_session() is not None:
            raise ForbiddenError(f"`{args.parser.prog}` {FOR_A_PERSON}")
        if args.workspace is not None:
            args.workspace = workspace_name(args.workspace, args.store)
        status: int = args.run(args) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (TailrecallError, OSError) as error:
        warn(str(error))
        return 1
    except KeyboardInterrupt:
        warn("interrupted; the work so far is saved")
        return 130
    return status
