"""`Memory.packs`: what sessions were given unasked, and what a person thought of it."""

from dataclasses import dataclass
from datetime import datetime

from tailrecall.base.checks import session_name
from tailrecall.base.results import Pack
from tailrecall.base.timing import Stopwatch
from tailrecall.session.stepping import Stepper, prompt_check
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import InputError, NotFoundError
from tailrecall_indexers.ledger import Change, Entry, changes

MARKS = ("useful", "noise")

_PROMPTS_AHEAD = 5


@dataclass(frozen=True)
class Given:
    """What one step gave a session.

    `pack` lacks whatever has been forgotten since, and `tokens` is what it cost at the time.
    `after` is the ref of the event that it follows, or None if it comes first.

    `occasion` is "start", "prompt", "batch" or "call". If the prompt cannot be shown, it is "coming
    prompt", "unlogged prompt" or "forgotten prompt". `is_gated` says whether the pack had to pass
    the threshold, since only a mark on such a pack is used to tune it.
    """

    key: str
    time: datetime
    occasion: str
    after: str | None
    pack: Pack
    tokens: int
    silence: str
    mark: str | None
    is_gated: bool
    relevance: float | None  # the probability that the history had something, if it was searched


@dataclass(frozen=True)
class Marked:
    """`relevance` is None for a pack that no threshold decides on, such as a fix."""

    session: str
    key: str
    mark: str
    relevance: float | None


@dataclass(frozen=True)
class Packs:
    space: Workspace
    stepper: Stepper

    def of(self, session: str) -> list[Given]:
        """Return the result of each step of the session in order, including the empty packs."""
        space, name = self.space, session_name(session)
        recorded = space.ledger.changes(session=name)
        steps = [(c, c.body) for c in recorded if isinstance(c.body, changes.Stepped)]
        entries = list(space.ledger.follow(session=name)) if steps else []
        readable = list(map(space.readable, entries))
        if entries and not any(readable):
            return []
        places, marks, found = {e.ref: n for n, e in enumerate(entries)}, _marks(recorded), []
        for change, step in steps:
            place, occasion = _place(change, step, entries, places.get(step.after, -1))
            after = next((entries[n].ref for n in range(place, -1, -1) if readable[n]), None)
            if occasion == "prompt" and not (place >= 0 and readable[place]):
                occasion = "forgotten prompt"
            pack = self.stepper.again(change, Stopwatch()) if step.tokens else Pack()
            is_gated = _relevance(step) is not None
            details = pack, step.tokens, step.silence, marks.get(change.key), is_gated
            found.append(Given(change.key, change.time, occasion, after, *details, step.relevance))
        return found

    def mark(self, key: str, mark: str | None = None) -> None:
        """Mark a pack as `useful` or as `noise`, for `tune`. Without `mark`, take the mark off."""
        if mark not in (*MARKS, None):
            raise InputError(f"mark must be {' or '.join(MARKS)}")
        change = self.space.ledger.change(key)
        if not (change and isinstance(change.body, changes.Stepped) and change.body.tokens):
            raise NotFoundError(f"no pack {key!r:.60} in the workspace {self.space.name}")
        if _marks(self.space.ledger.changes(session=change.session)).get(key) != mark:
            body = changes.PackMarked.model_validate({"pack": key, "mark": mark})
            self.space.record(body, change.session)

    def marked(self) -> list[Marked]:
        ledger, found = self.space.ledger, []
        for key, mark in _marks(ledger.changes_of_kind(changes.PackMarked)).items():
            if (change := ledger.change(key)) and isinstance(step := change.body, changes.Stepped):
                found.append(Marked(change.session, key, mark, _relevance(step)))
        forgotten = self.space.state().forgotten
        seqs = {mark.session: ledger.seqs(mark.session) for mark in found}
        return [e for e in found if not (seqs[e.session] and forgotten.issuperset(seqs[e.session]))]


def _relevance(step: changes.Stepped) -> float | None:
    return step.relevance if step.items else None


def _marks(recorded: list[Change]) -> dict[str, str]:
    latest = {c.body.pack: c.body.mark for c in recorded if isinstance(c.body, changes.PackMarked)}
    return {key: mark for key, mark in latest.items() if mark}


def _place(change: Change, step: changes.Stepped, entries: list[Entry], at: int) -> tuple[int, str]:
    """Return the index in `entries` of the event that the pack followed, and the pack's occasion.

    `at` is the index of the last event that was archived when the step ran. A hook runs before
    the host has logged the prompt or call that triggered it, so the pack may belong later.
    """
    later = range(at + 1, len(entries))
    if step.occasion == "coming prompt":
        prompts = [n for n in later if entries[n].event.role == "user"][:_PROMPTS_AHEAD]
        own = (n for n in prompts if step.prompt in (None, prompt_check(entries[n].event.text)))
        if (prompt := next(own, None)) is not None:
            return prompt, "prompt"
        return (prompts[0] - 1, "unlogged prompt") if prompts else (len(entries) - 1, step.occasion)
    if step.occasion == "call":
        before_later_events = (n - 1 for n in later if entries[n].time > change.time)
        return next(before_later_events, len(entries) - 1), "call"
    return at, step.occasion or "batch"
