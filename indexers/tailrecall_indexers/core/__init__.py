"""Events, errors, times and hashes. This part is quick to import."""

from tailrecall_indexers.core.errors import (
    ConflictError,
    InputError,
    LimitError,
    ModelError,
    NotFoundError,
    StoreError,
    TailrecallError,
)
from tailrecall_indexers.core.events import (
    MAX_EVENT_CHARS,
    MAX_NAME_CHARS,
    NOTE_SESSION,
    ROLES,
    Event,
    Role,
    check_name,
    event_from_json,
    event_to_json,
    storable,
)
from tailrecall_indexers.core.files import replace_text, replacing
from tailrecall_indexers.core.hashing import content_hash, handle, hash64
from tailrecall_indexers.core.places import Places, is_excluded
from tailrecall_indexers.core.repositories import branch_of, workspace_of
from tailrecall_indexers.core.times import (
    from_local,
    from_micros,
    local_day,
    now,
    parse_end,
    parse_start,
    parse_time,
    to_local,
    to_micros,
)

__all__ = [
    "MAX_EVENT_CHARS",
    "MAX_NAME_CHARS",
    "NOTE_SESSION",
    "ROLES",
    "ConflictError",
    "Event",
    "InputError",
    "LimitError",
    "ModelError",
    "NotFoundError",
    "Places",
    "Role",
    "StoreError",
    "TailrecallError",
    "branch_of",
    "check_name",
    "content_hash",
    "event_from_json",
    "event_to_json",
    "from_local",
    "from_micros",
    "handle",
    "hash64",
    "is_excluded",
    "local_day",
    "now",
    "parse_end",
    "parse_start",
    "parse_time",
    "replace_text",
    "replacing",
    "storable",
    "to_local",
    "to_micros",
    "workspace_of",
]
