"""Which workspace each folder of this machine belongs to, through moves and removed worktrees."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from tailrecall_indexers.core.errors import StoreError
from tailrecall_indexers.core.files import replace_text
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.core.repositories import (
    checkout_of,
    clone_fingerprint,
    first_commit,
    had_worktree,
    main_repository,
    project_of,
    workspace_of,
)

_FILE_NAME = "places.json"


@dataclass(frozen=True)
class Place:
    """A repository as it was last seen.

    A place with neither a `birthmark` nor a `remote` is a worktree, or a repository's former path.
    """

    folder: str
    workspace: str
    birthmark: str | None = None  # its `clone_fingerprint`; places.json uses this name for it
    first_commit: str | None = None
    remote: str | None = None  # for a repository that is known only from logs


class Places:
    """Maps this machine's folders to workspaces.

    Folders differ between machines, so the map is a file in the store and not part of the ledger.
    """

    def __init__(self, store: Path) -> None:
        self._path = store / _FILE_NAME

    def workspace(
        self, folder: str | Path, branch: str | None = None, remote: str | None = None
    ) -> str:
        """Return the name of the workspace that the folder belongs to.

        `branch` and `remote` are what a log recorded. They help to identify a folder that was
        deleted, or that is on another machine.
        """
        path = Path(folder)
        if path.is_absolute():
            with suppress(OSError, ValueError):  # the folder is unreadable, or not a valid path
                path = path.resolve()
                checkout = checkout_of(path)
                if not path.exists() and (found := self._of_missing(path, checkout, branch)):
                    return found
                if checkout:
                    return self._of_checkout(checkout)
        name = workspace_of(folder)
        return self._of_remote(name, project_of(remote)) if remote else name

    def folder(self, workspace: str) -> Path:
        """Return the current folder of the workspace's repository, or else its name as a path."""
        clones = (place for place in reversed(self._read()) if place.workspace == workspace)
        return Path(next((place.folder for place in clones if _is_there(place)), workspace))

    def _of_checkout(self, checkout: Path) -> str:
        repository = main_repository(checkout)
        if not (mark := clone_fingerprint(repository)):
            return str(repository)
        seen = (p for p in self._read() if (p.folder, p.birthmark) == (str(repository), mark))
        place = next(seen, None)
        if place is None or not place.first_commit:
            found = Place(str(repository), "", mark, first_commit(repository))
            if place is None or found.first_commit:
                place = self._update(lambda known: _admit(known, found))
        tree = Place(str(checkout), place.workspace)
        if checkout != repository and tree not in self._read():
            self._update(lambda known: [*known, tree])
        return place.workspace

    def _of_remote(self, folder: str, remote: str) -> str:
        """Return the workspace of a folder that a log recorded together with this remote.

        Containers mount different repositories at the same path. The first one seen gets the path
        as its workspace's name, and later ones get a suffix.
        """

        def admit(known: list[Place]) -> list[Place]:
            is_taken = any(p.folder == folder and p.remote not in (None, remote) for p in known)
            name = f"{folder}~{short_id(remote)[:4]}" if is_taken else folder
            return [*known, Place(folder, name, remote=remote)]

        seen = (place for place in self._read() if (place.folder, place.remote) == (folder, remote))
        return (next(seen, None) or self._update(admit)).workspace

    def _of_missing(self, path: Path, checkout: Path | None, branch: str | None) -> str | None:
        known = [place for place in self._read() if not place.remote]
        if former := [place for place in reversed(known) if path.is_relative_to(place.folder)]:
            nearest = max(former, key=lambda place: len(place.folder))
            if len(nearest.folder) > len(str(checkout or "")):
                return nearest.workspace
        if checkout:
            return None
        clones = {Path(place.folder) for place in known if _is_there(place)}
        repositories = clones | set(_beside(path))
        owners = [clone for clone in repositories if had_worktree(clone, path, branch)]
        # Of `shop` and `shop-admin`, the longer name says more about `shop-admin-login`.
        longest = max((len(owner.name) for owner in owners), default=0)
        owners = [owner for owner in owners if len(owner.name) == longest]
        return self._of_checkout(owners[0]) if len(owners) == 1 else None

    def _read(self) -> list[Place]:
        try:
            return [Place(**fields) for fields in json.loads(self._path.read_bytes())]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (ValueError, TypeError) as error:
            raise StoreError(f"{self._path} is damaged: mend it, or delete it ({error})") from None

    def _update(self, change: Callable[[list[Place]], list[Place]]) -> Place:
        """Apply `change` to the saved places under a lock, and return the last place.

        `change` must put the place that it adds or updates at the end of the list.
        """
        from filelock import FileLock  # slow to import, and needed only for a new place

        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._path.with_suffix(".lock")):
            places = change(self._read())
            replace_text(self._path, json.dumps(list(map(asdict, places)), indent=1))
        return places[-1]


def _admit(known: list[Place], new: Place) -> list[Place]:
    """Return the known places with `new` at the end, after assigning it a workspace."""
    related = [p for p in known if p.birthmark and p.first_commit in (None, new.first_commit)]
    for old in related:
        if old.birthmark == new.birthmark and (old.folder == new.folder or not _is_there(old)):
            former = [Place(old.folder, old.workspace)] if old.folder != new.folder else []
            others = [place for place in known if place != old]
            return [*others, *former, replace(new, workspace=old.workspace)]
    # A fresh clone of the same project in the same folder keeps the old workspace.
    if again := next((place for place in related if place.folder == new.folder), None):
        return [*known, replace(new, workspace=again.workspace)]
    is_taken = any(place.workspace == new.folder for place in known)
    suffix = f"~{short_id(str(new.birthmark))[:4]}" if is_taken else ""
    return [*known, replace(new, workspace=new.folder + suffix)]


def _is_there(place: Place) -> bool:
    return bool(place.birthmark) and clone_fingerprint(Path(place.folder)) == place.birthmark


def _beside(path: Path) -> Iterator[Path]:
    """The repositories next to the folder, and next to the two folders above it."""
    for parent in path.parents[:3]:
        with suppress(OSError):
            yield from (git.parent for git in parent.glob("*/.git") if git.is_dir())


def is_excluded(patterns: Iterable[str], *folders: str) -> bool:
    """Whether any of the folders is, or lies within, one that a pattern names."""
    for pattern in patterns:
        wanted = Path(pattern.strip()).expanduser()
        spellings = {wanted, wanted.resolve()} if wanted.is_absolute() else {Path("*", wanted)}
        # `client/**` is meant to cover `client` itself.
        spellings |= {path.parent for path in spellings if path.name == "**"}
        paths = (Path(folder.replace("\\", "/")) for folder in folders)
        for path in paths:
            for ancestor in (path, *path.parents):
                if ancestor in spellings:
                    return True
                if any(fnmatch(str(ancestor), str(glob)) for glob in spellings):
                    return True
    return False
