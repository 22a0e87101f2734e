"""Ask the user's own OpenAI-compatible endpoints for JSON.

The `openai` package is not used: it forgets a Retry-After between calls, and asks again at once.
"""

import os
import time
from collections.abc import Callable, Sequence
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, TypeVar

from tailrecall.base.settings import Endpoint
from tailrecall_indexers.core import TailrecallError

if TYPE_CHECKING:
    import httpx

Answer = TypeVar("Answer")
Schema = dict[str, Any]

_BUSY = (429, 503)
_ATTEMPTS = 3
_not_before: dict[tuple[str, str], float] = {}  # by URL and model, for the whole process


def ask(
    endpoints: Sequence[Endpoint],
    instructions: str,
    material: str,
    schema: Schema,
    parse: Callable[[str], Answer],
) -> tuple[Answer, str]:
    """Try each endpoint, and return the first answer that `parse` accepts and the model's name.

    Raises TailrecallError, with each endpoint's failure, if none gives such an answer.
    """
    import httpx

    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
    failures = []
    for endpoint in endpoints:
        try:
            return parse(_completion(endpoint, messages, schema)), endpoint.model
        except httpx.HTTPStatusError as error:
            failures.append(f"{endpoint.model}: HTTP {error.response.status_code}")
        except TailrecallError as error:
            failures.append(f"{endpoint.model}: {error}")
        except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            failures.append(f"{endpoint.model}: {type(error).__name__}")
    raise TailrecallError("; ".join(failures))


def strict(**properties: Schema) -> Schema:
    """An object's schema in the form that strict servers take: all required, and nothing else."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def json_in(answer: str) -> str:
    """Extract the JSON object, which a model without a schema may wrap in a fence or in prose.

    Raises ValueError if the answer has no braces.
    """
    return answer[answer.index("{") : answer.rindex("}") + 1]


def _completion(endpoint: Endpoint, messages: list[Any], schema: Schema) -> str:
    """Ask for a completion with a JSON schema, then in JSON mode, then with no format.

    A schema keeps a small model to the right shape, but for each way of asking there is a server
    that refuses it, so the next way is tried.
    """
    named = {"name": "answer", "strict": True, "schema": schema}
    for form in ({"type": "json_schema", "json_schema": named}, {"type": "json_object"}, None):
        wanted = {"response_format": form} if form else {}
        reply = _post(endpoint, {"model": endpoint.model, "messages": messages, **wanted})
        if reply.status_code not in (400, 422):
            break
    content: str = reply.raise_for_status().json()["choices"][0]["message"]["content"]
    return content


def _post(endpoint: Endpoint, body: dict[str, Any]) -> "httpx.Response":
    """Post the request, and retry if the server is busy and sends Retry-After.

    It never asks sooner than Retry-After says, and fails if that wait is longer than the timeout.
    """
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
        if after.replace(".", "", 1).isdecimal():
            _not_before[name] = time.time() + float(after)
        else:
            _not_before[name] = parsedate_to_datetime(after).timestamp()
    return reply
