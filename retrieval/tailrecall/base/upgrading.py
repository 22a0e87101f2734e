"""Migrate the files beside the ledger that an earlier release wrote in another form."""

import json
from pathlib import Path

from tailrecall_indexers.core import replace_text

HOSTS_FILE = "hosts.json"


def upgrade_files(store: Path) -> None:
    """Convert each host's entry in hosts.json from one home to a list, with one per profile."""
    path = store / HOSTS_FILE
    homes = json.loads(path.read_bytes()) if path.exists() else {}
    if single := {host: [home] for host, home in homes.items() if isinstance(home, str)}:
        replace_text(path, json.dumps(homes | single))
