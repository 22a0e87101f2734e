"""Describe the public surface of the installed tailrecall, as JSON that releases are compared by.

This module runs against every release, so it uses only what the first one offered.
"""

import dataclasses
import inspect
import json
import subprocess
import sys

import anyio
import httpx
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

import tailrecall
from tailrecall import Event, Memory
from tailrecall.cli.main import build_parser

TAILRECALL = [sys.executable, "-m", "tailrecall"]
# Their keys are the user's own names and refs, not part of the surface.
FREE_KEYS = ("workspaces", "samples", "errors", "left_out", "sessions", "card", "parts")


def describe(store, run):
    """`run` takes a command line and returns what it printed. The store is changed."""
    return {
        "python": python(store),
        "commands": commands(),
        "replies": replies(run),
        "settings": settings(store),
        "routes": routes(store),
        "tools": tools(store),
    }


def python(store):
    found = {name: _described(getattr(tailrecall, name)) for name in tailrecall.__all__}
    with Memory.open(store, "surface") as memory:
        memory.add([Event("s", "1", "user", "The kiln cools overnight.")])
        note = memory.remember("Fire the kiln on Fridays.")
        memory.tokens.issue("surface", ["surface"])
        returned = {
            "notes": memory.notes,
            "tokens": memory.tokens,
            "grant": memory.tokens.all()[0],
            "settings": memory.settings,
            "note": note,
            "inbox": memory.notes.inbox(),
            "ingest": memory.ingest([]),
            "search": memory.search("kiln"),
            "cool": memory.cool("s"),
            "cooling": memory.cooling("s"),
            "cost": memory.cooling("s").cost,
            "forget": memory.forget(session="s"),
            "audit": memory.audit()[0],
            "export": memory.export(store.parent / "surface.jsonl"),
            "sessions": memory.sessions()[0],
            "grep": next(memory.grep("kiln")),
            "status": memory.status(),
        }
    return found | {f"returned {name}": _members(each) for name, each in returned.items()}


def _described(value):
    if not inspect.isclass(value):
        return _signature(value)
    if issubclass(value, Exception):
        return {base.__name__: True for base in value.__mro__}
    made = {"()": _signature(value)} if dataclasses.is_dataclass(value) else {}
    return _members(value) | made


def _members(value):
    kind = value if inspect.isclass(value) else type(value)
    found = {"length": len(value)} if isinstance(value, tuple) else {}
    for name in dir(value):
        if not name.startswith(("_", "model_")):
            method = getattr(kind, name, None)
            own = inspect.isroutine(method) and "tailrecall" in getattr(method, "__module__", "")
            found[name] = _signature(method) if own else True
    return found


def _signature(function):
    found = {}
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        variable = each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        found[each.name] = {"required": each.default is each.empty and not variable}
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            found[each.name]["position"] = position
        if each.default is not each.empty:
            found[each.name]["default"] = repr(each.default)
    return found


def commands():
    (choices,) = (a.choices for a in build_parser()._actions if isinstance(a.choices, dict))
    return {
        name: {
            flag: {"required": action.required, "takes a value": action.nargs != 0}
            | {"choices": dict.fromkeys(action.choices or (), True)}
            for action in parser._actions
            for flag in action.option_strings or [action.metavar or action.dest]
        }
        for name, parser in choices.items()
    }


def replies(run):
    """Each command's `--json` reply on the frozen store, with its values left out."""
    found = {}

    def reply(name, *words, workspace=("--workspace", "shop")):
        result = json.loads(run(*name.split(), *words, *workspace, "--json"))
        found[name] = _keys(result)
        return result

    ref = reply("search --explain", "staging port")["hits"][0]["ref"]
    reply("recall --explain", "staging port", "--budget", "90")
    reply("read", ref)
    reply("ls --sessions")
    reply("ls staging")
    reply("ls", workspace=())
    reply("grep", "8417")
    note = reply("remember", "Staging is on 8417.", "--cite", ref)["ref"]
    for name in ("history", "expand", "close", "rollback", "forget"):
        reply(name, note)
    for name in ("notes", "inbox", "audit", "status", "reindex", "embed"):
        reply(name)
    reply("isolate", "staging")
    reply("ingest", "half-read.jsonl")
    reply("export", "again.jsonl")
    reply("import", "again.jsonl")
    reply("token issue", "another")
    for name in ("token list", "install codex", "doctor", "uninstall codex", "stop"):
        reply(name, workspace=())
    reply("eval", "examples", "--budgets", "900", workspace=())
    reply("replay", "examples", "--budgets", "900", workspace=())
    reply("tune", "examples", "--budgets", "900", workspace=())
    return found


def _keys(value, name=""):
    if isinstance(value, list):
        merged = {}
        for each in map(_keys, value):
            merged = _merged(merged, each)
        return merged
    if not isinstance(value, dict) or name in FREE_KEYS:
        return {}
    return {key: _keys(each, key) for key, each in value.items()}


def _merged(one, other):
    return {key: _merged(one.get(key, {}), other.get(key, {})) for key in one | other}


def settings(store):
    with Memory.open(store) as memory:
        schema = memory.settings.model_json_schema()
    sections = {"Settings": schema, **schema["$defs"]}
    return {name: _fields(each) for name, each in sections.items()}


def routes(store):
    command = [*TAILRECALL, "serve", "--background", "--store", store]
    url = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    document = httpx.get(f"{url}/openapi.json", trust_env=False, timeout=60).json()
    found = {}
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            body = route.get("requestBody", {}).get("content", {}).get("application/json")
            name = body and body["schema"]["$ref"].rpartition("/")[2]
            found[f"{method} {path}"] = _fields(document["components"]["schemas"].get(name, {}))
    return found


def tools(store):
    async def listed():
        program, *words = [*TAILRECALL, "mcp", "--store", str(store)]
        parameters = StdioServerParameters(command=program, args=words)
        async with (
            stdio_client(parameters, errlog=subprocess.DEVNULL) as streams,
            ClientSession(*streams) as session,
        ):
            await session.initialize()
            return (await session.list_tools()).tools

    return {tool.name: _fields(tool.input_schema) for tool in anyio.run(listed)}


def _fields(schema):
    return {
        name: {
            "required": name in schema.get("required", ()),
            "types": {kind.get("type", "object"): True for kind in each.get("anyOf", [each])},
            "choices": dict.fromkeys(each.get("enum", ()), True),
        }
        for name, each in schema.get("properties", {}).items()
    }


def breaks(old, new, place=""):
    """What a program written against `old` would miss in `new`."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        relaxed = place.endswith("/required") and not new
        return [] if old == new or relaxed else [f"{place} was {old!r}, and is {new!r}"]
    found = [f"{place}/{key} is gone" for key in old if key not in new]
    for key, value in new.items():
        if key in old:
            found += breaks(old[key], value, f"{place}/{key}")
        elif old and isinstance(value, dict) and value.get("required") is True:
            found += [f"{place}/{key} is new, and required"] * _are_arguments(old)
    return found


def _are_arguments(described):
    return all(isinstance(each, dict) and "required" in each for each in described.values())
