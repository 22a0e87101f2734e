"""Cut an event into passages: the spans that are indexed, embedded, ranked and quoted.

Prose is cut into a few sentences each, so that a pack can quote a conclusion without the page
around it. Code and output are cut into longer blocks.
"""

import re
from enum import IntFlag
from itertools import pairwise

from ahocorasick_rs import BytesAhoCorasick

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.kinds import EventKind, is_prose, kind_of
from tailrecall_indexers.text.narration import without_narration
from tailrecall_indexers.text.spans import Span, blocks, sentence_runs

_SHORT_MESSAGE = 360  # characters, up to which a message is one passage


class Cue(IntFlag):
    """What the wording of a passage of prose shows, whatever is asked."""

    NARRATES = 1
    LEAD_IN = 2
    EXPLAINS = 4
    HEADING = 8
    INSTRUCTS = 16
    CODE = 32
    NAMES = 64
    UNFINISHED = 128


_SHAPES = {
    Cue.LEAD_IN: re.compile(r"[?？:：]\s*\Z"),
    Cue.HEADING: re.compile(r"^(?:#|\*\*)", re.MULTILINE),
    Cue.CODE: re.compile(r"^\s*(?:```|\|)|[;{}]$", re.MULTILINE),
    Cue.NAMES: re.compile(r"`[^`\n]+`"),
}
# An underscore stands for the edge of a word.
_WORDS = {
    Cue.EXPLAINS: "_because _cause _reason _problem _instead _since _avoid _prevent _otherwise"
    " _rather _fix _bug _so_that _issue_i _issue_w 因为 因為 原因 避免 理由 ため",
    Cue.INSTRUCTS: "_always_ _never_ _don_t_ _don’t_ _dont_ _do_not_ _should_ _must_ _prefer_"
    " _want_ _make_sure_ _remember_ 不要 一定 必须 必須 ください べき",
    Cue.UNFINISHED: "_still_ _not_yet_ _remain _next_step _todo_ _follow_up_ _later_"
    " 还没 尚未 下一步 残り",
}
_CUE_OF = [(word, cue) for cue, words in _WORDS.items() for word in words.split()]
_WORD_FINDER = BytesAhoCorasick([word.encode() for word, _ in _CUE_OF])
_EDGES = bytes(c if c > 127 or chr(c).isalnum() else ord("_") for c in range(256))


def cut(event: Event) -> list[Span]:
    """Spans that cover the text in order, with no gap or overlap. There is always at least one."""
    text, kind = event.text, kind_of(event)
    if kind == EventKind.NOTE or not is_prose(kind, 0):
        return blocks(text)
    spans: list[Span] = []
    for block in blocks(text):
        if len(text) > _SHORT_MESSAGE and is_prose(kind, block[0]):
            spans += sentence_runs(text, block)
        else:
            spans.append(block)
    if kind == EventKind.REPLY:
        spans = [part for span in spans for part in _apart_from_narration(text, span)]
    return spans


def cues(event: Event, span: Span) -> int:
    text = event.text[span[0] : span[1]].lower()
    marked = f" {text} ".encode().translate(_EDGES)
    worded = {_CUE_OF[n][1] for n, _, _ in _WORD_FINDER.find_matches_as_indexes(marked, True)}
    found = sum(map(int, [*worded, *(cue for cue, shape in _SHAPES.items() if shape.search(text))]))
    return found | (Cue.NARRATES.value if only_narrates(event, span) else 0)


def only_narrates(event: Event, span: Span) -> bool:
    if event.role != "assistant" or event.tool or event.is_note:
        return False
    start, end = without_narration(event.text, span)
    return start == end


def _apart_from_narration(text: str, span: Span) -> list[Span]:
    said = without_narration(text, span)
    inner = (at for at in said if text[span[0] : at].strip() and text[at : span[1]].strip())
    return list(pairwise([span[0], *inner, span[1]]))
