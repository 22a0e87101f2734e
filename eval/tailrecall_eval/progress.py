"""Show how a long run is getting on, also where its output goes to a file."""

import io
import sys
from typing import Any

from tqdm import tqdm

_LOGGED_EVERY = 10  # seconds


class _Lines(io.TextIOBase):
    """Prints each update as a line, without the padding that redraws a bar on a terminal."""

    def write(self, text: str) -> int:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)
        return len(text)


def progress(doing: str, total: int | None, unit: str, *, quietly: bool = False) -> "tqdm[Any]":
    options: dict[str, Any] = {"leave": False}
    if not sys.stderr.isatty():
        line = "{desc}: {n_fmt} of {total_fmt}{unit}, {remaining} left"
        options |= {"file": _Lines(), "bar_format": line, "mininterval": _LOGGED_EVERY}
    return tqdm(total=total, desc=doing, unit=f" {unit}", delay=2, disable=quietly, **options)
