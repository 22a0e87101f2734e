"""Authority comes from who said a thing, never from what the text claims."""

import re

from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import FILLER, terms, vocabulary

_SENTENCE_END = r"[.!。！;；\n]"
_LEAD_IN = r"(?:remember(?: that|:|,)?|note that|from now on,?|记住[,，:：]?)"
_EMPHASIS = vocabulary("always never actually instead 总是 以后")


def _plain(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", text.casefold().replace("\r", "")).strip()


def said_by_person(text: str, entry: Entry) -> bool:
    """Return whether the entry is the person's, and contains `text` as whole sentences.

    Part of a sentence does not count: "use tabs" must not pass as a quote of "never use tabs".
    """
    quotation = re.escape(_plain(text).rstrip(".!。！"))
    pattern = rf"(?:^|{_SENTENCE_END}|[?？]|{_LEAD_IN}) ?{quotation} ?(?:{_SENTENCE_END}|$)"
    event = entry.event
    is_users = event.is_persons and not event.is_from_git
    return bool(quotation) and is_users and bool(re.search(pattern, _plain(event.text)))


def corrects(quoted: Entry, replaced: Entry) -> bool:
    """A person's words overrule their earlier ones only if they are later and on that subject."""
    related = _subject(quoted.event.text) & _subject(replaced.event.text)
    return bool(related) and quoted.time >= replaced.time


def restates(text: str, entry: Entry) -> bool:
    """Does the note say all that this message of the person's does, and so stand for it?"""
    event = entry.event
    return event.is_persons and not event.is_note and _covers(text, event.text, 0.5)


def acknowledges(text: str, reply: Entry) -> bool:
    """Does the agent's reply only repeat the note?"""
    event = reply.event
    short = len(event.text) <= len(text) + 100
    is_reply = event.role == "assistant" and not event.is_call
    return is_reply and short and _covers(text, event.text, 0)


def _covers(note: str, message: str, share: float) -> bool:
    """Return whether the note has more than `share` of the content words of each message sentence.

    A sentence such as "Noted.", with at most one content word and none in the note, is ignored.
    """
    known, sentences = _subject(note), re.split(r"[.!?;]\s|[。！？；\n]", _plain(message))
    subjects = [words for words in map(_subject, sentences) if len(words) > 1 or words & known]
    return bool(subjects) and all(
        len(subject & known) > share * len(subject) for subject in subjects
    )


def _subject(text: str) -> set[str]:
    return set(terms(re.sub(_LEAD_IN, " ", _plain(text)))) - FILLER - _EMPHASIS
