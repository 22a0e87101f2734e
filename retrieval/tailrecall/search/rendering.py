"""Write excerpts so that archived text can only ever be read as a quotation."""

import re
from collections.abc import Iterable, Mapping

from tailrecall_indexers.core import Event, local_day
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import FILE_MENTION, Span

GAP = "…"
_SOURCE_CHARS = 48
_SESSION_CHARS = 20
_STALE_NAMES = 3
_LONG_ID = re.compile(r"((?:[a-z]+[-_])?[0-9a-f]{8})[0-9a-f-]{8}")
_TERMINAL_CODES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0e-\x1b\x7f\u202a-\u202e\u2066-\u2069]"
)
_FRAME_TAG = re.compile(r"<(?=[\s/]{0,9}(?:tailrecall|system-reminder))", re.IGNORECASE)
_LABEL_SYNTAX = str.maketrans("[]<>", "()‹›")


def label_of(
    event: Event, ref: str, seen: int = 1, *, outdated: bool = False, continues: bool = False
) -> str:
    """One that `continues` leaves out the day and the session, which are those of the one above."""
    if event.is_note:
        source = note_source(event).partition(" named ")[0]
    elif event.role == "tool" or event.is_call:
        source = f"{'call ' * event.is_call}{brief(event.tool or 'tool')}"
        source += f" {brief(event.target)}" if event.target and not event.is_call else ""
        source += " (failed)" * event.failed
    else:
        source = brief(event.speaker or ("agent" if event.delegated else event.role))
    if not continues:
        session = "" if event.is_note else f" in {_short_session(event.session)}"
        source = f"{local_day(event.time)} {source}{session}"
    return f"[{source}{' (outdated)' * outdated} {ref}{f' seen {seen}×' * (seen > 1)}]\n"


def _short_session(name: str) -> str:
    """Hosts name sessions by long ids, of which the opening is enough to tell them apart."""
    opening = _LONG_ID.match(name)
    return brief(opening[1] if opening else name[:_SESSION_CHARS])


def note_source(event: Event) -> str:
    kind, _, name = brief(event.target or "", 80).partition(" ")
    return f"{'note' if event.is_persons else 'unverified note'}: {kind} named {name}"


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def excerpt(text: str, spans: Iterable[Span]) -> str:
    """The spans' text, with adjacent ones run together and a mark between the others."""
    return f"\n{GAP}\n".join(text[start:end].strip("\r\n") for start, end in merged(spans)).rstrip()


def quoted(text: str, *, blank_lines: bool = False) -> str:
    """Every line gets a prefix, so none can pass for a label; the frame's tags are defused."""
    text = _FRAME_TAG.sub("‹", _TERMINAL_CODES.sub("", text))
    return "".join(f"> {line}\n" for line in text.splitlines() if blank_lines or line.strip())


def block(entry: Entry, spans: Iterable[Span], seen: int, **marks: bool) -> str:
    text, spans = entry.event.text, merged(spans)
    before = GAP * (spans[0][0] > 0)
    after = f" {GAP}" * (spans[-1][1] < len(text.rstrip()))
    return label_of(entry.event, entry.ref, seen, **marks) + quoted(
        before + excerpt(text, spans) + after
    )


def stale_line(event: Event, spans: Iterable[Span], stale: Mapping[str, str]) -> str:
    """Says which of the files in the excerpt are no longer as they were."""
    if not stale:
        return ""
    about = f"{event.target or ''}\n{excerpt(event.text, spans)}"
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
