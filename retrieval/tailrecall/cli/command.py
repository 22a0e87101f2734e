"""What commands are made of. Other packages add theirs through `tailrecall.commands`."""

import json
import re
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tailrecall.base.locations import Location, store_folder
from tailrecall.cli.agents import agents_session
from tailrecall_indexers.core import Places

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
    for_persons: bool = False  # it is refused in an agent's shell

    def configure(self, parser: ArgumentParser) -> None:
        self.arguments(parser)
        add_store(parser)
        if self.workspace:
            text = "a name or a folder (default: this folder's, or the one that a log records)"
            parser.add_argument("--workspace", metavar="NAME", help=text)
        if self.json:
            parser.add_argument("--json", action="store_true", help="print the result as JSON")


def workspace_name(given: str, store: Location) -> str:
    """A path to a folder means that folder's workspace. A bare word is only a name."""
    is_folder = (given in (".", "..") or "/" in given) and Path(given).is_dir()
    return Places(store_folder(store)).workspace(Path(given).absolute()) if is_folder else given


def add_store(parser: ArgumentParser) -> None:
    text = "default: $TAILRECALL_STORE, else the user's data folder"
    parser.add_argument("--store", metavar="FOLDER", default=SUPPRESS, help=text)


def open_memory(args: Namespace) -> "Memory":
    from tailrecall.memory import Memory

    return Memory.open(args.store, args.workspace)


def workspace(args: Namespace) -> str:
    return workspace_name(".", args.store) if args.workspace is None else str(args.workspace)


def call(args: Namespace, operation: str, **arguments: Any) -> Any:
    """Run an operation, through the service if it is running, which saves loading the model."""
    from tailrecall.base import client, wire

    agent_in = agents_session()
    if (service := client.running(args.store)) and not service.outdated:
        try:
            caller = {"workspace": workspace(args), "agent_in": agent_in}
            return service.call(operation, caller | arguments)
        except wire.SilentServiceError as error:
            raise TimeoutError(f"{error}; `tailrecall stop` ends it") from None
        except ConnectionRefusedError:
            pass
    from tailrecall.api.table import OPERATIONS

    with open_memory(args) as memory:
        return OPERATIONS[operation].call(memory, agent_in, arguments)


def text_argument(words: list[str]) -> str:
    text = " ".join(words)
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text


def takes_ref(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF")


def show(args: Namespace, result: Any, text: str) -> None:
    if args.json:
        print(json.dumps(result, ensure_ascii=False, indent=2))
    elif text:
        # Archived text must not drive the terminal. A pipe gets it as it is.
        print(_CONTROLS.sub("", text) if sys.stdout.isatty() else text)


def warn(message: str) -> None:
    print(f"tailrecall: {_CONTROLS.sub('', message)}", file=sys.stderr)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_line(text: str, width: int = 100) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"
