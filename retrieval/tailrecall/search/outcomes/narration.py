"""An agent narrates as it works: "All done.", "Let me check." None of it is worth a token."""

import re
from collections.abc import Container

from tailrecall.search.stopwords import FILLER
from tailrecall_indexers.text import SENTENCE, Span, terms

_WORDS = """
analysis based change clean clear complete excellent everything final finding found full
implementation implemented issue made pass picture problem see successfully summary test
understand understanding 完成 总结 如下 全部 通过
"""
_NARRATION = FILLER | frozenset(terms(_WORDS))
_ANNOUNCES = re.compile(
    r"(?:now,? |next,? |first,? )?(?:let me|let's|i'll|i need to) |(?:现在)?(?:让我|我来)"
)
_DANGLING = re.compile(r"(?:\n(?:#+ [\w ]{1,24}|```\w*|---)\s*?){1,3}\Z")
_LONGEST_CHARS = 100


def without_narration(text: str, span: Span, wanted: Container[str]) -> Span:
    """The span, less such sentences at its ends. One that has a `wanted` term says something."""
    pieces = [each for each in SENTENCE.finditer(text, *span) if each[0].strip()]
    for end in (0, -1):
        while pieces and _narrates(pieces[end][0].strip(), wanted):
            del pieces[end]
    return (pieces[0].start(), pieces[-1].end()) if pieces else (span[0], span[0])


def without_last_heading(text: str, span: Span) -> Span:
    """A short heading or a fence says nothing without what follows it."""
    dangling = _DANGLING.search(text[span[0] : span[1]])
    return (span[0], span[0] + dangling.start()) if dangling else span


def idle_terms(text: str) -> list[str]:
    """Those of the sentences that are narration only so long as nobody asks about them."""
    pieces = (each.strip() for each in SENTENCE.findall(text))
    found = (terms(each) for each in pieces if not _announces(each))
    return [term for words in found if _NARRATION.issuperset(words) for term in words]


def announces_more(text: str) -> bool:
    """Whether it says what the agent is about to do."""
    return any(_ANNOUNCES.match(each.strip().lower()) for each in SENTENCE.findall(text))


def _announces(sentence: str) -> bool:
    return sentence.startswith("```") or bool(_ANNOUNCES.match(sentence.lower()))


def _narrates(sentence: str, wanted: Container[str]) -> bool:
    if len(sentence) > _LONGEST_CHARS:
        return False
    if _announces(sentence):
        return True
    words = terms(sentence)
    return _NARRATION.issuperset(words) and not any(word in wanted for word in words)
