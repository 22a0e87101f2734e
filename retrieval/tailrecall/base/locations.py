"""Where the store is. Hooks use this, so it imports only the standard library."""

import hashlib
import os
from io import TextIOWrapper
from pathlib import Path

URL_FILE = "store.url"

_LOG_BYTES = 1 << 20

Location = str | os.PathLike[str] | None


def store_url(given: Location = None) -> str | None:
    """Return the store's PostgreSQL URL, or None if it has none.

    Hosts are given a folder instead of the URL, so the URL may be in a file in that folder.
    """
    if url := _given_url(given):
        return url
    path = store_folder(given) / URL_FILE
    return path.read_text(encoding="utf-8").strip() if os.path.isfile(path) else None  # noqa: PTH113


def store_folder(given: Location = None) -> Path:
    """Return the store's folder. For a URL, that holds this machine's settings and indexes."""
    if url := _given_url(given):
        name = hashlib.sha256(url.encode()).hexdigest()[:16]
        given = os.environ.get("TAILRECALL_REPLICA") or _data_folder() / "replicas" / name
    chosen = given or os.environ.get("TAILRECALL_STORE") or _data_folder()
    return Path(chosen).expanduser().absolute()


def _given_url(given: Location) -> str | None:
    chosen = os.fspath(given or os.environ.get("TAILRECALL_STORE") or "")
    return chosen if chosen.startswith(("postgresql://", "postgres://")) else None


def open_log(path: Path) -> TextIOWrapper:
    full = path.exists() and path.stat().st_size > _LOG_BYTES
    path.touch(mode=0o600)
    return path.open("w" if full else "a", encoding="utf-8", errors="replace")


def _data_folder() -> Path:
    import platformdirs  # an installed hook names its store's folder, and never comes here

    return Path(platformdirs.user_data_dir("tailrecall"))
