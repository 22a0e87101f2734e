"""Choose the terms of a request that are worth searching for, and weigh them."""

import calendar
import math
import re
from collections import Counter
from dataclasses import dataclass, field

from tailrecall.search.request import Request
from tailrecall.search.spelling import correct_spelling
from tailrecall_indexers.index import Indexes, LexicalIndex, idf, name_key
from tailrecall_indexers.text import EVERYDAY, LATIN, STOPWORDS, marker, stems, terms, words_of

_MAX_TERMS = 48
_CORRECTED_UP_TO = 16  # terms in the request
_MAX_CORRECTED = 3
_CORRECTED_WEIGHT = 0.6
_SPEAKER_WEIGHT = 0.2
_EVERYDAY_IDF = 0.4  # as a share of the highest
_CONTEXT_TERMS = 8
_CONTEXT_WEIGHT = 0.25
_LONG_NAME = 7  # letters. A shorter name is one letter from some word by chance.
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}")
_CALENDAR = frozenset(terms(" ".join([*calendar.month_name, *calendar.day_name])))


@dataclass(frozen=True)
class Terms:
    """The terms chosen from a request, with their weights and inverse document frequencies.

    `idf` is measured over prose only, since code and logs make many distinctive words look common.
    """

    weights: dict[str, float] = field(default_factory=dict)  # the indexed ones, most telling first
    idf: dict[str, float] = field(default_factory=dict)  # of those, and of all the request's own
    own: tuple[str, ...] = ()  # as opposed to the context's; indexed or not
    typed: frozenset[str] = frozenset()  # those of them that were not pasted
    said: frozenset[str] = frozenset()  # all of the request's terms, stop words too
    unspoken: frozenset[str] = frozenset()  # those that no prose holds
    names: frozenset[str] = frozenset()  # those that are written as proper names
    highest_idf: float = 1.0


def choose_terms(request: Request, indexes: Indexes) -> Terms:
    index, said = indexes.lexical, terms(request.text)
    # A version is indexed with its release too, but a query for 3.1.4 is not also one for 3.1.
    releases = {term.rpartition(".")[0] for term in said if term.count(".") > 1}
    counts = Counter(term for term in said if term not in STOPWORDS and term not in releases)
    weights = {term: 1 + math.log(count) for term, count in (counts or Counter(said)).items()}
    # People say each other's names, not their own: as a word, a name finds the wrong speaker.
    speakers = {term for term in weights if name_key(term) in indexes.catalog.speakers}
    names = {term for name in _PROPER_NAME.findall(request.text) for term in terms(name)[:1]}
    pasted = weights.keys() - (said if request.typed == request.text else terms(request.typed))
    weights |= dict.fromkeys(pasted, 1.0) | dict.fromkeys(speakers, _SPEAKER_WEIGHT)
    _add_other_languages(weights, request.text, index)
    if len(weights) <= _CORRECTED_UP_TO and request.trigger != "call":
        _correct(
            weights, speakers | pasted | {name for name in names if len(name) < _LONG_NAME}, index
        )
    overall = _frequencies(index, list(weights))
    ranked = sorted(
        (term for term in weights if overall[term]),
        key=lambda term: (term in pasted, -weights[term] * idf(overall[term], len(index))),
    )
    chosen = {term: weights[term] for term in ranked[:_MAX_TERMS]}
    chosen |= _context_terms(request.context, index, chosen) if chosen else {}
    every, size = list(weights | chosen), max(index.size("prose"), 1)
    in_prose = dict(zip(every, index.frequencies_in_prose(every), strict=True))
    idfs = {term: idf(count, size) for term, count in in_prose.items()}
    # A young history has yet to show that such words are common.
    most = _EVERYDAY_IDF * idf(1, size)
    idfs |= {term: min(idfs[term], most) for term in EVERYDAY.intersection(idfs)}
    return Terms(
        chosen,
        idfs | {term: idfs[term] * _SPEAKER_WEIGHT for term in speakers},
        tuple(weights),
        frozenset(weights.keys() - pasted),
        frozenset(said),
        frozenset(term for term in weights if not in_prose[term]),
        frozenset(names.intersection(weights) - speakers - _CALENDAR),
        idf(1, size),
    )


def _correct(weights: dict[str, float], kept: set[str], index: LexicalIndex) -> None:
    counts = _frequencies(index, list(weights))
    for term in [t for t in weights if not counts[t] and t not in kept][:_MAX_CORRECTED]:
        meant = correct_spelling(term, index)
        if meant and meant not in weights and meant not in STOPWORDS:
            weights[meant] = weights.pop(term) * _CORRECTED_WEIGHT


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
