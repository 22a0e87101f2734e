"""A turn in brief: what was asked, what came of it, and what it left open."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailrecall.search.candidate import Quote, opening_of
from tailrecall.state.history import History
from tailrecall_indexers.core import ROLES
from tailrecall_indexers.index import Array, name_key
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import (
    FILLER,
    EventKind,
    Span,
    Trait,
    announces_more,
    failure_of,
    line_key,
    sentence_spans,
    terms,
    without_last_heading,
    without_narration,
)

_REQUEST_CHARS, _OUTCOME_CHARS, _OPEN_CHARS = 170, 260, 200
_LAST_REPLIES = 4
_OPEN_POINTS = 3
_READ_CHARS = 1500
# "Carry out this plan:" says less than the heading that follows it.
_HEADED = re.compile(r"\s*(?:[^\n]{0,80}[:：]\s*\n)?#{1,2} +(?:Plan: *)?(\S[^\n]*)")
# Tagged blocks at the start of a prompt are skipped, whether a wrapper or the person put them
# there. The request is the text after them.
_TAGGED_BLOCKS = re.compile(r"(?:\s*<([\w:-]+)[^<>\n]*>(?>.*?</\1>)(?=[ \t]*\n\s*\S))+", re.DOTALL)
_LINE = re.compile(r"\S[^\n]*")
_STILL_OPEN = re.compile(
    r"\b(?:still (?:need|fail|open|to|have|has|miss|left)|not yet|remains? to|left to|yet to"
    r"|next steps? (?:is|are|would)|remaining (?:work|issue|task|step)|(?:haven't|have not|couldn't"
    r"|could not|wasn't able to) (?:yet|run|test|verif|fix|commit|push)|want me to|shall i"
    r"|would you like me to|should i|you(?:'ll| will) need to)|(?-i:\bTODO\b)|^next[:,]"
    r"|还没|尚未|还需要|下一步|待办|要不要",
    re.IGNORECASE,
)
_TASK_LISTS = ("todowrite", "todo_write", "update_plan")  # tools that write the whole list
_UNFINISHED = re.compile(r'"(?:content|step)": "([^"]+)"[^{}]*?"status": "(?:pending|in_progress)"')


def request_span(text: str, templates: Container[int] = ()) -> Span:
    """The part of a prompt that says what it is about."""
    start = blocks.end() if (blocks := _TAGGED_BLOCKS.match(text)) else 0
    if heading := _HEADED.match(text, start, start + _READ_CHARS):
        return opening_of(text, heading.span(1), _REQUEST_CHARS)
    lines = list(_LINE.finditer(text, start, start + _READ_CHARS))
    own = [line for line in lines if line_key(line[0]) not in templates] or lines
    return opening_of(text, (own[0].start(), own[-1].end()), _REQUEST_CHARS) if own else (0, 0)


@dataclass(frozen=True)
class TurnInBrief:
    """One turn. `events` are its visible events, in order, and there is at least one."""

    history: History
    events: Array

    @property
    def operations(self) -> int:
        return int(np.count_nonzero(self._is_call))

    @property
    def start(self) -> int:
        return int(self.history.column("time")[self.events].min())

    @cached_property
    def request(self) -> Quote | None:
        is_asked = self.history.column("role")[self.events] == ROLES.index("user")
        for entry in self.history.entries(self._with(is_asked)[:1]):
            if not entry.event.result_of:
                span = request_span(entry.event.text, self.history.catalog.templates)
                return Quote(entry, [span]) if span[1] else None
        return None

    @cached_property
    def reason(self) -> Quote | None:
        """The request that began the work: this turn's, or an earlier one if this only agrees."""
        history, first = self.history, self.events[0]
        if not (self.request and _only_agrees(self.request)):
            return self.request
        events = history.of_session(self.request.entry.event.session)
        earlier = (turn.request for turn in reversed(turns_of(history, events[events < first])))
        return next((quote for quote in earlier if quote and not _only_agrees(quote)), self.request)

    @cached_property
    def outcome(self) -> Quote | None:
        """The opening of the last reply that does more than announce the next step."""
        for entry in reversed(self._replies):
            text = entry.event.text
            start, end = without_narration(text, (0, min(len(text), _READ_CHARS)))
            if start < end:
                ends = [stop for _, stop in sentence_spans(text, start, end)]
                whole = [at for at in ends if _OUTCOME_CHARS / 3 < at - start < _OUTCOME_CHARS]
                span = opening_of(text, (start, max(whole, default=ends[-1])), _OUTCOME_CHARS)
                return Quote(entry, [without_last_heading(text, span)])
        return None

    def left_open(self) -> list[Quote]:
        """Return quotes of what is left open, if this is a session's last turn.

        They are the unfinished items of its task list, and whatever its reply says is still to do.
        If the request got no answer, the request and any failure that the turn ended on are quoted
        instead of the reply.
        """
        last = self._replies[-1] if self._replies else None
        concludes = bool(self.outcome and self.outcome.entry is last)
        is_answered = bool(last and (concludes or not announces_more(last.event.text)))
        is_answered &= not last or not len(self._with(self._is_call & (self.events > last.seq)))
        found = [*self._unfinished_tasks()]
        if last and is_answered:
            sentences = sentence_spans(text := last.event.text)
            spans = [span for span in sentences if _STILL_OPEN.search(text[slice(*span)])]
            spans = [opening_of(text, span, _OPEN_CHARS) for span in spans[:_OPEN_POINTS]]
            return [*found, Quote(last, spans)] if spans else found
        results = self._with(self.history.column("role")[self.events] == ROLES.index("tool"))
        for result in self.history.entries(results[-1:]):
            if failure := failure_of(result.event):
                found.append(Quote(result, [failure.span]))
        return [*filter(None, [self.request]), *found]

    @property
    def _is_call(self) -> Array:
        is_call: Array = self.history.column("traits")[self.events] & Trait.CALL.value > 0
        return is_call

    @cached_property
    def _replies(self) -> list[Entry]:
        replies = self._with(self.history.column("kind")[self.events] == EventKind.REPLY)
        return self.history.entries(replies[-_LAST_REPLIES:])

    def _with(self, wanted: Array) -> Array:
        return self.events[np.flatnonzero(wanted)]

    def _unfinished_tasks(self) -> Iterator[Quote]:
        tools = self.history.column("tool")[self.events]
        is_list = np.isin(tools, [name_key(name) for name in _TASK_LISTS])
        for call in self.history.entries(self._with(self._is_call & is_list)[-1:]):
            if spans := [match.span(1) for match in _UNFINISHED.finditer(call.event.text)]:
                yield Quote(call, spans[:_OPEN_POINTS])


def _only_agrees(request: Quote) -> bool:
    return len(set(terms(request.text)) - FILLER) < 2


def turns_of(history: History, events: Array) -> list[TurnInBrief]:
    """Group the events by turn, and return the turns, oldest first."""
    if not len(events):
        return []
    keys = history.column("turn")[events]
    order = np.argsort(keys, kind="stable")
    groups = np.split(events[order], np.flatnonzero(np.diff(keys[order])) + 1)
    turns = (TurnInBrief(history, group) for group in groups)
    return sorted(turns, key=lambda turn: (turn.start, turn.events[0]))
