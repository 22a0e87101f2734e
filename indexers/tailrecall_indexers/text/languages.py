"""Stem the languages that tantivy has stemmers for.

A script names its language, so such words are stemmed wherever they stand. Languages that share
English's alphabet are told by their stop words, and their stems are indexed beside the English.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

_BY_SCRIPT = {
    "russian": range(0x400, 0x530),
    "greek": range(0x370, 0x400),
    "arabic": range(0x600, 0x700),
    "tamil": range(0xB80, 0xC00),
}
LATIN = (
    *("danish", "dutch", "finnish", "french", "german", "hungarian", "italian", "norwegian"),
    *("portuguese", "romanian", "spanish", "swedish", "turkish"),
)
# tantivy has no stop words for these two, but each has letters of its own.
_TELLING = {
    "romanian": re.compile(".*[ășțţ].*|este|sunt|pentru|nu|cu|din|în"),
    "turkish": re.compile(".*[ğış].*|bir|bu|için|ile|çok|daha|sonra"),
}
_WORD = re.compile(r"(?<![\w/.'’-])[^\W\d_]+(?![\w/-])")
_LONGEST_WORD = 40
_MOST_LANGUAGES = 3
_STOP_WORD_SHARE = 0.1


def stem_by_script(word: str) -> str | None:
    """Stem a word by the language of its script. Return None if that script has no stemmer."""
    language = next((name for name, codes in _BY_SCRIPT.items() if ord(word[0]) in codes), None)
    return language and _stem(language, word.lower().replace("ё", "е"))


def language_terms(text: str) -> list[str]:
    """Return a term that names the text's language, and its words' stems in that language.

    Returns no terms for English, or for a text with too few stop words to tell its language.
    """
    words = words_of(text)
    votes = Counter(language for word in words for language in _stopped_by(word))
    best = max(votes.values(), default=0)
    if best <= votes["english"] or best < _STOP_WORD_SHARE * len(words):
        return []
    languages = [name for name in LATIN if votes[name] == best][:_MOST_LANGUAGES]
    return [term for name in languages for term in (marker(name), *stems(name, words))]


def words_of(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if len(word) <= _LONGEST_WORD]


def marker(language: str) -> str:
    return f"{language}:"


def stems(language: str, words: Iterable[str]) -> list[str]:
    return [f"{language}:{_stem(language, word)}" for word in words]


@lru_cache(maxsize=1 << 16)
def _stopped_by(word: str) -> list[str]:
    """Return the languages in which the word is a stop word.

    A single letter gives none, because it is a stop word in too many languages to tell them apart.
    """
    return [name for name in ("english", *LATIN) if len(word) > 1 and is_stop_word(name, word)]


def is_stop_word(language: str, word: str) -> bool:
    if language in _TELLING:
        return bool(_TELLING[language].fullmatch(word))
    return not _stop_words(language).analyze(word)


def _stem(language: str, word: str) -> str:
    return "".join(_stemmer(language).analyze(word))


@cache
def _stemmer(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(language)).build()


@cache
def _stop_words(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(language)).build()
