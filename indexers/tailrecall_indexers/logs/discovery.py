"""Find the session logs under a folder."""

import os
import re
from pathlib import Path

from tailrecall_indexers.logs.saved_results import CLAUDE_CODE_FOLDER

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".zstd", ".zst")
# Hosts and evaluation suites keep these files and folders beside their logs.
_NOT_LOGS = re.compile(r"questions\.jsonl|sessions-index\.json|.*\.meta\.json|\..*")
_NOT_LOG_FOLDERS = (CLAUDE_CODE_FOLDER, "rewind-file-snapshots")
_OTHER_LOGS = re.compile(r"\.aider\.chat\.history\.md|opencode(?:-\w+)?\.db")
_DSH_LOG = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


def logs_under(folder: Path) -> list[Path]:
    """Return the paths of the non-empty logs under the folder, sorted.

    Symbolic links are followed, but no folder is visited twice, and nor is one above `folder`.
    """
    found, visited = [], set(folder.resolve().parents)
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if name not in _NOT_LOG_FOLDERS)
        # A migrated DeepSeek Harness log lies beside its older versions.
        versions = {name: int(m[1] or 0) for name in names if (m := _DSH_LOG.fullmatch(name))}
        # Cline describes each session in a file beside its messages.
        described = {
            name.replace(".messages.json", ".json") for name in names if ".messages." in name
        }
        found += [Path(parent, name) for name in names if _OTHER_LOGS.fullmatch(name)]
        found += [
            Path(parent, name)
            for name in names
            if name.lower().endswith(_SUFFIXES)
            and not (_NOT_LOGS.fullmatch(name) or name in described)
            and versions.get(name, 0) == (max(versions.values()) if name in versions else 0)
        ]
    return sorted(filter(_has_content, found))


def _has_content(path: Path) -> bool:
    """Return False for an empty file, which hosts often leave behind.

    A file that cannot be examined passes, so that the code that opens it reports the error.
    """
    try:
        return path.stat().st_size > 0
    except OSError:
        return True
