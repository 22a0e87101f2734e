"""The latest word wins: find where a later turn takes back what an earlier one said."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from tailrecall.search.candidate import Candidate
from tailrecall.search.stopwords import STOPWORDS
from tailrecall_indexers.text import Span, terms

_CHECKED = 8  # the best excerpts, which are the ones that a model will act on
_SHARED_TERMS = 2
_OF_THE_QUERY = 0.5
_SAME_STATEMENT = 0.6
_LEAD = 0.1
_TAKES_BACK = re.compile(
    r"\b(?:restor(?:e|ed|ing)|revert(?:ed|ing)?|reinstated?|re-?(?:add|enabl|introduc)ed|undid|undone"
    r"|(?:put|added|brought|bring|rolled|switch(?:ed)?|changed|moved|went) (?:\S+ ){0,4}back"
    r"|no longer|any ?more|after all|supersede[sd]|scratch that)\b|恢复|撤销|回滚|改回|加回|不再",
    re.IGNORECASE,
)
_REMOVES = re.compile(
    r"\b(?:removed|dropped|deleted|disabled|replaced|renamed)\b|删除了?|移除", re.IGNORECASE
)
_CHANGES = re.compile(
    r"\b(?:now|changed|raised|lowered|moved|switched|instead|actually)\b|改[为成]|现在",
    re.IGNORECASE,
)
_NAME = re.compile(r"`([^`\s]{3,60})`|\b([A-Za-z]+(?:[a-z][A-Z]|_)\w+|--[a-z][\w-]+)")
_SENTENCE = re.compile(r"(?:[^\n.!?。！？]|[.!?](?!\s))+")


@dataclass(frozen=True)
class _Statement:
    candidate: Candidate
    span: Span
    score: float
    text: str
    terms: frozenset[str]


def follow_revisions(found: list[Candidate], rarity: Mapping[str, float]) -> list[Candidate]:
    """Tell each of the best candidates what revised it, and lift that above it."""
    statements = [
        _Statement(each, span, score, text, frozenset(terms(text)) - STOPWORDS)
        for each in found
        if not each.entry.event.tool and each.entry.event.role != "tool"
        for span, score in each.passages
        if not (text := each.entry.event.text[span[0] : span[1]].strip()).endswith(("?", "？"))
    ]
    latest_first = sorted(statements, key=lambda each: _place(each.candidate), reverse=True)
    for earlier in sorted(statements, key=lambda each: -each.score)[:_CHECKED]:
        if later := next((each for each in latest_first if _revises(each, earlier, rarity)), None):
            earlier.candidate.revised_by = later.candidate.entry.ref
            _lift(later, earlier.score + _LEAD)
    return sorted(found, key=lambda each: -each.score)


def _place(candidate: Candidate) -> tuple[object, int]:
    return candidate.entry.time, candidate.entry.seq


def _revises(later: _Statement, earlier: _Statement, rarity: Mapping[str, float]) -> bool:
    """Both must be about what was asked, and the later must say that something has changed."""
    new, old = later.candidate.entry, earlier.candidate.entry
    same_turn = (new.event.session, new.turn) == (old.event.session, old.turn)
    if (
        same_turn
        or (new.time, new.seq) <= (old.time, old.seq)
        or new.event.speaker != old.event.speaker
    ):
        return False
    asked = sum(rarity.get(term, 0.0) for term in earlier.terms)
    if not asked or len(later.terms & earlier.terms) < _SHARED_TERMS:
        return False
    for sentence in _SENTENCE.findall(later.text):
        own = frozenset(terms(sentence)) - STOPWORDS
        shared = own & earlier.terms
        on_subject = sum(rarity.get(term, 0.0) for term in shared) >= _OF_THE_QUERY * asked
        same_thing = any(
            not rarity.keys().isdisjoint(terms(name))
            for name in _names(sentence) & _names(earlier.text)
        )
        if not (on_subject or same_thing) or len(shared) < _SHARED_TERMS:
            continue
        if _TAKES_BACK.search(sentence) and not _TAKES_BACK.search(earlier.text):
            return True
        if same_thing and _REMOVES.search(sentence) and not _REMOVES.search(earlier.text):
            return True
        if _CHANGES.search(sentence) and _differs_in_a_value(own, earlier.terms):
            return True
    return False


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
