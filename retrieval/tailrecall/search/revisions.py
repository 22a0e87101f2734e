"""The latest word wins: find where a later turn takes back what an earlier one said."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from tailrecall.search.candidate import Candidate
from tailrecall.search.stopwords import STOPWORDS
from tailrecall_indexers.text import SENTENCE, Span, terms

_CHECKED = 8  # the best excerpts, which are the ones that a model will act on
_SHARED_TERMS = 2
_TELLING_TERMS = 5
_OF_THE_QUERY = 0.45
_SAME_STATEMENT = 0.6
_LEAD = 0.1
_TAKES_BACK = re.compile(
    r"\b(?:restored|reverted|reinstated|re-?(?:add|enabl|introduc)ed|undid|superseded"
    r"|(?:put|added|brought|bring|rolled|switched|changed|moved|went) (?:\S+ ){0,4}back"
    r"|no longer|any ?more|after all|scratch that)\b|^\W*(?:restore|revert|undo) "
    r"|恢复了|撤销|回滚|改回|加回|不再"
)
_REMOVES = re.compile(r"\b(?:removed|dropped|deleted|disabled|replaced|renamed)\b|删除|移除")
_CHANGES = re.compile(
    r"\b(?:now|changed|raised|lowered|moved|switched|instead|actually)\b|改[为成]"
)
_NAME = re.compile(r"`([^`\s]{3,60})`|\b([A-Za-z]+(?:[a-z][A-Z]|_)\w+|--[a-z][\w-]+)")
_ADDS_OR_REMOVES = re.compile(
    r"\b(?:([Aa]dded|[Rr]estored)|[Rr]emov(?:ed|ing)|[Dd]ropp(?:ed|ing))"
    r" (?:the )?(?:\w+ )?`([^`\n]+)`"
)


@dataclass(frozen=True)
class _Statement:
    candidate: Candidate
    span: Span
    score: float
    text: str

    @property
    def place(self) -> tuple[datetime, int]:
        return self.candidate.entry.time, self.candidate.entry.seq

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text)) - STOPWORDS

    @cached_property
    def cues(self) -> set[re.Pattern[str]]:
        lowered = self.text.lower()
        return {cue for cue in (_TAKES_BACK, _REMOVES, _CHANGES) if cue.search(lowered)}

    @cached_property
    def presence(self) -> dict[str, bool]:
        """The names that it says were added, or removed."""
        found = _ADDS_OR_REMOVES.findall(self.text) if "`" in self.text else []
        return {name: bool(added) for added, name in found}

    @cached_property
    def changes(self) -> list["_Statement"]:
        """Its sentences that say that something has changed."""
        parts = (replace(self, text=each) for each in SENTENCE.findall(self.text) if self.cues)
        return [each for each in parts if each.cues]


def follow_revisions(found: list[Candidate], rarity: Mapping[str, float]) -> list[Candidate]:
    """Tell each of the best candidates what revised it, and lift that above it."""
    statements = [
        _Statement(each, span, score, text)
        for each in found
        if not each.entry.event.tool and each.entry.event.role != "tool"
        for span, score in each.passages
        if not (text := each.entry.event.text[span[0] : span[1]].strip()).endswith(("?", "？"))
    ]
    able = (each for each in statements if each.cues or each.presence)
    latest_first = sorted(able, key=lambda each: each.place, reverse=True)
    for earlier in sorted(statements, key=lambda each: -each.score)[:_CHECKED]:
        after = (each for each in latest_first if _comes_after(each, earlier))
        if later := next((each for each in after if _reverses(each, earlier, rarity)), None):
            earlier.candidate.revised_by = later.candidate.entry.ref
            _lift(later, earlier.score + _LEAD)
    return sorted(found, key=lambda each: -each.score)


def _comes_after(later: _Statement, earlier: _Statement) -> bool:
    """In another turn. What one named speaker says does not revise another's words."""
    new, old = later.candidate.entry, earlier.candidate.entry
    same_turn = (new.event.session, new.turn) == (old.event.session, old.turn)
    return later.place > earlier.place and not same_turn and new.event.speaker == old.event.speaker


def _reverses(later: _Statement, earlier: _Statement, rarity: Mapping[str, float]) -> bool:
    if any(later.presence.get(name, added) != added for name, added in earlier.presence.items()):
        return True
    return any(_revises(sentence, earlier, rarity) for sentence in later.changes)


def _revises(later: _Statement, earlier: _Statement, rarity: Mapping[str, float]) -> bool:
    """Both must be about what was asked. A second report of the same change revises nothing."""
    shared = later.terms & earlier.terms
    if len(shared) < _SHARED_TERMS:
        return False
    names = (terms(name) for name in _names(later.text) & _names(earlier.text))
    same_thing = any(rarity.keys() >= set(parts[1:] or parts) for parts in names if parts)
    telling = sum(sorted(rarity.values())[-_TELLING_TERMS:])
    if not same_thing and sum(rarity.get(t, 0.0) for t in shared) < _OF_THE_QUERY * telling:
        return False
    new = later.cues - earlier.cues
    if _TAKES_BACK in new or (_REMOVES in new and same_thing):
        return True
    return _CHANGES in later.cues and _differs_in_a_value(later.terms, earlier.terms)


def _differs_in_a_value(new: frozenset[str], old: frozenset[str]) -> bool:
    values = [{term for term in each if term[0].isdigit()} for each in (new, old)]
    words = [new - values[0], old - values[1]]
    alike = len(words[0] & words[1]) >= _SAME_STATEMENT * max(map(len, words))
    return bool(alike and values[1] and values[0] - values[1])


def _names(text: str) -> set[str]:
    return {quoted or bare for quoted, bare in _NAME.findall(text)}


def _lift(statement: _Statement, score: float) -> None:
    candidate = statement.candidate
    lifted = [
        (span, max(own, score) if span == statement.span else own)
        for span, own in candidate.passages
    ]
    candidate.passages = sorted(lifted, key=lambda each: -each[1])
    if (gain := candidate.passages[0][1] - candidate.score) > 0:
        candidate.score += gain
        candidate.signals["revises"] = candidate.signals.get("revises", 0.0) + gain
