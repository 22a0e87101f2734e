"""The calls and results of OpenAI's Responses API, as in Codex's rollouts and in message lists."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tailrecall_indexers.logs.reader import DERIVED, Item, Json, Reader, Unknown, text_of

CALLS = ("function_call", "custom_tool_call", "local_shell_call", "shell_call", "apply_patch_call")
OUTPUTS = tuple(f"{kind}_output" for kind in CALLS)

_LEFT_OUT = re.compile(
    r"reasoning|ghost_snapshot|additional_tools|configuration_update|item_reference|mcp_list_tools"
    r"|(?:context_)?compaction(?:_trigger|_summary)?|mcp_approval_\w+|tool_search_\w+"
    r"|(?:image_generation|computer|file_search|code_interpreter)_call(?:_output)?"
)
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)
# When Codex did not run a call, the result has no exit code and begins with one of these.
_NOT_RUN = re.compile(
    r"apply_patch verification failed|patch rejected|(?:exec command )?rejected by user"
    r"|aborted(?: by user|$)|failed to parse function arguments|unsupported (?:custom tool )?call"
    r"|execution error:|failed in sandbox|(?:exec_command|write_stdin) failed"
)


def is_item(record: Json) -> bool:
    kind = str(record.get("type"))
    is_archived = kind in (*CALLS, *OUTPUTS, "web_search_call", "mcp_call")
    return is_archived or bool(_LEFT_OUT.fullmatch(kind))


def read_item(reader: Reader, id: str, item: Json) -> Iterator[Item]:
    """Yield the events of an item that is not a message."""
    kind = item["type"]
    if kind in CALLS:
        candidates = map(item.get, ("arguments", "input", "action", "operation"))
        given = next(filter(None, candidates), None)
        tool = item.get("name", "apply_patch" if kind == "apply_patch_call" else "shell")
        server = "tailrecall__" if "tailrecall" in str(item.get("namespace")) else ""
        yield from reader.call(id, item.get("call_id", id), server + tool, given)
    elif kind in OUTPUTS:
        text, failed = output_of(item.get("output"))
        yield from reader.result(id, item.get("call_id") or item["id"], text, failed)
    elif kind == "web_search_call":
        yield from reader.call(id, id, "web_search", item.get("action"))
    elif kind == "mcp_call":
        tool, error = f"mcp__{item.get('server_label')}__{item['name']}", item.get("error")
        yield from reader.call(id, id, tool, item.get("arguments"))
        text = text_of(error or item.get("output"))
        yield from reader.result(f"{id}{DERIVED}result", id, text, bool(error))
    elif not _LEFT_OUT.fullmatch(kind):
        yield Unknown(f"{reader.format} item {kind:.60}")


def output_of(output: Any) -> tuple[str, bool]:
    """Return the text of a call's output, and whether the call failed."""
    if isinstance(output, list) and output and all(map(_is_shell_output, output)):
        streams = (block.get(name) for block in output for name in ("stdout", "stderr"))
        codes = (block.get("outcome", {}).get("exit_code") for block in output)
        return "\n".join(filter(None, streams)), any(codes)
    text = text_of(output.get("content", output) if isinstance(output, dict) else output)
    if text.startswith('{"output":'):
        try:
            wrapped = json.loads(text)
            return text_of(wrapped["output"]), bool(wrapped["metadata"]["exit_code"])
        except (ValueError, KeyError, TypeError):  # a tool's own JSON, not Codex's wrapper
            pass
    code = _EXIT_CODE.search(text, 0, 200)
    return text, code[1] != "0" if code else bool(_NOT_RUN.match(text))


def _is_shell_output(block: object) -> bool:
    return isinstance(block, dict) and "stdout" in block
