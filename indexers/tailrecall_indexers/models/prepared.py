"""Find a model's prepared folder in the user's cache, or have it made."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import platformdirs
from filelock import FileLock
from numpy.typing import NDArray

from tailrecall_indexers.core.errors import ModelError
from tailrecall_indexers.core.hashing import handle

Kind = Literal["embedding", "reranking"]
Matrix = NDArray[np.float32]

# ONNX Runtime reports its use to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


@dataclass(frozen=True)
class Prepared:
    """What `export` leaves in a folder beside `tokenizer.json` and the graphs."""

    folder: Path
    key: str  # names the weights: vectors with different keys are never mixed
    pooling: Literal["cls", "mean", "none"]
    max_tokens: int
    pad_id: int
    dimensions: int = 0
    unrelated_cosine: float = 0.0  # what this model gives two texts with nothing in common
    query_prefix: str = ""
    document_prefix: str = ""


def cache_folder() -> Path:
    return Path(os.environ.get("TAILRECALL_CACHE") or platformdirs.user_cache_dir("tailrecall"))


def find_model(name: str) -> Prepared | None:
    folder = _folder(name)
    try:
        return Prepared(folder, **json.loads((folder / "model.json").read_bytes()))
    except FileNotFoundError:
        return None


def prepare(name: str, kind: Kind) -> Prepared:
    """Download and convert the model unless that is done. `name` is a hub name or a folder."""
    folder = _folder(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if prepared := find_model(name):
            return prepared
        source = str(Path(name).expanduser()) if Path(name).expanduser().is_dir() else name
        # A subprocess keeps torch, its start-up time and its OpenMP runtime out of this one.
        command = [sys.executable, "-P", "-m", f"{__package__}.export", kind, source, str(folder)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if prepared := find_model(name):
            return prepared
    cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
    raise ModelError(f"the model {name} could not be prepared: {cause}")


def _folder(name: str) -> Path:
    identity = [name]
    if (source := Path(name).expanduser()).is_dir():
        # Weights replaced in place are another model.
        files = sorted(path for path in source.rglob("*") if path.is_file())
        identity = [f"{p.resolve()} {p.stat().st_size} {p.stat().st_mtime_ns}" for p in files]
    return cache_folder() / "models" / handle(*identity)
