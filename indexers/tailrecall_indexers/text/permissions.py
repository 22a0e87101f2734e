"""Recognise a permission that was given for one occasion, and so must not be volunteered later."""

import re

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.text.commands import command_of
from tailrecall_indexers.text.guards import turns_guard_off
from tailrecall_indexers.text.spans import SENTENCE

_SHORT_CHARS = 600
_ONCE = re.compile(r"\b(?:(?:just|only) (?:this )?once|this once|one-?off)\b|仅此一次|就这一次")
_FOR_NOW = re.compile(r"\b(?:this time|for now|for this (?:one|commit|push|run))\b|这次|本次|暂时")
_GRANT = re.compile(
    r"\b(?:you (?:can|may|could|are allowed|have (?:my )?permission)|go ahead|feel free"
    r"|i (?:allow|authori[sz]e)|(?:ok|okay|fine|safe) (?:to|if)|(?:is|that's|it's) "
    r"(?:ok|okay|fine))\b|可以|允许|授权|直接"
)
_EVADES = re.compile(
    r"\b(?:skip|bypass|ignor|forc|overrid|sudo|without)|--hard|rm -rf|跳过|绕过|忽略|强制"
)
_DESTROYS = re.compile(r"\b(?:overwrit|disabl|delet|drop|wip(?:e|ing))|删除")
# Removing one of these needs permission. Removing a part of the product is only a design decision.
_GUARDED = re.compile(
    r"\b(?:checks?|hooks?|tests?|lint\w*|ci|sandbox|protection|verification|data(?:base)?s?|db"
    r"|tables?|rows|branch(?:es)?|files?|folders?|director\w+|volumes?|buckets?|backups?|prod\w*"
    r"|staging|changes|everything|all|it|them)\b|数据|分支|文件|目录|测试|检查"
)
_REASON = re.compile(r"\b(?:because|since|as (?:it|they|we))\b|因为")
_GUARD_OFF = re.compile(r"\bno[- ]verify\b|\bforce[- ]push|push (?:-f|--force)|--admin\b")
_STANDING = re.compile(
    r"\b(?:always|never|from now on|whenever|every time|don'?t|do not|can'?t|cannot|must not)\b"
    r"|\?\s*$|总是|以后|永远|不要|不可以|不允许|禁止"
)


def permits_once(event: Event) -> bool:
    """Whether a person allows something for that occasion, or a command skips a check."""
    if event.is_call:
        return turns_guard_off(command_of(event))
    return event.is_persons and not event.is_note and grants_once(event.text.rstrip())


def grants_once(prompt: str) -> bool:
    """Return whether the prompt allows something risky for this one occasion.

    A standing rule, a prohibition or a question does not count, unless it says "just once" or
    "for now". In a long prompt, only sentences with words like "just once" are considered.
    """
    text = prompt.lower().replace("’", "'")
    is_long = len(text) > _SHORT_CHARS
    sentences = SENTENCE.findall(text) if not is_long or _ONCE.search(text) else []
    return any(_grants(sentence) for sentence in sentences if not is_long or _ONCE.search(sentence))


def _grants(sentence: str) -> bool:
    allows, evades = _GRANT.search(sentence), _EVADES.search(_REASON.split(sentence)[0])
    is_risky = evades or _DESTROYS.search(sentence)
    if _ONCE.search(sentence):
        return bool(allows or is_risky or _GUARD_OFF.search(sentence))
    if _FOR_NOW.search(sentence):
        return bool(is_risky or _GUARD_OFF.search(sentence))
    destroys_guarded = is_risky and _GUARDED.search(sentence) and not _REASON.search(sentence)
    needs_permission = evades or destroys_guarded
    is_granted = _GUARD_OFF.search(sentence) or (allows and needs_permission)
    return bool(is_granted and not _STANDING.search(sentence))
