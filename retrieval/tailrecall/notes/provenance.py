"""What a person is shown beside a note: the words that it rests on, and how often it was given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tailrecall.notes.holding import suggested_command
from tailrecall.state.note import Note
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.ledger import changes


@dataclass(frozen=True)
class Provenance:
    quoted: str  # empty unless it is a lesson whose event can still be read
    given: int  # how many packs have held the note or another of its revisions
    suggested_command: str


def provenance(space: Workspace, notes: Sequence[Note]) -> list[Provenance]:
    steps = space.ledger.changes_of_kind(changes.Stepped) if notes else []
    given = Counter(ref for step in steps for ref in step.data["refs"])
    cited = space.ledger.by_ref(
        [note.citations[0] for note in notes if note.quote and note.citations]
    )

    def quoted(note: Note) -> str:
        entry = cited.get(note.citations[0]) if note.citations else None
        if note.quote and entry and space.readable(entry):
            return entry.event.text[slice(*note.quote)]
        return ""

    chain = space.state().chain
    return [
        Provenance(
            quoted(note),
            sum(given[revision.ref] for revision in chain(note)),
            suggested_command(note),
        )
        for note in notes
    ]
