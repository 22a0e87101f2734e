"""The kinds of change that a ledger records. Their names and fields are part of its format."""

from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    ValidationError,
)

from tailrecall_indexers.core.times import parse_time

Reason = Annotated[str, BeforeValidator(lambda text: text or "")]
Time = Annotated[datetime, PlainSerializer(datetime.isoformat)]
OptionalTime = Annotated[
    Time | None, BeforeValidator(lambda given: parse_time(given) if given else None)
]


class Body(BaseModel):
    """What a change says. Events and notes are named by their refs, unless a field says `id`."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    KIND: ClassVar[str]


KINDS: dict[str, type[Body]] = {}


class _Known(Body):
    def __init_subclass__(cls) -> None:
        KINDS[cls.KIND] = cls


# Changes to a whole workspace


class NoteWritten(_Known):
    """A revision of a note, whose text is the event `ref`."""

    KIND = "note"
    ref: str
    authority: str
    name: str
    kind: str
    scope: Literal["workspace", "user"]
    domain: str
    valid_from: OptionalTime
    valid_until: OptionalTime
    citations: list[str]
    supersedes: list[str]
    state: str
    reason: Reason
    cited_in: str | None  # for a user note, the workspace whose events it cites
    restates: list[str]  # the messages that it stands for
    written_in: str | None = None  # the session whose agent wrote it, or that it was learned in
    worth: int = 0  # for a lesson, from 1 to 3: how many later sessions will need it
    quote: tuple[int, int] | None = None  # the words that it rests on, in its first citation
    repeats: int = 0  # how often its earlier revisions had to be said again
    pinned: bool = False
    command: str = ""  # a pattern of the commands that it holds back


class NoteRepeated(_Known):
    """The event `citation` says again what a note says."""

    KIND = "note repeated"
    ref: str
    citation: str


class NoteStateSet(_Known):
    KIND = "note state"
    ref: str
    state: str
    reason: Reason = ""


class NoteTied(_Known):
    """A session's log shows that its agent kept the note, through a host that named no session."""

    KIND = "note's session"
    ref: str
    session: str


class Forgot(_Known):
    KIND = "forget"
    refs: list[str]
    sessions: dict[str, int]  # how many of each session's events, counting from its first
    reason: Reason = ""
    purged: bool


class AlsoForgot(_Known):
    """Events that arrived after a forgetting, and go with it: a copy, or a subagent's."""

    KIND = "also forgotten"
    forget: str  # the key of that change
    refs: list[str]


class Erased(_Known):
    """Twelve bits of each purged text's hash, by ref: enough to recognise it, but not guess it."""

    KIND = "erasure"
    checks: dict[str, int]


class Redacted(_Known):
    KIND = "redaction"
    refs: list[str]


class ForgettingUndone(_Known):
    KIND = "undo"
    forget: str  # the key of that change


class Retracted(_Known):
    """Events that are not history after all: a copy, a misreading, or a turn that was undone."""

    KIND = "retraction"
    refs: list[str]
    reason: str


class IdsChanged(_Known):
    """The current readers give some stored events other ids. `stored` maps new ids to old ones."""

    KIND = "ids"
    stored: dict[str, str]


class Reverted(_Known):
    """The person took a session back to an earlier point, and went on in another log."""

    KIND = "revert"
    start: int  # the ordinal of the first record that was abandoned


class Rewound(_Known):
    """The user rewound the session, and `refs` lists all of its events that are now hidden.

    A later rewind replaces the list, and so can bring events back.
    """

    KIND = "rewind"
    session: str
    refs: list[str]


class Refiled(_Known):
    """The session went to another workspace. `refs` lists all its events that are hidden here."""

    KIND = "refiled"
    session: str
    refs: list[str]


class Isolated(_Known):
    KIND = "isolate"
    session: str


class Published(_Known):
    KIND = "publish"
    session: str


class Verdict(_Known):
    """A person's decision on a quarantined event."""

    KIND = "verdict"
    ref: str
    released: bool


class VerdictUndone(_Known):
    KIND = "verdict undone"
    ref: str


class Distilled(_Known):
    KIND = "distillation"
    upto: str
    messages: int = 0
    proposed: list[str] = []
    discarded: int = 0
    method: str = ""
    published: list[str] = []  # sessions that it had passed over while they were isolated
    error: str | None


class LessonsAsked(_Known):
    """A session was sent to a model. It is recorded first, so that no spending goes uncounted."""

    KIND = "lessons asked"
    tokens: int


class LessonsAnswered(_Known):
    KIND = "lessons answered"
    model: str
    upto: int = 0  # how many of the session's events have now been learned from
    tokens: int = 0
    filed: list[str] = []
    discarded: int = 0
    error: str | None = None


class LessonsAnnounced(_Known):
    """The person was told of the lessons up to that event."""

    KIND = "lessons announced"
    upto: int


class TokenChanged(_Known):
    KIND = "token"
    name: str
    state: str


class TokenUsed(_Known):
    """A token asked to write. It is recorded first, so that no write goes without it."""

    KIND = "request"
    operation: str
    events: int = 0


# Changes to what one session's model has in view


class Forked(_Known):
    KIND = "fork"
    parent: str
    after: str | None = None  # the id of the last event that the fork copied
    ordinal: int = 0  # the number of the fork's first record, if the host numbers them


class Continued(_Known):
    """The person cleared that session, and this one began in its terminal."""

    KIND = "continuation"
    previous: str


class StoredSection(BaseModel):
    heading: str  # fixed words and numbers
    quotes: list[tuple[str, list[tuple[int, int]]]]  # refs and spans
    listed: bool = False  # the quotes stand in one line, with no labels


class Stepped(_Known):
    """One step of a session, and the pack that it gave.

    The pack is stored as refs and spans, not as quoted text. That is enough to render it again,
    and leaves nothing here for a purge to erase.
    """

    KIND = "step"
    tokens: int
    refs: list[str]
    items: list[tuple[str, list[tuple[int, int]], int, float]]  # ref, spans, times seen, score
    card: dict[str, list[str]]  # the notes in each section of the state card
    listed: list[str]  # notes that the card names without quoting them
    void: list[str]  # notes that the card says are no longer in force
    passages: list[int]  # the content hashes of what was quoted
    briefed: bool  # whether the budget allowed a state card
    after: str  # the session's last event
    revised: dict[str, str] = {}  # the excerpts that were marked as outdated, and by what
    sections: list[StoredSection] = []  # what it says of the work itself, such as a fix
    stale: dict[str, list[tuple[int, int, str]]] = {}  # where each names a changed or deleted file
    occasion: str = ""  # "start", "prompt", "coming prompt" (not archived yet), "batch" or "call"
    relevance: float | None = None  # what the gate made of the search, if there was one
    silence: str = ""  # why the pack is empty, in fixed words and numbers
    prompt: int | None = None  # a few bits of a coming prompt's hash, to tell it from the next
    closing: str = ""  # its last line, in fixed words


class Committed(_Known):
    """The session's work up to the time of this change went into that commit."""

    KIND = "commit"
    commit: str
    files: list[int]  # a few bits of each file's name, so that a purge has no path to remove


class FixJudged(_Known):
    """What a person thought of a fix, which is known by one of its calls."""

    KIND = "fix"
    ref: str
    verdict: Literal["pinned", "rejected"] | None


class PackMarked(_Known):
    """What a person thought of a pack."""

    KIND = "mark"
    pack: str  # the key of its change
    mark: Literal["useful", "noise"] | None


class PackSeen(_Known):
    """A pack reached the model another way, such as through a tool or a copied history."""

    KIND = "sighting"
    refs: list[str]
    tokens: int
    sentences: list[int] | None = None  # checks of those that it quoted, if they are known


class Compacted(_Known):
    KIND = "compaction"
    keep_from: str | None = None  # the id of the first event that stays in view


class Shortened(_Known):
    """The host cut a result down by itself."""

    KIND = "shortened"
    event: str  # its id


class LostFromView(_Known):
    KIND = "lost"
    events: list[str]
    packs: list[str]  # the keys of their changes


class StoredReceipt(BaseModel):
    ref: str
    text: str
    released: int  # tokens
    covers: list[str] = []  # for a digest, the events that its words may repeat


class Cooled(_Known):
    KIND = "cooled"
    receipts: list[StoredReceipt]
    recomputed: int  # tokens


class Restored(_Known):
    KIND = "restored"
    refs: list[str]
    recomputed: int


class CoolingSwitched(_Known):
    KIND = "cooling"
    on: bool


class ReadBack(_Known):
    KIND = "read"
    tokens: int


class Unreadable(Body):
    """A stored change of unknown kind or invalid form. It is kept and audited, with no effect."""

    kind: str
    data: dict[str, Any]


def stored(kind: str, data: dict[str, Any]) -> Body:
    """The body of a change that is in a ledger already, and so must not be refused."""
    try:
        return KINDS[kind].model_validate(data)
    except (KeyError, ValidationError):
        return Unreadable(kind=kind, data=data)
