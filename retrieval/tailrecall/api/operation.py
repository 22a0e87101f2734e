"""What an operation is made of: a function over JSON, and the other ways to reach it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from tailrecall.base.tokens import count_tokens
from tailrecall.memory import Memory
from tailrecall_indexers.core import FOR_A_PERSON, ForbiddenError
from tailrecall_indexers.text import framed

T = TypeVar("T")
Json = dict[str, Any]
Offset = Annotated[int, Field(ge=0, description="Where to go on from, as the last page says.")]
Since = Annotated[str | None, Field(description="From this ISO 8601 date or time on.")]
Until = Annotated[str | None, Field(description="Up to this date or time, inclusive.")]

_CLOSING_TOKENS = 50  # for the frame, and the line that says where the next page begins


class Tool(BaseModel):
    """An operation as a model calls it. Its docstring and fields are what the model is told."""

    model_config = ConfigDict(extra="forbid", defer_build=True)  # an ignored argument misleads

    MOST_TOKENS: ClassVar[int] = 4000  # in a reply
    PAGE_CHARS: ClassVar[int] = 14_000

    def run(self, memory: Memory) -> str:
        raise NotImplementedError

    def page_of(
        self, items: Sequence[T], describe: Callable[[T], str], first: int, most: int
    ) -> str:
        """Describe up to `most` items from the `first` on, as far as they fit into one reply."""
        body, end = "", first
        for item in map(describe, items[first : first + most]):
            if count_tokens(body + item) > self.MOST_TOKENS - _CLOSING_TOKENS:
                break
            body, end = body + item, end + 1
        more = f"More: offset {end} of {len(items)}.\n" if end < len(items) else ""
        return body and framed(body + more)


@dataclass(frozen=True)
class HostSession:
    """The session that a slash command was typed in, with what its host says of its context."""

    name: str
    window: int | None
    used: int | None
    keep: tuple[str, ...]


@dataclass(frozen=True)
class Slash:
    """A word of `/tailrecall`, and the arguments that follow it in `usage`.

    `run` is given the rest of the line, and returns the text for the person.
    """

    usage: str
    run: Callable[[Memory, HostSession, str], str]


@dataclass(frozen=True)
class Operation:
    """One thing that a caller can ask for.

    `run` takes a `Memory` first. The HTTP route is made from the function's name, docstring and
    other arguments. `reply` describes what it returns, as a shape from the module `shapes`.
    """

    run: Callable[..., Json]
    reply: Any = field(default_factory=dict)
    writes: bool = False
    for_persons: bool = False  # an agent may not use it
    # Whether it also asks other sources. If so, the route takes `sources`, which can turn that off.
    asks_sources: bool = False
    public: bool = True  # otherwise it serves the page, and may change
    tool: type[Tool] | None = None
    slash: tuple[Slash, ...] = ()

    @property
    def name(self) -> str:
        return self.run.__name__

    def call(self, memory: Memory, agent_in: str | None, arguments: Json) -> Json:
        """Run the operation for a person, or for the agent of the session `agent_in`.

        `agent_in` is None for a person, and "" for an agent whose session is not known.
        """
        if agent_in is None:
            return self.run(memory, **arguments)
        if self.for_persons:
            raise ForbiddenError(f"{self.name} {FOR_A_PERSON}")
        return self.run(memory.using(agent_in=agent_in), **arguments)
