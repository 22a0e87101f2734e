"""What a project's own instruction files say already. The agent reads those without being told."""

import re
from functools import lru_cache
from pathlib import Path

from tailrecall.notes.likeness import Wording
from tailrecall_indexers.core import InputError

_NAMES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
_MOST_BYTES = 200_000
_PARAGRAPH_END = re.compile(r"\n\s*(?:\n|(?=[-*+#] |\d+\. ))")


def is_said_in(checkout: Path | None, text: str) -> bool:
    paths = [checkout / name for name in _NAMES] if checkout else []
    files = (_statements(path, path.stat().st_mtime_ns) for path in paths if path.is_file())
    return any(wording.covers(Wording.of(text)) for statements in files for wording in statements)


@lru_cache(maxsize=32)
def _statements(path: Path, modified: int) -> list[Wording]:
    text = path.read_bytes()[:_MOST_BYTES].decode("utf-8-sig", "replace")
    return list(map(Wording.of, _PARAGRAPH_END.split(text)))


def copy_into(checkout: Path, text: str) -> Path:
    """Append the text as a list item to AGENTS.md, or to CLAUDE.md if the project has only that."""
    candidates = (checkout / name for name in _NAMES[:2])
    path = next(filter(Path.is_file, candidates), checkout / _NAMES[0])
    if not path.resolve().is_relative_to(checkout.resolve()):
        raise InputError(f"{path} is a link to a file outside the project")
    before = path.read_bytes() if path.exists() else b""
    item = f"- {' '.join(text.split())}".encode()
    if item not in before:
        line_end = b"\r\n" if b"\r\n" in before else b"\n"
        separator = line_end if before and not before.endswith(b"\n") else b""
        with path.open("ab") as file:
            file.write(separator + item + line_end)
    return path
