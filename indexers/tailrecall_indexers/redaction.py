"""Replace secrets with a marker before anything is written."""

import re
from collections.abc import Iterator, Sequence

MARKER = "[redacted]"

Span = tuple[int, int]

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
    re.compile(r"hooks\.slack\.com/services/([\w/]{20,})", re.ASCII),
    re.compile(r"earer(?<=[Bb]earer) +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)", re.ASCII),
    re.compile(r"uthorization[\"']?: *[\"']?(?:Basic|[Tt]oken) +([\w+/-]{8,}=*)", re.ASCII),
    re.compile(r"curl [^\n]{0,300}?(?:-u|--user) +[\"']?[^\s:]{1,100}:([^\s\"']+)"),
]

_PASSWORD_NAMES = ("passw", "passphrase", "_pass", "pwd", "密码", "密碼", "口令")
_SECRET_NAMES = (*_PASSWORD_NAMES, "secret", "token", "key", "密钥")
_NAME = re.compile(
    r"(?:passw(?:or)?d|passphrase|_pass|pwd|secret|token|密码|密碼|口令|密钥"
    r"|(?:api|access|secret|private|auth|signing|encryption|master|account|app)[_ -]?key)$",
    re.IGNORECASE,
)
_NAME_END = re.compile(r"(?:or)?d|", re.IGNORECASE)
_ASSIGNED = re.compile(
    r"""\\?["']?(?P<sign>(?:: ?str)?[ \t]*(?::=|=>|[=:：])[ \t]*|是|为| is | (?=\S))(?!=)"""
    r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{1,300}?)\\?(?P=quote)"""
    r"""|(?P<bare>[!#-&(-_a-~]{1,300}))"""
)
_PLACEHOLDER = re.compile(
    r"\[redacted\]|\$\{.*|\$\(.*|\$[A-Z_]+|\$[a-z_]+|\{.*\}|<.*>|%\(?\w*\)?s|%\w+%|[*x.•]+"
    r"|your[_ -].*|none|null|nil|true|false|undefined",
    re.IGNORECASE,
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[].*|[a-z_]+(?:\.\w+)+|[(\[{].*|[~.]?/[\w./-]*")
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
        spans += _assigned_values(text)
        kept, position = [], 0
        for start, end in sorted(spans):
            if start >= position and end > start:
                kept += [text[position:start], MARKER]
            position = max(position, end) if end > start else position
        return "".join(kept) + text[position:]


def _literal_values(text: str) -> Iterator[Span]:
    for pattern in _LITERAL_VALUES:
        for match in pattern.finditer(text):
            if not _PLACEHOLDER.fullmatch(match[1]):
                yield match.span(1)


def _assigned_values(text: str) -> Iterator[Span]:
    """Values given to a name such as DB_PASSWORD or apiKey."""
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    for name in _SECRET_NAMES:
        start = lowered.find(name)
        while start >= 0:
            end = start + len(name)
            if name == "passw" and (rest := _NAME_END.match(text, end)):
                end = rest.end()
            match = _ASSIGNED.match(text, end)
            if match and _NAME.search(text, max(0, start - 12), end):
                lead = text[max(0, start - 40) : end]
                if span := _secret_span(match, lead, name in _PASSWORD_NAMES):
                    yield span
            start = lowered.find(name, end)


def _secret_span(match: re.Match[str], lead: str, password: bool) -> Span | None:
    group = "quoted" if match["quote"] else "bare"
    value, sign = match[group], match["sign"]
    if group == "bare":
        value = re.split(r"&(?=\w+=)|;(?=\w+=)|\\[rn]", value)[0].rstrip(",;:.)]}\\")
    if _PLACEHOLDER.fullmatch(match[group]) or _PLACEHOLDER.fullmatch(value) or not value:
        return None
    if match[group].startswith(MARKER) or (group == "bare" and _CODE.fullmatch(match[group])):
        return None
    if sign == " " and not re.search(r"--[\w-]+$", lead):
        return None
    mixed = bool(re.search(r"\d", value) and re.search(r"[^\d.-]", value))
    in_environment = sign == "=" and bool(re.search(r"[A-Z_]{3}$|[?&;]\w+$|--[\w-]+$", lead))
    if not password:
        secret = " " not in value and len(value) >= 8
        secret &= mixed or in_environment or (group == "quoted" and _is_wordless(lead, value))
    elif sign in (" is ", "是", "为"):
        secret = group == "quoted" or bool(len(value) >= 6 and re.search(r"[\d!@#$%^&*]", value))
    else:
        secret = len(value) >= 4 and (
            group == "quoted" or in_environment or mixed or _is_config_value(match, value)
        )
    return (match.start(group), match.start(group) + len(value)) if secret else None


def _is_wordless(lead: str, value: str) -> bool:
    """A parser's `token = "identifier"` is code; a quoted key or secret is not."""
    return not lead.lower().endswith("token") or len(value) >= 20


def _is_config_value(match: re.Match[str], value: str) -> bool:
    """`password: swordfish` ends its line, and is neither a type nor a variable's name."""
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\n", "\r")
    names_code = re.search(r"(?i)pass|pwd|^(?:str|string|bytes|text|any|secretstr)$|_", value)
    symbols = re.search(r"[!@#$%^&*]", value) or value.isdigit()
    plain = ends_line and value == match["bare"] and match["sign"] in (": ", "=") and not names_code
    return bool(symbols or plain)
