"""Put hooks and the MCP server into hosts' settings files, or take them out."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import tomlkit

from tailrecall.hosts.host import Setup

NAME = "tailrecall"
_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "PostCompact", "SessionEnd"),
    "SubagentStart",
)
_OUR_HOOK = re.compile(r"tailrecall(?:\.exe)?['\"]? hook ")


def json_hooks(text: str, setup: Setup | None, tool_hooks: Mapping[str, str]) -> str:
    matchers = dict.fromkeys(_EVENTS, "") | dict(tool_hooks)

    def change(hooks: dict[str, Any]) -> None:
        for event in dict.fromkeys([*hooks, *matchers]):
            groups = hooks.get(event, [])
            wanted = _hook_group(setup, matchers[event]) if setup and event in matchers else None
            # One that is right stays where it is: Codex asks again about any that moves.
            kept = [g if g == wanted else _without_ours(g) for g in groups]
            kept = [g for g in kept if g] + ([wanted] if wanted and wanted not in groups else [])
            if kept:
                hooks[event] = kept
            elif groups:
                del hooks[event]

    return _json_section(text, "hooks", change)


def _hook_group(setup: Setup, matcher: str) -> dict[str, Any]:
    words = setup.command("hook", setup.host)
    line = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    return ({"matcher": matcher} if matcher else {}) | {
        "hooks": [{"type": "command", "command": line}]
    }


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    hooks = group.get("hooks", [])
    others = [hook for hook in hooks if not _OUR_HOOK.search(hook.get("command", ""))]
    return group if others == hooks else group | {"hooks": others} if others else None


def _server(setup: Setup) -> dict[str, Any]:
    program, *arguments = setup.command("mcp")
    return {"command": program, "args": arguments}


def json_server(text: str, setup: Setup | None) -> str:
    def change(servers: dict[str, Any]) -> None:
        if setup:
            servers[NAME] = servers.get(NAME, {}) | _server(setup)
        else:
            servers.pop(NAME, None)

    return _json_section(text, "mcpServers", change)


def _json_section(text: str, name: str, change: Callable[[dict[str, Any]], None]) -> str:
    before, document = (json.loads(text.strip() or "{}") for _ in range(2))
    change(section := document.get(name) or {})
    if section == (before.get(name) or {}):
        return text
    document = {key: v for key, v in (document | {name: section}).items() if v or key != name}
    written = json.dumps(document, indent=2, ensure_ascii=False) + "\n" if document else ""
    return written.encode(errors="backslashreplace").decode()  # half an emoji stays an escape


def toml_server(text: str, setup: Setup | None) -> str:
    others, current = _split_server(text)
    wanted = setup and (current or {}) | _server(setup)
    if current == wanted:
        return text
    # After a dotted key, a table's header would swallow the keys below it.
    for table in (tomlkit.table(), tomlkit.inline_table()):
        document: Any = tomlkit.parse(text)
        with suppress(ValueError):
            if wanted:
                table.update(wanted)
                document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))[NAME] = table
            else:
                del document["mcp_servers"][NAME]
            if _split_server(written := tomlkit.dumps(document).strip("\n")) == (others, wanted):
                return written and written + "\n"
    raise ValueError("editing its mcp_servers would change other settings")


def _split_server(text: str) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The user's settings, and ours."""
    document: dict[str, Any] = {"mcp_servers": {}} | tomlkit.parse(text).unwrap()
    return document, document["mcp_servers"].pop(NAME, None)
