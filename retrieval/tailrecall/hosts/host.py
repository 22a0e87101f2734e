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


# An editor takes a settings file's text, and returns it with tailrecall installed as the `Setup`
# says. Given None, it returns the text with tailrecall removed.
Editor = Callable[[str, Setup | None], str]


def path_from_env(variable: str, default: Path) -> Path:
    """The folder that the environment variable names, if it is set."""
    return Path(os.environ.get(variable) or default).expanduser()


def json_lines_under(*folders: Path) -> list[Path]:
    """List the logs under the folders, except `.json` files, which are the host's bookkeeping."""
    return [path for folder in folders for path in logs_under(folder) if path.suffix != ".json"]


@dataclass(frozen=True)
class Host:
    """An agent program: where its logs and settings are, and how its hooks behave.

    If a host has no settings files, tailrecall only reads its logs, and is not installed in it.
    """

    name: str
    program: str  # the command that starts the host
    find_home: Callable[[], Path]  # returns the home folder of the current profile
    find_logs: Callable[[Path], list[Path]]  # lists the logs, given the home folder
    settings_files: Callable[[Path], dict[Path, Editor]] = lambda home: {}
    # The template by which the log reader names a subagent's session, from `session` and `agent`.
    subagent_session: str = "{agent}"
    last_step: str = ""  # what the user has to do in the host after installing
    # Maps the host's own names for hooks to Claude Code's names, where they differ.
    hook_names: Mapping[str, str] = field(default_factory=dict)
    reports_failures: bool = True  # whether its hooks are told that a call failed
    # Whether the text that a hook adds at a session's start stays, as a message of its own.
    keeps_opening: bool = True
    # Whether the host escapes angle brackets in the text that a hook adds, which costs tokens.
    escapes_brackets: bool = False
    # `read_input` converts a hook's input to Claude Code's form. `write_output` converts an output
    # from that form to the host's own, and is also given the original input.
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
