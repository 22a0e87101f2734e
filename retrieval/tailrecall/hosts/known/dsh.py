"""DeepSeek Harness: a plugin, whose requests `dsh_requests` answers."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from tailrecall.base.locations import store_folder
from tailrecall.hosts.editors import NAME
from tailrecall.hosts.host import Host, Setup, json_lines_under, path_from_env

# The host loads the plugin from this path, beside the tools' descriptions. Users' settings files
# name the path.
_PLUGIN = Path(__file__).parent.with_name("dsh_plugin.mjs")


def _plugin_row(text: str, setup: Setup | None) -> str:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    patches = yaml.load(text) or []
    was_empty = not patches
    ours = [
        (patch, row)
        for patch in patches
        for row in patch.get("insert", [])
        if row.get("id") == NAME
    ]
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
    return comments + written.getvalue() if was_empty else written.getvalue()


def _row(setup: Setup) -> dict[str, Any]:
    start, folder = setup.command("serve", "--background"), str(store_folder(setup.store))
    config = {"folder": folder, "start": start, "planFirst": setup.plan_first}
    return {"id": NAME, "name": str(_PLUGIN), "config": config}


HOST = Host(
    "dsh",
    program="dsh",
    find_home=lambda: path_from_env("DSH_HOME", Path.home() / ".dsh"),
    find_logs=lambda home: json_lines_under(home / "sessions"),
    settings_files=lambda home: {home / "cordis.patch.yml": _plugin_row},
    plans_first=True,
)
