"""Notes, as a model's tools give and take them."""

from pydantic import Field

from tailrecall.api.operation import Offset, Tool
from tailrecall.base.tokens import count_tokens
from tailrecall.memory import Memory
from tailrecall.search.rendering import label_of, quoted
from tailrecall.state.note import KINDS, Note
from tailrecall_indexers.text import framed

_NOTE_CHARS = 300


class Remember(Tool):
    """Keep a note for later sessions. When the user corrects you or states a lasting rule, give
    their whole sentence word for word, with the kind "preference", and it applies at once.
    Anything else is kept as your own unverified note.
    """

    text: str
    kind: str | None = Field(None, json_schema_extra={"enum": list(KINDS)})
    citations: tuple[str, ...] = Field((), description="Refs of the events that show it.")
    supersedes: str | None = Field(None, description="The ref of a note that this one corrects.")

    def run(self, memory: Memory) -> str:
        note = memory.remember(**dict(self))
        if note.state == "proposed":
            return f"Proposed as {note.ref}; it waits for the user to accept it."
        return f"Kept as {note.ref}, " + ("in the user's words." if note.trusted else "unverified.")


class Notes(Tool):
    """List the notes that hold now, newest first."""

    offset: Offset = 0

    def run(self, memory: Memory) -> str:
        def describe(note: Note) -> str:
            return label_of(memory.read(note.ref), note.ref) + quoted(note.text[:_NOTE_CHARS])

        notes = memory.notes.list()[::-1]
        return self.page_of(notes, describe, self.offset, len(notes)) or "There are no notes."


class Expand(Tool):
    """Read the events that a note cites."""

    ref: str

    def run(self, memory: Memory) -> str:
        size = self.PAGE_CHARS
        while True:
            cited = memory.notes.expand(self.ref, size)[: size // 200]
            page = framed(
                "".join(label_of(event, ref) + quoted(event.text) for ref, event in cited)
            )
            if count_tokens(page) <= self.MOST_TOKENS:
                return page if cited else "The note cites nothing that can be read."
            size = size * 2 // 3
