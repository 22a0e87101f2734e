"""Recall for agent hosts: archive sessions, and pack what matters at the tail of a request."""

from importlib import import_module

# Hooks and `--help` import this package, and must not pay for the ledger, the indexes or `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tailrecall.hosts.messages import with_recall
    from tailrecall.memory import Memory
    from tailrecall.results import Dropped, Hit, Pack
    from tailrecall_indexers.errors import ConflictError, InputError, NotFoundError, TailrecallError
    from tailrecall_indexers.events import Event

__version__ = "0.1.0"
__all__ = [
    "ConflictError",
    "Dropped",
    "Event",
    "Hit",
    "InputError",
    "Memory",
    "NotFoundError",
    "Pack",
    "TailrecallError",
    "with_recall",
]

_HOMES = {
    "Dropped": "tailrecall.results",
    "Event": "tailrecall_indexers.events",
    "Hit": "tailrecall.results",
    "Memory": "tailrecall.memory",
    "Pack": "tailrecall.results",
    "ConflictError": "tailrecall_indexers.errors",
    "InputError": "tailrecall_indexers.errors",
    "NotFoundError": "tailrecall_indexers.errors",
    "TailrecallError": "tailrecall_indexers.errors",
    "with_recall": "tailrecall.hosts.messages",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
