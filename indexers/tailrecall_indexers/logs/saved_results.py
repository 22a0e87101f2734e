"""Read the whole of a result that a host saved to a file.

The path stands in a tool's output, which anyone may have written. So a file is read only from the
host's own folder for that session, and never through a link.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from tailrecall_indexers.core.events import MAX_EVENT_CHARS
from tailrecall_indexers.text.previews import CLAUDE_CODE_PREVIEW, DSH_SPILL, NOTE_CHARS

CLAUDE_CODE_FOLDER = "tool-results"


def from_claude_code(text: str, log: Path) -> str:
    """Return the full result if `text` is Claude Code's preview of one, or else `text`.

    The saved file is looked for beside the log, so it is still found after both have been moved.
    """
    if not (preview := CLAUDE_CODE_PREVIEW.match(text)):
        return text
    named = PureWindowsPath(preview[1].strip())  # this class splits at either kind of slash
    above = (path.parent for path in log.parents[:3] if path.name == "subagents")
    folder = next(above, log.with_suffix("")) / CLAUDE_CODE_FOLDER
    is_own = named.parent.name == CLAUDE_CODE_FOLDER
    return (is_own and _read(folder / named.name)) or text


def from_dsh(text: str, session: str) -> str:
    if not (note := DSH_SPILL.search(text[-NOTE_CHARS:])):
        return text
    path, digest = Path(note[1]), hashlib.sha256(session.encode(errors="replace")).hexdigest()
    is_own = path.is_absolute() and path.parent.name == f"session-{digest[:12]}"
    return (is_own and _read(path)) or text


def _read(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        if path.is_file() and not (path.is_symlink() or path.parent.is_symlink()):
            status = path.stat()
            is_ours = os.name != "posix" or status.st_uid == os.getuid()
            if is_ours and status.st_size <= MAX_EVENT_CHARS:
                return path.read_text(encoding="utf-8", errors="replace")
    return None
