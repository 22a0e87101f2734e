"""Show how a long run is getting on, also where its output goes to a file."""

import sys
from typing import Any

from tqdm import tqdm

_LOGGED_EVERY = 10  # seconds


def progress(doing: str, total: int | None, unit: str, *, quietly: bool = False) -> "tqdm[Any]":
    options: dict[str, Any] = {"leave": False}
    if not sys.stderr.isatty():
        line = "{desc}: {n_fmt} of {total_fmt}{unit}, {remaining} left\n"
        options |= {"bar_format": line, "mininterval": _LOGGED_EVERY}
    return tqdm(total=total, desc=doing, unit=f" {unit}", delay=2, disable=quietly, **options)
