"""What a history repeats tells nothing new: a host's template lines, and routine requests."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

import numpy as np

from tailrecall.search.scope import Scope
from tailrecall.search.stopwords import FILLER
from tailrecall_indexers.index import Array, View
from tailrecall_indexers.ledger import Entry, Ledger
from tailrecall_indexers.text import EventKind, Span, Trait, terms

_MANY_SESSIONS = 3
_EDGE_LINES = 3
_TEMPLATE_CHARS = 20
_TEMPLATE_TERMS = 3
_ROUTINE_TERMS = 6
_ROUTINE_CHARS = 120
_COMPARED = 8
_SAME_OUTCOME = 0.6
_LINE = re.compile(r"[^\n]*\n?")
_VARYING = re.compile(r"\S*[\d/\\]\S*")  # a number, an id or a path, which a template fills in


def template_lines(entries: Iterable[Entry]) -> frozenset[str]:
    """Lines that open or close otherwise different prompts in many sessions."""
    holders = defaultdict[str, dict[str, str]](dict)
    for entry in entries:
        for line in _edges(entry.event.text) if entry.event.role == "user" else ():
            holders[_shape(line)][entry.hash] = entry.event.session
    return frozenset(s for s, found in holders.items() if len({*found.values()}) >= _MANY_SESSIONS)


def trimmed(text: str, span: Span, templates: frozenset[str]) -> Span:
    """The span, without the template's lines at its ends."""
    if not templates:
        return span
    start = text.rfind("\n", 0, span[0]) + 1
    end = text.find("\n", span[1] - 1) + 1 or len(text)
    lines = (m for m in _LINE.finditer(text, start, end) if m[0].strip())
    own = [line for line in lines if _shape(line[0]) not in templates]
    return (max(own[0].start(), span[0]), min(own[-1].end(), span[1])) if own else (span[0],) * 2


def without_templates(view: View, ledger: Ledger, scope: Scope, prompt: str) -> str:
    """What is left of a prompt without the lines that many other sessions' prompts have too."""
    for line in _edges(prompt):
        if len(words := terms(_shape(line))) >= _TEMPLATE_TERMS:
            events = _prompts_with(view, scope, words)[:_COMPARED].tolist()
            if _shape(line) in template_lines(ledger.by_seq(events).values()):
                prompt = prompt.replace(line, "")
    return prompt.strip()


def is_routine(view: View, ledger: Ledger, scope: Scope, prompt: str) -> bool:
    """Whether many sessions asked for this in as few words, and it came out differently.

    A prompt that joins such requests is routine too, as in "commit and push".
    """
    words = set(terms(prompt)) - FILLER
    if not 0 < len(words) <= _ROUTINE_TERMS:
        return False
    table = view.catalog.events

    def asked(together: Iterable[str], count: int) -> list[int]:
        events = _prompts_with(view, scope, together)
        events = events[table["chars"][events] <= min(2 * len(prompt) + 10 * count, _ROUTINE_CHARS)]
        firsts = np.unique(table["session"][events], return_index=True)[1]
        return events[np.sort(firsts)].tolist() if len(firsts) >= _MANY_SESSIONS else []

    if same := asked(words, 2):
        return not _has_one_answer(view, ledger, scope, same[:_COMPARED])
    is_question = prompt.rstrip().endswith(("?", "？"))
    return not is_question and all(asked([word], 0) for word in words)


def _has_one_answer(view: View, ledger: Ledger, scope: Scope, prompts: list[int]) -> bool:
    """An order to act has a new outcome each time, even where the agent reports it alike."""
    table, answers = view.catalog.events, []
    for prompt in prompts:
        turn = np.flatnonzero((table["turn"] == table["turn"][prompt]) & scope.events)
        replies = turn[table["kind"][turn] == EventKind.REPLY]
        asks = table["traits"][prompt] & Trait.ASKS.value
        if asks and len(replies):
            answers.append(int(replies[-1]))
    said = [set(terms(each.event.text)) - FILLER for each in ledger.by_seq(answers).values()]
    alike = [_say_the_same(*pair) for pair in combinations(said, 2)]
    return len(said) >= _MANY_SESSIONS and sum(alike) > len(alike) / 2


def _say_the_same(one: set[str], other: set[str]) -> bool:
    if any(_VARYING.fullmatch(term) for term in one ^ other):
        return False
    return len(one & other) >= _SAME_OUTCOME * min(len(one), len(other)) > 0


def _prompts_with(view: View, scope: Scope, words: Iterable[str]) -> Array:
    """The events, the shortest first."""
    passages = view.lexical.holding_all("prompts", words, 50 * _MANY_SESSIONS)
    events: Array = view.catalog.passages["event"][passages]
    return events[scope.events[events]]


def _edges(text: str) -> list[str]:
    """A message's first and last lines. One that is a single line is all its writer's own."""
    lines = [line for line in text.splitlines() if line.strip()]
    edges = dict.fromkeys(lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]) if len(lines) > 1 else ()
    return [line for line in edges if len(line.strip()) >= _TEMPLATE_CHARS]


def _shape(line: str) -> str:
    return " ".join(_VARYING.sub("", line[:1000]).split()) or line
