"""Commands that show past work: sessions, digests, edits and fixes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from tailrecall.cli.ask import local_times
from tailrecall.cli.command import Command, call, count, one_line, show, text_argument, workspace
from tailrecall.cli.look import paging_arguments, show_page
from tailrecall_indexers.core import local_day

_FIXES = 3


def _sessions_arguments(parser: ArgumentParser) -> None:
    text = 'a subject, a time such as "last week", or both'
    parser.add_argument("words", metavar="QUERY", nargs="*", help=text)
    parser.add_argument("--since", metavar="TIME", help="only those active from this time on")
    parser.add_argument("--until", metavar="TIME", help="only those active up to this time")
    parser.add_argument("--host", metavar="NAME", help="only that host's, such as codex")
    parser.add_argument("--branch", metavar="NAME", help="only those on that branch")
    paging_arguments(parser, 20)


def _digest_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help="its id, or the opening of that")
    text = "add a cited summary from the endpoint in the settings"
    parser.add_argument("--by-model", action="store_true", help=text)


def _edits_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a file's path, or the end of it")
    paging_arguments(parser, 20)


def _fixes_arguments(parser: ArgumentParser) -> None:
    text = "an error or some of its words; - reads standard input"
    parser.add_argument("words", metavar="ERROR", nargs="*", help=text)
    judging = parser.add_mutually_exclusive_group()
    judging.add_argument("--pin", metavar="REF", help="always offer that fix for its error")
    judging.add_argument("--reject", metavar="REF", help="never offer it")
    judging.add_argument("--reset", metavar="REF", help="take either back")
    paging_arguments(parser, 20)


def _paged(args: Namespace, operation: str, **arguments: Any) -> Any:
    return call(args, operation, offset=args.offset, limit=args.limit, **arguments)


def sessions(args: Namespace) -> None:
    filters = {"host": args.host, "branch": args.branch, **local_times(args)}
    result = _paged(args, "sessions", query=text_argument(args.words), **filters)
    lines = [
        f"{local_day(session['last'])}  {session['session']}  {session['title'] or ''}"
        + (f"  ({session['relation']})" if session["relation"] else "")
        for session in result["sessions"]
    ]
    show_page(args, result, lines)


def digest(args: Namespace) -> None:
    result = call(args, "digest", session=args.session, by_model=args.by_model)
    days = " to ".join(dict.fromkeys(local_day(result[end]) for end in ("first", "last")))
    facts = [result["session"], days, result["branch"], count(result["turns"], "turn")]
    lines = [result["title"], ", ".join(filter(None, facts)), result["text"]]
    show(args, result, "\n".join(filter(None, lines)))


def edits(args: Namespace) -> None:
    # A path as typed in a folder of the project is relative to that folder, and not to the root.
    result = _paged(args, "edits", path=str(Path(args.path).expanduser().absolute()))
    if not result["edits"]:
        result = _paged(args, "edits", path=args.path)
    lines = []
    for edit in result["edits"]:
        what = "deleted" if edit["deleted"] else count(edit["calls"], "edit")
        lines.append(f"{edit['ref']}  {local_day(edit['time'])}  {edit['path']}: {what}")
        lines.append(f"    session  {edit['session']}")
        if edit["commit"]:
            lines.append(f"    commit   {edit['commit']}")
        if edit["calls"] > 1:
            lines.append(f"    calls    {' '.join(edit['refs'])}")
        told = ((name, edit[name]) for name in ("request", "outcome") if edit[name])
        lines += [f"    {name}  {one_line(q['text'], 200)}  [{q['ref']}]" for name, q in told]
    empty = "" if lines else f"no session of {workspace(args)} changed {args.path} with a file tool"
    show_page(args, result, lines, empty)


def fixes(args: Namespace) -> None:
    if ref := args.pin or args.reject or args.reset:
        verdict = "pinned" if args.pin else "rejected" if args.reject else None
        judged = call(args, "judge_fix", ref=ref, verdict=verdict)
        show(args, judged, f"The fix is {verdict or 'neither pinned nor rejected'}.")
        return
    result, lines = _paged(args, "fixes", error=text_argument(args.words) or None), []
    for error in result["errors"]:
        met = f"{count(error['times'], 'time')} in {count(error['sessions'], 'session')}"
        lines.append(f"{one_line(error['error'], 200)}  [{error['ref']}]")
        lines.append(f"    {met}, costing {count(error['cost'], 'operation')}")
        if error["command"]:
            lines.append(f"    from     {one_line(error['command'], 120)}")
        if not error["fixes"]:
            lines.append("    no fix is known")
        for fix in error["fixes"][:_FIXES]:
            record = f"held {fix['held']} of {fix['held'] + fix['failed']}"
            record += "" if fix["holds"] else ", failed last"
            record += f", {fix['verdict']}" if fix["verdict"] else ""
            lines.append(
                f"    {fix['kind']:<9}{one_line(fix['text'], 160)}  ({record})  [{fix['ref']}]"
            )
    nothing = "no such fix is known" if args.words else "no fix or recurring failure is known"
    show_page(args, result, lines, "" if lines else f"{nothing} in {workspace(args)}")


COMMANDS = [
    Command(
        "sessions", "The work", "find sessions by subject and time", sessions, _sessions_arguments
    ),
    Command("digest", "The work", "sum up one session", digest, _digest_arguments),
    Command("edits", "The work", "show who changed a file, and why", edits, _edits_arguments),
    Command("fixes", "The work", "list errors with their fixes", fixes, _fixes_arguments),
]
