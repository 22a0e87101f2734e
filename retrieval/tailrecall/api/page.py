"""The operations that only the web page uses. Any version may change them."""

from dataclasses import replace

from tailrecall.api.ask import answer_json
from tailrecall.api.differences import difference
from tailrecall.api.lessons import with_provenance
from tailrecall.api.operation import Json, Operation
from tailrecall.api.shapes import excerpt_json, matched, page
from tailrecall.base.checks import tidy_ref
from tailrecall.memory import Memory
from tailrecall.state.note import Note, line_of, note_to_json

_NEIGHBOURS = 3
_NEIGHBOUR_CHARS = 600
_ORIGINAL_CHARS = 200_000
_PROMPT_CHARS = 600


def settings(memory: Memory) -> Json:
    """Return the settings that the page needs when it loads."""
    return {"budget": memory.settings.budget, "model": memory.settings.model}


def original(memory: Memory, ref: str, query: str = "") -> Json:
    """Return an event with its neighbours.

    A very long text is cut. If its first match would be cut off, it starts just before that match.
    """
    event, (before, after) = memory.read(ref), memory.around(ref, _NEIGHBOURS)
    words = matched(query, event.text)
    first = min(map(event.text.find, words), default=0)
    start = first - _NEIGHBOUR_CHARS if first > _ORIGINAL_CHARS - _NEIGHBOUR_CHARS else 0
    shown = excerpt_json(tidy_ref(ref), replace(event, text=event.text[start:]), _ORIGINAL_CHARS)
    return {
        "event": shown | {"chars": len(event.text), "start": start, "matched": words},
        "before": [excerpt_json(*neighbour, _NEIGHBOUR_CHARS) for neighbour in before],
        "after": [excerpt_json(*neighbour, _NEIGHBOUR_CHARS) for neighbour in after],
    }


def prompts(memory: Memory, session: str) -> Json:
    """List a session's prompts, each with the refs of its turn.

    The first turn holds the events before any prompt, so it has no prompt and may have no refs.
    """
    turns: list[Json] = [{"prompt": None, "refs": []}]
    for ref, event in memory.events(session):
        if event.role == "user":
            turns.append({"prompt": excerpt_json(ref, event, _PROMPT_CHARS), "refs": []})
        turns[-1]["refs"].append(ref)
    return {"turns": turns}


def files(memory: Memory, query: str = "", offset: int = 0, limit: int = 100) -> Json:
    """The files that were changed, the most worked on first."""
    named = {edit.path for edit in memory.edits(query)} if query.strip() else set()
    paths = (p for p in memory.edited_files() if p in named or query.casefold() in p.casefold())
    found, following = page(paths, offset, limit)
    return {"files": found, "next": following}


def notebook(
    memory: Memory, ended: bool = False, query: str = "", offset: int = 0, limit: int = 100
) -> Json:
    """The notes that are scheduled and those that hold, or else those that have ended."""
    notes = memory.notes
    chosen = notes.ended()[::-1] if ended else notes.scheduled() + notes.list()[::-1]
    chosen = [note for note in chosen if query.casefold() in note.text.casefold()]
    found, following = page(chosen, offset, limit)
    rows = zip(found, with_provenance(memory, found), strict=True)
    return {"notes": [_note_json(note) | more for note, more in rows], "next": following}


def revisions(memory: Memory, ref: str) -> Json:
    """A note's history, each revision with how it differs from the one that it replaced.

    `latest` is the revision that a change made now would replace.
    """
    chain = memory.notes.history(ref)
    by_ref, rows = {note.ref: note for note in chain}, []
    for note in chain:
        replaced = [by_ref[old_ref] for old_ref in note.supersedes if old_ref in by_ref]
        old = next((note for note in reversed(replaced) if note.was_in_force), None)
        rows.append(_note_json(note) | {"difference": old and difference(old.text, note.text)})
    latest = next(reversed(line_of(chain, memory.notes.get(ref))), None)
    return {"notes": rows, "latest": latest and _note_json(latest)}


def ledger_version(memory: Memory) -> Json:
    """Return a version that changes whenever anything in the workspace does."""
    return {"version": memory.ledger_version()}


def preview(memory: Memory, query: str, budget: int | None = None) -> Json:
    """What a prompt would get in a new session, after the card. Nothing is recorded."""
    unbriefed = memory.using(notes={"card_budget": 0})
    pack = unbriefed.step("tailrecall-preview", [], query, budget=budget, dry_run=True)
    return answer_json(memory, query, pack, explain=True)


def compare(memory: Memory, before: str, after: str) -> Json:
    """How two texts differ."""
    return {"difference": difference(before, after)}


def _note_json(note: Note) -> Json:
    restorable = note.was_in_force and note.state in ("superseded", "dropped", "done")
    return note_to_json(note) | {"scheduled": note.is_scheduled, "restorable": restorable}


OPERATIONS = [
    Operation(function, public=False)
    for function in (
        settings,
        original,
        prompts,
        files,
        notebook,
        revisions,
        compare,
        ledger_version,
        preview,
    )
]
