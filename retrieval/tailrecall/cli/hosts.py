"""Commands that hosts run, and the one that checks them."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from tailrecall.cli.command import Command, count, show, warn, workspace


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


def _salvage_report(found: dict[str, Any]) -> list[str]:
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
    return [*lines, warning] if found["lost_changes"] or found["lost_events"] else lines


def doctor(args: Namespace) -> int:
    from tailrecall.hosts.doctor import examine

    salvaged = _salvage(args) if args.salvage else None
    findings = list(examine(args.store))
    lines = _salvage_report(salvaged) if salvaged else []
    lines += [
        f"{finding.level:<7}{finding.subject:<13}{finding.message}"
        + (f"\n{'':<20}→ {finding.remedy}" if finding.remedy else "")
        for finding in findings
    ]
    show(args, {"findings": list(map(asdict, findings)), "salvaged": salvaged}, "\n".join(lines))
    return int(any(finding.level == "fault" for finding in findings))


def mcp(args: Namespace) -> None:
    from tailrecall.hosts.mcp_server import serve_stdio

    serve_stdio(args.store, workspace(args))


def hook(args: Namespace) -> None:
    from tailrecall.hosts.hook import run

    run([args.host, *(["--store", args.store] if args.store else [])])


COMMANDS = [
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
