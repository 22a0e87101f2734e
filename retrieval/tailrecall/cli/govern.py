"""Commands that decide what the store keeps, and move it."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext, suppress
from dataclasses import asdict
from typing import Any

from tailrecall.base.checks import SHORT_ID_CHARS
from tailrecall.cli.archive import embed_if_possible
from tailrecall.cli.command import Command, call, count, one_line, open_memory, show, warn
from tailrecall.cli.look import paging_arguments, show_page
from tailrecall.cli.notes import takes_reason
from tailrecall_indexers.core import NotFoundError

_LEFT_BEHIND = {
    "receipts": "Receipts point to",
    "mentions": "The text is also in",
    "revisions": "Other revisions of the note stay",
}


def _forget_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("ref", metavar="REF", nargs="?", help="an event or a note")
    what.add_argument("--session", metavar="ID", help="a whole session")
    what.add_argument("--everything", action="store_true", help="the whole workspace")
    what.add_argument("--undo", metavar="KEY", help="bring back what an earlier forget hid")
    parser.add_argument("--yes", action="store_true", help="do it; without this, only preview")
    parser.add_argument("--purge", action="store_true", help="remove the bytes; there is no undo")
    parser.add_argument("--override", action="store_true", help="even if receipts point to it")
    takes_reason(parser)


def _isolate_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION")
    parser.add_argument("--publish", action="store_true", help="end the isolation")
    text = "the session has no event yet, and the name is meant as it is"
    parser.add_argument("--upcoming", action="store_true", help=text)


def _redact_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="do it; without this, only preview")
    parser.add_argument("--override", action="store_true", help="even if receipts point to it")


def _backup_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="FILE")
    parser.add_argument("--restore", action="store_true", help="put the store back as FILE has it")


def _audit_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="only this session")
    paging_arguments(parser)


def _import_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="FILE", help="an export, or another tool's notes")
    parser.add_argument("--no-embed", action="store_true", help="leave vectors for `embed`")


def forget(args: Namespace) -> None:
    if args.undo:
        return show(args, call(args, "unforget", undo=args.undo), "It is back.")
    names = ("ref", "session", "everything", "purge", "override", "reason")
    request = {name: getattr(args, name) for name in names} | {"apply": args.yes}
    try:
        result = call(args, "forget", **request)
    # No session, even a hidden one, has exactly that name, so try it as a prefix.
    except NotFoundError:
        if len(args.session or "") < SHORT_ID_CHARS:
            raise
        request["session"] = call(args, "session", name=args.session)["session"]
        result = call(args, "forget", **request)
    what = f"{count(result['events'], 'event')} and {count(result['notes'], 'note')}"
    if not result["applied"]:
        lines = [f"This would {'purge' if args.purge else 'hide'} {what}. Add --yes to do it."]
        lines += [f"  {ref}  {one_line(text)}" for ref, text in result["samples"].items()]
    else:
        undo = f" To undo: tailrecall forget --undo {result['undo']}"
        lines = [f"Purged {what}." if result["purged"] else f"Forgot {what}.{undo}"]
    if len(sessions := list(result["sessions"])) > 1 and not args.everything:
        lines.append(f"With copies and subagents, that is in: {', '.join(sessions[:20])}")
    for key, label in _LEFT_BEHIND.items():
        lines += [f"{label}: {', '.join(result[key][:20])}"] if result[key] else []
    if parent := result["forked_from"]:
        lines.append(f"The turns that it began with belong to the session {parent}, and stay.")
    return show(args, result, "\n".join(lines))


def isolate(args: Namespace) -> None:
    name = args.session
    # Check that the session exists, since a mistyped name would leave the intended one visible.
    if not (args.upcoming or args.publish):
        name = call(args, "session", name=name)["session"]
    elif args.publish:
        with suppress(NotFoundError):  # it may have been isolated before its first event
            name = call(args, "session", name=name)["session"]
    result = call(args, "isolate", session=name, isolated=not args.publish)
    published = "Published." if result["known"] else "Published, but no session has that name yet."
    show(args, result, published if args.publish else "Nothing leaves it until --publish.")


def audit(args: Namespace) -> None:
    def line(change: dict[str, Any]) -> str:
        details = {name: value for name, value in change["data"].items() if value}
        what = f"{change['kind']} {change['session']} {json.dumps(details, ensure_ascii=False)}"
        what = what if change["action"] == change["kind"] else f"{change['action']}: {what}"
        return f"{change['time'][:19]}  {change['actor'] or 'log'}  {one_line(what, 200)}"

    result = call(args, "audit", session=args.session, offset=args.offset, limit=args.limit)
    show_page(args, result, list(map(line, result["changes"])), "nothing has changed yet")


def export(args: Namespace) -> None:
    with open_memory(args) as memory:
        _show_moved(args, "Exported", asdict(moved := memory.export(args.path)))
    if moved.hidden:
        warn(
            f"the file holds the text of {count(moved.hidden, 'event')} that you have hidden or "
            "isolated; only `forget --purge` keeps text out of an export"
        )


def redact(args: Namespace) -> None:
    with open_memory(args) as memory:
        found = memory.redact(apply=args.yes, override=args.override)
    what = ", ".join(count(getattr(found, f"{noun}s"), noun) for noun in ("event", "note", "title"))
    lines = [
        f"Redacted {what}." if found.applied else f"This would redact {what}. Add --yes to do it."
    ]
    lines += [f"  {ref}  {one_line(text)}" for ref, text in found.samples.items()]
    lines += [f"Receipts point to: {', '.join(found.receipts[:20])}"] if found.receipts else []
    show(args, asdict(found), "\n".join(lines))


def backup(args: Namespace) -> None:
    if args.restore:
        return _restore(args)
    with open_memory(args) as memory:
        memory.backup(args.path)
    return show(args, {"path": args.path}, f"Backed up to {args.path}.")


def _restore(args: Namespace) -> None:
    from tailrecall.hosts.doctor import is_damaged
    from tailrecall.memory import Memory
    from tailrecall.service import process

    # The service is stopped only for a damaged ledger. A sound one is replaced through SQLite while
    # the service runs.
    with process.held_off(args.store) if is_damaged(args.store) else nullcontext():
        restored = Memory.restore_backup(args.path, args.store)
    kept = f" What was there is kept as {restored.replaced}." if restored.replaced else ""
    show(args, asdict(restored), f"Restored {count(restored.events, 'event')}.{kept}")


def import_(args: Namespace) -> None:
    with open_memory(args) as memory:
        _show_moved(args, "Imported", asdict(memory.import_(args.path)))
        if not args.no_embed:
            embed_if_possible(memory, memory.workspaces())


def _show_moved(args: Namespace, verb: str, moved: dict[str, int]) -> None:
    counts = (count(moved[f"{noun}s"], noun) for noun in ("event", "note", "change"))
    show(args, moved, f"{verb} {', '.join(counts)}.")


COMMANDS = [
    Command("forget", "Govern", "hide or purge events and notes", forget, _forget_arguments),
    Command("isolate", "Govern", "keep a session to itself", isolate, _isolate_arguments),
    Command(
        "redact",
        "Govern",
        "apply today's rules for secrets to the store",
        redact,
        _redact_arguments,
        for_persons=True,
    ),
    Command(
        "backup",
        "Govern",
        "write the store to one file, or restore it",
        backup,
        _backup_arguments,
        workspace=False,
        for_persons=True,
    ),
    Command("audit", "Govern", "show changes and injections", audit, _audit_arguments),
    Command(
        "export",
        "Govern",
        "write the store, or one --workspace, as JSON Lines",
        export,
        lambda parser: parser.add_argument("path", metavar="FILE"),
        for_persons=True,
    ),
    Command(
        "import",
        "Govern",
        "read an export or another tool's notes",
        import_,
        _import_arguments,
        for_persons=True,
    ),
]
