"""`/tailrecall …`, which a person types in a host. The model sees none of it."""

from tailrecall.api.operation import HostSession
from tailrecall.api.table import BY_MODULE, OPERATIONS
from tailrecall.memory import Memory

_WORDS = {
    word.usage.split()[0]: word for operation in OPERATIONS.values() for word in operation.slash
}


def run(memory: Memory, session: HostSession, line: str) -> str:
    first, rest = [*line.split(maxsplit=1), "", ""][:2]
    word = _WORDS.get(first.lower())
    return word.run(memory, session, rest.strip()) if word else usage()


def usage() -> str:
    """A line for each module of operations."""
    groups = ([w.usage for operation in listed for w in operation.slash] for listed in BY_MODULE)
    return "\n".join(f"/tailrecall {' | '.join(words)}" for words in groups if words)
