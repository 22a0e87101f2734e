"""A query, and the terms that are worth searching for."""

import math
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime

from tailrecall.search.spelling import mend
from tailrecall.search.stopwords import STOPWORDS
from tailrecall_indexers.core import InputError, LimitError, storable
from tailrecall_indexers.index import Array, LexicalIndex, idf, name_key
from tailrecall_indexers.text import LATIN, marker, stems, terms, words_of

MAX_QUERY_CHARS = 200_000
_READ_CHARS = 4000
_MAX_TERMS = 64
_MAX_MENDED = 3
_MENDED_WEIGHT = 0.6
_NAME_WEIGHT = 0.2
_CONTEXT_TERMS = 8
_CONTEXT_WEIGHT = 0.25


@dataclass(frozen=True)
class Query:
    text: str
    vector: Array | None = None
    context: str = ""  # recent turns, which count for less
    now: datetime | None = None  # what "last week" is counted from
    own: tuple[str, ...] = ()  # the session that a step is for, and those it was forked from
    mid_task: bool = False  # the text is the agent's own, not a person's prompt
    for_pack: bool = False  # as opposed to a list of events

    @property
    def embedded_tokens(self) -> int:
        """Embedding time grows with length, and an agent says what it is about to do first."""
        return 48 if self.mid_task else 192


@dataclass
class Terms:
    weights: dict[str, float] = field(default_factory=dict)  # most telling first
    rarity: dict[str, float] = field(default_factory=dict)  # of the query's own, indexed or not
    said: frozenset[str] = frozenset()  # all of the query's terms, stop words too


def abridged(text: str) -> str:
    """A long query's two ends: that is where people say what they want."""
    if len(text) > _READ_CHARS:
        text = f"{text[: _READ_CHARS * 3 // 4]}\n{text[-_READ_CHARS // 4 :]}"
    return storable(text).strip()


def checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"the query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARS:
        raise LimitError(
            f"the query has {len(text):,} characters; the limit is {MAX_QUERY_CHARS:,}"
        )
    return abridged(text)


def choose_terms(query: Query, index: LexicalIndex, speakers: Container[int]) -> Terms:
    said = terms(query.text)
    # A version is indexed with its release too, but a query for 3.1.4 is not also one for 3.1.
    releases = {term.rpartition(".")[0] for term in said if term.count(".") > 1}
    counts = Counter(term for term in said if term not in STOPWORDS and term not in releases)
    counts = counts or Counter(said)
    weights = {term: 1 + math.log(count) for term, count in counts.items()}
    # People say each other's names, not their own: as a word, a name finds the wrong speaker.
    names = {term for term in weights if name_key(term) in speakers}
    weights |= dict.fromkeys(names, _NAME_WEIGHT)
    _add_other_languages(weights, query.text, index)
    frequencies = _frequencies(index, list(weights))
    if len(weights) <= _MAX_TERMS // 4:
        for term in [term for term in weights if not frequencies[term] and term not in names][
            :_MAX_MENDED
        ]:
            if (mended := mend(term, index)) and mended not in weights and mended not in STOPWORDS:
                weights[mended] = weights.pop(term) * _MENDED_WEIGHT
        frequencies = _frequencies(index, list(weights))
    rarity = {term: idf(count, len(index)) for term, count in frequencies.items()}
    rarity |= {term: rarity[term] * _NAME_WEIGHT for term in names}
    ranked = sorted(weights, key=lambda term: -weights[term] * rarity[term])
    chosen = {term: weights[term] for term in ranked if frequencies[term]}
    chosen = dict(list(chosen.items())[:_MAX_TERMS])
    if chosen:
        chosen |= _context_terms(query.context, index, chosen)
    return Terms(chosen, rarity, frozenset(said))


def _add_other_languages(weights: dict[str, float], text: str, index: LexicalIndex) -> None:
    """A query is too short to tell its language by, so each that the workspace has is tried.

    A word's stem in one of them is added where it finds more than the English one.
    """
    present = _frequencies(index, list(map(marker, LATIN)))
    if not (languages := [name for name in LATIN if present[marker(name)]]):
        return
    for word in dict.fromkeys(words_of(text)):
        if len(own := terms(word)) == 1 and own[0] in weights:
            found = _frequencies(index, [*own, *(stems(name, [word])[0] for name in languages)])
            if (best := max(found, key=found.__getitem__)) != own[0]:
                weights[best] = weights[own[0]] if found[own[0]] else weights.pop(own[0])


def _context_terms(text: str, index: LexicalIndex, own: dict[str, float]) -> dict[str, float]:
    counts = Counter(term for term in terms(text) if term not in STOPWORDS and term not in own)
    worth = {
        term: counts[term] * idf(frequency, len(index))
        for term, frequency in _frequencies(index, list(counts)).items()
        if frequency > 1  # once is the recent turn itself
    }
    best = sorted(worth, key=lambda term: -worth[term])[
        : min(_CONTEXT_TERMS, _MAX_TERMS - len(own))
    ]
    return dict.fromkeys(best, _CONTEXT_WEIGHT)


def _frequencies(index: LexicalIndex, wanted: list[str]) -> dict[str, int]:
    return dict(zip(wanted, index.frequencies(wanted), strict=True))
