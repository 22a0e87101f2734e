"""Secrets that are known by their shape, or by the command or file that they stand in."""

import re
from collections import defaultdict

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
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{30,}"),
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
    "GOCSPX-": r"[\w-]{24,}",
    "1//0": r"[\w-]{40,}",
    **dict.fromkeys(("dop_v1_", "doo_v1_", "dor_v1_"), r"[a-f0-9]{60,}"),
    "AGE-SECRET-KEY-": r"(?:PQ-)?1[A-Z0-9]{50,}",
    "tailrecall_": r"[\w-]{43}(?![\w-])",
    "SG.": r"[\w-]{20,}\.[\w-]{30,}",
    "eyJ": r"[\w-]{8,4000}\.eyJ[\w-]{4,}\.[\w-]{8,}",
}


def _token_pattern(prefix: str) -> str:
    # Stripe's keys begin one letter before their literal: sk_live_, rk_live_.
    before = f"(?<=[sr]{prefix})" if prefix.startswith("k_") else _START.format(re.escape(prefix))
    return re.escape(prefix) + before + _TOKENS[prefix]


# A block that was cut short has no END line, so its base64 lines are taken instead.
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_WHOLE_KEY = rf"(?s:{_PRIVATE_KEY}(?:(?!-----).){{0,20000}}{_PRIVATE_KEY.replace('BEGIN', 'END')})"
_CUT_KEY = _PRIVATE_KEY + r"(?:(?:\s|\\[rn]|\d+[→:\t]){1,20}[A-Za-z0-9+/=]{16,})+"
_QUOTED_KEY = (
    _PRIVATE_KEY + r"((?:(?:[\s#*>+\"',-]|//|\\[rn]|\d+[→:\t]){1,40}[A-Za-z0-9+/=]{16,})+)"
)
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
_IN_CONTEXT: dict[str, str | list[str]] = {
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
    "private key": [_WHOLE_KEY, _CUT_KEY, _QUOTED_KEY],
    "cookie": r"[Cc]ookie[\"']?: ?[\"']?((?:[\w.-]+=[^\s;\"']*; ?){0,40}"
    r"[\w.-]+=(?=[^\s;\"']*\d)[^\s;\"']{16,}(?:; ?[\w.-]+=[^\s;\"']{16,})*)",
    "sig=": r"[?&;]sig=([\w%+/]{30,}(?:=|%3D)*)",
    "signature=": r"[?&;](?:X-(?:Amz|Goog)-)?Signature=([\w%+/~-]{24,}=*)",
    "/webhooks/": r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{40,})",
    ":aa": r"\d{8}:(AA[\w-]{32,34})(?![\w-])",
    "://": [
        r"://[^\s/:@]{0,200}:([^\s/\"'<>]{1,200})@(?=[\w\[])",
        r"://\w{1,100}:(?!\d+/)([\w+/=-]{1,200})@(?=[\w\[])",
        r"://((?=[\w-]{0,200}\d)[\w-]{20,200})@(?=\w)",
        r"://\w{1,100}:(?!\d+(?:[/?#]|$))((?=[^\s@]*[#/?])[^\s@\"'<>]{4,100})"
        r"@[\w.-]+(?=[:/\s\"']|$)",
    ],
    "assword>": r"assword>([^<\s]{1,200})</[\w:]{0,40}assword>",
    "mysql": r"mysql\w{0,5} [^\n|;]{0,300}?(?<= )-p[\"']?([^\s\"']+)",
    " password '": r"PASSWORD(?<= PASSWORD) '([^'\n]{1,200})'",
    "identified by": r"IDENTIFIED BY '([^'\n]{1,200})'",
    "hooks.slack": r"hooks\.slack\.com/services/([\w/]{20,})",
    "bearer": r"earer(?<=[Bb]earer) +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)",
    "uthoriz": r"uthorization[\"']?: *[\"']?(?:Basic|[Tt]oken) +([\w+/-]{8,}=*)",
    "curl ": r"curl [^\n]{0,300}?(?:-u|--user) +[\"']?[^\s:]{1,100}:([^\s\"']+)",
}
# An image or a sound that a result holds as base64 is not a secret, but is removed like one.
_ENCODED = (
    r"(?:[A-Za-z0-9+/]|\\/){%d,}+(?:(?:\r?\n|\\n)[A-Za-z0-9+/]{60,}+)*+"
    r"(?:(?:\r?\n|\\n)?[A-Za-z0-9+/]*+=+)?"
)
_MEDIA = {
    "base64,": rf"base64,({_ENCODED % 200})",
    "data": rf"""[Dd]ata\\?["']?[:=] ?b?\\?["']?({_ENCODED % 2000})""",
    **{
        opening: rf"{opening}(?=.{{400}}|.{{0,80}}\n\S{{60}}){_ENCODED % 50}"
        for opening in ("iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "JVBERi0")
    },
}


def _compiled() -> dict[str, list[re.Pattern[str]]]:
    found = defaultdict[str, list[re.Pattern[str]]](list)
    tokens = {prefix: _token_pattern(prefix) for prefix in _TOKENS}
    for cue, some in [*tokens.items(), *_IN_CONTEXT.items(), *_MEDIA.items()]:
        patterns = [some] if isinstance(some, str) else some
        found[cue.lower()] += (re.compile(pattern, re.ASCII) for pattern in patterns)
    return dict(found)


# A pattern runs only on text that has its cue. Its last group, or else all of it, is the secret.
PATTERNS = _compiled()
