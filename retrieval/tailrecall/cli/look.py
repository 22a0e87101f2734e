"""Commands that look around the store."""

from argparse import ArgumentParser, Namespace
from typing import Any

from tailrecall.cli.ask import source, why_nothing
from tailrecall.cli.command import Command, call, count, one_line, show, warn
from tailrecall_indexers.core import NotFoundError, local_day


def paging_arguments(parser: ArgumentParser, limit: int = 200) -> None:
    parser.add_argument("--limit", metavar="N", type=int, default=limit, help=f"default: {limit}")
    parser.add_argument("--offset", metavar="N", type=int, default=0, help="rows to pass over")


def _ls_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", nargs="?", help="list this session's events")
    parser.add_argument("--sessions", action="store_true", help="list the workspace's sessions")
    paging_arguments(parser)


def _grep_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("pattern", metavar="TEXT")
    parser.add_argument("-E", "--regex", action="store_true", help="TEXT is a regular expression")
    parser.add_argument("-i", "--ignore-case", action="store_true")
    parser.add_argument("--session", metavar="ID", help="only this session")
    paging_arguments(parser)


def ls(args: Namespace) -> None:
    paging = {"offset": args.offset, "limit": args.limit}
    if args.session:
        result = call(args, "events", session=args.session, **paging)
        if not result["events"] and not args.offset:
            raise NotFoundError(
                f"no session {args.session!r} here: `tailrecall ls` lists workspaces"
            )
        lines = [
            f"{e['ref']}  {source(e):<26}  {one_line(e['text'], 80)}" for e in result["events"]
        ]
    elif args.workspace or args.sessions:
        result = call(args, "sessions", **paging)
        lines = [
            f"{local_day(s['last'])} {s['events']:>7,}  {s['session']}" for s in result["sessions"]
        ]
    else:
        result = call(args, "workspaces")
        lines = [f"{events:>9,}  {name}" for name, events in result["workspaces"].items()]
    show_page(args, result, lines)


def grep(args: Namespace) -> int:
    names = ("pattern", "session", "regex", "ignore_case", "offset", "limit")
    result = call(args, "grep", **{name: getattr(args, name) for name in names})
    show_page(args, result, [f"{e['ref']}:{e['line']}: {e['text']}" for e in result["lines"]])
    return 0 if result["lines"] else 1


def status(args: Namespace) -> None:
    result = call(args, "status")
    spent = result["lesson_tokens"]
    lessons = ""
    if spent["in_all"]:
        today = f"{spent['today']:,} of {spent['daily_cap']:,} tokens spent today"
        lessons = f"{today}, {spent['in_all']:,} in all"
    rows = {
        "store": f"{result['store']}: {count(result['events'], 'event')}"
        f" in {count(len(result['workspaces']), 'workspace')}",
        "workspace": result["workspace"],
        "events": f"{result['workspaces'].get(result['workspace'], 0):,}"
        f" in {count(result['sessions'], 'session')}, as {count(result['passages'], 'passage')}",
        "vectors": f"{result['vectors']:,} of {count(result['highlights'], 'highlight')}",
        "model": result["model"] or "none (words only)",
        "lessons": lessons,
        "skipped": count(len(result["skipped"]), "record"),
        "refused": f"\n{'':11}".join(f"{p}: {why}" for p, why in result["refused"].items()),
        "notice": result["notice"],
    }
    show(args, result, "\n".join(f"{name:<11}{value}" for name, value in rows.items() if value))


def show_page(args: Namespace, result: Any, lines: list[str], empty: str = "") -> None:
    show(args, result, "\n".join(lines))
    if result.get("next"):
        warn(f"there is more: --offset {result['next']}")
    elif not lines:
        warn(empty or why_nothing(args))


COMMANDS = [
    Command("ls", "Look around", "list workspaces, sessions or events", ls, _ls_arguments),
    Command("grep", "Look around", "find exact text in the archive", grep, _grep_arguments),
    Command("status", "Look around", "show counts and embedding progress", status),
]
