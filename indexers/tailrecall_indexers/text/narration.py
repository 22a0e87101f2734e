"""Recognise an agent's narration, such as "All done." or "Let me check.", which says nothing."""

import re

from tailrecall_indexers.text.analysis import terms, vocabulary
from tailrecall_indexers.text.spans import SENTENCE, Span
from tailrecall_indexers.text.stopwords import FILLER

_WORDS = """
analysis based change clean clear complete excellent everything final finding found full
implementation implemented issue made pass picture problem see successfully summary test
understand understanding 完成 总结 如下 全部 通过
"""
_NARRATION = FILLER | vocabulary(_WORDS)
_ANNOUNCES = re.compile(
    r"(?:now,? |next,? |first,? )?(?:let me|let's|i'll|i need to) |(?:现在)?(?:让我|我来)"
)
_DANGLING = re.compile(r"(?:\n(?:#+ [\w ]{1,24}|```\w*|---)\s*?){1,3}\Z")
_LONGEST_CHARS, _ANNOUNCING_CHARS = 100, 130


def without_narration(text: str, span: Span) -> Span:
    """The span, less the narration at its ends. It is empty if there is nothing else."""
    pieces = [match for match in SENTENCE.finditer(text, *span) if match[0].strip()]
    for end in (0, -1):
        while pieces and _narrates(pieces[end][0].strip()):
            del pieces[end]
    return (pieces[0].start(), pieces[-1].end()) if pieces else (span[0], span[0])


def without_last_heading(text: str, span: Span) -> Span:
    """Return the span without a closing short heading or code fence, which says nothing alone."""
    dangling = _DANGLING.search(text[span[0] : span[1]])
    return (span[0], span[0] + dangling.start()) if dangling else span


def announces_more(text: str) -> bool:
    """Whether it says what the agent is about to do."""
    return any(_ANNOUNCES.match(sentence.strip().lower()) for sentence in SENTENCE.findall(text))


def _narrates(sentence: str) -> bool:
    if _ANNOUNCES.match(sentence.lower()):  # a longer one goes on to say why, or how
        return len(sentence) <= _ANNOUNCING_CHARS
    return len(sentence) <= _LONGEST_CHARS and _NARRATION.issuperset(terms(sentence))
