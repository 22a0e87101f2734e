"""Codex's code mode: the model writes JavaScript, and the host logs each operation that it runs.

Those operations are archived. The script itself is archived only if it appears to run none. Its
output repeats theirs, so it is archived only if the script failed, ran no operation, or was itself
archived.
"""

import re
from collections.abc import Iterator

from tailrecall_indexers.logs.reader import DERIVED, Item, Json, Reader, text_of

_RUNS_OPERATIONS = re.compile(r"\btools\.(?:exec_command|shell\w*|apply_patch|mcp__\w+)\(")
_SCRIPT_TOOL = "script"
_VERBS = {"add": "Add", "delete": "Delete"}


def script(reader: Reader, id: str, call: Json) -> Iterator[Item]:
    reader.state.extra["script"] = {"id": id, "call": call["call_id"], "operations": 0}
    if not _RUNS_OPERATIONS.search(call["input"]):
        yield from reader.call(id, call["call_id"], _SCRIPT_TOOL, {"code": [call["input"]]})


def is_scripts(reader: Reader, output: Json) -> bool:
    return bool(output.get("call_id") == reader.state.extra.get("script", {}).get("call", False))


def script_output(reader: Reader, id: str, output: Json) -> Iterator[Item]:
    text, running = text_of(output["output"]), reader.state.extra["script"]
    failed, running["call"] = text.startswith("Script failed"), None
    if failed or not running["operations"] or output["call_id"] in reader.state.calls:
        yield from reader.result(id, output["call_id"], text, failed, _SCRIPT_TOOL)


def operation(reader: Reader, id: str, item: Json) -> Iterator[Item]:
    """Yield a call and its result for a command, patch or MCP call that a script carried out.

    Codex logs the model's direct calls in this form too. Those are skipped, because they are
    archived from their own records.
    """
    running, own = reader.state.extra.get("script", {}), str(item.get("id"))
    in_script = own.startswith("exec-") or (running.get("call") and own not in reader.state.calls)
    if not in_script or item.get("source") == "user_shell" or not (parts := _parts(item)):
        return
    running["operations"] = running.get("operations", 0) + 1
    id = f"{running.get('id', id).partition(DERIVED)[0]}{DERIVED}{id.rpartition(DERIVED)[2]}"
    tool, arguments, text = parts
    code, result = item.get("exit_code"), item.get("result") or {}
    failed = bool(code or item.get("status") in ("failed", "declined") or result.get("isError"))
    yield from reader.call(id, id, tool, arguments)
    yield from reader.result(f"{id}/result", id, text, failed, exit_code=code)


def _parts(item: Json) -> tuple[str, object, str] | None:
    """Return the item's tool, arguments and output, or None if the item is not an operation."""
    if item["type"] == "CommandExecution":
        words = item["command"]
        in_shell = isinstance(words, list) and words[1:2] in (["-lc"], ["-c"], ["-Command"])
        output = item.get("aggregated_output") or ""
        return "exec_command", {"cmd": words[2:] if in_shell else words}, output
    if item["type"] == "FileChange":
        patch = "".join(_patch(path, change) for path, change in item["changes"].items())
        arguments = {"description": list(item["changes"]), "input": f"*** Begin Patch\n{patch}"}
        return "apply_patch", arguments, (item.get("stdout") or "") + (item.get("stderr") or "")
    if item["type"] == "McpToolCall":
        said = (item.get("result") or {}).get("content") or (item.get("error") or {}).get("message")
        return f"mcp__{item['server']}__{item['tool']}", item.get("arguments"), text_of(said)
    return None


def _patch(path: str, change: Json) -> str:
    body = change.get("unified_diff") or change.get("content") or ""
    moved = f"*** Move to: {change['move_path']}\n" if change.get("move_path") else ""
    return f"*** {_VERBS.get(change['type'], 'Update')} File: {path}\n{moved}{body.rstrip()}\n"
