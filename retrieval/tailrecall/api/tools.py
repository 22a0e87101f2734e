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
from tailrecall_indexers.core import InputError

TOOLS: dict[str, type[Tool]] = {name: each.tool for name, each in OPERATIONS.items() if each.tool}


def writes(name: str) -> bool:
    return name in TOOLS and OPERATIONS[name].writes


def run(
    memory: Memory, name: str, arguments: dict[str, Any], session: str = "", actor: str = "agent"
) -> str:
    if name not in TOOLS:
        raise InputError(f"there is no tool {name!r:.40}")
    try:
        tool = TOOLS[name].model_validate(arguments)
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None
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
            "annotations": {"readOnlyHint": not writes(name)},
        }
        for name, tool in TOOLS.items()
    ]


def _schema(tool: type[Tool]) -> Json:
    """Without titles, defaults and unions with null, which cost tokens in every request."""
    schema, properties = tool.model_json_schema(), {}
    for name, field in schema["properties"].items():
        merged = field.get("anyOf", [{}])[0] | field
        kept = ("type", "items", "enum", "description")
        properties[name] = {key: merged[key] for key in kept if key in merged}
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": properties} | required


if __name__ == "__main__":
    print(json.dumps(described(), indent=2))
