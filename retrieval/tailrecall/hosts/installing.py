"""What installing or uninstalling would change in a host's own settings files."""

from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml.error import YAMLError

from tailrecall.hosts.host import Host, Setup
from tailrecall_indexers.core import InputError


@dataclass(frozen=True)
class Edit:
    """An empty text stands for no file."""

    path: Path
    before: str
    after: str


def edits(host: Host, setup: Setup | None) -> list[Edit]:
    """What would have to change for tailrecall to be installed so, or with None, to be gone."""
    found = []
    for path, change in host.settings_files(host.home).items():
        try:
            before = path.read_text(encoding="utf-8-sig") if path.exists() else ""
            after = change(before, setup)
        except (ValueError, YAMLError) as error:
            raise InputError(f"{path} cannot be read, so nothing was changed: {error}") from None
        except (TypeError, AttributeError):
            raise InputError(f"{path} is not laid out as {host.name} expects") from None
        if after != before:
            found.append(Edit(path, before, after))
    return found
