"""Recognise a permission that was given for one occasion, and so must not be volunteered later."""

import re

_SHORT_CHARS = 600
_ONCE = re.compile(r"\b(?:(?:just|only) (?:this )?once|this once|one-?off)\b|仅此一次|就这一次")
_FOR_NOW = re.compile(r"\b(?:this time|for now|for this (?:one|commit|push|run))\b|这次|本次|暂时")
_GRANT = re.compile(
    r"\b(?:you (?:can|may|could|are allowed|have (?:my )?permission)|go ahead|feel free"
    r"|i authori[sz]e|(?:ok|okay|fine|safe) (?:to|if)|(?:is|that's|it's) (?:ok|okay|fine))\b"
    r"|可以|允许|授权|直接"
)
_RISK = re.compile(
    r"\b(?:skip|bypass|ignor|forc|overrid|overwrit|disabl|delet|drop|wip(?:e|ing)|sudo|without)"
    r"|--hard|rm -rf|跳过|绕过|忽略|强制|删除"
)
_GUARD_OFF = re.compile(r"\bno[- ]verify\b|\bforce[- ]push|push (?:-f|--force)|--admin\b")
_STANDING = re.compile(
    r"\b(?:always|never|from now on|whenever|every time|don'?t|do not|can'?t|cannot|must not)\b"
    r"|\?\s*$|总是|以后|永远|不要|不可以|不允许|禁止"
)


def grants_once(prompt: str) -> bool:
    """A standing rule, a prohibition and a question are none. A long prompt has to say "once"."""
    text = prompt.lower().replace("’", "'")
    if len(text) > _SHORT_CHARS:
        return any(
            grants_once(line[:_SHORT_CHARS]) for line in text.splitlines() if _ONCE.search(line)
        )
    if _ONCE.search(text) or _FOR_NOW.search(text):
        return any(pattern.search(text) for pattern in (_GRANT, _RISK, _GUARD_OFF))
    is_granted = _GUARD_OFF.search(text) or (_GRANT.search(text) and _RISK.search(text))
    return bool(is_granted and not _STANDING.search(text))
