"""Secrets that are known by the name that they are given, such as DB_PASSWORD or apiKey."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from tailrecall_indexers.text.redaction.values import MARKER, PLACEHOLDER, is_no_value, is_random
from tailrecall_indexers.text.spans import Span

STEMS: tuple[str, ...] = ("pass", "pwd", "密码", "密碼", "口令", "secret", "token", "key", "密钥")
STEMS += ("pw", "cred", "令牌", "パスワード", "トークン", "キー")  # only in sentences
_NAME_END = re.compile(
    r"(?i:w(?:or)?d|phrase)?"
    r"(?P<suffix>(?i:[_-](?:key|base|data|value)){1,2}\b|(?:_[A-Z0-9]+){1,2}\b)?"
    # Most stems are parts of other words, or prose.
    r"(?= *[^\w\s.,)]|\r?\n| \S|[是为])"
)
_PASSWORD = re.compile(
    r"(?:(?i:passw(?:or)?d|passphrase|pwd|_pass)|(?<![A-Za-z])PASS|密码|密碼|口令)$"
)
_SECRET = re.compile(
    r"(?:secret|token|密钥"
    r"|(?:api|access|secret|private|auth|signing|encryption|master|account|app)[_ -]?key)$",
    re.IGNORECASE,
)
_SUSPECT = re.compile(r"(?:[_-]key|(?<![a-z])pass)$", re.IGNORECASE)
_HARMLESS = re.compile(
    r"(?:(?:public|pub|cache|primary|foreign|sort|partition|idempotency|object|s3|max|next|page)"
    r"[_-]?(?:key|token)|_(?:ID|NAME|FILE|PATH|DIR|UR[LI]|HASH|TYPE|LENGTH|HEADER|ENV))$",
    re.IGNORECASE,
)
_ASSIGNED = re.compile(
    r"""\\?["']?\]?(?P<sign>(?:: ?[Ss]tr(?:ing)?)?[ \t]*(?::=|=>|[=:：])(?:\*\* )?[ \t]*"""
    r"""|\r?\n +value: |是|为| is | (?=\S))(?!=)"""
    r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{1,300}?)\\?(?P=quote)"""
    r"""|(?P<bare>[!#-&(-_a-~]{1,300}))"""
)
_QUOTE = r"""\\?["'`]"""
_QUOTED = rf"""{_QUOTE}([^\s"'`\\]+){_QUOTE}"""
_GUTTER = r"\r?\n\s*(?:\d+[→:\t]\s*)?[+-]?\s*"
# What follows the name of a variable of the environment, and gives it a value if it has none.
_DEFAULT = re.compile(
    rf"""{_QUOTE}, ?(?:default ?= ?)?{_QUOTED}\)"""
    rf"""|(?:{_QUOTE}[\])])? ?(?:\|\||\?\?|\?:| or) ?{_QUOTED}"""
    r"""|:[-=]([^\s}$"']+)\}"""
)
_GIVEN = re.compile(
    rf"""\({_QUOTED}\)|{_QUOTE}, ?{_QUOTED}\)"""  # a setter
    rf"""|{_QUOTE},?\s*(?:\d+[→\t]\s*)?{_QUOTE}?[Vv]alue{_QUOTE}? ?[:=] ?{_QUOTED}"""
    rf"""|{_QUOTE}?{_GUTTER}value: ["']?([^\s"']+)"""
    rf"""|{_QUOTE}? ?[:=]{_GUTTER}{_QUOTED}"""
    r"""|[`*]{0,2} *\| *`?([^\s|`]+)`? *\|"""  # a row of a table
    rf"""|{_QUOTE}?\]? {{0,5}}(?::=|=>|[=:]) ?(?:{_QUOTED}|([\w+/=.~-]+)(?![\w(\[]))"""
    r"""|(?:(?<=_key)|(?<=_token)|(?<=_secret)) ([\w+/=-]{24,})"""  # after `aws configure set`
)
_WHOLE_LINE = re.compile(r"=([^\s\"'$<{(\[][^\s\"']{19,})(?m:\r?$)")
_LEAST_PASSWORD, _LEAST_KEY = 8, 20
_EXPRESSION = re.compile(r"[A-Za-z_][\w.]*[(\[].*|[a-z_]+(?:\.\w+)+|[(\[{].*")
_VARIABLE = re.compile(r"[a-z]+\d{0,3}(?:_[a-z]{2,})+[,;)]*")
_TYPE = re.compile(
    r"(?:(?:[A-Z][a-z]{2,}\d?)+[A-Z][a-z]{2,}"
    r"|(?i:str|string|bytes|text|any|bool|boolean|int|number|object|unknown))"
)
_PATH = re.compile(r"[~.]?/[\w./-]*")
_BASE64 = re.compile(r"(?=.*\d)(?=.*[A-Z]{2})(?=.*[a-z])[A-Za-z0-9+/=]{30,}")
_SENTENCE = re.compile(r"[A-Z][a-z]+(?: [\w',]+){2,}[.!:]")
_ENV_LINE = re.compile(r"(?:^|\n|export |ENV )[A-Z][A-Z0-9_]*$")


class _Name(Enum):
    PASSWORD = auto()
    SECRET = auto()
    SUSPECT = auto()  # such as STRIPE_KEY or API_KEY_2: only a random-looking value counts


def named_secrets(text: str, stems: Iterable[Span]) -> Iterator[Span]:
    """Yield the spans of the values that are given to secret-looking names.

    `stems` holds the spans at which the text has one of `STEMS`.
    """
    for start, stem_end in stems:
        if not (ending := _NAME_END.match(text, stem_end)):
            continue
        lead = text[max(0, start - 40) : ending.end()]
        if name := _kind_of(lead, ending["suffix"] or ""):
            assigned = _ASSIGNED.match(text, ending.end())
            if assigned and (span := _secret_span(assigned, lead, name)):
                yield span
            if not (_HARMLESS.search(lead) or re.search(r"(?<!_)PASS$", lead)):  # a test's verdict
                yield from _given_otherwise(text, start, ending.end())


def _kind_of(lead: str, suffix: str) -> _Name | None:
    base = lead.removesuffix(suffix)[-16:]
    known = _Name.PASSWORD if _PASSWORD.search(base) else _SECRET.search(base) and _Name.SECRET
    if known and not suffix:
        return known
    is_suspect = (known or _SUSPECT.search(base)) and not _HARMLESS.search(lead)
    return _Name.SUSPECT if is_suspect else None


def _given_otherwise(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield the spans of secrets given to the name at `start:end` in other common ways.

    These are a default, a setter's argument, a cell of a table, and any value that looks random.
    """
    name = text[start:end]
    is_password, is_variable = name.lower().startswith(("pass", "pwd")), name.isupper()
    if is_variable and (found := _DEFAULT.match(text, end)):
        value = found[group := found.lastindex or 0]
        is_any_value = len(value) > 3 and (is_password or "SECRET" in name)
        if is_random(value, _LEAST_PASSWORD) or (is_any_value and not is_no_value(value)):
            yield found.span(group)
    # A line of an .env file holds no code, whatever brackets its value has.
    for pattern in (_GIVEN, _WHOLE_LINE) if is_variable else (_GIVEN,):
        if found := pattern.match(text, end):
            group = found.lastindex or 0
            if is_random(found[group], _LEAST_PASSWORD if is_password else _LEAST_KEY):
                yield found.span(group)


def _secret_span(match: re.Match[str], lead: str, name: _Name) -> Span | None:
    group = "quoted" if match["quote"] else "bare"
    value, sign = match[group], match["sign"]
    if group == "bare":
        value = re.split(r"&(?=\w+=)|;(?=\w+=)|\\[rn]", value)[0].rstrip(",;:.)]}\\")
    if PLACEHOLDER.fullmatch(match[group]) or PLACEHOLDER.fullmatch(value) or not value:
        return None
    if match[group].startswith(MARKER) or _is_code(match, lead, value):
        return None
    if sign == " " and not re.search(r"(?:--[\w-]+|ENV \w+)$", lead):
        return None
    mixed = bool(re.search(r"\d", value) and re.search(r"[^\d.-]", value))
    in_environment = sign == "=" and bool(re.search(r"[A-Z_]{3}$|[?&;]\w+$|--[\w-]+$", lead))
    if name is _Name.SUSPECT:
        is_variable = lead[-3:].isupper() or lead[-1].isdigit()
        secret = is_variable and mixed and bool(re.fullmatch(r"[\w+/=!@#$%^&*-]{8,}", value))
    elif name is _Name.SECRET:
        secret = " " not in value and len(value) >= 8
        secret &= mixed or in_environment or (group == "quoted" and _is_wordless(lead, value))
    elif sign in (" is ", "是", "为"):
        secret = group == "quoted" or bool(len(value) >= 6 and re.search(r"[\d!@#$%^&*]", value))
    else:
        secret = len(value) >= 4 and (
            group == "quoted" or in_environment or mixed or _is_config_value(match, value)
        )
    return (match.start(group), match.start(group) + len(value)) if secret else None


def _is_code(match: re.Match[str], lead: str, value: str) -> bool:
    """Return whether the value is a message, a path, a type or an expression, and not a literal."""
    if match["quote"]:
        return bool(_SENTENCE.fullmatch(value)) and "phrase" not in lead[-8:].lower()
    if lead.endswith("PASS") and match["sign"] not in ("=", " = "):  # a test's verdict
        return True
    if lead.endswith("_pass") and match["sign"] == " = " and value.isdigit():  # a count of passes
        return True
    if _PATH.fullmatch(match["bare"]):
        return lead.endswith("PWD") or not _BASE64.fullmatch(value)
    if match["sign"] == "=" and _ENV_LINE.search(lead):  # a line of an .env file holds no code
        return match["bare"].endswith((")", "]", "("))
    return bool(
        _EXPRESSION.fullmatch(match["bare"])
        or (_VARIABLE.fullmatch(match["bare"]) and not _PASSWORD.search(lead))
        or (match["sign"] == ": " and _TYPE.fullmatch(value) and _is_declared(lead, value))
    )


def _is_declared(lead: str, value: str) -> bool:
    """Return whether the value can be taken for the name of a type.

    `token: AccessToken` names a type, but `password: CorrectHorse` may be a real password.
    """
    return not _PASSWORD.search(lead) or not re.search(r".[A-Z]", value)


def _is_wordless(lead: str, value: str) -> bool:
    """Return whether a quoted value without digits can still be a secret.

    A short value of a "token" cannot, since a parser's `token = "identifier"` is ordinary code.
    """
    return not lead.lower().endswith("token") or len(value) >= 20


def _is_config_value(match: re.Match[str], value: str) -> bool:
    """Return whether an unquoted value looks like a password in a settings file.

    It does if it has symbols or is all digits. It also does if it ends its line and is not like a
    variable's name, as in `password: swordfish`.
    """
    ends_line = match.string[match.end() : match.end() + 1] in ("", "\n", "\r")
    names_code = re.search(r"(?i)pass|pwd|^(?:str|secretstr)$|_", value)
    symbols = re.search(r"[!@#$%^&*]", value) or value.isdigit()
    spelt = match["sign"] == "=" or match["sign"].endswith((": ", "** "))
    return bool(symbols or (ends_line and value == match["bare"] and spelt and not names_code))
