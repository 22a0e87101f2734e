"""Write the hosts' plugins from the same tables of hooks that `install` uses.

`make plugins` runs this. The script and the skill in `plugins/agents` are written by hand.
"""

import json
from pathlib import Path
from typing import Any

from tailrecall.base.version import VERSION
from tailrecall.hosts.editors import NAME
from tailrecall.hosts.known import claude_code, codex, gemini_cli

_AGENTS, _GEMINI = "plugins/agents", "plugins/gemini-cli"
_SHARED = "run.sh", f"skills/{NAME}/SKILL.md"
_ABOUT = {"name": NAME, "description": "Brings up what you would have had to say again"}


def files(root: Path) -> dict[str, str]:
    """Return the text of each generated file, keyed by its path in the repository."""
    manifest = _ABOUT | {"version": VERSION}
    plugin, extension = "${CLAUDE_PLUGIN_ROOT}", "${extensionPath}"
    documents: dict[str, Any] = {
        ".claude-plugin/marketplace.json": _ABOUT
        | {"owner": {"name": NAME}, "plugins": [_ABOUT | {"source": f"./{_AGENTS}"}]},
        f"{_AGENTS}/.claude-plugin/plugin.json": manifest
        | {"author": {"name": NAME}, "hooks": "./hooks/claude-code.json"}
        | _server(plugin, "claude-code"),
        f"{_AGENTS}/.codex-plugin/plugin.json": manifest
        | {"hooks": "./hooks/codex.json", "skills": "./skills"}
        | _codex_server(),
        f"{_AGENTS}/hooks/claude-code.json": _hooks(plugin, "claude-code", claude_code.HOOKS),
        f"{_AGENTS}/hooks/codex.json": _hooks(plugin, "codex", codex.HOOKS),
        f"{_GEMINI}/gemini-extension.json": manifest | _server(extension, "gemini-cli"),
        f"{_GEMINI}/hooks/hooks.json": _hooks(extension, "gemini-cli", gemini_cli.HOOKS),
    }
    copies = {f"{_GEMINI}/{name}": (root / _AGENTS / name).read_text("utf-8") for name in _SHARED}
    return {
        path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()
    } | copies


def _hooks(folder: str, host: str, matchers: dict[str, str]) -> dict[str, Any]:
    hooks = [{"type": "command", "command": f'sh "{folder}/run.sh" {host} hook'}]
    groups = {name: {"matcher": matcher} if matcher else {} for name, matcher in matchers.items()}
    return {"hooks": {name: [group | {"hooks": hooks}] for name, group in groups.items()}}


def _server(folder: str, host: str) -> dict[str, Any]:
    return {"mcpServers": {NAME: {"command": "sh", "args": [f"{folder}/run.sh", host, "mcp"]}}}


def _codex_server() -> dict[str, Any]:
    """Describe the MCP server for Codex, with the path of the plugin's folder spelled out.

    Codex tells a server where its plugin is only by making that the server's working folder.
    """
    folder = f"${{CODEX_HOME:-$HOME/.codex}}/plugins/cache/{NAME}/{NAME}/{VERSION}"
    server = {"command": "sh", "args": ["-c", f'exec sh "{folder}/run.sh" codex mcp']}
    passed_on = ["CODEX_HOME", "TAILRECALL_STORE", "XDG_DATA_HOME"]
    return {"mcpServers": {NAME: server | {"env_vars": passed_on}}}


if __name__ == "__main__":
    for name, text in files(Path.cwd()).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
