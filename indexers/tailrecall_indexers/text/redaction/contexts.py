"""Secrets as they turn up in a transcript: in code, in commands, and in files that were printed."""

import re
from collections.abc import Iterable, Iterator

from tailrecall_indexers.text.passages import Span
from tailrecall_indexers.text.redaction.assignments import PLACEHOLDER

_ARGUMENT = r"""(?:["']((?:[^"'\n]){1,200})["']|([^\s"'|;&<>`\\-][^\s"'|;&<>`\\]{0,200}))"""
_LINE_START = r"(?m:^)(?: *\d+[→\t:] ?)?"
_NAME_AND_PASSWORD = (
    r"(?:auth=|BasicAuth|\.login)\([^\n,()]{1,80}, ?[\"']"
    r"((?=[^\s\"']{0,200}[\d!@#%^&*])[^\s\"']{8,200})[\"']\)"
)
_FLAGS = {
    "redis-cli": "-a|--pass",
    "mongo": "-p",
    "sqlcmd": "-P",
    "ldap": "-w",
    "keytool": "-(?:store|key)pass",
    "unzip": "-P",
}
_PATTERNS = {
    **{
        program: rf"\b{program}\w{{0,8}} (?:[^\n|;&]{{0,200}}? )?(?:{flag}) ?{_ARGUMENT}"
        for program, flag in _FLAGS.items()
    },
    "sshpass": rf"sshpass +-p ?{_ARGUMENT}",  # a later -p is the port of its ssh
    " login ": rf"\b(?:docker|podman|helm registry|az|oc|cf) login "
    rf"(?:[^\n|;&]{{0,200}} )?-p {_ARGUMENT}",
    "gh secret set": rf"gh secret set (?:[^\n|;&]{{0,200}} )?(?:-b|--body)[ =]{_ARGUMENT}",
    "_authtoken ": rf"config set \S{{0,200}}_authToken {_ARGUMENT}",
    "setx ": rf"setx (?:/[Mm] )?\w{{0,60}}(?:KEY|TOKEN|SECRET|PASSWORD) {_ARGUMENT}",
    "vault login ": r"vault login (?:token=)?((?=[\w.-]{0,200}\d)\w[\w.-]{15,})(?!\S)",
    "sudo -s": rf"echo {_ARGUMENT} *\| *sudo -S\b",
    "chpasswd": r"echo [\"']?[\w.-]+:([^\s\"']{1,200})[\"']? *\| *(?:sudo )?chpasswd",
    "htpasswd -": rf"htpasswd -[cBms]*b[cBms]* \S+ \S+ {_ARGUMENT}",
    **{
        word: rf"(?:{_LINE_START}|--|(?i:config set )){word} {_ARGUMENT}(?m:(?= -|\r?$))"
        for word in ("requirepass", "masterauth")
    },
    **dict.fromkeys(("auth=(", "basicauth(", ".login("), _NAME_AND_PASSWORD),
    **dict.fromkeys(("?key=", "&key="), r"[?&]key=((?=\w{0,200}\d)[A-Za-z0-9]{32,})(?![\w./-])"),
    "pass:": rf"-pass(?:in|out)? pass:{_ARGUMENT}",
    "machine ": r"\bmachine \S+\s+(?:\d+[→\t]\s*)?login \S+\s+(?:\d+[→\t]\s*)?password (\S+)",
    **dict.fromkeys(
        (":5432:", ":5433:", ":6432:", ":*:"),
        rf"{_LINE_START}[\w.*-]+:(?:[56]43\d|\*):[\w*-]+:[\w.@*-]+:(\S{{4,}})(?m:$)",
    ),
    '"auth"': r'"auth": ?"([A-Za-z0-9+/]{16,}=*)"',
    "_auth": r"(?<!\w)_auth ?= ?\"?([A-Za-z0-9+/]{16,}=*)",
    "ls0tls1crudjti": r"(LS0tLS1CRUdJTi(?:BSU0EgUFJJ|BQUklWQVRF|BFQyBQUklW|BPUEVOU1NI)[\w+/]+=*)",
    "private key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"((?:(?:[\s#*>+\"',-]|//|\\[rn]|\d+[→:\t]){1,40}[A-Za-z0-9+/=]{16,})+)",
    "cookie": r"[Cc]ookie[\"']?: ?[\"']?((?:[\w.-]+=[^\s;\"']*; ?){0,40}"
    r"[\w.-]+=(?=[^\s;\"']*\d)[^\s;\"']{16,}(?:; ?[\w.-]+=[^\s;\"']{16,})*)",
    "sig=": r"[?&;]sig=([\w%+/]{30,}(?:=|%3D)*)",
    "signature=": r"[?&;](?:X-(?:Amz|Goog)-)?Signature=([\w%+/~-]{24,}=*)",
    "/webhooks/": r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{40,})",
    ":aa": r"\d{8}:(AA[\w-]{32,34})(?![\w-])",
    "://": r"://\w{1,100}:(?!\d+(?:[/?#]|$))((?=[^\s@]*[#/?])[^\s@\"'<>]{4,100})@[\w.-]+(?=[:/\s\"']|$)",
}
CONTEXTS = [(cue, re.compile(pattern, re.ASCII)) for cue, pattern in _PATTERNS.items()]

_NAME = re.compile(
    r"(?i:passw(?:or)?d|passphrase|pwd|(?<![a-z])pass|secret|token|(?:[_-]|api|secret|private)key)"
    r"(?:(?i:[_-](?:key|base|data|value)){0,2}|(?:_[A-Z0-9]+){1,2})(?![A-Za-z])"
)
_HARMLESS = re.compile(
    r"(?i:(?:public|pub|cache|primary|foreign|sort|partition|idempotency|object|s3|max|next|page)"
    r"[_-]?(?:key|token)|_(?:ID|NAME|FILE|PATH|DIR|UR[LI]|HASH|TYPE|LENGTH|HEADER|ENV))$"
    r"|(?<!_)PASS$"  # a test's verdict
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
_MAY_HAVE_A_VALUE = re.compile(r"[\w-]{0,30}+(?: *[^\w\s.,)]|\r?\n| or| [\w+/=-]{24})")
_WHOLE_LINE = re.compile(r"=([^\s\"'$<{(\[][^\s\"']{19,})(?m:\r?$)")
_LEAST_PASSWORD, _LEAST_KEY = 8, 20


def named_values(text: str, stems: Iterable[Span]) -> Iterator[Span]:
    """The ways of giving a named secret its value that `assignments` does not know."""
    for start, end in stems:
        if not _MAY_HAVE_A_VALUE.match(text, end):  # most are parts of other words, or prose
            continue
        names = _NAME.finditer(text, max(start - 7, 0), start + 60)
        name = next((each for each in names if each.start() <= start < each.end()), None)
        if name and not _HARMLESS.search(text, max(start - 14, 0), name.end()):
            yield from _value_after(text, name)


def _value_after(text: str, name: re.Match[str]) -> Iterator[Span]:
    is_password, is_variable = name[0].lower().startswith(("pass", "pwd")), name[0].isupper()
    if is_variable and (found := _value(_DEFAULT, text, name)):
        is_any_value = len(found[0]) > 3 and (is_password or "SECRET" in name[0])
        if _is_random(found[0], _LEAST_PASSWORD) or (is_any_value and not _is_no_value(found[0])):
            yield found[1]
    # A line of an .env file holds no code, whatever brackets its value has.
    for pattern in (_GIVEN, _WHOLE_LINE) if is_variable else (_GIVEN,):
        found = _value(pattern, text, name)
        if found and _is_random(found[0], _LEAST_PASSWORD if is_password else _LEAST_KEY):
            yield found[1]


def _value(pattern: re.Pattern[str], text: str, name: re.Match[str]) -> tuple[str, Span] | None:
    match = pattern.match(text, name.end())
    return (match[match.lastindex or 0], match.span(match.lastindex or 0)) if match else None


def _is_no_value(value: str) -> bool:
    return bool(PLACEHOLDER.fullmatch(value)) or value.startswith(("/", "./", "~", "http"))


def _is_random(value: str, least: int) -> bool:
    """As opposed to a name, a path or a phrase, even one with a number in it."""
    has_both = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    if len(value) < least or not has_both or _is_no_value(value):
        return False
    letters = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value[:200])
    in_words = sum(
        len(each) for each in letters if len(each) > 3 and re.search("(?i)[aeiou]", each)
    )
    is_hex = re.fullmatch(r"[\da-fA-F-]+", value)
    is_joined = re.search(r"[a-z]{3}[_.][a-z]{2}", value[:40], re.I) and in_words > len(value) / 2
    return bool(is_hex or not is_joined)
