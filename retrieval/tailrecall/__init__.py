"""Recall for agent hosts: archive sessions, and pack what matters at the tail of a request."""

from importlib import import_module

from tailrecall.base.version import VERSION

# Hooks and `--help` import this package, and must not pay for the ledger, the indexes or `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tailrecall.base.results import Dropped, Hit, Pack
    from tailrecall.base.settings import Settings
    from tailrecall.base.tokens import count_tokens
    from tailrecall.cli.command import Command
    from tailrecall.memory import Memory
    from tailrecall.memory.messages import with_recall, with_recall_async
    from tailrecall_indexers.core import (
        ConflictError,
        Event,
        InputError,
        NotFoundError,
        TailrecallError,
    )

__version__ = VERSION
__all__ = [
    "Command",
    "ConflictError",
    "Dropped",
    "Event",
    "Hit",
    "InputError",
    "Memory",
    "NotFoundError",
    "Pack",
    "Settings",
    "TailrecallError",
    "count_tokens",
    "with_recall",
    "with_recall_async",
]

_HOMES = {
    "Command": "tailrecall.cli.command",
    "Settings": "tailrecall.base.settings",
    "count_tokens": "tailrecall.base.tokens",
    "Dropped": "tailrecall.base.results",
    "Event": "tailrecall_indexers.core",
    "Hit": "tailrecall.base.results",
    "Memory": "tailrecall.memory",
    "Pack": "tailrecall.base.results",
    "ConflictError": "tailrecall_indexers.core",
    "InputError": "tailrecall_indexers.core",
    "NotFoundError": "tailrecall_indexers.core",
    "TailrecallError": "tailrecall_indexers.core",
    "with_recall": "tailrecall.memory.messages",
    "with_recall_async": "tailrecall.memory.messages",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
