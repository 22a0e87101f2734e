"""Where the store is."""

import os
from pathlib import Path


def store_folder(given: "str | os.PathLike[str] | None" = None) -> Path:
    if chosen := given or os.environ.get("TAILRECALL_STORE"):
        return Path(chosen).expanduser().absolute()
    import platformdirs  # an installed hook names its store, and imports only the standard library

    return Path(platformdirs.user_data_dir("tailrecall"))
