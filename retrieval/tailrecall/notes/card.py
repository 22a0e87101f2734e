"""The state card: what a session should know before anything is asked."""

from collections.abc import Collection
from dataclasses import dataclass, field

from tailrecall.base.tokens import TokenCounter
from tailrecall.search.rendering import block, note_source
from tailrecall.state.note import Note
from tailrecall.state.register import Register
from tailrecall_indexers.ledger import Entry

INDEX, VOID = "Other notes, to read by ref", "No longer in force"
_QUOTAS = {
    VOID: 0.1,
    "Standing preferences": 0.35,
    "Open goals": 0.2,
    "Recent decisions": 0.2,
    INDEX: 0.15,
}
_SECTION_OF = {
    "preference": "Standing preferences",
    "goal": "Open goals",
    "to-do": "Open goals",
    "decision": "Recent decisions",
}
_QUOTED_CHARS = 600


@dataclass
class Card:
    sections: dict[str, list[Entry]] = field(default_factory=dict)

    @property
    def quoted(self) -> list[Entry]:
        return [
            e for name, some in self.sections.items() if name not in (INDEX, VOID) for e in some
        ]

    @property
    def refs(self) -> dict[str, list[str]]:
        return {name: [entry.ref for entry in some] for name, some in self.sections.items() if some}

    @property
    def text(self) -> str:
        return "".join(
            f"{name}:\n" + "".join(_line(name, entry) for entry in entries)
            for name, entries in self.sections.items()
            if entries
        )


def make(
    register: Register, notes: list[Note], void: Collection[str], budget: int, count: TokenCounter
) -> Card:
    """Each section fills its quota, newest first. Then what is left goes round again."""
    waiting: dict[str, list[Entry]] = {name: [] for name in _QUOTAS}
    waiting[VOID] = [register.entries[ref] for ref in void]
    for note in reversed(notes):
        quotable = note.trusted and len(note.text) <= _QUOTED_CHARS
        section = _SECTION_OF.get(note.kind, INDEX) if quotable else INDEX
        waiting[section].append(register.entries[note.ref])
    card, left = Card({name: [] for name in _QUOTAS}), budget
    for shares in (_QUOTAS, dict.fromkeys(_QUOTAS, 1.0)):
        for name, share in shares.items():
            room, chosen = min(left, int(budget * share)), card.sections[name]
            while waiting[name]:
                cost = count(("" if chosen else f"{name}:\n") + _line(name, waiting[name][0]))
                if cost > room:
                    break
                chosen.append(waiting[name].pop(0))
                room, left = room - cost, left - cost
    return card


def _line(section: str, entry: Entry) -> str:
    if section == VOID:
        return f"{entry.ref}\n"
    if section == INDEX:  # not a label, since the model has not seen the text
        return f"- {note_source(entry.event)}, {entry.ref}\n"
    return block(entry, [(0, len(entry.event.text))], 1)
