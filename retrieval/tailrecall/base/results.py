"""What a search or a recall returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tailrecall_indexers.core import Event


@dataclass(frozen=True)
class Hit:
    """An event that matched. `text` is its best passage, or in a pack all that is quoted of it.

    `seen` counts the event with its duplicates. `signals` holds what the ranker measured: the
    score is their sum, each times its weight in the settings. A `quarantined` hit looks like a
    prompt injection, and is never volunteered. In a pack, `revised_by` is the ref of a later event
    or note that takes it back.
    """

    event: Event
    text: str
    score: float
    ref: str
    seen: int = 1
    signals: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    quarantined: bool = field(default=False, compare=False, repr=False)
    revised_by: str | None = field(default=None, compare=False, repr=False)


class Hits(list[Hit]):
    """`left_out` names the sources that did not answer, with the cause."""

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
    matched well, so the history may not hold the answer.
    """

    text: str = ""
    tokens: int = 0
    items: list[Hit] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list, compare=False)
    timings: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    left_out: Mapping[str, str] = field(default_factory=dict, compare=False)
    weak: bool = False
