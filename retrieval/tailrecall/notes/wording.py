"""Without a model: notice by their wording the rules and facts that a person states."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tailrecall.notes.lessons import Lesson
from tailrecall.notes.quotations import PASTED
from tailrecall.state.note import Note
from tailrecall_indexers.index import MANY_SESSIONS
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import (
    FILLER,
    SENTENCE,
    STOPWORDS,
    constrains,
    is_typed,
    rule_in,
    states_a_rule,
    terms,
    vocabulary,
)

EVENT_CHARS = 2000
_LESSON_CHARS = 1000
_PADDING = vocabulary("always never ever remember make dont 别 记得")
_NEGATION = re.compile(r"n['’]t\b|\b(?:not|never|(?:do|does|ca|wo|should|must)nt)\b|不要|不用|别")
_REMEMBER = re.compile(
    r"(?:please,? )?(?:remember(?: that| this:|:|,|(?= (?:to|i|we|my|our|always|never)\b))"
    r"|(?=from now on\b))\s*|请?你?记住[,，:：]?|(?=从现在起|从今以后|以后都|以后请|以后一律)",
    re.IGNORECASE,
)
_CORRECTION = re.compile(
    r"(?:correction[:,]|actually,|no,|i was wrong[:,]|scratch that[:,])\s*"
    r"|(?:更正|纠正|不对|其实|我说错了)(?:一下)?[,，:：]?",
    re.IGNORECASE,
)
_TASTE = re.compile(
    r"\b(?:prefer|like|always|never|use|don't|do not|from now on)\b|喜欢|总是|不要|一律|以后|用",
    re.IGNORECASE,
)
_FOR_GOOD = re.compile(r"\b(?:from now on|going forward)\b|从现在起|从今以后|今后", re.IGNORECASE)


class Noticed(NamedTuple):
    """A lesson that was noticed in a message.

    `asked_for` says that the person explicitly asked for it, so it applies at once. Any other is a
    guess, and is only proposed.
    """

    lesson: Lesson
    asked_for: bool
    earlier: Sequence[Entry] = ()  # the messages of other sessions that say it too


def notice(
    entry: Entry, notes: Sequence[Note], said_before: Callable[[Entry, str], list[Entry]]
) -> Iterator[Noticed]:
    """Yield the message's requests to remember, corrections, and stated or repeated rules."""
    text = entry.event.text if entry.event.is_persons else ""
    own_words = PASTED.sub("", text[:EVENT_CHARS])
    typed = is_typed(own_words) and len(text) <= EVENT_CHARS
    for sentence in map(str.strip, SENTENCE.findall(own_words)):
        if sentence.endswith(("?", "？")) or len(terms(sentence)) < 2:
            continue
        if lesson := _asked_for(sentence, notes):
            # A pasted page can say "from now on" too, and which note is corrected is a guess.
            corrected = (note for note in notes if note.ref == lesson.earlier)
            is_sure = all(note.is_ranked and note.state == "active" for note in corrected)
            yield Noticed(lesson, typed and is_sure)
        elif typed:
            rule = (stated := rule_in(sentence)) or sentence
            rule = rule[cue.end() :] if (cue := _CORRECTION.match(rule)) else rule
            earlier = said_before(entry, sentence) if constrains(sentence) and not stated else []
            if stated or len(earlier) >= MANY_SESSIONS - 1:
                lesson = Lesson(kind="rule", quote=sentence, lesson=rule[:_LESSON_CHARS], worth=3)
                yield Noticed(lesson, bool(stated and _FOR_GOOD.search(rule)), earlier)


def _asked_for(sentence: str, notes: Sequence[Note]) -> Lesson | None:
    corrects = _CORRECTION.match(sentence)
    rest = sentence[corrects.end() :] if corrects else sentence
    asks = _REMEMBER.match(rest)
    text = rest[asks.end() :] if asks else rest
    # "Remember to" mostly brings up a step of the task in hand.
    is_errand = text.lower().startswith("to ") and not states_a_rule(rest)
    if not (asks or corrects) or is_errand or len(terms(text)) < 2:
        return None
    old = _about_the_same(text, notes) if corrects else None
    if old and _says(old, text):
        return None
    if not (old or asks or sentence.lower().startswith(("correction", "更正", "纠正"))):
        return None
    is_rule = old.kind == "preference" if old else _TASTE.search(text) or _FOR_GOOD.search(text)
    return Lesson(
        kind="rule" if is_rule else "finding",
        quote=sentence,
        lesson=text[:_LESSON_CHARS],
        worth=3,
        relation="replaces" if old else "new",
        earlier=old.ref if old else None,
    )


def _says(note: Note, sentence: str) -> bool:
    return gist(note.text[:EVENT_CHARS]) == gist(sentence)


def gist(sentence: str) -> frozenset[str]:
    """Return the sentence's content terms, with "not" added if it is negated.

    Two ways of saying one thing get the same set, and a statement and its opposite do not.
    """
    words = frozenset(terms(sentence))
    return words - FILLER - _PADDING | ({"not"} if _NEGATION.search(sentence.lower()) else set())


def sentences_in(text: str) -> list[str]:
    return SENTENCE.findall(text) if is_typed(text) else []


def _about_the_same(text: str, notes: Sequence[Note]) -> Note | None:
    def overlap(note: Note) -> float:
        theirs = set(terms(note.text[:EVENT_CHARS])) - STOPWORDS
        return len(ours & theirs) / max(min(len(ours), len(theirs)), 3)

    ours = set(terms(text)) - STOPWORDS
    best = max(reversed(notes), key=overlap, default=None)
    return best if best and overlap(best) >= 0.4 else None
