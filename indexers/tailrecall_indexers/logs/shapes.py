"""Put Gemini's and Bedrock's messages into the form of Anthropic's, which `blocks` reads."""

import json
from typing import Any

from tailrecall_indexers.logs.reader import Json

_MEDIA = {
    *("inlineData", "inline_data", "fileData", "file_data"),
    *("thoughtSignature", "thought_signature"),
    *("image", "video", "audio", "document", "cachePoint", "reasoningContent"),
}


def in_anthropics_form(message: Json) -> Json:
    if "parts" in message and not message.get("content"):
        role = "assistant" if message.get("role") in ("model", "assistant") else "user"
        parts = message["parts"] if isinstance(message["parts"], list) else [message["parts"]]
        role = "system" if message.get("role") == "system" else role
        return {"role": role, "content": list(map(_block, parts))}
    if isinstance(message.get("content"), list):
        return message | {"content": list(map(_block, message["content"]))}
    return message


def text_message(like: list[Json], text: str) -> Json:
    """Return a user's message with this text, in the same format as the messages in `like`."""
    if any("parts" in message for message in like):
        return {"role": "user", "parts": [{"text": text}]}
    lists = (message["content"] for message in like if isinstance(message.get("content"), list))
    is_bedrocks = any(isinstance(b, dict) and "type" not in b for some in lists for b in some)
    return {"role": "user", "content": [{"text": text}] if is_bedrocks else text}


def _block(part: Any) -> Any:
    """Convert a part to an Anthropic block. Gemini and Bedrock give a part's type by its key."""
    match part:
        case {"type": _} | str():
            return part
        case {"thought": True}:
            return {"type": "thinking"}
        case {"text": text} | {"guardContent": {"text": {"text": text}}}:
            return {"type": "text", "text": text}
        case {"citationsContent": {"content": cited}}:
            return {"type": "text", "text": "".join(piece.get("text", "") for piece in cited)}
        case {"json": value}:
            return {"type": "text", "text": json.dumps(value, ensure_ascii=False)}
        case {"functionCall": call} | {"function_call": call} | {"toolUse": call}:
            given = call.get("args", call.get("input"))
            return {"type": "tool_use", "id": _id(call), "name": call["name"], "input": given}
        case {"functionResponse": result} | {"function_response": result} | {"toolResult": result}:
            return {"type": "tool_result", "tool_use_id": _id(result)} | _outcome(result)
    return {"type": "image" if _MEDIA & part.keys() else ", ".join(part) or "text", "text": ""}


def _id(operation: Json) -> str:
    return str(operation.get("toolUseId") or operation.get("id") or operation["name"])


def _outcome(result: Json) -> Json:
    if "response" not in result:
        content = list(map(_block, result.get("content") or ()))
        return {"content": content, "is_error": result.get("status") == "error"}
    response = result["response"] or {}
    said = next(iter(response.values())) if len(response) == 1 else response
    text = said if isinstance(said, str) else json.dumps(response, ensure_ascii=False)
    return {"content": text, "is_error": bool(response.get("error"))}
