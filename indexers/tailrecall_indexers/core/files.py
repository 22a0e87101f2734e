"""Write files atomically, so that neither a reader nor a crash finds one half written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from pathlib import Path
from tempfile import mkstemp
from typing import BinaryIO, TextIO

SCRATCH = ".scratch"
LOCK_SECONDS = 900  # a process that holds a lock for longer is assumed to be stuck


def cache_folder() -> Path:
    import platformdirs  # slow to import

    return Path(os.environ.get("TAILRECALL_CACHE") or platformdirs.user_cache_dir("tailrecall"))


@contextmanager
def replacing_bytes(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file that atomically replaces `path` when the block ends without error.

    A new file is readable by its owner only, and an existing one keeps its permissions. If `path`
    is a symbolic link, the file that it points to is replaced.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)  # or a power cut could leave an empty file in the old one's place
        if path.exists():
            shutil.copymode(path, name)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    with replacing_bytes(path) as file:
        yield (text := TextIOWrapper(file, "utf-8", newline=""))
        text.detach()  # this flushes it, and leaves the file open


@contextmanager
def scratch_folder(parent: Path, purpose: str) -> Iterator[Path]:
    """Yield an empty, locked temporary folder inside `parent`, and delete it afterwards.

    Being inside `parent` puts it on the same disk. What a killed process left there is cleared.
    """
    from filelock import FileLock  # slow to import

    folder = parent / f".{purpose}{SCRATCH}"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=LOCK_SECONDS):
            shutil.rmtree(inner := folder / "work", ignore_errors=True)
            inner.mkdir()
            try:
                yield inner
            finally:
                shutil.rmtree(inner, ignore_errors=True)
    finally:
        with suppress(OSError):  # another process may be using it by now
            (folder / "lock").unlink(missing_ok=True)
            folder.rmdir()


def replace_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)
