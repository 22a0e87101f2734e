"""Find the session logs under a folder."""

import os
import re
from pathlib import Path

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".zstd", ".zst")
# What hosts and suites keep beside their logs.
_NOT_LOGS = re.compile(r"questions\.jsonl|sessions-index\.json|.*\.meta\.json|\..*")
_DSH_LOG = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


def logs_under(folder: Path) -> list[Path]:
    found = []
    for parent, _, names in os.walk(folder):
        # A migrated DeepSeek Harness log lies beside its older versions.
        versions = {name: int(m[1] or 0) for name in names if (m := _DSH_LOG.fullmatch(name))}
        found += [
            Path(parent, name)
            for name in names
            if name.lower().endswith(_SUFFIXES)
            and not _NOT_LOGS.fullmatch(name)
            and versions.get(name, 0) == (max(versions.values()) if name in versions else 0)
        ]
    return sorted(found)
