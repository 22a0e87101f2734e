"""Commands for the service, its page and its tokens."""

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from urllib.parse import urlencode

from tailrecall.cli.command import Command, open_memory, show, workspace
from tailrecall_indexers.core import InputError

_IDLE_SECONDS = 1800
_PATIENCE = 60


def _serve_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", metavar="N", type=int, help="default: any that is free")
    parser.add_argument("--host", metavar="ADDRESS", help="default: 127.0.0.1; others need tokens")
    text = "leave after so long unused (default: 1800, or with --port or --host, never: 0)"
    parser.add_argument("--idle", metavar="SECONDS", type=float, help=text)
    parser.add_argument("--background", action="store_true", help="start it if need be, and return")


def _token_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["issue", "revoke", "list"])
    parser.add_argument("name", metavar="NAME", nargs="?", help="the person or agent")
    text = "a workspace that it reaches; repeat for more"
    parser.add_argument("--workspace", metavar="NAME", dest="reach", action="append", help=text)
    parser.add_argument("--write", action="store_true", help="let it write as well as read")
    text = "for an agent: it cannot speak or decide as a person"
    parser.add_argument("--agent", action="store_true", help=text)


def serve(args: Namespace) -> None:
    from tailrecall.base import client
    from tailrecall.service import process

    placed = args.port is not None or args.host is not None
    if args.background:
        if placed or args.idle is not None:
            raise InputError("--background takes no --port, --host or --idle")
        print(client.connect(args.store, _PATIENCE).url)
        return
    default_idle = 0 if placed else _IDLE_SECONDS
    idle = default_idle if args.idle is None else args.idle
    process.serve(args.store, args.host or "127.0.0.1", args.port or 0, idle)
    # Exit at once. Background threads can safely be cut off, but they must not keep running while
    # Python tears down the native libraries.
    sys.stdout.flush()
    os._exit(0)


def stop(args: Namespace) -> None:
    from tailrecall.service import process

    stopped = process.stop(args.store)
    show(args, {"stopped": stopped}, "Stopped." if stopped else "The service is not running.")


def ui(args: Namespace) -> None:
    import webbrowser

    from tailrecall.base import client

    service = client.connect(args.store, _PATIENCE)
    given = {"code": service.call("sign-in-code", {}, _PATIENCE)["code"]}
    url = f"{service.url}/ui/#{urlencode(given | {'workspace': workspace(args)})}"
    show(args, {"url": url}, f"{url}\nThe link works once, within two minutes.")
    if not args.no_browser:
        webbrowser.open(url)


def token(args: Namespace) -> None:
    if args.action != "list" and not args.name:
        raise InputError(f"token {args.action} needs a NAME")
    if args.action == "issue" and not args.reach:
        raise InputError("a token needs at least one --workspace")
    with open_memory(args) as memory:
        if args.action == "issue":
            issued = memory.tokens.issue(args.name, args.reach, writes=args.write, agent=args.agent)
            return show(args, {"token": issued}, issued)
        if args.action == "revoke":
            memory.tokens.revoke(args.name)
        grants = memory.tokens.all()
    lines = [
        f"{grant.name}  {'revoked' if grant.revoked else 'write' if grant.writes else 'read'}  "
        + ("agent  " if grant.agent else "")
        + ", ".join(grant.workspaces)
        for grant in grants
    ]
    return show(args, {"tokens": list(map(asdict, grants))}, "\n".join(lines))


COMMANDS = [
    Command(
        "ui",
        "Service",
        "open the web page",
        ui,
        lambda parser: parser.add_argument(
            "--no-browser", action="store_true", help="print the link"
        ),
        for_persons=True,
    ),
    Command("serve", "Service", "run the HTTP service", serve, _serve_arguments, False, json=False),
    Command("stop", "Service", "end the service", stop, workspace=False),
    Command(
        "token",
        "Service",
        "issue, revoke or list tokens",
        token,
        _token_arguments,
        False,
        for_persons=True,
    ),
]
