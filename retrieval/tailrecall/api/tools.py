"""The operations that a model can call as tools, over MCP or through a host's plugin.

`python -m tailrecall.api.tools` prints their descriptions, which hosts read from hosts/tools.json.
"""

import json
from typing import Any

from pydantic import ValidationError

from tailrecall.api.operation import Json, Tool
from tailrecall.api.table import OPERATIONS
from tailrecall.base.checks import explain
from tailrecall.memory import Memory
from tailrecall.state.note import AGENT
from tailrecall_indexers.core import InputError

TOOLS: dict[str, type[Tool]] = {
    operation.tool.__name__.lower(): operation.tool
    for operation in OPERATIONS.values()
    if operation.tool
}


def writes(name: str) -> bool:
    return any(
        operation.writes and operation.tool is TOOLS[name]
        for operation in OPERATIONS.values()
        if name in TOOLS
    )


def run(
    memory: Memory, name: str, arguments: dict[str, Any], session: str = "", actor: str = AGENT
) -> str:
    if name not in TOOLS:
        raise InputError(f"there is no tool {name!r:.40}")
    try:
        tool = TOOLS[name].model_validate(arguments)
    except ValidationError as error:
        known = ", ".join(TOOLS[name].model_fields)
        raise InputError(f"{explain(error.errors())}. {name} takes: {known}") from None
    text = tool.run(memory := memory.using(actor=actor, agent_in=session))
    if session and not writes(name):
        memory.read_back(session, text)
    return text


def described() -> list[Json]:
    return [
        {
            "name": name,
            "description": " ".join((tool.__doc__ or "").split()),
            "inputSchema": _schema(tool),
            "annotations": {
                "title": f"tailrecall {name}",
                "readOnlyHint": not writes(name),
                # Without these two, Codex asks the person before each call of a tool that writes.
                "destructiveHint": False,
                "openWorldHint": False,
                "idempotentHint": not writes(name),
            },
        }
        for name, tool in TOOLS.items()
    ]


def _schema(tool: type[Tool]) -> Json:
    """Return the tool's JSON schema without titles, defaults and unions with null.

    They are left out because they would cost tokens in every request.
    """
    schema, properties = tool.model_json_schema(), {}
    for name, field in schema["properties"].items():
        merged = field.get("anyOf", [{}])[0] | field
        kept = ("type", "items", "enum", "description")
        properties[name] = {key: merged[key] for key in kept if key in merged}
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": properties, "additionalProperties": False} | required


if __name__ == "__main__":
    print(json.dumps(described(), indent=2))
