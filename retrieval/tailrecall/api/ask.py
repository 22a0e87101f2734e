"""Questions, and the originals behind the answers."""

from typing import Literal, Unpack

from pydantic import Field

from tailrecall.api.operation import HostSession, Json, Offset, Operation, Since, Slash, Tool, Until
from tailrecall.api.shapes import EVENT, HIT, PACK, hit_json, matched, pack_json
from tailrecall.base.checks import tidy_ref
from tailrecall.base.results import Pack
from tailrecall.base.tokens import count_tokens
from tailrecall.memory import Memory
from tailrecall.search.candidate import GAP
from tailrecall.search.rendering import brief, label_of, quoted
from tailrecall.search.scope import Filters
from tailrecall_indexers.core import Event, InputError, event_to_json
from tailrecall_indexers.text import framed, is_suspect

_NEIGHBOUR_CHARS = 400
_SIDE_BYTES = 1400


def search(
    memory: Memory,
    query: str,
    k: int = 10,
    deep: bool = False,
    explain: bool = False,
    **filters: Unpack[Filters],
) -> Json:
    """The best events for a query, without duplicates."""
    hits = memory.search(query, k, deep=deep, **filters)
    found = [hit_json(hit, explain) for hit in hits]
    return {"hits": found, "left_out": hits.left_out, "notice": memory.notice()}


def recall(
    memory: Memory,
    query: str,
    budget: int | None = None,
    deep: bool = False,
    explain: bool = False,
    **filters: Unpack[Filters],
) -> Json:
    """The best matches for a question, as one cited block within a token budget."""
    return answer_json(memory, query, memory.recall(query, budget, deep=deep, **filters), explain)


def answer_json(memory: Memory, query: str, pack: Pack, explain: bool) -> Json:
    """The pack with the store's notice. With `explain`, each item also has its matching words."""
    result: Json = pack_json(pack, explain) | {"notice": memory.notice()}
    if explain:
        for item in result["items"]:
            item["matched"] = matched(query, item["text"])
    return result


def read(memory: Memory, ref: str) -> Json:
    """The whole original behind a ref."""
    return {"ref": ref, "workspace": memory.workspace} | event_to_json(memory.read(ref))


class Recall(Tool):
    """Search earlier sessions of this project, and its notes, by words and by meaning. Use it for
    past decisions, errors, commands and preferences, and for what was done on a day or in the last
    session. Returns quoted excerpts; each label ends in a ref that the read tool opens.
    """

    query: str = Field(description="A question, or the words to look for.")
    budget: int | None = Field(None, ge=0, description="The most tokens to return, up to 4000.")
    since: Since = None
    until: Until = None
    as_of: str | None = Field(None, description="Answer as things stood at this time.")
    session: str | None = Field(None, description="Only this session. Its id's opening will do.")
    role: Literal["user", "assistant", "tool"] | None = None
    tool: str | None = Field(None, description="Only this tool's calls and results.")

    def run(self, memory: Memory) -> str:
        filters = self.model_dump(exclude={"query", "budget"})
        if self.session:  # for an agent, this lookup does not find other sessions that are isolated
            filters["session"] = memory.session(self.session).session
        budget = min(self.budget or memory.settings.budget, self.MOST_TOKENS)
        pack = memory.recall(self.query, budget, **filters)
        notices = [f"The source {name} was left out." for name in pack.left_out]
        why = "Nothing fits that budget." if pack.dropped else "Nothing in the archive matches."
        return "\n".join([pack.text or why, *notices])


class Read(Tool):
    """Read the whole original behind a ref, from an excerpt's label or from a receipt. A long one
    comes in pages.
    """

    ref: str
    offset: Offset = 0
    around: int = Field(0, ge=0, le=10, description="Also show so many events before and after.")

    def run(self, memory: Memory) -> str:
        event, ref, size = memory.read(self.ref), tidy_ref(self.ref), self.PAGE_CHARS
        before, after = map(_openings, memory.around(ref, self.around)) if self.around else ("", "")
        whose = "" if event.is_note else f"Session {brief(event.session, 120)}:\n"
        if self.offset > len(event.text):
            raise InputError(f"offset: the original has only {len(event.text)} characters")
        while True:
            end = min(self.offset + size, len(event.text))
            if end < len(event.text):  # a page ends with a line, if one ends in its second half
                end = event.text.rfind("\n", self.offset + size // 2, end) + 1 or end
            body = label_of(event, ref) + quoted(event.text[self.offset : end], blank_lines=True)
            more = f"More: offset {end} of {len(event.text)}.\n" if end < len(event.text) else ""
            page = framed(whose + before + body + more + after)
            if count_tokens(page) <= self.MOST_TOKENS or size < _NEIGHBOUR_CHARS:
                return page
            size = size * 2 // 3


def _openings(neighbours: list[tuple[str, Event]]) -> str:
    chars = min(_NEIGHBOUR_CHARS, _SIDE_BYTES // max(len(neighbours), 1))
    cut = (
        (ref, event, event.text.encode()[:chars].decode(errors="ignore"))
        for ref, event in neighbours
        if not is_suspect(event)  # a likely injection is shown only when its own ref is read
    )
    return "".join(
        label_of(event, ref) + quoted(text if text == event.text else text + GAP)
        for ref, event, text in cut
    )


def _slash_recall(memory: Memory, session: HostSession, query: str) -> str:
    return memory.recall(query).text or "Nothing matches."


def _slash_read(memory: Memory, session: HostSession, ref: str) -> str:
    return memory.read(ref).text


OPERATIONS = [
    Operation(
        search, {"hits": [HIT], "left_out": dict[str, str], "notice": str | None}, asks_sources=True
    ),
    Operation(
        recall,
        PACK | {"notice": str | None},
        asks_sources=True,
        tool=Recall,
        slash=(Slash("recall QUERY", _slash_recall),),
    ),
    Operation(
        read,
        EVENT | {"ref": str, "workspace": str},
        asks_sources=True,
        tool=Read,
        slash=(Slash("read REF", _slash_read),),
    ),
]
