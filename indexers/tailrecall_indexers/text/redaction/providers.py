"""Find providers' API keys by Kingfisher's rules. Kingfisher only scans, and stays offline."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from tailrecall_indexers.core.files import cache_folder
from tailrecall_indexers.text.spans import Span

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_TOKEN_BYTES = bytes(ord("x" if chr(c).isascii() and chr(c).isalnum() else " ") for c in range(256))
_RUN = b"x" * 16
_DIGIT_AND_LETTER = re.compile(r"\d[A-Za-z]|[A-Za-z]\d[A-Za-z\d]")
_CAMEL_CASE = re.compile(r"[a-z]*+(?:[A-Z]{1,5}+(?:[a-z]{2,}+|(?=\d))\d{0,3}+){2,}")
_REST = re.compile(r"[\w+/=~.-]*", re.ASCII)
_PREFIX = re.compile(r"[A-Za-z\d][\w.-]{0,60}[_.-]\Z", re.ASCII)
_BEFORE_CHARS = 80  # some rules want the provider's name nearby
_loading = threading.Lock()


@cache
def _scanner() -> "Scanner":
    """Load Kingfisher's scanner.

    Compiling the rules takes several seconds, once on each machine. Loading them after that takes
    about a second.
    """
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(confidence="high", cache_dir=cache_folder() / "rules"), base64=False)


def provider_keys(text: str, tokens: list[Span]) -> Iterator[Span]:
    """Yield the spans of the API keys that Kingfisher's rules find among the candidate `tokens`.

    If there are no candidates, the rules are not loaded.
    """
    for start, end in tokens:
        with _loading:
            scanner = _scanner()
        around = text[max(start - _BEFORE_CHARS, 0) : end + 1]
        for finding in scanner.scan(around.encode(errors="replace")):
            if finding.visible and (at := text.find(finding.secret, start, end)) >= 0:
                yield at, end  # a rule of fixed length may stop short of the token's end


def possible_keys(text: str) -> Iterator[Span]:
    """Yield the spans of long runs of mixed letters and digits, which may be keys.

    A run that is all in one case, like a hash, counts only if it has a prefix such as `key_`.
    """
    # Searching bytes is many times faster than a regex, and each character stays one byte.
    marks, end = text.encode("ascii", "replace").translate(_TOKEN_BYTES), 0
    while (start := marks.find(_RUN, end)) >= 0:
        end = marks.find(b" ", start) % (len(marks) + 1)
        run = text[start : min(end, start + 100)]
        if _DIGIT_AND_LETTER.search(run) and not _CAMEL_CASE.fullmatch(run):
            prefix = _PREFIX.search(text, max(start - 62, 0), start)
            if prefix or not (run.islower() or run.isupper()):
                end = _REST.match(text, end).end()  # type: ignore[union-attr]
                yield prefix.start() if prefix else start, end
