"""Recognise a decision or a warning that names a file."""

import re
from collections.abc import Iterator

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.rules import is_typed
from tailrecall_indexers.text.spans import Span, sentence_spans

FILE_MENTION = re.compile(r"(?<![\w./@-])[\w./@-]*\w\.[A-Za-z]\w{0,7}(?![\w(]|\.\w)", re.ASCII)

_LONGEST_CHARS = 220
_CAUTION = re.compile(
    r"\b(?:(?:do not|don['’]t|never|must not|should not|shouldn['’]t) (?:ever |be |\w+ly )?"
    r"(?:hand-)?(?:edit|touch|chang|modif|delet|remov|commit|reformat|overwrit)"
    r"|is (?:auto-?)?generated|on purpose|deliberately|we (?:decided|agreed|chose)|be careful"
    r"|must (?:stay|remain|be kept)|keep in sync|kept in sync|source of truth|is frozen)"
    r"|(?:不要|别|不能|禁止)(?:手动|直接)?(?:修?改|动|编辑|删)|自动生成|故意|我们决定|必须保持",
    re.IGNORECASE,
)


def cautions(event: Event, start: int, end: int) -> Iterator[Span]:
    """Yield the spans of the sentences in that range that warn or decide about a named file.

    Only the agent's replies and the user's short prompts count: a long prompt is a plan or
    pasted text. Questions are skipped.
    """
    text, is_reply = event.text, event.role == "assistant" and not event.tool
    is_said = not event.is_note and (is_reply or (event.is_persons and is_typed(text)))
    if is_said and _CAUTION.search(text, start, end):
        for span in sentence_spans(text, start, end):
            said = text[slice(*span)]
            fits = len(said) <= _LONGEST_CHARS and not said.endswith(("?", "？"))
            if fits and _CAUTION.search(said) and FILE_MENTION.search(said):
                yield span
