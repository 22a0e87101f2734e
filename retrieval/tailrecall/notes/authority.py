"""Authority comes from who said a thing, never from what the text claims."""

import re
from collections.abc import Iterable

from tailrecall_indexers.ledger import Entry

_SENTENCE_END = r"[.!。！;；\n]"
_LEAD_IN = r"(?:remember(?: that|:|,)?|note that|from now on,?|记住[,，:：]?)"


def _plain(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", text.casefold().replace("\r", "")).strip()


def said_by_person(text: str, entry: Entry) -> bool:
    """Whole sentences only: "use tabs" is no quotation of "never use tabs"."""
    quotation = re.escape(_plain(text).rstrip(".!。！"))
    pattern = rf"(?:^|{_SENTENCE_END}|[?？]|{_LEAD_IN}) ?{quotation} ?(?:{_SENTENCE_END}|$)"
    event = entry.event
    return bool(quotation) and event.is_persons and bool(re.search(pattern, _plain(event.text)))


def restated(text: str, cited: Iterable[Entry]) -> list[Entry]:
    """The person's messages that say little more than the note, which then stands for them."""
    return [
        each
        for each in cited
        if each.event.is_persons and not each.event.is_note
        if len(each.event.text) <= len(text) * 1.5 + 60
    ]
