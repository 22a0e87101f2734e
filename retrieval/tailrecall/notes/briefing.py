"""The notes' part of the card, and what has changed in them since a session was told."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

from tailrecall.search.candidate import Candidate, Quote, Section
from tailrecall.search.rendering import CONFIRMED, DECISIONS, GOALS, INDEX, UNVERIFIED, VOID
from tailrecall.state.history import History
from tailrecall.state.live_sessions import LiveSession
from tailrecall.state.note import Note
from tailrecall_indexers.text import RULES

_HEADINGS = {"preference": RULES, "goal": GOALS, "to-do": GOALS, "decision": DECISIONS}
_QUOTED_CHARS = 600
_MOST = 80  # under one heading, which is more than a card holds


@dataclass(frozen=True)
class Briefing:
    history: History
    session: LiveSession

    def corrections(self) -> list[Candidate]:
        """Return a notice for each note that the session was given and that is no longer in force.

        The notes that replace them follow, unless the session has been given those already.
        """
        state, (told, _) = self.history.state, self._told
        void = sorted((told & state.all_notes.keys()) - self._holding.keys())
        later = (note.ref for ref in void for note in state.chain(state.all_notes[ref]))
        heirs = [
            self._holding[r] for r in dict.fromkeys(later) if r in self._holding and r not in told
        ]
        withdrawn = [self._candidate(VOID, state.all_notes[ref]) for ref in void]
        return withdrawn + [self._candidate(_heading(note), note) for note in heirs]

    def kept_notes(self) -> list[Candidate]:
        """Return the written or pinned notes that the session should be given now.

        At the start and after a compaction that is all of them, and later only the new ones. The
        list takes one note from each heading in turn, pinned and then newest first, so that a large
        number of rules cannot crowd out a single goal.
        """
        state, session, (told, voided) = self.history.state, self.session, self._told
        by_heading: dict[str, list[Note]] = {RULES: []}
        for note in reversed(state.kept(self.history.time)):
            if note.ref in told:
                continue
            # A note that was forgotten and brought back looks as if it had always held, so `voided`
            # is checked as well.
            had_its_turn = (
                session.briefed and note.holds_at(session.briefed) and note.ref not in voided
            )
            is_in_view = any(seq in session.events for seq in state.restated[note.ref])
            if not (had_its_turn or is_in_view):
                by_heading.setdefault(_heading(note), []).append(note)
        turns = (
            [
                self._candidate(heading, note)
                for note in sorted(notes, key=lambda n: not n.pinned)[:_MOST]
            ]
            for heading, notes in by_heading.items()
        )
        return list(filter(None, chain.from_iterable(zip_longest(*turns))))

    def headed(self, ranked: list[Candidate]) -> list[Candidate]:
        """Return the candidates, with each note moved under a heading that shows its authority.

        The heading tells the model whether the note came from the person or is unverified.
        """

        def under_its_heading(candidate: Candidate) -> Candidate:
            note = self._holding.get(candidate.quote.entry.ref)
            if note is None:
                return candidate
            if not note.trusted:
                heading = UNVERIFIED
            elif note.is_rule:
                heading = RULES
            else:
                heading = GOALS if note.kind == "to-do" else CONFIRMED
            return replace(candidate, sections=[replace(candidate.sections[0], heading=heading)])

        return list(map(under_its_heading, ranked))

    @cached_property
    def _holding(self) -> dict[str, Note]:
        return self.history.state.holding_by_ref(self.history.time)

    @cached_property
    def _told(self) -> tuple[set[str], set[str]]:
        """The refs that the session has in view, and those that it was told are void."""
        told, voided = set[str](), set[str]()
        for pack in self.session.injections:
            told = (told | pack.refs | pack.listed) - pack.void
            voided = (voided | pack.void) - told
        return told, voided

    def _candidate(self, heading: str, note: Note) -> Candidate:
        span = 0, 0 if heading in (VOID, INDEX) else len(note.text)
        return Candidate([Section(heading, [Quote(self.history.state.entries[note.ref], [span])])])


def _heading(note: Note) -> str:
    if len(note.text) > _QUOTED_CHARS or not (note.trusted or note.worth):
        return INDEX
    if not note.trusted:
        return UNVERIFIED
    return _HEADINGS.get(note.kind, CONFIRMED if note.pinned or note.worth else INDEX)
