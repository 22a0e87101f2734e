"""Ask the user's own OpenAI-compatible endpoints for JSON."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel

from tailrecall.base.settings import Endpoint
from tailrecall_indexers.core import TailrecallError

if TYPE_CHECKING:
    import httpx

Answer = TypeVar("Answer", bound=BaseModel)

_BUSY = (429, 503)
_ATTEMPTS = 3
_SENTENCE_CHARS = 300
_not_before: dict[tuple[str, str], float] = {}  # by URL and model, for the whole process


def ask(
    endpoints: Sequence[Endpoint],
    instructions: str,
    material: Mapping[str, Any],
    shape: type[Answer],
) -> tuple[Answer, str]:
    """The first proper answer, and the model that gave it. `material` is sent as data.

    Its `events` have refs, which are all that the answer may give as `citations`.
    """
    import httpx

    messages = [
        {"role": "system", "content": instructions},
        {"role": "user", "content": json.dumps(material, ensure_ascii=False)},
    ]
    schema, failures = _schema(shape, [event["ref"] for event in material["events"]]), []
    for endpoint in endpoints:
        try:
            content = _completion(endpoint, messages, schema)
            answer = shape.model_validate_json(
                content[content.index("{") : content.rindex("}") + 1]
            )
            return answer, endpoint.model
        except httpx.HTTPStatusError as error:
            failures.append(f"{endpoint.model}: HTTP {error.response.status_code}")
        except TailrecallError as error:
            failures.append(f"{endpoint.model}: {error}")
        except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            failures.append(f"{endpoint.model}: {type(error).__name__}")
    raise TailrecallError("; ".join(failures))


def _schema(shape: type[BaseModel], refs: list[str]) -> dict[str, Any]:
    """With bounds, since a small model can otherwise go on without end."""
    schema = shape.model_json_schema()
    for part in schema["$defs"].values():
        part["properties"]["text"] |= {"minLength": 1, "maxLength": _SENTENCE_CHARS}
        part["properties"]["citations"] |= {"items": {"enum": refs}, "minItems": 1, "maxItems": 8}
    return {"name": shape.__name__.strip("_"), "schema": schema}


def _completion(endpoint: Endpoint, messages: list[Any], schema: dict[str, Any]) -> str:
    """A schema keeps a small model to the shape. Some servers refuse one, and take plain JSON."""
    body = {"model": endpoint.model, "messages": messages}
    reply = _post(
        endpoint, body | {"response_format": {"type": "json_schema", "json_schema": schema}}
    )
    if reply.status_code in (400, 422):
        reply = _post(endpoint, body | {"response_format": {"type": "json_object"}})
    content: str = reply.raise_for_status().json()["choices"][0]["message"]["content"]
    return content


def _post(endpoint: Endpoint, body: dict[str, Any]) -> "httpx.Response":
    """Waits as long as Retry-After says, if that is within the timeout, and never asks sooner."""
    import httpx

    key, name = os.environ.get(endpoint.key_variable, "").strip(), (endpoint.url, endpoint.model)
    for _ in range(_ATTEMPTS):
        if (wait := _not_before.get(name, 0) - time.time()) > endpoint.timeout:
            raise TailrecallError(f"it asks to be left alone for {wait:.0f} more seconds")
        time.sleep(max(wait, 0))
        reply = httpx.post(
            f"{endpoint.url.rstrip('/')}/chat/completions",
            json=body,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=endpoint.timeout,
        )
        if reply.status_code not in _BUSY or not (after := reply.headers.get("retry-after")):
            break
        is_seconds = after.replace(".", "", 1).isdecimal()
        until = (
            time.time() + float(after) if is_seconds else parsedate_to_datetime(after).timestamp()
        )
        _not_before[name] = until
    return reply
