"""Write excerpts so that archived text can only ever be read as a quotation."""

import re
from collections.abc import Iterable, Sequence

from tailrecall.search.candidate import EVIDENCE, GAP, Quote, Section, merged
from tailrecall_indexers.core import Event, local_day
from tailrecall_indexers.text import FILE_MENTION, RULES, TERMINAL_CODE, framed

DOUBT = "Only weak matches, so the history may not hold this:\n"
VOID, INDEX = "No longer in force", "Other notes, to read by ref"
GOALS, DECISIONS = "Open goals", "Recent decisions"
CONFIRMED, UNVERIFIED = "Learned from the user", "The agent's unverified findings"
# These say what their notes are, so a label needs only the day and the ref.
_OF_NOTES = (RULES, GOALS, DECISIONS, CONFIRMED, UNVERIFIED)
_FIRST, _LAST = (RULES, VOID, GOALS, DECISIONS, CONFIRMED, UNVERIFIED, INDEX), (EVIDENCE,)
SHARED_HEADINGS = frozenset({*_FIRST, *_LAST})  # each stands once, over all of its quotes

_SOURCE_CHARS = 48
_SESSION_CHARS = 20
_STALE_NAMES = 3
_LONG_ID = re.compile(r"((?:[a-z]+[-_])?[0-9a-f]{8})[0-9a-f-]{8}")
_TERMINAL_CODES = re.compile(
    TERMINAL_CODE.pattern + r"|[\x00-\x08\x0e-\x1b\x7f\u202a-\u202e\u2066-\u2069]"
)
_FRAME_TAG = re.compile(r"<(?=[\s/]{0,9}(?:tailrecall|system-reminder))", re.IGNORECASE)
_LABEL_SYNTAX = str.maketrans("[]<>", "()‹›")


def render(sections: Iterable[Section], closing: str = "", *, weak: bool = False) -> str:
    """The whole block, or nothing if there are no sections."""
    ordered = in_order(sections)
    rules = text_of(section for section in ordered if section.heading == RULES)
    others = text_of(section for section in ordered if section.heading not in (RULES, EVIDENCE))
    for section in (section for section in ordered if section.heading == EVIDENCE):
        heading = f"{EVIDENCE}:\n" if others else DOUBT if weak else ""
        others += heading + _body(section)
    return framed(others, rules, closing) if ordered else ""


def in_order(sections: Iterable[Section]) -> list[Section]:
    """Quotes under one heading go oldest first, so that a correction follows what it corrects."""
    shared: dict[str, dict[str, Quote]] = {}
    others = []
    for section in sections:
        if section.heading not in SHARED_HEADINGS:
            others.append(section)
            continue
        quotes = shared.setdefault(section.heading, {})
        for quote in section.quotes:
            before = quotes.get(quote.entry.ref)
            quotes[quote.entry.ref] = before.joined(quote) if before else quote

    def under(headings: Sequence[str]) -> list[Section]:
        return [
            Section(name, sorted(shared[name].values(), key=lambda q: (q.entry.time, q.entry.seq)))
            for name in headings
            if name in shared
        ]

    return [*under(_FIRST), *others, *under(_LAST)]


def text_of(sections: Iterable[Section]) -> str:
    return "".join(
        (f"{section.heading}:\n" if section.heading else "") + _body(section)
        for section in sections
    )


def _body(section: Section) -> str:
    if section.listed:
        return quoted(", ".join(quote.text for quote in section.quotes))
    groups = [None, *(label_group(section.heading, quote) for quote in section.quotes)]
    return "".join(
        block(section.heading, quote, continues=groups[place] == groups[place + 1])
        for place, quote in enumerate(section.quotes)
    )


def label_group(heading: str, quote: Quote) -> tuple[str, ...]:
    """Quotes of one session and day share the opening of a label."""
    event, source = quote.entry.event, quote.entry.ref.rpartition(":")[0]
    return heading, source, "" if event.is_note else event.session, quote.day


def block(heading: str, quote: Quote, *, continues: bool) -> str:
    """One quote with its label, as it stands under that heading."""
    event, ref, spans = quote.entry.event, quote.entry.ref, merged(quote.spans)
    if heading == VOID:
        return f"{ref}\n"
    if heading == INDEX:  # not a label, since the model has not seen the text
        return f"- {note_source(event)}, {ref}\n"
    if heading in _OF_NOTES:
        label = f"[{'note' if continues else quote.day} {ref}]\n"
    else:
        label = label_of(
            event, ref, quote.seen, outdated=bool(quote.revised_by), continues=continues
        )
    # Only a line that breaks off is marked: a command has to read as it was run.
    start, end = spans[0][0], spans[-1][1]
    before = GAP if heading == EVIDENCE and start and event.text[start - 1] != "\n" else ""
    is_cut = (
        event.text[end - 1 : end] != "\n" and event.text[end : end + 2].partition("\n")[0].strip()
    )
    return label + quoted(before + quote.text + (f" {GAP}" if is_cut else "")) + _stale_line(quote)


def label_of(
    event: Event, ref: str, seen: int = 1, *, outdated: bool = False, continues: bool = False
) -> str:
    """Return the bracketed line that goes above an excerpt, with its day, source, session and ref.

    With `continues`, the day and session are left out, being the same as in the previous label.
    """
    if event.is_note:
        source = note_source(event).partition(" named ")[0]
    elif event.role == "tool" or event.is_call:
        source = f"{'call ' if event.is_call else ''}{brief(event.tool or 'tool')}"
        source += f" {brief(event.target)}" if event.target and not event.is_call else ""
        source += " (failed)" if event.failed else ""
    else:
        source = brief(event.speaker or ("agent" if event.delegated else event.role))
    if not continues:
        session = "" if event.is_note else f" in {_short_session(event.session)}"
        source = f"{local_day(event.time)} {source}{session}"
    source += " (outdated)" if outdated else ""
    copies = f" seen {seen}×" if seen > 1 else ""
    return f"[{source} {ref}{copies}]\n"


def _short_session(name: str) -> str:
    """Hosts name sessions by long ids, of which the opening is enough to tell them apart."""
    opening = _LONG_ID.match(name)
    return brief(opening[1] if opening else name[:_SESSION_CHARS])


def note_source(event: Event) -> str:
    kind, _, name = brief(" ".join((event.target or "").split(" ")[:2]), 80).partition(" ")
    return f"{'note' if event.is_persons else 'unverified note'}: {kind} named {name}"


def quoted(text: str, *, blank_lines: bool = False) -> str:
    """Every line gets a prefix, so none can pass for a label; the frame's tags are defused."""
    text = _FRAME_TAG.sub("‹", _TERMINAL_CODES.sub("", text))
    return "".join(f"> {line}\n" for line in text.splitlines() if blank_lines or line.strip())


def _stale_line(quote: Quote) -> str:
    """Says which of the files in the excerpt are no longer as they were."""
    if not (stale := quote.stale):
        return ""
    about = f"{quote.entry.event.target or ''}\n{quote.text}"
    by_fate: dict[str, dict[str, None]] = {}
    for name in FILE_MENTION.findall(about):
        if name in stale:
            by_fate.setdefault(stale[name], {})[brief(name.rpartition("/")[2])] = None
    said = (
        f"{fate} since: {', '.join(list(names)[:_STALE_NAMES])}" for fate, names in by_fate.items()
    )
    return f"({'; '.join(said)})\n" if by_fate else ""


def brief(name: str, most: int = _SOURCE_CHARS) -> str:
    name = " ".join(_TERMINAL_CODES.sub("", name).translate(_LABEL_SYNTAX).split())
    if len(name) <= most:
        return name
    # A path is known by its end, a command by its start.
    return name[:most] + GAP if " " in name else GAP + name[-most:]
