"""Commands that connect agent hosts."""

import difflib
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tailrecall.base.locations import store_folder
from tailrecall.cli.archive import warn_of_unknown
from tailrecall.cli.command import Command, count, open_memory, show, warn, workspace
from tailrecall.hosts import known
from tailrecall_indexers.core import InputError

if TYPE_CHECKING:
    from tailrecall.hosts.host import Setup


def _host_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", choices=known.NAMES, help=", ".join(known.NAMES))
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and make none")


def _install_arguments(parser: ArgumentParser) -> None:
    _host_arguments(parser)
    text = "dsh only: start sessions in plan mode, and hold recall and cooling until approval"
    parser.add_argument("--plan-first", action="store_true", help=text)


def _configure(args: Namespace, setup: "Setup | None") -> tuple[list[str], list[str]]:
    """The files that change, and what to say of them."""
    from tailrecall.hosts import installed, installing
    from tailrecall_indexers.core import replace_text

    edits, lines = installing.edits(known.host(args.host), setup), list[str]()
    for edit in edits:
        if args.dry_run:
            versions = edit.before.splitlines(), edit.after.splitlines()
            lines += difflib.unified_diff(
                *versions, str(edit.path), str(edit.path), n=1, lineterm=""
            )
            continue
        if edit.after or edit.path.is_symlink():
            replace_text(edit.path, edit.after)
        else:
            edit.path.unlink()
        lines.append(f"Changed {edit.path}.")
    if not args.dry_run:
        installed.set_installed(store_folder(args.store), known.host(args.host), bool(setup))
    return [str(edit.path) for edit in edits], lines or ["Its settings need no change."]


def install(args: Namespace) -> None:
    from tailrecall.hosts.host import Setup

    host = known.host(args.host)
    if args.plan_first and not host.plans_first:
        raise InputError(f"--plan-first does not work with {host.name}")
    changed, lines = _configure(args, Setup(args.host, args.store, args.plan_first))
    logs, added, projects = host.logs(), 0, dict[str, int]()
    if args.dry_run:
        lines.append(f"Would take in {count(len(logs), 'log')}.")
    else:
        with open_memory(args) as memory:
            report = memory.ingest(logs)
            for name in report.workspaces:
                memory.using(name).index()
        for path, reason in report.errors.items():
            warn(f"{path}: {reason}")
        warn_of_unknown(report.unknown)
        added, projects = report.added, report.workspaces
        lines.append(f"Took in {count(added, 'event')}; vectors fill in while the host is in use.")
        lines += [f"{events:>9,}  {name}" for name, events in projects.items()]
        lines.append(
            f'To keep a project out, put exclude = ["FOLDER"] at the top of '
            f"{store_folder(args.store) / 'settings.toml'}, and remove what is in already with "
            "`tailrecall forget --everything --purge --workspace FOLDER`."
        )
        lines.append(
            f"Now {host.last_step}."
            if host.last_step
            else "Sessions that start from now on have recall."
        )
    result = {"changed": changed, "added": added, "workspaces": projects, "dry_run": args.dry_run}
    show(args, result, "\n".join(lines))


def uninstall(args: Namespace) -> None:
    from tailrecall.hosts import installed
    from tailrecall.service import process

    changed, lines = _configure(args, None)
    is_last = not (args.dry_run or installed.homes(store_folder(args.store)))
    if is_last and process.stop(args.store):
        lines.append("No host is left, so the service was stopped.")
    show(args, {"changed": changed, "dry_run": args.dry_run}, "\n".join(lines))


def _doctor_arguments(parser: ArgumentParser) -> None:
    text = "if the ledger is damaged, make a new one of all that it still holds"
    parser.add_argument("--salvage", action="store_true", help=text)


def _salvage(args: Namespace) -> dict[str, Any] | None:
    from tailrecall.hosts.doctor import is_damaged
    from tailrecall.memory import Memory
    from tailrecall.service import process

    if not is_damaged(args.store):
        warn("the ledger is sound, so there is nothing to salvage")
        return None
    with process.held_off(args.store):
        return asdict(Memory.salvage(args.store))


def _of_salvage(found: dict[str, Any]) -> list[str]:
    lost = f"{count(found['lost_events'], 'event')} and {count(found['lost_changes'], 'change')}"
    lines = [
        f"Salvaged {count(found['events'], 'event')} and {count(found['notes'], 'note')}.",
        f"As far as can be told, {lost} are lost.",
        f"The damaged file is kept as {found['damaged']}, until the next purge.",
        "`tailrecall ingest` brings back what the hosts' logs still have.",
    ]
    warning = (
        "Look at `tailrecall audit`: what was lost may have hidden, purged or isolated something."
    )
    return lines + [warning] * bool(found["lost_changes"] or found["lost_events"])


def doctor(args: Namespace) -> int:
    from tailrecall.hosts.doctor import examine

    salvaged = _salvage(args) if args.salvage else None
    findings = list(examine(args.store))
    lines = _of_salvage(salvaged) if salvaged else []
    lines += [
        f"{each.level:<7}{each.subject:<13}{each.message}"
        + f"\n{'':<20}→ {each.remedy}" * bool(each.remedy)
        for each in findings
    ]
    show(args, {"findings": list(map(asdict, findings)), "salvaged": salvaged}, "\n".join(lines))
    return int(any(each.level == "fault" for each in findings))


def mcp(args: Namespace) -> None:
    from tailrecall.hosts.mcp_server import serve_stdio

    serve_stdio(args.store, workspace(args))


def hook(args: Namespace) -> None:
    from tailrecall.hosts.hook import run

    run([args.host, *(["--store", args.store] if args.store else [])])


COMMANDS = [
    Command("install", "Hosts", "give a host recall", install, _install_arguments, workspace=False),
    Command("uninstall", "Hosts", "take it out again", uninstall, _host_arguments, workspace=False),
    Command(
        "doctor",
        "Hosts",
        "check store, model, service and hosts",
        doctor,
        _doctor_arguments,
        workspace=False,
    ),
    Command("mcp", "Hosts", "serve MCP on standard input and output", mcp, json=False),
    Command(
        "hook",
        "Hosts",
        "answer a host's hook; the host runs this",
        hook,
        lambda parser: parser.add_argument("host", metavar="HOST", help="the host that runs it"),
        workspace=False,
        json=False,
    ),
]
