"""Answer "what is still open?" across sessions."""

import re

from tailrecall.search.candidate import Candidate, Quote, Section
from tailrecall.search.rendering import GOALS
from tailrecall.work.snapshot import WorkSnapshot
from tailrecall.work.timeline import has_subject

_QUESTION_CHARS = 120
_OPEN = re.compile(
    r"\b(?:still (?:open|to (?:do|be done)|pending|unfinished|outstanding)|left to do|unfinished"
    r"|outstanding|open (?:work|tasks?|items?|goals?|to-?dos?|points?)|(?:is|are|'s) (?:open|left)"
    r"|remains?(?: to be done)?|loose ends|to-?dos?)\b|还[有剩].{0,4}没[做完]完?|未完成|待办"
)


def asks_what_is_open(question: str) -> bool:
    """Return whether the question asks in general what work is still open.

    A question with a subject, such as "is the checkout bug still open?", does not count.
    """
    if len(question) > _QUESTION_CHARS:
        return False
    rest, found = _OPEN.subn(" ", question.lower())
    return bool(found) and not has_subject(rest)


def open_work(snapshot: WorkSnapshot) -> list[Candidate]:
    """The goals and to-dos that hold, the newest first."""
    history = snapshot.history
    notes = [n for n in history.state.holding(history.time) if n.kind in ("goal", "to-do")]
    entries = [history.state.entries[n.ref] for n in sorted(notes, key=lambda n: n.time)[::-1]]
    return [Candidate([Section(GOALS, [Quote(e, [(0, len(e.event.text))])])]) for e in entries]
