"""What commands are made of. Other packages add theirs through `tailrecall.commands`."""

import json
import re
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tailrecall.memory import Memory

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Command:
    name: str
    group: str
    summary: str
    run: Callable[[Namespace], int | None]
    arguments: Callable[[ArgumentParser], object] = lambda parser: None
    workspace: bool = True
    json: bool = True

    def configure(self, parser: ArgumentParser) -> None:
        self.arguments(parser)
        add_store(parser)
        if self.workspace:
            parser.add_argument("--workspace", metavar="NAME", help="default: this folder's")
        if self.json:
            parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_store(parser: ArgumentParser) -> None:
    text = "default: $TAILRECALL_STORE, else the user's data folder"
    parser.add_argument("--store", metavar="FOLDER", default=SUPPRESS, help=text)


def open_memory(args: Namespace) -> "Memory":
    from tailrecall.memory import Memory

    return Memory.open(args.store, args.workspace)


def call(args: Namespace, operation: str, **arguments: Any) -> Any:
    from tailrecall.operations import OPERATIONS

    with open_memory(args) as memory:
        return OPERATIONS[operation](memory, **arguments)


def show(args: Namespace, result: Any, text: str) -> None:
    if args.json:
        print(json.dumps(result, ensure_ascii=False, indent=2))
    elif text:
        # Archived text must not drive the terminal. A pipe gets it as it is.
        print(_CONTROLS.sub("", text) if sys.stdout.isatty() else text)


def warn(message: str) -> None:
    print(f"tailrecall: {_CONTROLS.sub('', message)}", file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def one_line(text: str, width: int = 100) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"
