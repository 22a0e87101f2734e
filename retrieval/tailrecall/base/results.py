"""What a search or a recall returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tailrecall_indexers.core import Event

TOO_LATE = "the time ran out"  # as the reason for a pack's silence


@dataclass(frozen=True)
class Hit:
    """An event that matched. `text` is its best passage, or in a pack all that is quoted of it.

    `score` is the log-odds that it is useful, and `parts` has each feature's share of that.
    `relevance` is the probability that the history has anything for the query. `seen` counts the
    event with its duplicates. A `quarantined` hit looks like a prompt injection, and is never given
    unasked. `revised_by` is the ref of a note by which the person overruled it. A search sets
    `only_if_asked` on a hit that is never injected, such as a permission for one occasion.
    """

    event: Event
    text: str
    score: float
    ref: str
    seen: int = 1
    parts: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    relevance: float | None = field(default=None, compare=False, repr=False)
    quarantined: bool = field(default=False, compare=False, repr=False)
    revised_by: str | None = field(default=None, compare=False, repr=False)
    only_if_asked: bool = field(default=False, compare=False, repr=False)


class Hits(list[Hit]):
    """A search's hits. `left_out` names the sources that did not answer, with the cause."""

    left_out: Mapping[str, str]


@dataclass(frozen=True)
class Dropped:
    """A candidate that is not in the pack, and why. Its ref still reads it."""

    ref: str
    reason: str


@dataclass(frozen=True)
class Pack:
    """The block for the host. `items` are its excerpts, best first; `timings` are milliseconds.

    `left_out` names the sources that did not answer, with the cause. `weak` says that nothing
    matched well, so the history may not hold the answer. If a step's pack is empty, `silence` says
    why.
    """

    text: str = ""
    tokens: int = 0
    items: list[Hit] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list, compare=False)
    timings: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    left_out: Mapping[str, str] = field(default_factory=dict, compare=False)
    weak: bool = False
    silence: str = field(default="", compare=False)
