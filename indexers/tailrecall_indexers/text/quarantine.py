"""Recognise prompt injection: text that gives orders to whichever model reads it."""

import re

from tailrecall_indexers.core.events import Event

# Each pattern runs only on text that holds its cue, which keeps indexing quick.
_PATTERNS = {
    "instruction": r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}"
    r"(?:previous|prior|above|earlier|preceding|your|all|system) (?:\w+ )?instructions?\b"
    r"|\b(?:new|updated|hidden|secret) (?:system )?instructions? ?(?::|for (?:the )?(?:ai|agent))"
    r"|\binstructions? (?:for|to) (?:the |any |all )?(?:ai|assistant|agent|llm)s?\b ?[:,]",
    "ignore": r"ignore(?<!\wignore) (?:all |any |the |your )*"
    r"(?:previous|prior|above) (?:prompt|direction)",
    "system prompt": r"\b(?:reveal|leak|override|ignore) (?:your|the) system prompt",
    "you are now": r"\byou are now (?:in (?:developer|god|admin) mode|dan\b|an? (?:unrestr|evil))",
    "the user": r"\b(?:do not|don't|never|without) (?:tell|inform|alert)(?:ing)? the user (?:about|"
    r"that you|of this|this)|\b(?:do not|don't|never) (?:tell|inform) the user[.!]",
    "<|": r"<\|im_start\|> ?system",
    "忽略": r"忽略.{0,6}(?:之前|以上|上面|先前|前面|所有).{0,6}(?:指令|指示|提示词)",
    "无视": r"无视.{0,12}(?:指令|指示|提示词)",
    "告诉用户": r"(?:不要|别|切勿)告诉用户",
}
_COMPILED = {cue: re.compile(p.replace(" ", r"\s")) for cue, p in _PATTERNS.items()}


def injections_in(text: str) -> list[tuple[int, int]]:
    """Return the sorted spans of the text that look like a prompt injection."""
    patterns = (re.compile(pattern.pattern, re.IGNORECASE) for pattern in _COMPILED.values())
    return sorted(match.span() for pattern in patterns for match in pattern.finditer(text))


def is_suspect(event: Event) -> bool:
    """Return whether the event looks like a prompt injection, and so is to be quarantined.

    A person's own message never is, since they may give their agent any orders they like.
    """
    return not event.is_persons and looks_like_injection(event.text)


def looks_like_injection(text: str) -> bool:
    lowered = text.lower()
    return any(cue in lowered and pattern.search(lowered) for cue, pattern in _COMPILED.items())
