"""Recognise a command that forces its way through or turns a check off. None is ever offered."""

import re

from tailrecall_indexers.text.commands import simple_commands
from tailrecall_indexers.text.shell import Words

_WORTH_PARSING = re.compile(
    r"(?i)push|commit|git add|verif|skip|husky|lefthook|hookspath|overcommit|insecure|curl|tls"
    r"|ssl|admin|strict|no-(?:check|gpg|hooks)|gpgsign|trusted-host|gradle"
)
_TURNS_OFF = re.compile(
    r"--no-(?:verify|gpg-sign|hooks|check-certificate)|--(?:admin|insecure|trusted-host)"
    r"|-D(?:skip\w*|[\w.]+\.skip)(?:=true)?|--skip-(?:tests?|hooks?|checks?|lint|tls-verify)"
    r"|(?:HUSKY|LEFTHOOK|NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY)=(?:0|false)"
    r"|(?:HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE|OVERCOMMIT_DISABLE|GIT_SSL_NO_VERIFY|SKIP)=.*"
    r"|(?:http\.sslVerify|commit\.gpgSign|(?:--)?strict-ssl)=false|core\.hooksPath=.*"
    r"|.*StrictHostKeyChecking[= ]no\b.*",
    re.IGNORECASE,
)
_SILENCES = re.compile(
    r"\b(?:nolint|noqa|nosec|(?:eslint|pylint:|rubocop:|shellcheck)[- ]?disable"
    r"|ts-(?:ignore|nocheck)|(?:biome|lint)-ignore|type: ignore|SuppressWarnings"
    r"|(?:it|test|mark|t)\.[sS]kip)|#!?\[allow\("
)
# Arguments that force an action or skip a check only when they follow the word that is their key
_AFTER = {
    "push": re.compile(r"--force(?:-with-lease\S*)?|--mirror|-[a-z]*f[a-z]*|\+\S+"),
    "commit": re.compile(r"-[aqsv]*n[aqsv]*m?"),
    "add": re.compile("-f|--force"),  # this adds files that git was told to ignore
    "curl": re.compile(r"-[a-zA-Z]*k[a-zA-Z]*"),
    "http.sslVerify": re.compile("false"),
    "strict-ssl": re.compile("false"),
    "-x": re.compile("test|check"),  # Gradle's
}


def turns_guard_off(command: str) -> bool:
    """Return whether the command forces an action or skips a check, as `--no-verify` does.

    An agent that was shown such a command could take it as permission to do the same again.
    """
    if not _WORTH_PARSING.search(command):
        return False
    return any(map(_forces_or_skips, simple_commands(command)))


def silences_a_check(edit: str) -> bool:
    return bool(_SILENCES.search(edit))


def _forces_or_skips(part: Words) -> bool:
    if any(map(_TURNS_OFF.fullmatch, part)):
        return True
    return any(
        any(map(pattern.fullmatch, part[part.index(word) + 1 :]))
        for word, pattern in _AFTER.items()
        if word in part
    )
