"""Find a model's prepared folder in the user's cache, or have it made."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from tailrecall_indexers.core.errors import ModelError
from tailrecall_indexers.core.files import cache_folder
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

    def with_prefixes(self, query: str | None, document: str | None) -> "Prepared":
        """None keeps the model's own. Another prefix for documents makes other vectors."""
        model = self if query is None else replace(self, query_prefix=query)
        if document in (None, self.document_prefix):
            return model
        return replace(model, document_prefix=str(document), key=handle(self.key, str(document)))


def find_model(name: str) -> Prepared | None:
    folder = _folder(name)
    try:
        return Prepared(folder, **json.loads((folder / "model.json").read_bytes()))
    except FileNotFoundError:
        return None


def prepare(name: str, kind: Kind) -> Prepared:
    """Download and convert the model unless that is done. `name` is a folder, or a hub name
    with an optional `@revision`.
    """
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
