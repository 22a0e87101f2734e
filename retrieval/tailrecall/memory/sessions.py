"""Sessions, turns and operations, as a caller gets them."""

from dataclasses import dataclass, field

from tailrecall.base.checks import session_name
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import Event
from tailrecall_indexers.ledger import SessionExtent, SessionFacts

_TITLE_CHARS = 80


class SessionSummary(SessionExtent):
    """Unpacks as `session`, `events`, `first` and `last`. Its other facts are None if unknown.

    `relation` says whether it is a `fork` or a `subagent` of its `parent`. The `title` is the
    host's, or else the opening of the first prompt.
    """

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

    `prompt` is None for what came before a session's first, and where it was forgotten.
    """

    prompt: Event | None = None
    events: list[Event] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)


def sessions(space: Workspace) -> list[SessionSummary]:
    ledger, forgotten = space.ledger, space.register().forgotten
    described, openings = ledger.session_facts(), ledger.openings(_TITLE_CHARS * 4)
    found = []
    for extent in ledger.sessions():
        name = extent.session
        hidden = len(forgotten.intersection(ledger.seqs(name))) if forgotten else 0
        if hidden < extent.events:
            summary = SessionSummary(*extent._replace(events=extent.events - hidden))
            facts = described.get(name) or SessionFacts(name)
            summary.host, summary.folder, summary.branch = facts.host, facts.folder, facts.branch
            summary.parent, summary.relation = facts.parent, facts.relation
            seq, opening = openings.get(name, (-1, ""))
            # The host's title may repeat any of the session's events, a forgotten one too.
            title = (not hidden and facts.title) or (opening if seq not in forgotten else "")
            summary.title = " ".join(title.split())[:_TITLE_CHARS] or None
            found.append(summary)
    return found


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
