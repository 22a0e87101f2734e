"""Sessions, turns and operations, as a caller gets them."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from tailrecall.base.checks import session_name
from tailrecall.search.candidate import opening_of
from tailrecall.state.workspace import Workspace
from tailrecall.work.turns import request_span
from tailrecall_indexers.core import Event, InputError, NotFoundError
from tailrecall_indexers.ledger import SessionFacts
from tailrecall_indexers.text import looks_like_injection

_TITLE_CHARS = 80
_MOST_NAMED = 900
_OPENING_CHARS = 8000  # enough to get past a wrapper's instructions


@dataclass(frozen=True)
class SessionSummary:
    """A session's count of events, its times, and its other facts, which are None if unknown.

    `relation` says whether it is a `fork` or a `subagent` of its `parent`. The `title` is the
    host's, or else the opening of the first prompt.
    """

    session: str
    events: int
    first: datetime
    last: datetime
    host: str | None = None
    folder: str | None = None
    branch: str | None = None
    title: str | None = None
    parent: str | None = None
    relation: str | None = None


@dataclass
class Operation:
    """A call with its result, if that has come, and the files that it read or changed."""

    call: Event
    result: Event | None = None
    read: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int | None:
        return self.result.exit_code if self.result else None

    @property
    def failed(self) -> bool:
        return bool(self.result and (self.result.failed or self.result.exit_code))


@dataclass
class Turn:
    """A prompt, and all that follows until the next. `events` begins with the prompt.

    `prompt` is None for the events before a session's first prompt, and if the prompt was
    forgotten.
    """

    prompt: Event | None = None
    events: list[Event] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)


def sessions(
    space: Workspace,
    host: str | None = None,
    branch: str | None = None,
    among: list[str] | None = None,
) -> list[SessionSummary]:
    """Summarise the sessions. For an agent, other sessions that are isolated are left out."""
    ledger, state, agent_in = space.ledger, space.state(), space.caller.agent_in
    described, openings = ledger.session_facts(among), ledger.openings(_OPENING_CHARS, among)
    forgotten, found = state.forgotten, []
    closed = () if agent_in is None else state.isolated - {*state.lineage.family(agent_in)}
    hidden_in = ledger.session_counts(forgotten)
    for extent in ledger.sessions(among):
        name = extent.session
        hidden = hidden_in[name]
        if hidden < extent.events and name not in closed:
            facts = described.get(name) or SessionFacts(name)
            seq, opening = openings.get(name, (-1, ""))
            opening = "" if seq in forgotten else opening[slice(*request_span(opening))]
            # The host's title may quote any event, even one from before a fork, so it is used only
            # if no event of the session or of those it was forked from is forgotten.
            is_whole = hidden_in.keys().isdisjoint(state.lineage.ancestors(name, forks_only=True))
            title = _fit_title((is_whole and facts.title) or opening)
            own: dict[str, Any] = {"events": extent.events - hidden, "title": title}
            found.append(SessionSummary(**extent._asdict() | asdict(facts) | own))
    return [
        summary
        for summary in found
        if (host or summary.host) == summary.host and (branch or summary.branch) == summary.branch
    ]


def _fit_title(text: str) -> str | None:
    line = " ".join(text.split())
    if len(line) > _TITLE_CHARS:
        line = line[slice(*opening_of(line, (0, len(line)), _TITLE_CHARS - 1))] + "…"
    return None if looks_like_injection(text) else line or None


def named(space: Workspace, given: str) -> SessionSummary:
    """Return the session with this name, or else the only one whose name begins with it."""
    given = session_name(given).strip()
    names = space.ledger.sessions_beginning(given)
    exact = sessions(space, among=[given]) if given in names else []
    found = exact or sessions(space, among=names[:_MOST_NAMED])
    # A subagent's name can begin with its parent's.
    own = [
        summary for summary in found if not any(summary.parent == other.session for other in found)
    ]
    match own:
        case [one]:
            return one
        case []:
            raise NotFoundError(f"no session {given!r:.60} in the workspace {space.name}")
    some = ", ".join(summary.session for summary in own[:5])
    raise InputError(f"{len(own)} sessions begin with {given!r:.60}: {some}")


def turns(space: Workspace, session: str) -> list[Turn]:
    found: dict[str | None, Turn] = {}
    operations: dict[str | None, Operation] = {}
    for entry in filter(space.readable, space.ledger.follow(session=session_name(session))):
        event, turn = entry.event, found.setdefault(entry.turn, Turn())
        if event.id == entry.turn:
            turn.prompt = event
            turn.events.insert(0, event)  # a log that is read again can give a prompt late
            continue
        turn.events.append(event)
        if event.is_call:
            operations[event.id] = Operation(event, None, *entry.files)
            turn.operations.append(operations[event.id])
        elif event.role == "tool" and event.result_of in operations:
            operations[event.result_of].result = event
    return list(found.values())
