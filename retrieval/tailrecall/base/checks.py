"""Check and tidy what callers pass in."""

import math
import time
from typing import Any

from tailrecall_indexers.core import InputError, check_name, storable

SHORT_ID_CHARS = 8  # of a session's UUID, as a pack cites it

_LONG_AGO = 1e9  # seconds since 1970


def check_number(name: str, value: object, most: int) -> int:
    if type(value) is not int or not 0 <= value <= most:
        raise InputError(f"{name} must be a whole number from 0 to {most:,}, not {value!r:.40}")
    return value


def session_name(session: str) -> str:
    check_name("session", session)
    return storable(session)


def tidy_ref(ref: str) -> str:
    """Normalise a ref, which people and models may copy with brackets, quotes or capitals."""
    if not isinstance(ref, str):
        raise InputError(f"a ref must be a string, not {type(ref).__name__}")
    return storable(ref).strip("[]#`'\" \t\r\n").lower()


def explain(errors: Any) -> str:
    """pydantic's findings as one line that names each field."""
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in errors[:5])


def deadline_of(timeout: float | None, deadline: float | None = None) -> float | None:
    """Return the deadline or the end of the timeout, whichever is first, in seconds since 1970.

    Returns None if neither is given.
    """
    if deadline is not None and deadline < _LONG_AGO:
        raise InputError(
            f"deadline is in seconds since 1970, which {deadline} is not: "
            "for a number of seconds from now, give timeout"
        )
    if timeout is None:
        return deadline
    if not (isinstance(timeout, int | float) and timeout > 0):
        raise InputError(f"timeout must be a number of seconds above 0, not {timeout!r:.40}")
    return min(time.time() + timeout, deadline or math.inf)
