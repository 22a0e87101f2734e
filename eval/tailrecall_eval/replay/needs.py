"""What the agent's next calls show that it needed, and could no longer see."""

import json
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from tailrecall import Event
from tailrecall.harness import without_gutter

EDITED, FETCHED, IDENTIFIER = "edited lines", "fetched again", "identifiers"

_REPLACED = re.compile(
    r"^old_(?:string|str|text): (.*?)(?=^(?:new_(?:string|str|text)|replace_all|file_path): |\Z)",
    re.MULTILINE | re.DOTALL,
)
_SEVERAL_EDITS = re.compile(r"^edits: (\[.*\])$", re.MULTILINE)
_NAME = re.compile(r"[A-Za-z_][\w-]{7,}", re.ASCII)
_UNGUESSABLE = re.compile(r"[a-z]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z]|[A-Za-z]\d")
_TELLING_CHARS = 8  # shorter lines, such as `else:`, are everywhere
_ENOUGH_CHARS = 400
_UNCHANGED = 0.8


@dataclass(frozen=True)
class Need:
    kind: str
    call: int  # the position of the call that shows it
    pieces: tuple[str, ...]

    def met_by(self, text: str) -> float:
        """Return the share of this need that `text` meets.

        An output that was fetched again is either met or not, and about 400 characters are enough.
        """
        shown = _squeezed(text)
        held = [piece for piece in self.pieces if piece in shown]
        if self.kind != FETCHED:
            return len(held) / len(self.pieces)
        enough = min(_UNCHANGED * sum(map(len, self.pieces)), _ENOUGH_CHARS)
        return float(sum(map(len, held)) >= enough)


def needs(events: list[Event], lost: Container[int], end: int, upcoming: range) -> list[Need]:
    """Return what the calls at the `upcoming` positions needed from events no longer in view.

    The model sees the events before position `end`, except those whose positions are in `lost`.
    """
    if not (archived := [event for n, event in enumerate(events[:end]) if n in lost]):
        return []
    visible = _joined([event for n, event in enumerate(events[:end]) if n not in lost])
    found: list[Need | None] = []
    for position in upcoming:
        if (call := events[position]).is_call:
            found.append(_edited(position, call, archived, visible))
            found.append(_fetched(position, events[position : upcoming.stop], archived, visible))
            found.append(_identifiers(position, call, archived, visible))
    return [need for need in found if need]


def _edited(position: int, call: Event, archived: list[Event], visible: str) -> Need | None:
    if not (lines := _lines("\n".join(_replaced(call.text)))):
        return None
    earlier = _joined(archived)
    lost = tuple(line for line in lines if line not in visible and line in earlier)
    return Need(EDITED, position, lost) if len(lost) > len(lines) / 2 else None


def _replaced(arguments: str) -> Iterator[str]:
    yield from _REPLACED.findall(arguments)
    for edits in _SEVERAL_EDITS.findall(arguments):
        with suppress(ValueError, TypeError, KeyError):  # some other tool's `edits`
            yield from [str(edit["old_string"]) for edit in json.loads(edits)]
    if "*** Begin Patch" in arguments:
        yield from (line[1:] for line in arguments.splitlines() if line.startswith("-"))


def _fetched(position: int, rest: list[Event], archived: list[Event], visible: str) -> Need | None:
    def outputs(events: Iterable[Event]) -> list[Event]:
        asked = rest[0].tool, rest[0].target
        return [e for e in events if e.role == "tool" and (e.tool, e.target) == asked]

    now, before = outputs(rest), outputs(archived)
    if not (rest[0].target and now and before) or any(_replaced(rest[0].text)):
        return None
    lines, earlier = _lines(without_gutter(now[0].text)), _joined(before)
    lost = tuple(line for line in lines if line in earlier and line not in visible)
    return Need(FETCHED, position, lost) if lost and len(lost) >= _UNCHANGED * len(lines) else None


def _identifiers(position: int, call: Event, archived: list[Event], visible: str) -> Need | None:
    values = (line.partition(": ")[2] or line for line in call.text.splitlines())
    unseen = [name for name in names_in(" ".join(values)) if name not in visible]
    only_in_outputs = tuple(
        name for name in unseen if {e.role for e in archived if name in e.text} == {"tool"}
    )
    return Need(IDENTIFIER, position, only_in_outputs) if only_in_outputs else None


def names_in(text: str) -> list[str]:
    """The identifiers that a model could not have guessed."""
    return list(filter(_UNGUESSABLE.search, dict.fromkeys(_NAME.findall(text))))


def _lines(text: str) -> list[str]:
    lines = dict.fromkeys(map(_squeezed, text.splitlines()))
    return [line for line in lines if len(line) >= _TELLING_CHARS]


def _squeezed(text: str) -> str:
    return " ".join(text.split())


_squeezed_whole = lru_cache(maxsize=2048)(_squeezed)  # each event is looked at for every batch


def _joined(events: list[Event]) -> str:
    return " ".join(_squeezed_whole(event.text) for event in events)
