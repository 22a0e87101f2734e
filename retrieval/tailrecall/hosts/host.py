"""What tailrecall has to know of a host. Each module in `known` holds one of these."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tailrecall.base.client import own_command
from tailrecall.base.locations import Location, store_folder, store_url
from tailrecall_indexers.logs import logs_under


@dataclass(frozen=True)
class Setup:
    """How tailrecall is to be installed in a host."""

    host: str
    store: Location
    plan_first: bool = False

    def command(self, *words: str) -> list[str]:
        location = store_url(self.store) or str(store_folder(self.store))
        return [*own_command(), *words, "--store", location]


# Takes a settings file's text. Returns it with tailrecall set up so, or for None, taken out.
Editor = Callable[[str, Setup | None], str]


@dataclass(frozen=True)
class Host:
    name: str
    home_variable: str  # the environment variable that moves its home
    default_home: str  # within the user's home
    log_folders: tuple[str, ...]  # within its home
    settings_files: Callable[[Path], dict[Path, Editor]]  # given its home
    subagent_session: str = "{agent}"  # how its log reader names one, from `session` and `agent`
    last_step: str = ""  # what the user has to do in the host after installing
    # Its hooks after a call, each with the tools that it is for. An empty pattern means all.
    tool_hooks: Mapping[str, str] = field(default_factory=dict)
    plans_first: bool = False  # whether it takes `install --plan-first`

    @property
    def reports_failures(self) -> bool:
        return "PostToolUseFailure" in self.tool_hooks

    @property
    def home(self) -> Path:
        chosen = os.environ.get(self.home_variable) or Path.home() / self.default_home
        return Path(chosen).expanduser()

    def logs(self, home: Path | None = None) -> list[Path]:
        folders = ((home or self.home) / name for name in self.log_folders)
        return [path for folder in folders for path in logs_under(folder) if path.suffix != ".json"]
