"""Commands that ask."""

from argparse import ArgumentParser, Namespace
from typing import Any

from tailrecall.cli.command import Command, call, one_line, show, takes_ref, text_argument, warn
from tailrecall_indexers.core import InputError, NotFoundError, local_day, parse_end, parse_start

_FILTERS = {
    "session": ("ID", "only this session"),
    "role": ("ROLE", "only user, assistant or tool"),
    "tool": ("NAME", "only this tool's calls and results"),
    "since": ("TIME", "only from this ISO 8601 time on"),
    "until": ("TIME", "only up to this time"),
    "as_of": ("TIME", "answer as things stood at this time"),
}


def _query_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "words", metavar="QUERY", nargs="*", help="any text; - reads standard input"
    )
    for name, (metavar, text) in _FILTERS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
    parser.add_argument("--deep", action="store_true", help="also use a cross-encoder (slower)")
    parser.add_argument(
        "--explain", action="store_true", help="show each feature's part in a score"
    )


def _recall_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--budget", metavar="N", type=int, help="the most tokens (default: 900)")
    _query_arguments(parser)


def _search_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-k", metavar="N", type=int, default=10, help="how many hits (default: 10)")
    _query_arguments(parser)


def local_times(args: Namespace) -> dict[str, str]:
    """Return the time filters as full ISO 8601 times.

    A date alone means a day in this terminal's time zone, which may differ from the service's.
    """
    found = {}
    for name, parse in (("since", parse_start), ("until", parse_end), ("as_of", parse_end)):
        if given := vars(args).get(name):
            try:
                found[name] = parse(given).isoformat()
            except InputError:  # the operation says what is wrong with it
                found[name] = given
    return found


def _ask(args: Namespace, operation: str, **own: Any) -> Any:
    if not args.words:
        args.parser.error("a QUERY is required")
    query = text_argument(args.words)
    shared = {name: getattr(args, name) for name in [*_FILTERS, "deep", "explain"]}
    shared |= local_times(args)
    result = call(args, operation, query=query, **own, **shared)
    if result["notice"]:
        warn(result["notice"])
    for name, cause in result["left_out"].items():
        warn(f"the source {name} was left out: {cause}")
    return result


def recall(args: Namespace) -> None:
    result = _ask(args, "recall", budget=args.budget)
    lines = [result["text"]] if result["text"] else []
    if args.explain:
        lines += [f"{item['ref']}  {_parts(item)}" for item in result["items"]]
        lines += [f"{drop['ref']}  dropped: {drop['reason']}" for drop in result["dropped"]]
    show(args, result, "\n".join(lines))
    if not result["text"]:
        warn("nothing fits the budget" if result["dropped"] else why_nothing(args))


def search(args: Namespace) -> None:
    result = _ask(args, "search", k=args.k)
    lines = []
    for hit in result["hits"]:
        seen = f"  seen {hit['seen']}×" if hit["seen"] > 1 else ""
        lines.append(f"{hit['ref']}  {hit['score']:5.2f}  {source(hit)}  {hit['session']}{seen}")
        lines.append(f"    {one_line(hit['text'], 200)}")
        lines += [f"    {_parts(hit)}"] if args.explain else []
    show(args, result, "\n".join(lines))
    if not lines:
        warn(why_nothing(args))


def read(args: Namespace) -> None:
    try:
        result = call(args, "read", ref=args.ref)
    except NotFoundError:
        # Look in the other workspaces, so that a ref can be read from any folder as long as only
        # one workspace holds it.
        if args.workspace:
            raise
        holders = list(call(args, "workspaces", ref=args.ref)["workspaces"])
        if len(holders) != 1:
            raise
        args.workspace = holders[0]
        result = call(args, "read", ref=args.ref)
    show(args, result, result["text"])


def source(event: dict[str, Any]) -> str:
    who = event["speaker"] or event["role"]
    if event["tool"]:
        who = f"call {event['tool']}" if event["role"] == "assistant" else event["tool"]
    return f"{local_day(event['time'])}  {one_line(who, 40)}"


def why_nothing(args: Namespace) -> str:
    status = call(args, "status")
    if status["workspace"] in status["workspaces"]:
        if vars(args).get("session"):
            return "nothing matches in that session; `tailrecall ls` lists them"
        return "nothing matches"
    if not status["workspaces"]:
        return f"the store at {status['store']} is empty: run `tailrecall ingest`"
    others = ", ".join(list(status["workspaces"])[:8])
    return f"the workspace {status['workspace']} is empty; choose one with --workspace: {others}"


def _parts(hit: dict[str, Any]) -> str:
    parts = "  ".join(
        f"{name} {part:+.2f}" for name, part in hit["parts"].items() if abs(part) >= 0.005
    )
    return f"{hit['score']:.2f} = {parts}"


COMMANDS = [
    Command("recall", "Ask", "answer with one cited block", recall, _recall_arguments),
    Command("search", "Ask", "list the best events", search, _search_arguments),
    Command("read", "Ask", "print the whole original behind a ref", read, takes_ref),
]
