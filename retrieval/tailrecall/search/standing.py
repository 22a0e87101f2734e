"""Features of what each passage is: who said it, where in its turn, when, and in what words."""

import re
from dataclasses import dataclass

import numpy as np

from tailrecall.search.dates import Period, closeness_in_time
from tailrecall.search.matching import Features
from tailrecall.search.pool import Pool, positions
from tailrecall.search.query_terms import Terms
from tailrecall.search.request import Request
from tailrecall.state.history import History
from tailrecall.state.note import Note
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall_indexers.core import ROLES, to_micros
from tailrecall_indexers.index import Array, name_key
from tailrecall_indexers.text import Cue, EventKind, Trait

_TYPICAL_CHARS = 200
_TYPED_CHARS = 700
_OPENING_EVENTS = 12
_HALF_LIFE = 10  # of the session's own passages
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b|我")
_SECOND_PERSON = re.compile(r"\b[Yy]our?\b|你|您")
_TELLS = (Cue.INSTRUCTS | Cue.EXPLAINS).value
_OF_A_NOTE = (
    "rule",
    "open_work",
    "decision",
    "pitfall",
    "from_person",
    "worth",
    "weighty",
    "repeated",
)


@dataclass(frozen=True)
class Standing:
    history: History
    pool: Pool
    request: Request

    def features(self, terms: Terms, periods: list[Period]) -> Features:
        of_notes, sessions, times = self._of_notes()
        return self._kind() | self._named(terms, periods) | self._age(sessions, times) | of_notes

    def _column(self, name: str) -> Array:
        return self.history.column(name)[self.pool.events]

    def _kind(self) -> Features:
        catalog, kind, traits = self.history.catalog, self._column("kind"), self._column("traits")
        start, end, cues, prose, content = (
            catalog.passages[name][self.pool.passages]
            for name in ("start", "end", "cues", "prose", "content")
        )
        chars = self._column("chars")
        _, copy_of, copies = np.unique(content, return_inverse=True, return_counts=True)
        is_asked, before = (
            kind == EventKind.PROMPT,
            catalog.turns_before(self.pool.events, _OPENING_EVENTS),
        )
        unwanted = not self.request.wants_output
        return {
            "typed": is_asked & (chars <= _TYPED_CHARS),
            "plain_order": is_asked & (chars <= _TYPED_CHARS) & (cues & _TELLS == 0),
            "pasted": is_asked & (chars > _TYPED_CHARS),
            "concludes": (kind == EventKind.REPLY) & catalog.ends_turn(self.pool.events),
            "command": kind == EventKind.COMMAND,
            "report": kind == EventKind.REPORT,
            "failure": (kind == EventKind.FAILURE) & unwanted,
            "raw": ~prose & unwanted,
            "opens_message": start == 0,
            "closes_message": end == chars,
            "depth": np.log1p(start / _TYPICAL_CHARS) / 2 * (prose | unwanted),
            "short": -np.log((end - start).clip(10, _TYPICAL_CHARS) / _TYPICAL_CHARS) / 2,
            "long_message": np.log(chars.clip(_TYPICAL_CHARS, 8000) / _TYPICAL_CHARS) / 2 * prose,
            "opens_session": (1 - np.log1p(before) / np.log1p(_OPENING_EVENTS))
            * (kind != EventKind.NOTE),
            "closes_session": (catalog.following[self.pool.events] < 0) & (kind != EventKind.NOTE),
            "timed": traits & Trait.TIMED.value > 0,
            "copies": np.log(copies)[copy_of] / 2,
            **{f"{cue.name}".lower(): cues & cue.value > 0 for cue in Cue},
        }

    def _named(self, terms: Terms, periods: list[Period]) -> Features:
        speakers = self.history.catalog.speakers.intersection(map(name_key, terms.said))
        text, roles = self.request.text, self._column("role")
        addressed = "assistant" if _SECOND_PERSON.search(text) else "user"
        has_pronoun = bool(_SECOND_PERSON.search(text) or _FIRST_PERSON.search(text))
        return {
            "speaker": np.isin(self._column("speaker"), list(speakers)),
            "pronoun": (roles == ROLES.index(addressed)) & has_pronoun,
            "date": closeness_in_time(self._column("time"), periods),
        }

    def _age(self, sessions: Array, times: Array) -> Features:
        """Age is counted in sessions, since a holiday makes nothing stale."""
        history, request = self.history, self.request
        starts = history.catalog.session_starts
        since = len(starts) - starts.searchsorted(times, "right") - request.underway
        since = since.clip(min=0)
        lost = np.isin(sessions, list(map(name_key, request.own))) & (request.trigger == "batch")
        found = {
            "age": np.log1p(since) / 3,
            "recent": 0.5**since,
            "own_file": lost & (self._column("traits") & Trait.FILE.value > 0),
            "own_recent": lost * 0.5 ** ((lost[::-1].cumsum()[::-1] - lost) / _HALF_LIFE),
        }
        if request.branch:
            peers = [
                name for name, facts in history.facts.items() if facts.branch == request.branch
            ]
            found["on_branch"] = np.isin(sessions, list(map(name_key, peers)))
            found["recent_on_branch"] = found["on_branch"] * 0.7**since
        return found

    def _of_notes(self) -> tuple[Features, Array, Array]:
        """Also each passage's session and time. A lesson's time is when it was last said."""
        seqs, sessions, times, table = self.history.state.memoised(_note_table)
        rows = positions(seqs, self.pool.events)  # -1 is the last row, which is all zeros
        found = dict(zip(_OF_A_NOTE, table[rows].T, strict=True))
        own_sessions = np.where(rows >= 0, sessions[rows], self._column("session"))
        return found, own_sessions, np.maximum(times[rows], self._column("time"))


def _note_table(state: WorkspaceState) -> tuple[Array, Array, Array, Array]:
    notes = sorted(state.notes, key=lambda note: state.entries[note.ref].seq)
    seqs = np.array([state.entries[note.ref].seq for note in notes], np.int64)
    sessions = np.array([*(name_key(note.written_in) for note in notes), 0], np.int64)
    never = np.iinfo(np.int64).min
    times = np.array(
        [*(to_micros(n.repeated) if n.repeated else never for n in notes), never], np.int64
    )
    return seqs, sessions, times, np.array([*map(_described, notes), [0] * len(_OF_A_NOTE)], float)


def _described(note: Note) -> list[float]:
    """A note that somebody chose to keep has no stated worth, and counts as of the highest."""
    worth = note.worth or 3
    kinds = (
        note.is_rule,
        note.kind in ("goal", "to-do"),
        note.kind == "decision",
        note.kind == "lesson",
    )
    return [*kinds, note.trusted, worth - 1, worth == 3, float(np.log1p(note.repeats))]
