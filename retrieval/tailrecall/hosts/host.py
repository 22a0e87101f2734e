"""What tailrecall has to know of a host. Each module in `known` holds one of these."""

import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tailrecall.base.client import own_command
from tailrecall.base.locations import Location, store_folder
from tailrecall_indexers.logs import logs_under

Json = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    """How tailrecall is to be installed in a host."""

    host: str
    store: Location
    plan_first: bool = False

    def command(self, *words: str) -> list[str]:
        """Return the command line with which the host is to run tailrecall with `words`.

        The store is given as a folder and never as a database URL, since a password in a URL would
        be visible in the list of processes.
        """
        return [*own_command(), *words, "--store", str(store_folder(self.store))]


# Takes a settings file's text. Returns it with tailrecall set up so, or for None, taken out.
Editor = Callable[[str, Setup | None], str]


def path_from_env(variable: str, default: Path) -> Path:
    """The folder that the environment variable names, if it is set."""
    return Path(os.environ.get(variable) or default).expanduser()


def json_lines_under(*folders: Path) -> list[Path]:
    """The other JSON files there are the host's own bookkeeping."""
    return [path for folder in folders for path in logs_under(folder) if path.suffix != ".json"]


@dataclass(frozen=True)
class Host:
    """An agent program: where its logs and settings are, and how its hooks behave.

    If a host has no settings files, tailrecall only reads its logs, and is not installed in it.
    """

    name: str
    program: str  # its command
    find_home: Callable[[], Path]  # that of the current profile
    find_logs: Callable[[Path], list[Path]]  # given its home
    settings_files: Callable[[Path], dict[Path, Editor]] = lambda home: {}
    subagent_session: str = "{agent}"  # how its log reader names one, from `session` and `agent`
    last_step: str = ""  # what the user has to do in the host after installing
    hook_names: Mapping[str, str] = field(default_factory=dict)  # where not Claude Code's, to those
    reports_failures: bool = True  # whether its hooks are told that a call failed
    keeps_opening: bool = True  # whether what a session's start adds stays, as a message of its own
    escapes_brackets: bool = False  # in what a hook adds, which then costs more tokens
    # A hook's input to Claude Code's form, and an output in that form, with the input, to its own
    read_input: Callable[[Json], Json] = lambda given: given
    write_output: Callable[[Json, Json], Json] = lambda output, given: output
    plans_first: bool = False  # whether it takes `install --plan-first`

    @property
    def home(self) -> Path:
        return self.find_home()

    @property
    def is_here(self) -> bool:
        return self.home.exists() or bool(shutil.which(self.program))

    def logs(self, home: Path | None = None) -> list[Path]:
        return self.find_logs(home or self.home)
