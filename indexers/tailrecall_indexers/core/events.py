"""The event: one message, tool call or tool result."""

import re
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from datetime import datetime
from typing import Any, Literal

from tailrecall_indexers.core.errors import InputError, LimitError
from tailrecall_indexers.core.times import parse_time

Role = Literal["user", "assistant", "tool"]
ROLES: tuple[Role, ...] = ("user", "assistant", "tool")
MAX_EVENT_CHARS = 8_000_000
MAX_NAME_CHARS = 512
# Raise this when a change to the readers or to redaction alters the events that a log yields. Each
# log is then read once more, and the events that an older version made from it are corrected.
READING = 3
VIA_GIT = " via git"  # appended to the speaker of each event that was read from a checkpoint
# A note's text is stored as the only event of a session whose name has this prefix.
NOTE_SESSION = "tailrecall-note:"

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Event:
    """One message, tool call or tool result. Its key is (workspace, session, id).

    A call has the role `assistant` and a `tool`; a result has the role `tool`. `target` is what
    the tool acted on, such as a path or a command. `delegated` marks a `user` message that
    another agent wrote, such as a subagent's prompt.

    A result may give `result_of`, the id of its call, and the `exit_code` of a command. Where it
    does not, the ledger works them out, so they take no part in comparing events. A `user` message
    with `result_of` is a person's reply to that call, and opens no turn.
    """

    session: str
    id: str
    role: Role
    text: str
    time: datetime | None = None
    speaker: str | None = None
    tool: str | None = None
    target: str | None = None
    failed: bool = False
    delegated: bool = False
    result_of: str | None = field(default=None, compare=False)
    exit_code: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        check_name("session", self.session)
        check_name("id", self.id)
        if self.role not in ROLES:
            raise InputError(f"role must be user, assistant or tool, not {self.role!r:.40}")
        if not isinstance(self.text, str):
            raise InputError(f"text must be a string, not {type(self.text).__name__}")
        if len(self.text) > MAX_EVENT_CHARS:
            raise LimitError(
                f"text has {len(self.text):,} characters; the limit is {MAX_EVENT_CHARS:,}"
            )
        for name in ("speaker", "tool", "target", "result_of"):
            if (value := getattr(self, name)) not in (None, ""):
                check_name(name, value)
        if not (isinstance(self.failed, bool) and isinstance(self.delegated, bool)):
            raise InputError("failed and delegated must be true or false")
        if self.exit_code is not None and not is_exit_code(self.exit_code):
            raise InputError(f"exit_code must be a 32-bit whole number, not {self.exit_code!r:.40}")
        if self.time is not None:
            object.__setattr__(self, "time", parse_time(self.time))

    @property
    def is_note(self) -> bool:
        return self.session.startswith(NOTE_SESSION)

    @property
    def is_persons(self) -> bool:
        return self.role == "user" and not self.delegated

    @property
    def is_from_git(self) -> bool:
        """Whether the event came from a repository's checkpoint, and so not from this user."""
        return (self.speaker or "").endswith(VIA_GIT)

    @property
    def is_call(self) -> bool:
        return self.role == "assistant" and bool(self.tool)


def is_exit_code(value: object) -> bool:
    return type(value) is int and abs(value) <= 1 << 32


def check_name(field: str, value: object) -> None:
    if not isinstance(value, str) or not value.strip("\0 "):
        raise InputError(f"{field} must be a non-empty string, not {value!r:.40}")
    if len(value) > MAX_NAME_CHARS:
        raise LimitError(f"{field} has {len(value):,} characters; the limit is {MAX_NAME_CHARS}")


def storable(text: str) -> str:
    """Drop NUL and replace lone surrogates, which databases and tokenizers refuse."""
    text = text.replace("\0", "")
    try:
        text.encode()  # much quicker than searching for a surrogate
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def event_from_json(record: Mapping[str, Any]) -> Event:
    """Read a line of the plain event log. Unknown keys are ignored."""
    given = {f.name: record[f.name] for f in fields(Event) if record.get(f.name) is not None}
    if missing := [f.name for f in fields(Event) if f.default is MISSING and f.name not in given]:
        raise InputError(f"the event has no {' and no '.join(missing)}")
    for name in ("session", "id"):
        if type(given[name]) is int:
            given[name] = str(given[name])
    if isinstance(given["role"], str):
        given["role"] = given["role"].strip().lower()
    if given.get("time") == "":
        del given["time"]
    # Logs may use these two keys for something of their own, which is no reason to refuse them.
    if not is_exit_code(given.get("exit_code")):
        given.pop("exit_code", None)
    if type(link := given.pop("result_of", None)) in (str, int) and str(link).strip():
        given["result_of"] = str(link)[:MAX_NAME_CHARS]
    return Event(**given)


def event_to_json(event: Event) -> dict[str, Any]:
    record = {f.name: getattr(event, f.name) for f in fields(Event)}
    return record | {"time": event.time.isoformat() if event.time else None}
