"""Follow a session through the folders that it works in, whichever one it began in."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.repositories import checkout_of
from tailrecall_indexers.logs.reader import Item, ReaderState, Visit
from tailrecall_indexers.text.operations import files_of

_WORD = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"';&|<>()=]+))"""
_ENTERS = re.compile(rf"(?:^|[;&(] *)(?:cd|pushd|git -C) +{_WORD}")
_FOLDER_ARGUMENT = re.compile(r"^(?:workdir|cwd|dir_path|directory): (.+)$", re.MULTILINE)
_MOST_REPOSITORIES = 2  # all that matters is whether there is more than one


def worked_in(item: Item, state: ReaderState) -> Iterator[Path]:
    """The folders that were entered, and the files that were changed."""
    names = [item.folder] if isinstance(item, Visit) else []
    if isinstance(item, Event) and item.is_call:
        names += map("".join, _ENTERS.findall(item.target or ""))
        names += [*_FOLDER_ARGUMENT.findall(item.text), *files_of(item).changed]
    return (_resolved(name, state) for name in names)


def named_by(item: Item, state: ReaderState) -> Iterator[Path]:
    """Yield the paths from `worked_in`, and any other path in a call or a `!` command.

    A word counts as a path if it starts with `/`, `~/` or `../`, or if it exists on disk.
    """
    yield from worked_in(item, state)
    if isinstance(item, Event) and (item.is_call or item.text.startswith("! ")):
        words = map("".join, re.findall(_WORD, item.target or item.text[:2000]))
        arguments = re.findall(r"(?m)^\w*[Pp]ath: (.+)$", item.text[:2000])
        for word in (*arguments, *words):
            path = _resolved(word, state)
            if word.startswith(("/", "~/", "../")) or os.path.lexists(path):
                yield path


def note_repositories(item: Item, state: ReaderState) -> None:
    """Add the repositories that the item works in to `state.extra["entered"]`.

    This is for a session that began outside any repository. Only repositories below its
    starting folder count.
    """
    entered, start = state.extra.setdefault("entered", []), _resolved(".", state)
    for path in worked_in(item, state) if len(entered) < _MOST_REPOSITORIES else ():
        with suppress(OSError, ValueError):
            checkout = path.is_relative_to(start) and checkout_of(path)
            if checkout and checkout != start and str(checkout) not in entered:
                entered.append(str(checkout))


def _resolved(name: str, state: ReaderState) -> Path:
    name = os.path.expanduser(name.replace("\0", "").replace("$HOME", "~"))  # noqa: PTH111, never raises
    return Path(os.path.normpath(Path(str(state.folder or ""), name)))
