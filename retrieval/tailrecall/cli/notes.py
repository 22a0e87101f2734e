"""Commands for durable notes."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import Any

from tailrecall.cli.ask import source
from tailrecall.cli.command import Command, call, one_line, show, takes_ref, text_argument
from tailrecall.cli.look import paging_arguments, show_page
from tailrecall.state.note import DOMAINS, KINDS, SCOPES
from tailrecall_indexers.core import local_day

_FIELDS = (
    "name",
    "kind",
    "scope",
    "domain",
    "valid_from",
    "valid_until",
    "supersedes",
    "reason",
    "command",
)


def _remember_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help="- reads standard input")
    parser.add_argument("--supersedes", metavar="REF", help="the note or event that this corrects")
    parser.add_argument("--name", help="default: the first words; a note of that name is replaced")
    parser.add_argument(
        "--kind", choices=KINDS, help="default: preference if it is worded as a rule, else fact"
    )
    parser.add_argument("--scope", choices=SCOPES, help="default: workspace")
    parser.add_argument("--domain", choices=DOMAINS)
    parser.add_argument("--valid-from", metavar="TIME")
    parser.add_argument("--valid-until", metavar="TIME")
    parser.add_argument("--cite", metavar="REF", action="append", help="an event that shows it")
    text = "make it a rule that holds such a call back once, as in 'git add -A'"
    parser.add_argument("--command", metavar="PATTERN", help=text)
    takes_reason(parser)


def takes_reason(parser: ArgumentParser) -> None:
    parser.add_argument("--reason", default="", help="why, for the audit trail")


def _notes_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--as-of", metavar="TIME", help="those that held at this time")
    parser.add_argument("--all", action="store_true", help="every revision, in any state")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--pin", metavar="REF", help="put it on every card")
    choice.add_argument("--unpin", metavar="REF")
    text = "hold such a call back once in a session; '' ends that"
    choice.add_argument("--hold", nargs=2, metavar=("REF", "PATTERN"), help=text)
    choice.add_argument("--copy", metavar="REF", help="add it to the project's AGENTS.md")
    paging_arguments(parser)


def _close_arguments(parser: ArgumentParser) -> None:
    takes_ref(parser)
    parser.add_argument("--done", action="store_true", help="completed, not dropped")
    takes_reason(parser)


def _inbox_arguments(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--accept", metavar="REF", help="approve a note, or release an event")
    choice.add_argument("--reject", metavar="REF")
    choice.add_argument("--distil", action="store_true", help="first look for new proposals")
    choice.add_argument("--reopen", metavar="REF", help="undo --accept or --reject")
    text = "with --accept: the newer revision that the proposal may replace"
    parser.add_argument("--replacing", metavar="REF", help=text)
    paging_arguments(parser)


def _line(note: dict[str, Any]) -> str:
    facts = f"{local_day(note['time'])}  {note['kind']}, {note['state']}, {note['authority']}"
    facts += f", from {local_day(note['valid_from'])}" if note["valid_from"] else ""
    replaces = "".join(f"; replaces {ref}" for ref in note["supersedes"])
    lines = [f"{note['ref']}  {note['name']}  {facts}{replaces}", one_line(note["text"], 400)]
    lines += [f"“{one_line(note['quoted'], 300)}”"] if note.get("quoted") else []
    suggested = note.get("suggested_command") or ""
    uses = {
        f"given {note.get('given')}×": "given" in note,
        f"said again {note['repeats']}×": note["repeats"],
        "pinned": note["pinned"],
        f"holds `{note['command']}` back": note["command"],
        f"to hold such calls: --hold {note['ref']} {shlex.quote(suggested)}": suggested,
    }
    lines.append(", ".join(label for label, applies in uses.items() if applies))
    return "\n    ".join(filter(None, lines))


def _suspect_excerpt(event: dict[str, Any]) -> str:
    before, match, after = next(iter(event["matches"]), ("", event["text"], ""))
    return one_line(before[-40:] + match + after, 200)


def remember(args: Namespace) -> None:
    fields = {name: getattr(args, name) for name in _FIELDS}
    note = call(args, "remember", text=text_argument(args.text), citations=args.cite, **fields)
    show(args, note, _line(note))


def notes(args: Namespace) -> None:
    if args.copy:
        result = call(args, "copy_note", ref=args.copy)
        return show(args, result, f"Copied to {result['path']}.")
    if args.hold or args.pin or args.unpin:
        if args.hold:
            note = call(args, "hold_for", ref=args.hold[0], command=args.hold[1])
        else:
            note = call(args, "pin", ref=args.pin or args.unpin, pinned=bool(args.pin))
        return show(args, note, _line(note))
    result = call(
        args, "notes", as_of=args.as_of, all=args.all, offset=args.offset, limit=args.limit
    )
    empty = "there are no notes; `tailrecall remember TEXT` makes one"
    return show_page(args, result, list(map(_line, result["scheduled"] + result["notes"])), empty)


def history(args: Namespace) -> None:
    result = call(args, "history", ref=args.ref)
    show(args, result, "\n".join(map(_line, result["notes"])))


def expand(args: Namespace) -> None:
    result = call(args, "expand", ref=args.ref)
    lines = [f"{event['ref']}  {source(event)}\n{event['text']}\n" for event in result["events"]]
    show_page(args, result, lines, "the note cites nothing that can be read")


def close(args: Namespace) -> None:
    state = "done" if args.done else "dropped"
    note = call(args, "close", ref=args.ref, state=state, reason=args.reason)
    show(args, note, _line(note))


def rollback(args: Namespace) -> None:
    note = call(args, "rollback", ref=args.ref)
    show(args, note, _line(note))


def inbox(args: Namespace) -> None:
    if args.accept:
        result = call(args, "accept", ref=args.accept, replacing=args.replacing)
        return show(args, result, _line(result["note"]) if result["note"] else "Released.")
    if args.reject:
        return show(args, call(args, "reject", ref=args.reject), "Rejected.")
    if args.reopen:
        return show(args, call(args, "reopen", ref=args.reopen), "It is back in the inbox.")
    if args.distil:
        call(args, "distil")
    result = call(args, "inbox", offset=args.offset, limit=args.limit)
    lines = list(map(_line, result["proposals"])) + [
        f"{event['ref']}  quarantined  {source(event)}\n    {_suspect_excerpt(event)}"
        for event in result["quarantined"]
    ]
    return show_page(args, result, lines, "the inbox is empty")


COMMANDS = [
    Command("remember", "Notes", "keep a note, or correct one", remember, _remember_arguments),
    Command(
        "notes",
        "Notes",
        "list the notes and lessons that hold, or pin one",
        notes,
        _notes_arguments,
    ),
    Command("history", "Notes", "show a note's revisions", history, takes_ref),
    Command("expand", "Notes", "show the events that a note cites", expand, takes_ref),
    Command("close", "Notes", "drop a note, or complete a goal or to-do", close, _close_arguments),
    Command("rollback", "Notes", "undo a note's latest change", rollback, takes_ref),
    Command(
        "inbox", "Notes", "decide on proposals and quarantined events", inbox, _inbox_arguments
    ),
]
