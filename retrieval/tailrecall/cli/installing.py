"""Commands that put tailrecall into hosts, and take it out."""

import difflib
import shlex
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from tailrecall.base.locations import URL_FILE, store_folder, store_url
from tailrecall.cli.archive import warn_of_unknown
from tailrecall.cli.command import Command, count, one_line, open_memory, show, warn
from tailrecall.cli.learning import ask_for_consent
from tailrecall.hosts import known
from tailrecall_indexers.core import InputError, replace_text

if TYPE_CHECKING:
    from tailrecall.hosts.host import Host, Setup
    from tailrecall.memory import Memory

_SHOWN_PROJECTS, _SHOWN_FAILURES = 10, 3
_QUESTION = "where did I leave off?"


def _uninstall_arguments(parser: ArgumentParser, nargs: str | None = None) -> None:
    text = ", ".join(known.NAMES) + ("; default: offer each that is found" if nargs else "")
    parser.add_argument("host", metavar="HOST", nargs=nargs, choices=known.NAMES, help=text)
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and make none")


def _install_arguments(parser: ArgumentParser) -> None:
    _uninstall_arguments(parser, "?")
    parser.add_argument("--yes", action="store_true", help="take every offer without asking")
    text = "dsh only: start sessions in plan mode, and hold recall and cooling until approval"
    parser.add_argument("--plan-first", action="store_true", help=text)


def _configure(args: Namespace, setups: "dict[str, Setup | None]") -> tuple[list[str], list[str]]:
    """Edit the hosts' settings, and return the changed files' paths and the lines to print.

    If any of the files cannot be read, none is changed.
    """
    from tailrecall.hosts import installed, installing
    from tailrecall_indexers.text import Redactor

    edits = {name: installing.edits(known.host(name), setup) for name, setup in setups.items()}
    folder, lines = store_folder(args.store), list[str]()
    if (url := store_url(args.store)) and any(setups.values()) and not args.dry_run:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_text(folder / URL_FILE, url)
    for name, setup in setups.items():
        for edit in edits[name]:
            if args.dry_run:
                versions, path = (edit.before.splitlines(), edit.after.splitlines()), str(edit.path)
                diff = difflib.unified_diff(*versions, path, path, n=1, lineterm="")
                lines += map(Redactor(), diff)
            else:
                installing.apply(edit, folder, installing=bool(setup))
                lines.append(f"Changed {edit.path}.")
        if not args.dry_run:
            installed.set_installed(folder, known.host(name), bool(setup))
    changed = [str(edit.path) for some in edits.values() for edit in some]
    return changed, lines or ["Its settings need no change."]


def _accepted(args: Namespace, found: "list[Host]") -> "list[Host]":
    if not found:
        raise InputError(f"found none of {', '.join(known.NAMES)}: name the one to install in")
    if args.yes or args.dry_run:
        return found
    if not sys.stdin.isatty():
        return []
    chosen = []
    for host in found:
        question = f"Give {host.name} recall, and take in its {count(len(host.logs()), 'log')}?"
        print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline()
        if answer and answer.strip().lower() in ("", "y", "yes"):
            chosen.append(host)
    return chosen


def install(args: Namespace) -> None:
    from tailrecall.base.settings import is_set
    from tailrecall.hosts.host import Setup

    if args.plan_first and not (args.host and known.host(args.host).plans_first):
        raise InputError(f"--plan-first does not work with {args.host or 'every host'}")
    found = [] if args.host else [host for host in map(known.host, known.NAMES) if host.is_here]
    hosts = [known.host(args.host)] if args.host else _accepted(args, found)
    result: dict[str, Any] = {"changed": [], "added": 0, "workspaces": {}, "dry_run": args.dry_run}
    result |= {"found": [host.name for host in found], "hosts": [host.name for host in hosts]}
    if not hosts:
        offers = [f"  tailrecall install {host.name}" for host in found]
        lines = ["Nothing was changed. Run any of these, or add --yes for all:", *offers]
        return show(args, result, "\n".join(lines))
    setups = {host.name: Setup(host.name, args.store, args.plan_first) for host in hosts}
    result["changed"], lines = _configure(args, {**setups})
    logs = [log for host in hosts for log in host.logs()]
    if args.dry_run:
        return show(args, result, "\n".join([*lines, f"Would take in {count(len(logs), 'log')}."]))
    if logs:
        warn(f"reading and indexing {count(len(logs), 'log')}")
    with open_memory(args) as memory:
        report = memory.ingest(logs, index=True)
        learned = _learned(memory, list(report.workspaces))
        writes_lessons = memory.settings.distillation.has_a_model
        may_ask = not (writes_lessons or args.yes)
        if may_ask and not is_set(store_folder(args.store), "distillation", "by_hosts"):
            writes_lessons = ask_for_consent(args, memory, list(report.workspaces))
    for path, reason in report.errors.items():
        warn(f"{path}: {reason}")
    warn_of_unknown(report.unknown)
    later = "; vectors fill in while a host is in use" if memory.settings.model else ""
    lines.append(f"Took in {count(report.added, 'event')}{later}.")
    lines.append(
        f'To keep a project out, put exclude = ["FOLDER"] at the top of '
        f"{store_folder(args.store) / 'settings.toml'}, and remove what is in already with "
        "`tailrecall forget --everything --purge --workspace FOLDER`."
    )
    lines.append(
        "`tailrecall learn` has your model write the lessons of the sessions so far."
        if writes_lessons
        else "No model writes lessons. `tailrecall learn --on` lets yours, which finds far more."
    )
    steps = [f"Now {host.last_step}." for host in hosts if host.last_step]
    lines += steps or ["Sessions that start from now on have recall."]
    lines += _learned_report(learned, args)
    result |= {"added": report.added, "workspaces": report.workspaces, "learned": learned}
    return show(args, result, "\n".join(lines))


def _learned(memory: "Memory", workspaces: list[str]) -> list[dict[str, Any]]:
    """List each project's session count and recurring failures, most sessions first."""
    found: list[dict[str, Any]] = []
    for project in map(memory.using, workspaces):
        sessions = sum(summary.relation != "subagent" for summary in project.sessions())
        failures = [
            {"error": error.error, "sessions": error.sessions, "fix": error.fixes[0].text}
            for error in project.fixes()
            if error.sessions > 1 and error.fixes and error.fixes[0].holds
            if error.fixes[0].verdict != "rejected"
        ]
        found += [{"project": project.workspace, "sessions": sessions, "failures": failures}]
    with_sessions = [row for row in found if row["sessions"]]
    return sorted(with_sessions, key=lambda row: -row["sessions"])


def _learned_report(learned: list[dict[str, Any]], args: Namespace) -> list[str]:
    if not learned:
        return []
    lines = ["", f"It knows {count(len(learned), 'project')}:"]
    for project in learned[:_SHOWN_PROJECTS]:
        failing = len(project["failures"])
        recurring = f", {count(failing, 'recurring failure')}" if failing else ""
        lines.append(f"  {project['project']}: {count(project['sessions'], 'session')}{recurring}")
    if len(learned) > _SHOWN_PROJECTS:
        lines.append(f"  and {len(learned) - _SHOWN_PROJECTS} more")
    failures = [failure for project in learned for failure in project["failures"]]
    failures.sort(key=lambda failure: -failure["sessions"])
    for failure in failures[:_SHOWN_FAILURES]:
        lines.append(f"Failed in {failure['sessions']} sessions: {one_line(failure['error'], 75)}")
        lines.append(f"  What worked: {one_line(failure['fix'], 80)}")
    words = ["tailrecall", "recall", _QUESTION, "--workspace", learned[0]["project"]]
    words += ["--store", str(store_folder(args.store))] if args.store else []
    return [*lines, "", f"Try: {shlex.join(words)}"]


def uninstall(args: Namespace) -> None:
    from tailrecall.hosts import installed
    from tailrecall.service import process

    changed, lines = _configure(args, {args.host: None})
    is_last = not (args.dry_run or installed.homes(store_folder(args.store)))
    if is_last and process.stop(args.store):
        lines.append("No host is left, so the service was stopped.")
    show(args, {"changed": changed, "dry_run": args.dry_run}, "\n".join(lines))


COMMANDS = [
    Command("install", "Hosts", "give a host recall", install, _install_arguments, workspace=False),
    Command(
        "uninstall", "Hosts", "take it out again", uninstall, _uninstall_arguments, workspace=False
    ),
]
