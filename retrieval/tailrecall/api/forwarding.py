"""Make an operation of a method, so that its arguments and description are written only once."""

import inspect
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from operator import attrgetter
from typing import Any

from tailrecall.api.operation import Json
from tailrecall.memory import Memory
from tailrecall.state.note import Note, note_to_json

# The attribute of `Memory` that holds an object of each class
_PARTS = {"Notebook": "notes.", "Packs": "packs."}


def forwarded(method: Callable[..., Any], name: str = "") -> Callable[..., Json]:
    """Wrap a method of `Memory`, `Notebook` or `Packs` that returns a dataclass or None."""
    bound = attrgetter(_PARTS.get(method.__qualname__.partition(".")[0], "") + method.__name__)

    @wraps(method)
    def run(memory: Memory, **arguments: Any) -> Json:
        if (result := bound(memory)(**arguments)) is None:
            return {}
        return note_to_json(result) if isinstance(result, Note) else asdict(result)

    run.__name__, run.__doc__ = name or method.__name__, inspect.getdoc(method)
    return run
