"""Secrets that are known by their shape or by what surrounds them."""

import re
from collections.abc import Iterator, Sequence

from tailrecall_indexers.text.passages import Span
from tailrecall_indexers.text.redaction.assignments import (
    MARKER,
    PLACEHOLDER,
    assigned_values,
)

# Each pattern opens with a literal, which lets the regex engine skip through ordinary text.
_START = r"(?<![A-Za-z0-9]{})"
_TOKENS = {
    "sk-": (
        r"(?=[\w-]{0,200}\d|ant-|proj-)"
        r"(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[\w-]{0,20}[A-Za-z0-9]{20}[\w-]*)"
    ),
    "k_live_": r"[A-Za-z0-9]{16,}",
    "k_test_": r"[A-Za-z0-9]{16,}",
    "whsec_": r"[A-Za-z0-9+/=]{24,}",
    "gh": r"[pousr]_[A-Za-z0-9]{30,}",
    "github_pat_": r"\w{30,}",
    "glpat-": r"[\w-]{20,}",
    "xox": r"[abeprs]-[A-Za-z0-9-]{10,}",
    "xapp-": r"\d-[A-Za-z0-9-]{10,}",
    "AKIA": r"[A-Z0-9]{16}\b",
    "ASIA": r"[A-Z0-9]{16}\b",
    "LTAI": r"[A-Za-z0-9]{12,20}\b",
    "AIza": r"[\w-]{35}",
    "ya29.": r"[\w-]{20,}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "gsk_": r"[A-Za-z0-9]{40,}",
    "xai-": r"[A-Za-z0-9]{40,}",
    "npm_": r"[A-Za-z0-9]{36}",
    "pypi-AgE": r"[\w-]{40,}",
    "tailrecall_": r"[\w-]{43}(?![\w-])",
    "SG.": r"[\w-]{20,}\.[\w-]{30,}",
    "eyJ": r"[\w-]{8,4000}\.eyJ[\w-]{4,}\.[\w-]{8,}",
}


def _token_pattern(prefix: str, rest: str) -> re.Pattern[str]:
    # Stripe's keys begin one letter before their literal: sk_live_, rk_live_.
    before = f"(?<=[sr]{prefix})" if prefix.startswith("k_") else _START.format(re.escape(prefix))
    return re.compile(re.escape(prefix) + before + rest, re.ASCII)


_TOKEN_PATTERNS = [_token_pattern(prefix, rest) for prefix, rest in _TOKENS.items()]
# A block that was cut short has no END line, so its base64 lines are taken instead.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----).){0,20000}-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\[rn]|\d+[→:\t]){1,20}[A-Za-z0-9+/=]{16,})+)",
    re.DOTALL,
)
_LITERAL_VALUES = [
    re.compile(r"://[^\s/:@]{0,200}:([^\s/\"'<>]{1,200})@(?=[\w\[])"),
    re.compile(r"://\w{1,100}:(?!\d+/)([\w+/=-]{1,200})@(?=[\w\[])", re.ASCII),
    re.compile(r"://((?=[\w-]{0,200}\d)[\w-]{20,200})@(?=\w)", re.ASCII),
    re.compile(r"assword>([^<\s]{1,200})</[\w:]{0,40}assword>"),
    re.compile(r"mysql\w{0,5} [^\n|;]{0,300}?(?<= )-p[\"']?([^\s\"']+)"),
    re.compile(r"PASSWORD(?<= PASSWORD) '([^'\n]{1,200})'"),
    re.compile(r"IDENTIFIED BY '([^'\n]{1,200})'"),
    re.compile(r"hooks\.slack\.com/services/([\w/]{20,})", re.ASCII),
    re.compile(r"earer(?<=[Bb]earer) +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)", re.ASCII),
    re.compile(r"uthorization[\"']?: *[\"']?(?:Basic|[Tt]oken) +([\w+/-]{8,}=*)", re.ASCII),
    re.compile(r"curl [^\n]{0,300}?(?:-u|--user) +[\"']?[^\s:]{1,100}:([^\s\"']+)"),
]

_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"
_PHONE = (
    r"(?<![\w.+/-])(?:\+\d{1,3}(?:[ -]?\(?\d{2,4}\)?){3,5}|\(\d{3}\) ?\d{3}-\d{4}"
    r"|\d{3}-\d{3}-\d{4}|1[3-9]\d{9})(?![\w/-]|\.\d)"
)


class Redactor:
    def __init__(
        self, patterns: Sequence[str] = (), *, emails: bool = False, phones: bool = False
    ) -> None:
        personal = [_EMAIL] * emails + [_PHONE] * phones
        self._patterns = [
            _PRIVATE_KEY,
            *_TOKEN_PATTERNS,
            *(re.compile(pattern, re.ASCII) for pattern in personal),
            *map(re.compile, patterns),
        ]

    def __call__(self, text: str) -> str:
        spans = [match.span() for pattern in self._patterns for match in pattern.finditer(text)]
        spans += _literal_values(text)
        spans += assigned_values(text)
        kept, position = [], 0
        for start, end in sorted(spans):
            if start >= position and end > start:
                kept += [text[position:start], MARKER]
            position = max(position, end) if end > start else position
        return "".join(kept) + text[position:]


def _literal_values(text: str) -> Iterator[Span]:
    for pattern in _LITERAL_VALUES:
        for match in pattern.finditer(text):
            if not PLACEHOLDER.fullmatch(match[1]):
                yield match.span(1)
