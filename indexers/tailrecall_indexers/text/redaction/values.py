"""Tell a secret's value from a placeholder, a name, a path or code."""

import re

MARKER = "[redacted]"

PLACEHOLDER = re.compile(
    r"\[redacted\]|\$\{.*|\$\(.*|\$[A-Z_]+|\$[a-z_]+|\{.*\}|<.*>|%\(?\w*\)?s|%\w+%|[*x.•]+"
    r"|your[_ -].*|none|null|nil|true|false|undefined",
    re.IGNORECASE,
)


def is_no_value(value: str) -> bool:
    return bool(PLACEHOLDER.fullmatch(value)) or value.startswith(("/", "./", "~", "http"))


def is_random(value: str, least: int) -> bool:
    """Return whether the value looks randomly generated, and has `least` characters or more.

    It needs both letters and digits, and must not be a placeholder, a path, or words joined by
    `_` or `.`.
    """
    has_both = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    if len(value) < least or not has_both or is_no_value(value):
        return False
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value[:200])
    in_words = sum(len(run) for run in runs if len(run) > 3 and re.search("(?i)[aeiou]", run))
    is_hex = re.fullmatch(r"[\da-fA-F-]+", value)
    is_joined = re.search(r"[a-z]{3}[_.][a-z]{2}", value[:40], re.I) and in_words > len(value) / 2
    return bool(is_hex or not is_joined)
