"""The command that renames and joins workspaces."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from tailrecall.cli.command import Command, count, open_memory, show, workspace_name
from tailrecall_indexers.core import ConflictError


def _arguments(parser: ArgumentParser) -> None:
    text = "move goes to a name or folder with no history yet; merge joins two histories for good"
    parser.add_argument("action", choices=["move", "merge"], help=text)
    parser.add_argument("source", metavar="FROM", help="a workspace's name, or a folder")
    parser.add_argument("target", metavar="TO", help="a workspace's name, or a folder")


def workspace(args: Namespace) -> None:
    from tailrecall.governance.transfer import TransferCounts

    with open_memory(args) as memory:
        names = (workspace_name(given, args.store) for given in (args.source, args.target))
        source, target = map(memory.using, names)
        if source.workspace == target.workspace and source.workspace in memory.workspaces():
            moved, said = TransferCounts(), f"Both already mean {target.workspace}."
        elif args.action == "move" and target.workspace in memory.workspaces():
            raise ConflictError(
                f"{target.workspace} has a history of its own: `workspace merge` joins them"
            )
        else:
            moved = source.merge_into(target.workspace)
            said = f"Moved {count(moved.events, 'event')} and {count(moved.notes, 'note')}"
            said += f" to {target.workspace}. The old name now means that workspace."
            target.index()
    show(args, {"workspace": target.workspace} | asdict(moved), said)


COMMANDS = [
    Command(
        "workspace",
        "Archive",
        "move a workspace, or merge two",
        workspace,
        _arguments,
        workspace=False,
        for_persons=True,
    )
]
