"""The note: a durable piece of evidence, with its authority, validity and citations."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tailrecall.state.note_names import made_from
from tailrecall_indexers.core import now

KINDS = ("preference", "decision", "lesson", "fact", "asset", "goal", "to-do")
SCOPES = ("workspace", "user")
DOMAINS = ("user_fact", "user_preference", "work", "experience", "style", "external_fact")
AUTHORITIES = (
    *("system_policy", "user_explicit", "user_correction", "single_observation"),
    *("agent_inference", "agent_self_evaluation", "external_information"),
)
TRUSTED = AUTHORITIES[:3]  # only these can state a preference or a style
USER_WORKSPACE = "tailrecall-user"  # the home of notes that apply everywhere
AGENT = "agent"  # whom the audit trail names for an agent that has no token
MAX_NOTE_BYTES = 1 << 20


@dataclass(frozen=True)
class Note:
    """One revision of a note. `states` holds each state that it has had, and since when.

    A state is active, proposed, rejected, superseded, done or dropped, or for an acceptance that
    was undone, withdrawn.
    """

    ref: str
    text: str
    name: str
    kind: str
    scope: str
    authority: str
    domain: str
    time: datetime
    states: tuple[tuple[datetime, str], ...]
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    citations: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    actor: str = ""
    reason: str = ""
    cited_in: str | None = None  # for a user note, the workspace whose events it cites
    written_in: str | None = None  # the session that it came from, in that workspace
    worth: int = 0  # for a lesson, from 1 to 3: how many later sessions will need it
    when: str = ""  # the situation in which it matters, which is searched and not shown
    quote: tuple[int, int] | None = None  # the words that it rests on, in its first citation
    repeats: int = 0  # how often it had to be said again
    repeated: datetime | None = None  # when it was last said again
    pinned: bool = False  # it is on every card
    command: str = ""  # a pattern of the commands that it holds back

    @property
    def is_rule(self) -> bool:
        return self.trusted and self.kind == "preference"

    @property
    def is_ranked(self) -> bool:
        """Whether this is an unpinned lesson, which gets onto the card only if it ranks well.

        There are too many lessons to show them all. Notes that someone wrote or pinned go onto the
        card without being ranked.
        """
        return bool(self.worth) and not self.pinned

    @property
    def state(self) -> str:
        """The note's current state. It is not "superseded" until the correction takes effect."""
        begun = (s for since, s in reversed(self.states) if s != "superseded" or since <= now())
        return next(begun, "superseded")

    @property
    def start(self) -> datetime:
        return max(self.time, self.valid_from or self.time)

    @property
    def is_scheduled(self) -> bool:
        return self.state == "active" and self.start > now()

    @property
    def was_in_force(self) -> bool:
        """Whether this revision was ever active, or scheduled to be, and has not been withdrawn.

        A rollback can return only to such a revision.
        """
        return self.state != "withdrawn" and any(state == "active" for _, state in self.states)

    def ends_after(self, time: datetime) -> list[datetime]:
        """When the corrections that are scheduled for it start."""
        return [since for since, state in self.states if state == "superseded" and since > time]

    @property
    def named(self) -> bool:
        return not made_from(self.name, self.text)

    @property
    def trusted(self) -> bool:
        return self.authority in TRUSTED

    def is_from(self, workspace: str) -> bool:
        """Whether its citations and `written_in` name that workspace's events and session."""
        return self.cited_in in (None, workspace)

    def state_at(self, time: datetime) -> str | None:
        return next((state for since, state in reversed(self.states) if since <= time), None)

    def holds_at(self, time: datetime) -> bool:
        has_begun = (self.valid_from or time) <= time
        has_expired = self.valid_until is not None and self.valid_until <= time
        return has_begun and not has_expired and self.state_at(time) == "active"


def line_of(chain: list[Note], note: Note) -> list[Note]:
    """Return the revisions in `chain` that have been in force, sorted by when they started.

    The list runs up to now, or up to the start of `note` if that is in the future.
    """
    until = max(now(), note.start)
    found = (revision for revision in chain if revision.was_in_force and revision.start <= until)
    return sorted(found, key=lambda revision: revision.start)


def note_to_json(note: Note) -> dict[str, Any]:
    record = {name: value for name, value in vars(note).items() if name != "states"}
    times = {n: value.isoformat() for n, value in record.items() if isinstance(value, datetime)}
    return record | times | {"state": note.state}
