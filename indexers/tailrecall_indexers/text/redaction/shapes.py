"""Secrets that are known by their shape or by what surrounds them.

A chat message's id is made from its text as these and `assignments` leave it, so a change to either
would archive old logs twice. New rules go into `contexts`.
"""

import re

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
    "tailrecall_": r"[\w-]{43}(?![\w-])",
    "SG.": r"[\w-]{20,}\.[\w-]{30,}",
    "eyJ": r"[\w-]{8,4000}\.eyJ[\w-]{4,}\.[\w-]{8,}",
}


def _token_pattern(prefix: str, rest: str) -> re.Pattern[str]:
    # Stripe's keys begin one letter before their literal: sk_live_, rk_live_.
    before = f"(?<=[sr]{prefix})" if prefix.startswith("k_") else _START.format(re.escape(prefix))
    return re.compile(re.escape(prefix) + before + rest, re.ASCII)


# A block that was cut short has no END line, so its base64 lines are taken instead.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----).){0,20000}-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\[rn]|\d+[→:\t]){1,20}[A-Za-z0-9+/=]{16,})+)",
    re.DOTALL,
)
# A pattern runs only on text that has its cue. Its first group, or else all of it, is the secret.
SHAPES = [
    ("private key", _PRIVATE_KEY),
    *((prefix, _token_pattern(prefix, rest)) for prefix, rest in _TOKENS.items()),
    ("://", re.compile(r"://[^\s/:@]{0,200}:([^\s/\"'<>]{1,200})@(?=[\w\[])")),
    ("://", re.compile(r"://\w{1,100}:(?!\d+/)([\w+/=-]{1,200})@(?=[\w\[])", re.ASCII)),
    ("://", re.compile(r"://((?=[\w-]{0,200}\d)[\w-]{20,200})@(?=\w)", re.ASCII)),
    ("assword>", re.compile(r"assword>([^<\s]{1,200})</[\w:]{0,40}assword>")),
    ("mysql", re.compile(r"mysql\w{0,5} [^\n|;]{0,300}?(?<= )-p[\"']?([^\s\"']+)")),
    (" password '", re.compile(r"PASSWORD(?<= PASSWORD) '([^'\n]{1,200})'")),
    ("identified by", re.compile(r"IDENTIFIED BY '([^'\n]{1,200})'")),
    ("hooks.slack", re.compile(r"hooks\.slack\.com/services/([\w/]{20,})", re.ASCII)),
    ("bearer", re.compile(r"earer(?<=[Bb]earer) +((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)", re.A)),
    (
        "uthoriz",
        re.compile(r"uthorization[\"']?: *[\"']?(?:Basic|[Tt]oken) +([\w+/-]{8,}=*)", re.A),
    ),
    ("curl ", re.compile(r"curl [^\n]{0,300}?(?:-u|--user) +[\"']?[^\s:]{1,100}:([^\s\"']+)")),
]
