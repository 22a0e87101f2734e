"""What a history repeats tells nothing new: a host's template lines, and routine requests."""

import re
from collections.abc import Container, Iterable
from itertools import combinations

import numpy as np

from tailrecall.search.scope import Scope
from tailrecall_indexers.index import MANY_SESSIONS, Array, Indexes
from tailrecall_indexers.ledger import Ledger
from tailrecall_indexers.text import CHORE_WORDS, FILLER, EventKind, Span, Trait, line_key, terms

_ROUTINE_TERMS = 6
_ROUTINE_CHARS = 120
_COMPARED = 8
_SAME_OUTCOME = 0.6
_LINE = re.compile(r"[^\n]*\n?")


def trimmed(text: str, span: Span, templates: Container[int]) -> Span:
    """The span, without the templates' lines at its ends."""
    start = text.rfind("\n", 0, span[0]) + 1
    end = text.find("\n", span[1] - 1) + 1 or len(text)
    lines = (m for m in _LINE.finditer(text, start, end) if m[0].strip())
    own = [line for line in lines if line_key(line[0]) not in templates]
    return (max(own[0].start(), span[0]), min(own[-1].end(), span[1])) if own else (span[0],) * 2


def without_templates(prompt: str, templates: Container[int]) -> str:
    """Return the prompt without its template lines, or unchanged if it has no other lines."""
    own = (line for line in prompt.splitlines() if line_key(line) not in templates)
    return "\n".join(own).strip() or prompt


def is_routine(indexes: Indexes, ledger: Ledger, scope: Scope, prompt: str) -> bool:
    """Whether the prompt is a chore, which needs nothing from earlier sessions.

    That is an order in the words of any repository's housekeeping, or a request that many sessions
    made in as few words, and that came out differently each time. So is a prompt that joins such
    requests, as in "commit and push".
    """
    words, is_question = set(terms(prompt)) - FILLER, prompt.rstrip().endswith(("?", "？"))
    if words and words <= CHORE_WORDS and not is_question:
        return True
    if not 0 < len(words) <= _ROUTINE_TERMS:
        return False
    table = indexes.catalog.events

    def asked(together: Iterable[str], count: int) -> list[int]:
        events = _prompts_with(indexes, scope, together)
        events = events[table["chars"][events] <= min(2 * len(prompt) + 10 * count, _ROUTINE_CHARS)]
        after = indexes.catalog.following[events]  # with nothing after it, it has had no outcome
        events = events[(after >= 0) & (table["turn"][after] == table["turn"][events])]
        firsts = np.unique(table["session"][events], return_index=True)[1]
        return events[np.sort(firsts)].tolist() if len(firsts) >= MANY_SESSIONS else []

    if same := asked(words, 2):
        return not _has_one_answer(indexes, ledger, scope, same[:_COMPARED])
    return not is_question and all(asked([word], 0) for word in words)


def _has_one_answer(indexes: Indexes, ledger: Ledger, scope: Scope, prompts: list[int]) -> bool:
    """Return whether these prompts are questions that mostly got the same answer.

    Prompts that are orders are ignored: an order has a new outcome each time, even if the agent
    reports it in the same words.
    """
    table, answers = indexes.catalog.events, []
    for prompt in prompts:
        turn = scope.in_turns(table["turn"][[prompt]])
        replies = turn[table["kind"][turn] == EventKind.REPLY]
        asks = table["traits"][prompt] & Trait.ASKS.value
        if asks and len(replies):
            answers.append(int(replies[-1]))
    said = [set(terms(entry.event.text)) - FILLER for entry in ledger.by_seq(answers).values()]
    alike = [_say_the_same(*pair) for pair in combinations(said, 2)]
    return len(said) >= MANY_SESSIONS and sum(alike) > len(alike) / 2


def _say_the_same(one: set[str], other: set[str]) -> bool:
    if any(not term.isalpha() for term in one ^ other):
        return False
    return len(one & other) >= _SAME_OUTCOME * min(len(one), len(other)) > 0


def _prompts_with(indexes: Indexes, scope: Scope, words: Iterable[str]) -> Array:
    """Return the sequence numbers of prompts in scope that have all the words, shortest first."""
    passages = indexes.lexical.holding_all("prompts", words, 50 * MANY_SESSIONS)
    events: Array = indexes.catalog.passages["event"][passages]
    return events[scope.events[events]]
