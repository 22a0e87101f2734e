"""Read a folder's git files to find its repository, and to tell one clone from another.

Every hook needs this, so speed matters. Reading the files takes 0.1 ms, while starting git takes
1.6 ms and importing dulwich takes 100 ms.
"""

import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path

_GIT_SECONDS = 5


def workspace_of(folder: str | Path) -> str:
    """The full path of the folder's git repository, or else of the folder itself.

    Worktrees belong to their main repository. A relative path, or one from another system, says
    nothing about this machine and is kept as it was recorded.
    """
    path = Path(folder)
    if not path.is_absolute():
        return posixpath.normpath(str(folder).replace("\\", "/"))
    with suppress(OSError):  # a recorded folder that this user may not look into
        path = path.resolve()
        if root := checkout_of(path):
            return str(main_repository(root))
    return str(path)


def checkout_of(path: Path) -> Path | None:
    """Return the root of the git checkout that contains the path, or None.

    A repository at or above the home folder is assumed to hold dotfiles. A path below its root
    belongs to it only if git tracks something at that path.
    """
    found = next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)
    if found and found != path and Path.home().resolve().is_relative_to(found):
        return found if _git(found, "--literal-pathspecs", "ls-files", "--", str(path)) else None
    return found


def main_repository(checkout: Path) -> Path:
    own = _git_folder(checkout)
    if not (own / "commondir").is_file():  # a submodule is a repository of its own
        return checkout
    common = (own / _text(own / "commondir")).resolve()
    return common.parent if common.name == ".git" else common


def clone_fingerprint(repository: Path) -> str | None:
    """Return a value that tells this clone from any other, and stays the same if it is moved.

    Returns None if no repository is there.
    """
    git = _git_folder(repository)
    with suppress(OSError):
        if not (git / "objects").is_dir():
            return None
        # Git writes these when it makes a clone, and never again.
        marks = [git / "description", git / "info" / "exclude"]
        mark = next(filter(Path.exists, marks), None)
        return f"time {mark.stat().st_mtime_ns}" if mark else f"inode {git.stat().st_ino}"
    return None


def first_commit(repository: Path) -> str | None:
    """Return the root commit, which all clones and forks share, or None if there is no commit."""
    return _git(repository, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")


def project_of(remote: str) -> str:
    """Return a remote's `owner/name`, given either that or its URL over SSH or HTTPS."""
    return "/".join(re.split("[/:]", remote.lower().rstrip("/").removesuffix(".git"))[-2:])


def _git(repository: Path, *words: str) -> str | None:
    import subprocess  # seldom needed

    command = ["git", f"--git-dir={_git_folder(repository)}", f"--work-tree={repository}", *words]
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(command, capture_output=True, timeout=_GIT_SECONDS)
        return os.fsdecode(done.stdout).strip() or None
    return None


def branch_of(folder: str | Path) -> str | None:
    """The branch that is checked out there, if any is."""
    with suppress(OSError, ValueError):
        if Path(folder).is_absolute() and (checkout := checkout_of(Path(folder))):
            return _text(_git_folder(checkout) / "HEAD").partition("refs/heads/")[2] or None
    return None


def had_worktree(repository: Path, folder: Path, branch: str | None) -> bool:
    """Return whether a deleted folder was a worktree of this repository.

    Git keeps no record of a worktree that it has removed. Then only the names of the folder and the
    branch are left to go by. A second clone could have such names too, so two signs must agree.
    """
    git = _git_folder(repository)
    listed = (Path(_text(path)).parent for path in git.glob("worktrees/*/gitdir"))
    if any(map(folder.is_relative_to, listed)):
        return True
    shared = os.path.commonpath([repository, folder]) if repository.anchor == folder.anchor else ""
    own = Path(str(folder).removeprefix(shared)).as_posix().lower()
    is_named = re.search(rf"/\.?{re.escape(repository.name.lower())}(?![^\W_])", f"/{own}")
    has_branch = bool(branch) and _had_side_branch(git, str(branch))
    if is_named:
        return has_branch or "worktree" in own
    return has_branch and folder.name == str(branch).rpartition("/")[2]


def _had_side_branch(git: Path, branch: str) -> bool:
    if branch in ("main", "master", "HEAD") or _text(git / "HEAD").endswith(f"/heads/{branch}"):
        return False
    merged = f"merge {branch}:" in _text(git / "logs" / "HEAD")
    packed = f"refs/heads/{branch}" in _text(git / "packed-refs").split()
    return merged or packed or (git / "refs" / "heads" / branch.lstrip("/")).is_file()


def _git_folder(checkout: Path) -> Path:
    git = checkout / ".git"
    if pointer := _text(git):
        return checkout / pointer.removeprefix("gitdir:").strip()
    return git if os.path.isdir(git) else checkout  # noqa: PTH112 (it never raises)


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
