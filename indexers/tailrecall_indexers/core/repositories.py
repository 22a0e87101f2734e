"""Name the workspace that a folder belongs to."""

import os
import posixpath
from pathlib import Path


def workspace_of(folder: str | Path) -> str:
    """The full path of the folder's git repository, or else of the folder itself.

    Worktrees belong to their main repository. A relative path, or one from another system, says
    nothing about this machine and is kept as it was recorded.
    """
    path = Path(folder)
    if not path.is_absolute():
        return posixpath.normpath(str(folder).replace("\\", "/"))
    try:
        path = path.resolve()
        roots = (parent for parent in (path, *path.parents) if (parent / ".git").exists())
        root = next(roots, None)
        return str(_main_repository(root) if root else path)
    except OSError:  # a recorded folder that this user may not look into
        return str(path)


def _main_repository(root: Path) -> Path:
    if not (root / ".git").is_file():
        return root
    git_folder = root / os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir:").strip()
    if not (git_folder / "commondir").is_file():  # a submodule is a repository of its own
        return root
    common = (git_folder / os.fsdecode((git_folder / "commondir").read_bytes()).strip()).resolve()
    return common.parent if common.name == ".git" else common
