"""Secrets that a sentence gives: a random-looking word that it calls a password, key or token."""

import re
from collections.abc import Iterable, Iterator

from tailrecall_indexers.text.redaction.values import is_no_value, is_random
from tailrecall_indexers.text.spans import Span

_PASSWORD = re.compile(r"(?i)pass(?:w(?:or)?[dt]|phrase|code)?s?|pwd|pw|密[码碼]|口令|パスワード")
_KEY = re.compile(r"(?i)(?:key|token|secret|credential)s?|creds|密钥|令牌|トークン|キー")
_ASCII_NAME = re.compile(r"[A-Za-z]+")
_IN_A_NAME = re.compile(r"[A-Za-z\d_./-]\Z")
_VALUE = r"""(?P<quote>[`"'“‘「]|\*\*|)(?P<value>[!#-&*+\-./0-9=?-Z^_a-z~]{6,200})"""
# "…for the admin user is", "…to", "…:", or nothing at all between the name and the value.
_AFTER = re.compile(
    r"(?:(?:(?:[ ,'’]+[\w@.-]{1,30}){0,8}? (?:is|are|was|to|be|it's|ist|lautet)(?: now| still)?:?"
    r"|(?: [\w@.'-]{1,30}){0,6}? ?[:：]| ?[-–—=]|'s|)\s{1,3}"
    rf"|[^\W\dA-Za-z]{{0,10}}?(?:是|为|成|は|を|：)[:：]?\s{{0,3}}){_VALUE}"
)
_LEADS = re.compile(r"(?:(?:as|is|for) (?:[\w'-]+ ){0,3}|作为\w{0,4})\Z")
_BEFORE = re.compile(rf"""(?<![^\s用]){_VALUE}[`"'”’」*]{{0,2}} ?{_LEADS.pattern}""")
# Keys of maps, caches and tables, and the tokens of parsers and models.
_OTHER_KIND = re.compile(
    r"(?i)\b(?:public|cache|primary|foreign|sort|partition|idempotency|object|storage|hash|map|dict"
    r"|json|config|unique|issue|lookup|index|design|next|page|first|second|each|tests?|all|checks?"
    r"|single|one|should|must|will|to) \Z|\bcache\b[^\n]*\Z"
)
# A file, a version, a date, an identifier, or a commit
_ORDINARY = re.compile(
    r"[\w./@-]*[a-z]\.[a-z]{1,5}|v?\d[\d.:T/-]+Z?|[\da-f]{7,12}|\d+[A-Za-z]{1,12}"
    r"|[A-Za-z]{1,12}\d{0,4}(?:[-_/.=](?:[A-Za-z]{1,12}\d{0,4}|\d{1,8}[a-z]?))+"
)
_LEAST_PASSWORD, _LEAST_KEY = 6, 12


def told_secrets(text: str, stems: Iterable[Span]) -> Iterator[Span]:
    """Yield the spans of the values that a sentence calls a password, a key or a token.

    `stems` holds the spans at which such a word may begin.
    """
    for start, stem_end in stems:
        end = word.end() if (word := _ASCII_NAME.match(text, start)) else stem_end
        name, lead = text[start:end], text[max(start - 60, 0) : start]
        is_password = bool(_PASSWORD.fullmatch(name))
        if not (is_password or _KEY.fullmatch(name)) or name == "PASS":  # a test's verdict
            continue
        is_unambiguous = is_password and name.lower() != "pass"
        if (word and _IN_A_NAME.search(lead)) or (not is_unambiguous and _OTHER_KIND.search(lead)):
            continue
        before = _BEFORE.search(text, max(start - 260, 0), start) if _LEADS.search(lead) else None
        for found in filter(None, (_AFTER.match(text, end), before)):
            value = found["value"] if found["quote"] else found["value"].rstrip(".?")
            value = value.removesuffix(found["quote"])
            if _looks_secret(value, is_password=is_unambiguous):
                yield found.start("value"), found.start("value") + len(value)


def _looks_secret(value: str, *, is_password: bool) -> bool:
    if is_no_value(value) or (_ORDINARY.fullmatch(value) and not _is_made_up(value, is_password)):
        return False
    if is_password:
        has_sign = re.search(r"[A-Za-z].*[!#$%^&*@?]+.*\w|^[A-Z][a-z]+[A-Z].*!$", value)
        return bool(is_random(value, _LEAST_PASSWORD) or has_sign)
    changes = re.findall(r"[a-z][A-Z\d]|\d[A-Za-z]|[A-Z]\d", value)
    return is_random(value, _LEAST_KEY) and len(changes) >= len(value[:40]) / 8


def _is_made_up(value: str, is_password: bool) -> bool:
    """Return whether the value may be a password that a person made up, though it is like a name.

    People make passwords out of words and digits, just as they make names in code.
    """
    return is_password and bool(re.fullmatch(r"(?=.*[A-Z])(?=.*\d)[\w-]+", value))
