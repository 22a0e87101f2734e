"""File lessons: check each against its session, and fit it in among the notes that are there."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from tailrecall.notes import writing
from tailrecall.notes.likeness import Wording
from tailrecall.notes.quotations import Quotation, Transcript, letters
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note import Note
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import InputError, LimitError, NotFoundError, short_id, storable
from tailrecall_indexers.ledger import changes
from tailrecall_indexers.text import looks_like_injection

# A lesson with this as its reason is filed even if the person rejected it before.
ASKED_FOR = "the person asked for it"
_MOST_IN_A_CALL = 200
_NOTE_KINDS = {
    **{"rule": "preference", "mistake": "lesson", "procedure": "lesson"},
    **{"decision": "decision", "finding": "fact", "open": "to-do"},
}
# Two lessons are about the same thing if their terms overlap at least this much.
_SAME_SUBJECT = 0.5
_SHORT = 9  # terms
_SAME_SUBJECT_AND_OCCASION = 0.3  # or this much, if they also matter in the same situation


class Lesson(BaseModel):
    """A lesson to be filed, with the `quote` from the session that supports it.

    `earlier` is the ref of an existing note, and `relation` says whether this lesson repeats,
    replaces or finishes that note.
    """

    kind: Literal["rule", "mistake", "procedure", "decision", "finding", "open"]
    quote: str = Field(max_length=2000)
    lesson: str = Field(pattern=r"\S", max_length=1000)
    when: str = Field(default="", max_length=1000)
    worth: int = Field(default=2, ge=1, le=3)
    relation: Literal["new", "repeats", "replaces", "finishes"] = "new"
    earlier: str | None = None


@dataclass
class Learned:
    """The outcome of filing lessons.

    `notes` are the new notes, and `repeated` the existing ones that were said again. `discarded`
    counts the dropped lessons by reason. A lesson that was filed before appears in none of them.
    """

    notes: list[Note] = field(default_factory=list)
    repeated: list[Note] = field(default_factory=list)
    discarded: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Learned") -> None:
        self.notes += other.notes
        self.repeated += other.repeated
        self.discarded += other.discarded


@dataclass(frozen=True)
class Filer:
    space: Workspace
    sync: NoteSync
    review: bool  # every lesson waits in the inbox
    reason: str = writing.LEARNED

    def file(self, session: str, lessons: Iterable[Mapping[str, Any] | Lesson]) -> Learned:
        if isinstance(lessons, str | Mapping):
            raise InputError("lessons must be a list of mappings")
        if len(given := list(lessons)) > _MOST_IN_A_CALL:
            raise LimitError(f"there are {len(given):,} lessons; the limit is {_MOST_IN_A_CALL}")
        space, learned = self.space, Learned()
        transcript = Transcript(list(filter(space.readable, space.ledger.follow(session=session))))
        if not transcript.entries:
            raise NotFoundError(f"no session {session!r:.60} in the workspace {space.name}")
        with self.sync.changing(space):
            for lesson in given:
                if why_not := self._file(session, transcript, lesson, learned):
                    learned.discarded[why_not] += 1
        return learned

    def _file(
        self, session: str, transcript: Transcript, given: object, learned: Learned
    ) -> str | None:
        try:
            lesson = Lesson.model_validate(given)
        except ValidationError:
            return "malformed"
        redact = self.sync.redact
        lesson.lesson = " ".join(redact(storable(lesson.lesson)).split())
        if not (quotation := transcript.find(redact(storable(lesson.quote)))):
            return "its quote is not in the session"
        if looks_like_injection(lesson.lesson) or transcript.is_tainted(quotation, lesson.lesson):
            return "it may come from a prompt injection"
        if transcript.is_leave(quotation, lesson.lesson):
            return "it is leave for one occasion"
        id = short_id(session, letters(lesson.quote), letters(lesson.lesson))
        if self.space.ledger.change(f"note {id}"):
            return None
        if self.reason != ASKED_FOR and self._was_turned_down(lesson):
            return "the person has turned it down before"
        return self._fit_in(lesson, self._revision(session, lesson, quotation, id), learned)

    def _revision(
        self, session: str, lesson: Lesson, quotation: Quotation, id: str
    ) -> writing.Revision:
        """Build the note for a lesson, taking its authority from whoever said the quoted words.

        An agent could attach any sentence to a quote from the person. So if an agent's lesson
        rewords such a quote, the note is only proposed, and waits in the inbox for approval.
        """
        source = quotation.source
        if source == "observed":  # tool output can establish a fact, but not what to do
            source = "agent" if lesson.kind in ("mistake", "finding", "decision") else "outside"
        source = "outside" if quotation.entry.event.is_from_git else source
        is_persons = source == "person"
        is_reworded = letters(lesson.lesson) not in letters(lesson.quote)
        is_agents_wording = self.space.caller.agent_in is not None and is_reworded
        is_isolated = session in self.space.state().isolated
        waits = (
            self.review or is_isolated or source == "outside" or (is_persons and is_agents_wording)
        )
        authorities = {
            "person": "user_explicit",
            "agent": "agent_inference",
            "outside": "external_information",
        }
        # A colleague's rule becomes the user's when it is accepted.
        kind, may_be_a_rule = _NOTE_KINDS[lesson.kind], quotation.source == "person"
        return writing.Revision(
            lesson.lesson,
            authorities[source],
            kind="lesson" if kind == "preference" and not may_be_a_rule else kind,
            scope="workspace",
            citations=[quotation.entry.ref],
            state="proposed" if waits else "active",
            reason=self.reason,
            time=quotation.entry.time,
            id=id,
            written_in=session,
            worth=lesson.worth,
            when=lesson.when,
            quote=quotation.span,
        )

    def _fit_in(self, lesson: Lesson, new: writing.Revision, learned: Learned) -> str | None:
        old, relation = self._related(lesson, new)
        assert new.time
        if old is None:
            pass
        elif relation == "repeats":
            return self._repeat(old, new, learned)
        # Both notes stay, and the new one counts as a repeat of the subject.
        elif relation == "resembles":
            new = replace(new, repeats=old.repeats + 1)
        elif new.time and new.time < old.time:  # old sessions are learned newest first
            return "a later session has replaced it"
        elif relation == "finishes":
            if new.state == "active":
                writing.set_state(self.space, old, "done", "a later session finished it")
        else:
            again = relation == "rewords"
            new = replace(
                new,
                supersedes=[old.ref],
                citations=[*new.citations, *(old.citations if again else ())],
                repeats=old.repeats + 1 if again else 0,
                worth=max(new.worth or 0, old.worth) if again else new.worth,
                command=old.command if again else "",
                # Only the person may replace a note that they wrote or pinned.
                state="proposed" if not old.is_ranked and self.reason != ASKED_FOR else new.state,
            )
        learned.notes.append(writing.write(self.space, new, self.sync.redact))
        return None

    def _repeat(self, old: Note, new: writing.Revision, learned: Learned) -> str | None:
        if new.state == "proposed" and old.state == "active":
            return "a note says it already"
        if new.citations[0] not in old.citations:
            change = self.space.change(changes.NoteRepeated(ref=old.ref, citation=new.citations[0]))
            with self.space.ledger.writing() as writer:
                writer.record(replace(change, key=f"note {new.id}", time=new.time or change.time))
            learned.repeated.append(self.space.state().all_notes[old.ref])
        return None

    def _related(self, lesson: Lesson, new: writing.Revision) -> tuple[Note | None, str]:
        """Return the existing note on the same subject, and the lesson's relation to it.

        A model that was shown the notes names both itself. Otherwise the overlap of terms decides.
        """
        state, likeness = self.space.state(), _likeness(lesson)
        standing = [
            note
            for note in state.notes
            if note.scope == "workspace" and note.state in ("active", new.state)
            if note.written_in == new.written_in or note.written_in not in state.isolated
        ]
        named = next(
            (n for n in standing if n.ref == lesson.earlier and lesson.relation != "new"), None
        )
        # Lessons from one session are taken to be about different things, unless they are much
        # alike.
        ours = Wording.of(lesson.lesson)
        others = [
            note
            for note in standing
            if likeness(note)
            if note.written_in != new.written_in or likeness(note) >= _SAME_SUBJECT
        ]
        if not (old := named or max(others, key=likeness, default=None)):
            return None, "new"
        theirs = Wording.of(old.text)
        if old.kind in ("goal", "to-do") and lesson.kind != "open" and (named or old.is_ranked):
            return old, "finishes"
        # When two long sentences share few terms, a "not" in one of them seldom contradicts the
        # other.
        is_comparable = (
            likeness(old) >= _SAME_SUBJECT or max(len(ours.terms), len(theirs.terms)) <= _SHORT
        )
        if named:
            is_replaced = lesson.relation in ("replaces", "finishes")
        else:
            is_replaced = is_comparable and ours.opposes(theirs)
        if is_replaced:
            return old, "replaces"
        if not named and likeness(old) < _SAME_SUBJECT:
            return old, "resembles"
        standing_now = new.authority == "user_explicit", new.kind == "preference"
        standing_before = old.trusted, old.is_rule
        is_later = bool(new.time and new.time >= old.time)
        may_reword = old.is_ranked and is_later and standing_now >= standing_before
        has_new_terms = not (named or ours.terms <= theirs.terms)
        if may_reword and (standing_now > standing_before or has_new_terms):
            # It may be the same sentence with another name in it, so the newer wording wins.
            return old, "rewords"
        return old, "repeats" if named or theirs.covers(ours) or not is_later else "resembles"

    def _was_turned_down(self, lesson: Lesson) -> bool:
        ended = (n for n in self.space.state().notes if n.state in ("rejected", "dropped"))
        alike = filter(_likeness(lesson), ended)
        return any(not Wording.of(lesson.lesson).opposes(Wording.of(n.text)) for n in alike)


def _likeness(lesson: Lesson) -> Callable[[Note], float]:
    """Return a function that scores how close a note is to the lesson's subject, or 0 if not."""
    said, occasion = Wording.of(lesson.lesson), Wording.of(lesson.when)

    def of(note: Note) -> float:
        overlap = said.overlap(Wording.of(note.text))
        is_same = overlap >= _SAME_SUBJECT or (
            overlap >= _SAME_SUBJECT_AND_OCCASION
            and occasion.overlap(Wording.of(note.when)) >= _SAME_SUBJECT
        )
        return overlap if is_same else 0.0

    return of
