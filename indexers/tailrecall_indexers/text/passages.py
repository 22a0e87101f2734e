"""Cut an event into passages: the spans that are indexed, embedded, ranked and quoted.

Prose is cut into a few sentences each, so that a pack can quote a conclusion without the page
around it. Code and output are cut into longer blocks.
"""

import re
from enum import IntFlag
from itertools import pairwise

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.kinds import EventKind, is_prose, kind_of
from tailrecall_indexers.text.narration import without_narration
from tailrecall_indexers.text.spans import Span, blocks, sentences

_SHORT_MESSAGE = 360  # characters, up to which a message is one passage


class Cue(IntFlag):
    """What the wording of a passage of prose shows, whatever is asked."""

    NARRATES = 1
    LEADS_ON = 2
    EXPLAINS = 4
    HEADING = 8
    INSTRUCTS = 16
    CODE = 32
    NAMES = 64
    UNFINISHED = 128


_WORDING = {
    Cue.LEADS_ON: r"[?？:：]\s*\Z",
    Cue.EXPLAINS: r"\b(?:because|cause[sd]?|reason|problem|instead|since|avoid|prevent|otherwise"
    r"|rather|fix|bug|so that|issue [iw])|因[为為]|原因|避免|理由|ため",
    Cue.HEADING: r"^(?:#|\*\*)",
    Cue.INSTRUCTS: r"\b(?:always|never|don['’]?t|do not|should|must|prefer|want|make sure"
    r"|remember)\b|不要|一定|必须|必須|ください|べき",
    Cue.CODE: r"^\s*(?:```|\|)|[;{}]$",
    Cue.NAMES: r"`[^`\n]+`",
    Cue.UNFINISHED: r"\b(?:still|not yet|remain\w*|next steps?|todo|follow-up|later)\b"
    r"|还没|尚未|下一步|残り",
}
_PATTERNS = [(cue.value, re.compile(pattern, re.MULTILINE)) for cue, pattern in _WORDING.items()]


def cut(event: Event) -> list[Span]:
    """Spans that cover the text in order, with no gap or overlap. There is always at least one."""
    text, kind = event.text, kind_of(event)
    if kind == EventKind.NOTE or not is_prose(kind, 0):
        return blocks(text)
    spans = [
        span
        for block in blocks(text)
        for span in (
            sentences(text, block)
            if len(text) > _SHORT_MESSAGE and is_prose(kind, block[0])
            else [block]
        )
    ]
    if kind == EventKind.REPLY:
        spans = [part for span in spans for part in _apart_from_narration(text, span)]
    return spans


def cues(event: Event, span: Span) -> int:
    text = event.text[span[0] : span[1]].lower()
    found = sum(cue for cue, pattern in _PATTERNS if pattern.search(text))
    if event.role == "assistant" and not event.tool and not event.is_note:
        start, end = without_narration(event.text, span)
        return found | (Cue.NARRATES.value if start == end else 0)
    return found


def _apart_from_narration(text: str, span: Span) -> list[Span]:
    said = without_narration(text, span)
    inner = (at for at in said if text[span[0] : at].strip() and text[at : span[1]].strip())
    return list(pairwise([span[0], *inner, span[1]]))
