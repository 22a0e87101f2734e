"""Each host's own settings files, with tailrecall in them or out of them."""

import io
import json
import os
import re
import shlex
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tailrecall.locations import Location, store_folder, store_url
from tailrecall.service.client import own_command
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.logs.discovery import host_home

NAME = "tailrecall"
_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "PostCompact", "SessionEnd")
_OUR_HOOK = re.compile(r"tailrecall(?:\.exe)?['\"]? hook ")


@dataclass(frozen=True)
class Setup:
    host: str
    store: Location
    plan_first: bool = False

    def command(self, *words: str) -> list[str]:
        location = store_url(self.store) or str(store_folder(self.store))
        return [*own_command(), *words, "--store", location]


@dataclass(frozen=True)
class Edit:
    """An empty text stands for no file."""

    path: Path
    before: str
    after: str


def edits(host: str, setup: Setup | None) -> list[Edit]:
    """What would have to change for tailrecall to be installed so, or with None, to be gone."""
    found = []
    for path, change in _files(host).items():
        try:
            before = path.read_text(encoding="utf-8-sig") if path.exists() else ""
            after = change(before, setup)
        except (ValueError, YAMLError) as error:
            raise InputError(f"{path} cannot be read, so nothing was changed: {error}") from None
        except (TypeError, AttributeError):
            raise InputError(f"{path} is not laid out as {host} expects") from None
        if after != before:
            found.append(Edit(path, before, after))
    return found


def _files(host: str) -> dict[Path, Callable[[str, Setup | None], str]]:
    home = host_home(host)
    if host == "dsh":
        return {home / "cordis.patch.yml": _plugin_row}
    if host == "codex":
        return {home / "hooks.json": _hooks, home / "config.toml": _toml_server}
    state = (home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    return {home / "settings.json": _hooks, state: _json_server}


def _hooks(text: str, setup: Setup | None) -> str:
    def change(hooks: dict[str, Any]) -> None:
        for event in dict.fromkeys([*hooks, *_EVENTS]):
            groups = hooks.get(event, [])
            wanted = _hook_group(setup) if setup and event in _EVENTS else None
            # One that is right stays where it is: Codex asks again about any that moves.
            kept = [g if g == wanted else _without_ours(g) for g in groups]
            kept = [g for g in kept if g] + ([wanted] if wanted and wanted not in groups else [])
            if kept:
                hooks[event] = kept
            elif groups:
                del hooks[event]

    return _json_section(text, "hooks", change)


def _hook_group(setup: Setup) -> dict[str, Any]:
    words = setup.command("hook", setup.host)
    line = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    return {"hooks": [{"type": "command", "command": line}]}


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    hooks = group.get("hooks", [])
    others = [hook for hook in hooks if not _OUR_HOOK.search(hook.get("command", ""))]
    return group if others == hooks else group | {"hooks": others} if others else None


def _server(setup: Setup) -> dict[str, Any]:
    program, *arguments = setup.command("mcp")
    return {"command": program, "args": arguments}


def _json_server(text: str, setup: Setup | None) -> str:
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


def _toml_server(text: str, setup: Setup | None) -> str:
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


def _plugin_row(text: str, setup: Setup | None) -> str:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    patches = yaml.load(text) or []
    was_empty = not patches
    ours = [(p, row) for p in patches for row in p.get("insert", []) if row.get("id") == NAME]
    wanted = [_row(setup)] if setup else []
    if [row for _, row in ours] == wanted:
        return text
    for patch, row in ours:
        patch["insert"].remove(row)
        if patch == {"insert": []}:
            patches.remove(patch)
    patches.extend({"insert": [row]} for row in wanted)
    # An empty list has nowhere to keep its comments.
    comments = "".join(f"{line}\n" for line in text.splitlines() if line.startswith("#"))
    if not patches:
        return comments and f"{comments}[]\n"
    yaml.dump(patches, written := io.StringIO())
    return comments * was_empty + written.getvalue()


def _row(setup: Setup) -> dict[str, Any]:
    start, folder = setup.command("serve", "--background"), str(store_folder(setup.store))
    config = {"folder": folder, "start": start, "planFirst": setup.plan_first}
    return {"id": NAME, "name": str(Path(__file__).with_name("dsh_plugin.mjs")), "config": config}
