"""Have the user's own model write the lessons of sessions, within their consent and a daily cap."""

import json
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from tailrecall.base.endpoints import Schema, ask
from tailrecall.base.host_models import HOST_MODELS, Model
from tailrecall.base.settings import Distillation
from tailrecall.base.tokens import count_tokens
from tailrecall.notes import assignment
from tailrecall.notes.lessons import Filer, Learned
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import (
    ConflictError,
    InputError,
    LimitError,
    TailrecallError,
    local_day,
    now,
)
from tailrecall_indexers.ledger import Entry, changes, event_counts

T = TypeVar("T")

_RECENT = timedelta(days=3)  # lessons are written for older sessions only on request
_PAUSE = timedelta(minutes=10)  # between two tries at one session
_TRIES = 3
_FAULTS = (TailrecallError, OSError, ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True)
class Assignment:
    """One call of a model. It covers the session's events before number `upto`."""

    session: str
    upto: int
    instructions: str
    material: str

    @property
    def tokens(self) -> int:
        return count_tokens(self.instructions + self.material)


@dataclass(frozen=True)
class Spending:
    """Tokens sent to models and got back, by the whole store."""

    today: int
    in_all: int
    daily_cap: int


@dataclass(frozen=True)
class LessonWriter:
    space: Workspace
    filer: Filer
    settings: Distillation

    def waiting(self, host: str | None = None) -> list[str]:
        """The sessions with words of the person's that no model has read, newest first."""
        return [name for name, _ in self._waiting(host)]

    def due(self, ended: Collection[str], host: str | None = None) -> list[str]:
        """Return the waiting sessions that have recently ended or gone quiet.

        A session is left out if a try at its lessons has just failed, or has failed too often.
        """
        tries, last_try = Counter[str](), dict[str, datetime]()
        kinds = changes.LessonsAsked, changes.LessonsAnswered
        for change in self.space.ledger.changes_of_kind(*kinds):
            if isinstance(change.body, changes.LessonsAsked):
                tries[change.session] += 1
                last_try[change.session] = change.time
            elif not change.data.get("error"):
                tries[change.session] = 0
        quiet = timedelta(minutes=self.settings.quiet_minutes)
        return [
            name
            for name, last in self._waiting(host)
            if name in ended or quiet <= now() - last <= max(_RECENT, 2 * quiet)
            if not tries[name] or (tries[name] < _TRIES and now() - last_try[name] > _PAUSE)
        ]

    def can_write(self, session: str) -> bool:
        """Whether the settings name a model that this process can send the session to."""
        return bool(self.settings.endpoints) or self._host_of(session) in HOST_MODELS

    @property
    def by_hosts(self) -> bool:
        """Whether a session's own host may be asked to write its lessons.

        That is never so in a team's store, which holds other people's sessions that this machine's
        hosts have not seen.
        """
        return self.settings.by_hosts and not self.settings.endpoints and not self.space.shared

    def write(self, session: str, model: Model | None = None) -> Learned:
        """Have a model write the lessons of the session's unread events, and file them.

        A failure loses nothing, because the events stay unread until the next try.
        """
        if not model:
            self._check_consent(session)
        learned = Learned()
        with self.space.database.lock("lessons"):
            while task := self.hand_out(session):
                try:
                    lessons, name, answer = self._ask(
                        task, model, assignment.SCHEMA, assignment.lessons_in
                    )
                except _FAULTS as error:
                    raise self._failed(session, error) from None
                learned.add(self._file(task.session, task.upto, lessons, name, answer))
        return learned

    def consult(
        self, session: str, instructions: str, beside: dict[str, Any], schema: Schema
    ) -> dict[str, Any]:
        """Ask the same model something else about a session, under the same consent and cap."""
        self._check_consent(session)
        lines = assignment.shown(list(filter(self.space.readable, self._entries(session))))[0]
        material = self.filer.sync.redact(
            json.dumps(beside | {"session": lines}, ensure_ascii=False)
        )
        self._spend(task := Assignment(session, 0, instructions, material), "")
        try:
            found, name, answer = self._ask(task, None, schema, assignment.object_in)
        except _FAULTS as error:
            raise TailrecallError(f"the model gave no usable answer ({_cause(error)})") from None
        self.space.record(changes.LessonsAnswered(model=name, tokens=count_tokens(answer)))
        return found

    def prepare(self, session: str) -> Assignment | None:
        """The next call for that session, if it needs one. This sends and records nothing."""
        state, entries = self.space.state(), self._entries(session)
        done = self._progress().get(session, 0)
        places = [n for n in range(done, len(entries)) if entries[n].seq not in state.forgotten]
        lines, covered = assignment.shown([entries[n] for n in places])
        if not any(line["from"] == "user" for line in lines):
            return None
        notes = [
            note
            for note in state.holding(now())
            if note.scope == "workspace" and note.written_in not in state.isolated
        ]
        day = local_day(entries[places[covered - 1]].time)
        upto = places[covered] if covered < len(places) else len(entries)
        material = self.filer.sync.redact(assignment.material(day, lines, notes))
        return Assignment(session, upto, assignment.INSTRUCTIONS, material)

    def hand_out(self, session: str) -> Assignment | None:
        """Return the next call for the session, if any, and count it against the day's cap."""
        if task := self.prepare(session):
            self._spend(task, session)
        return task

    def hand_in(self, session: str, upto: int, answer: str, model: str) -> Learned:
        try:
            lessons = assignment.lessons_in(answer)
        except _FAULTS as error:
            raise self._failed(session, error) from None
        return self._file(session, upto, lessons, model, answer)

    def spending(self) -> Spending:
        kinds, today = (changes.LessonsAsked, changes.LessonsAnswered), local_day(now())
        found = [
            (local_day(change.time), change.data.get("tokens", 0))
            for name in event_counts(self.space.database)
            for change in self.space.named(name).ledger.changes_of_kind(*kinds)
        ]
        spent_today = sum(tokens for day, tokens in found if day == today)
        return Spending(spent_today, sum(tokens for _, tokens in found), self.settings.daily_tokens)

    def _check_consent(self, session: str) -> None:
        if not self.can_write(session):
            raise InputError(
                f"no model may read the session {session!r:.60}: see `tailrecall learn --help`"
            )

    def _entries(self, session: str) -> list[Entry]:
        if session in self.space.state().isolated:
            raise ConflictError("the session is isolated, so nothing of it is sent to a model")
        return list(self.space.ledger.follow(session=session))

    def _spend(self, task: Assignment, session: str) -> None:
        """Count the task's tokens against the day's cap, or raise LimitError if they exceed it.

        If `session` is not empty, this also counts as one try at writing that session's lessons.
        """
        spent, tokens = self.spending(), task.tokens
        if spent.today + tokens > spent.daily_cap:
            raise LimitError(
                f"today's cap of {spent.daily_cap:,} tokens for lessons is reached: go on "
                "tomorrow, or raise distillation.daily_tokens"
            )
        self.space.record(changes.LessonsAsked(tokens=tokens), session)

    def _ask(
        self, task: Assignment, model: Model | None, schema: Schema, read: Callable[[str], T]
    ) -> tuple[T, str, str]:
        """Ask a model. Return its answer as parsed by `read`, its name, and the raw answer."""

        def parse(answer: str) -> tuple[T, str]:
            return read(answer), answer

        if self.settings.endpoints and not model:
            given = task.instructions, task.material, schema
            (found, answer), name = ask(self.settings.endpoints, *given, parse)
        else:
            name = "the host's function" if model else self._host_of(task.session)
            found, answer = parse((model or HOST_MODELS[name])(task.instructions, task.material))
        return found, name, answer

    def _file(
        self, session: str, upto: int, lessons: list[Any], model: str, answer: str
    ) -> Learned:
        learned = self.filer.file(session, lessons)
        counts = {
            "filed": [note.ref for note in learned.notes],
            "discarded": learned.discarded.total(),
        }
        done = changes.LessonsAnswered(model=model, upto=upto, tokens=count_tokens(answer))
        self.space.record(done.model_copy(update=counts), session)
        return learned

    def _failed(self, session: str, error: Exception) -> TailrecallError:
        cause = _cause(error)
        self.space.record(changes.LessonsAnswered(model="", error=cause), session)
        return TailrecallError(f"no lessons were written ({cause})")

    def _host_of(self, session: str) -> str:
        facts = self.space.ledger.session_facts([session]).get(session)
        return facts.host if facts and facts.host and self.by_hosts else ""

    def _progress(self) -> dict[str, int]:
        """For each session, how many of its events a model has read."""
        answers = self.space.ledger.changes_of_kind(changes.LessonsAnswered)
        return {change.session: upto for change in answers if (upto := change.data.get("upto"))}

    def _waiting(self, host: str | None) -> list[tuple[str, datetime]]:
        ledger, state, progress = self.space.ledger, self.space.state(), self._progress()
        facts, prompted = ledger.session_facts(), ledger.openings(1)
        return [
            (extent.session, extent.last)
            for extent in ledger.sessions()
            if extent.session in prompted and extent.events > progress.get(extent.session, 0)
            if extent.session not in state.isolated
            if host is None or getattr(facts.get(extent.session), "host", None) == host
        ]


def _cause(error: Exception) -> str:
    """Describe an error. Other libraries' messages are dropped, as they may quote the session."""
    return str(error) if isinstance(error, TailrecallError) else type(error).__name__
