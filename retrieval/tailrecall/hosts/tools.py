"""The tools that a model can call. tools.json describes them, for MCP and the plugin alike."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from tailrecall.memory import Memory
from tailrecall.packing.rendering import label_of, quoted
from tailrecall.packing.tokens import count_tokens
from tailrecall.settings import explain
from tailrecall.workspace import tidy_ref
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.frame import framed

WRITING = ("remember",)
MOST_TOKENS = 4000
_PAGE_CHARS = 14_000
_NOTE_CHARS = 300


class Tool(BaseModel):
    def run(self, memory: Memory) -> str:
        raise NotImplementedError


class Recall(Tool):
    query: str
    budget: int | None = Field(default=None, ge=0)

    def run(self, memory: Memory) -> str:
        pack = memory.recall(self.query, min(self.budget or memory.settings.budget, MOST_TOKENS))
        notices = [f"The source {name} was left out." for name in pack.left_out]
        why = "Nothing fits that budget." if pack.dropped else "Nothing in the archive matches."
        return "\n".join([pack.text or why, *notices])


class Read(Tool):
    ref: str
    offset: int = Field(default=0, ge=0)

    def run(self, memory: Memory) -> str:
        event, ref, size = memory.read(self.ref), tidy_ref(self.ref), _PAGE_CHARS
        if self.offset > len(event.text):
            raise InputError(f"offset: the original has only {len(event.text)} characters")
        while True:
            end = min(self.offset + size, len(event.text))
            if end < len(event.text):  # a page ends with a line, if one ends in its second half
                end = event.text.rfind("\n", self.offset + size // 2, end) + 1 or end
            body = label_of(event, ref) + quoted(event.text[self.offset : end], blank_lines=True)
            more = f"More: offset {end} of {len(event.text)}.\n" if end < len(event.text) else ""
            if count_tokens(page := framed(body + more)) <= MOST_TOKENS:
                return page
            size = size * 2 // 3


class Remember(Tool):
    text: str
    kind: str | None = None
    citations: tuple[str, ...] = ()
    supersedes: str | None = None

    def run(self, memory: Memory) -> str:
        note = memory.remember(**dict(self))
        if note.state == "proposed":
            return f"Proposed as {note.ref}; it waits for the user to accept it."
        return f"Kept as {note.ref}, " + ("in the user's words." if note.trusted else "unverified.")


class Notes(Tool):
    offset: int = Field(default=0, ge=0)

    def run(self, memory: Memory) -> str:
        body, notes = "", memory.notes.list()[::-1]
        for number, note in enumerate(notes[self.offset :], self.offset):
            item = label_of(memory.read(note.ref), note.ref) + quoted(note.text[:_NOTE_CHARS])
            if count_tokens(body + item) > MOST_TOKENS - 50:
                return framed(f"{body}More: offset {number} of {len(notes)}.\n")
            body += item
        return framed(body) if body else "There are no notes."


class Expand(Tool):
    ref: str

    def run(self, memory: Memory) -> str:
        size = _PAGE_CHARS
        while True:
            cited = memory.notes.expand(self.ref, size)[: size // 200]
            page = framed(
                "".join(label_of(event, ref) + quoted(event.text) for ref, event in cited)
            )
            if count_tokens(page) <= MOST_TOKENS:
                return page if cited else "The note cites nothing that can be read."
            size = size * 2 // 3


TOOLS = {tool.__name__.lower(): tool for tool in (Recall, Read, Remember, Notes, Expand)}


def run(
    memory: Memory, name: str, arguments: dict[str, Any], session: str = "", actor: str = "agent"
) -> str:
    if name not in TOOLS:
        raise InputError(f"there is no tool {name!r:.40}")
    try:
        tool = TOOLS[name].model_validate(arguments)
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None
    text = tool.run(memory := memory.using(actor=actor, agent_in=session))
    if session and name not in WRITING:
        memory.read_back(session, text)
    return text
