"""Put hooks and the MCP server into hosts' settings files, or take them out."""

import json
import os
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from tailrecall.hosts import json_text
from tailrecall.hosts.host import Editor, Setup

NAME = "tailrecall"
# Claude Code's hooks, which other hosts have taken up. An empty matcher means every occasion.
SESSION_HOOKS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "Stop": "",
    "PreCompact": "",
    "PostCompact": "",
    "SessionEnd": "",
    "SubagentStart": "",
}
_IS_WINDOWS = os.name == "nt"
_OUR_HOOK = re.compile(r"tailrecall(?:\.exe)?['\"]? hook ")
_PLUGINS = Path(__file__).with_name("plugins")
_OUR_PLUGIN = "// Written by `tailrecall install`, and removed by `tailrecall uninstall`.\n"

Form = Callable[[list[str]], dict[str, Any]]  # how a host wants to be told a command


def as_program(words: list[str]) -> dict[str, Any]:
    """Give the command as a program and arguments. No shell runs it, so nothing is quoted."""
    return {"command": words[0], "args": words[1:]}


def as_line(words: list[str]) -> dict[str, Any]:
    """Give the command as a line for a POSIX shell, or on Windows for PowerShell."""
    if not _IS_WINDOWS:
        return {"command": shlex.join(words)}
    quoted = (w if re.fullmatch(r"[a-zA-Z-]+", w) else _for_powershell(w) for w in words)
    return {"command": f"& {' '.join(quoted)}"}  # without `&`, a quoted path is only a string


def as_line_that_cannot_fail(words: list[str]) -> dict[str, Any]:
    """Give the command as a line that always exits with 0.

    Some hosts refuse the user's prompt if the shell cannot find the hook's program.
    """
    return {"command": f"{as_line(words)['command']}; exit 0"}


def as_line_naming_its_shell(words: list[str]) -> dict[str, Any]:
    """Give the command as a line, and on Windows name PowerShell as its shell.

    Otherwise, some hosts choose the shell according to the terminal that they run in.
    """
    return as_line(words) | ({"shell": "powershell"} if _IS_WINDOWS else {})


def _for_powershell(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def together(*editors: Editor) -> Editor:
    def edit(text: str, setup: Setup | None) -> str:
        for editor in editors:
            text = editor(text, setup)
        return text

    return edit


def json_hooks(matchers: Mapping[str, str], form: Form) -> Editor:
    def group(setup: Setup, matcher: str) -> dict[str, Any]:
        hook = {"type": "command"} | form(setup.command("hook", setup.host))
        return ({"matcher": matcher} if matcher else {}) | {"hooks": [hook]}

    def change(hooks: dict[str, Any], setup: Setup | None) -> None:
        for event in dict.fromkeys([*hooks, *matchers]):
            groups = hooks.get(event, [])
            if event not in matchers and not has_our_hook(groups):
                continue  # some hosts keep other settings among their hooks
            wanted = group(setup, matchers[event]) if setup and event in matchers else None
            # A correct hook keeps its position, because Codex asks the user again to trust any hook
            # that moves.
            kept = [g if g == wanted else _without_ours(g) for g in groups]
            kept = [g for g in kept if g] + ([wanted] if wanted and wanted not in groups else [])
            if kept:
                hooks[event] = kept
            elif groups:
                del hooks[event]

    return _json_section("hooks", change)


def has_our_hook(settings: Any) -> bool:
    return bool(_OUR_HOOK.search(_words(settings)))


def _words(value: Any) -> str:
    """Join all the nested values, so that a command reads the same as a line and as a list."""
    value = list(value.values()) if isinstance(value, dict) else value
    return " ".join(map(_words, value)) if isinstance(value, list) else str(value)


def _without_ours(group: dict[str, Any]) -> dict[str, Any] | None:
    hooks = group.get("hooks", [])
    others = [hook for hook in hooks if not has_our_hook(hook)]
    if others == hooks:
        return group
    return group | {"hooks": others} if others else None


def plugin(name: str) -> Editor:
    """Return an editor for a plugin file that tailrecall writes in full.

    The file imports nothing from the package, so it still loads after the package is removed.
    """

    def edit(text: str, setup: Setup | None) -> str:
        if text and not text.startswith(_OUR_PLUGIN):
            if setup:
                raise ValueError("it is not a file that tailrecall wrote")
            return text
        if not setup:
            return ""
        commands = {"hook": setup.command("hook", setup.host), "mcp": setup.command("mcp")}
        sources = (_PLUGINS.joinpath(source).read_text("utf-8") for source in ("hook.mjs", name))
        config = f"const COMMANDS = {json.dumps(commands, ensure_ascii=False)};\n"
        return "\n".join([_OUR_PLUGIN + config, *sources])

    return edit


def _server(setup: Setup) -> dict[str, Any]:
    return as_program(setup.command("mcp"))


def _json_section(name: str, change: Callable[[dict[str, Any], Setup | None], None]) -> Editor:
    def edit(text: str, setup: Setup | None) -> str:
        before, document = json_text.loads(text), json_text.loads(text)
        change(section := document.get(name) or {}, setup)
        if section == (before.get(name) or {}):
            return text
        document = {key: v for key, v in (document | {name: section}).items() if v or key != name}
        written = json_text.rewritten(text, document)
        return "" if written == "{}\n" else written

    return edit


def json_server(**more: Any) -> Editor:
    """Return an editor for `mcpServers`. `more` has the fields a host needs beside the command.

    The values that the user has given to those fields are kept.
    """

    def change(servers: dict[str, Any], setup: Setup | None) -> None:
        if setup:
            servers[NAME] = more | servers.get(NAME, {}) | _server(setup)
        else:
            servers.pop(NAME, None)

    return _json_section("mcpServers", change)


def toml_server(text: str, setup: Setup | None) -> str:
    others, current = _split_server(text)
    wanted = setup and (current or {}) | _server(setup)
    if current == wanted:
        return text
    # Try an ordinary table, and then an inline one. After a dotted key, an ordinary table's header
    # would capture the keys below it.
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
    """Parse the TOML, and return the user's other settings and tailrecall's server entry."""
    document: dict[str, Any] = {"mcp_servers": {}} | tomlkit.parse(text).unwrap()
    return document, document["mcp_servers"].pop(NAME, None)
