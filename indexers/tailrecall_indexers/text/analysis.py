"""Turn text into index terms. Queries, passages and excerpts all go through `terms`."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from tailrecall_indexers.text.languages import stem_by_script

_MAX_WORD_CHARS = 80
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\uac00-\ud7af"  # Thai, Lao, kana, hangul
_MARKS = "\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e00-\u0eff"  # vowel signs, which \w leaves out
WORD = re.compile(rf"[\w{_MARKS}]+")
_SCRIPT_RUN = re.compile(rf"([{_HAN}]+)|([{_UNSPACED}]+)|([^{_HAN}{_UNSPACED}]+)")
_CHINESE_RUN = re.compile("[\u4e00-\u9fff]+")
_CASE_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LETTERS_AND_NUMBER = re.compile(r"([A-Za-z]+)(\d+)|(\d+)([A-Za-z]+)")
_DOTTED = re.compile(r"\.(?<=\d\.)\d+(?:\.\d+){0,3}")  # from its first dot, which is quick to find
_LEADING_NUMBER = re.compile(r"\d+$")
_COMMIT = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{8,64}")
_SHORT_COMMIT = 7
# A noun of one syllable with its particle. Longer nouns are found by their pairs of syllables.
_KOREAN_NOUN = re.compile(
    "([가-힣])들?(?:[이가은는을를에의도만와과로랑]|에서|에게|으로|까지|부터|보다|처럼|마다|이랑|이나)"
    "[는도만의서]?|([가-힣])(?:입니다|이다|이에요|예요)"
)
TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")  # a colour, or another ECMA-48 sequence
_SPACE_OUT = bytes(c if chr(c).isalnum() or chr(c) == "_" or c > 127 else 32 for c in range(256))

_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.raw())
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
# A stemmer only strips suffixes. Forms that are common words in their own right are left out.
_FORMS = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought,
catch caught, child children, choose chose chosen, come came, draw drew drawn, drink drank,
drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found,
fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
index indices, keep kept, know knew known, lead led, lose lost, make made, man men,
matrix matrices, mean meant, meet met, mouse mice, pay paid, ride rode ridden, run ran, say said,
see saw seen, sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept,
speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam, take took taken,
teach taught, tell told, think thought, throw threw thrown, understand understood, wake woke,
wear wore worn, woman women, write wrote written
"""
_IRREGULAR = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}


def terms(text: str) -> list[str]:
    return spaced_terms(text).split()


def vocabulary(words: str) -> frozenset[str]:
    """All the terms that a fixed list of words can give, without loading a Chinese dictionary."""
    chinese = (
        run[start : start + size]
        for run in _CHINESE_RUN.findall(words)
        for size in (1, 2, len(run))
        for start in range(len(run))
    )
    return frozenset([*terms(_CHINESE_RUN.sub(" ", words)), *chinese])


def spaced_terms(text: str) -> str:
    text = TERMINAL_CODE.sub("", text) if "\x1b" in text else text
    # Translating bytes is several times faster than a regex, and most words have been seen before.
    words = map(_chunk_terms, text.encode().translate(_SPACE_OUT).decode().split())
    return " ".join(chain(words, _dotted_numbers(text)))


def _dotted_numbers(text: str) -> Iterator[str]:
    """Yield each dotted number and its leading parts, such as `3.1` and `3.1.4` for `3.1.4`.

    The whole number makes the order of its parts count, and `3.1` lets a search for a release find
    its patches.
    """
    for match in _DOTTED.finditer(text):
        if first := _LEADING_NUMBER.search(text, max(match.start() - 8, 0), match.start()):
            parts = (first[0] + match[0]).split(".")
            is_prefixed = text[first.start() - 1 : first.start()].isalpha()  # `v3` hides its 3
            yield from (".".join(parts[:n]) for n in range(2 - is_prefixed, len(parts) + 1))


def stem(word: str) -> str:
    if not word.isascii() and (found := stem_by_script(word)):
        return found
    return "".join(_STEMMER.analyze(_IRREGULAR.get(word.lower(), word)))


@lru_cache(maxsize=1 << 16)
def _chunk_terms(chunk: str) -> str:
    if chunk.isascii():
        return " ".join(_identifier(chunk))
    found: list[str] = []
    for word in WORD.findall(unicodedata.normalize("NFKC", chunk)):
        for han, unspaced, other in _SCRIPT_RUN.findall(word):
            if han:
                found += _chinese(han)
            elif unspaced:
                found += _pairs(unspaced)
            else:
                found += _identifier(other)
    return " ".join(found)


def _identifier(word: str) -> list[str]:
    """The parts of `getUserName` or `get_user_name`, and the whole, which is the same for both."""
    if len(word) > _MAX_WORD_CHARS:
        return []
    parts = [part for part in _CASE_BOUNDARY.split(word) if part]
    found = ["".join(parts), *parts] if len(parts) > 1 else parts
    codes = (match.groups() for part in parts if (match := _LETTERS_AND_NUMBER.fullmatch(part)))
    halves = [half for half in chain.from_iterable(codes) if half and len(half) > 1]
    commit = [word[:_SHORT_COMMIT]] if _COMMIT.fullmatch(word.lower()) else []
    return [stem(part) for part in found + halves + commit]


def _chinese(run: str) -> list[str]:
    """Return the run's words and also its single characters.

    The characters still match where a query and a passage were segmented differently.
    """
    import rjieba  # its dictionary takes a fifth of a second to load

    return [*(word for word in rjieba.cut_for_search(run) if len(word) > 1), *run]


def _pairs(run: str) -> list[str]:
    pairs = [first + second for first, second in pairwise(run)] or [run]
    noun = _KOREAN_NOUN.fullmatch(run)
    return [*pairs, noun[1] or noun[2]] if noun else pairs
