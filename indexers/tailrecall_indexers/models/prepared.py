"""Find a model's prepared folder in the user's cache, or have it made."""

import json
import logging
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from tailrecall_indexers.core.errors import ModelError
from tailrecall_indexers.core.files import cache_folder
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.models.pins import PINS

Kind = Literal["embedding", "reranking"]
Matrix = NDArray[np.float32]

# The export's subprocess begins the lines that are meant for its parent with one of these.
STEP, FAILURE = "step: ", "failure: "

# Raise this when `export` converts models differently. Each model is then prepared again.
_RECIPE = "1"

waits = logging.getLogger("tailrecall.waits")

# ONNX Runtime reports its use to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


@dataclass(frozen=True)
class Prepared:
    """What `export` leaves in a folder beside `tokenizer.json` and the graphs."""

    folder: Path
    key: str  # names the weights: vectors with different keys are never mixed
    max_tokens: int
    pad_id: int
    dimensions: int = 0
    unrelated_cosine: float = 0.0  # what this model gives two texts with nothing in common
    query_prefix: str = ""
    document_prefix: str = ""
    recipe: str = ""  # how it was made, and of which files

    def with_prefixes(self, query: str | None, document: str | None) -> "Prepared":
        """Return the model with these prefixes, where None keeps the model's own.

        A different prefix for documents changes their vectors, so it also changes the key.
        """
        model = self if query is None else replace(self, query_prefix=query)
        if document in (None, self.document_prefix):
            return model
        return replace(model, document_prefix=str(document), key=short_id(self.key, str(document)))


def find_model(name: str) -> Prepared | None:
    folder = _folder(name)
    try:
        described = json.loads((folder / "model.json").read_bytes())
    except FileNotFoundError:
        return None
    # A cached graph that leaves the pooling to its caller cannot be run, and is prepared again.
    return Prepared(folder, **described) if described.pop("pooling", "none") == "none" else None


def recipe_for(name: str) -> str:
    return short_id(_RECIPE, PINS[name].sums if name in PINS else "")


def is_current(name: str) -> bool:
    """Whether the model is prepared, and as this version would prepare it."""
    found = find_model(name)
    return found is not None and found.recipe == recipe_for(name)


def prepare(name: str, kind: Kind) -> Prepared:
    """Download and convert the model, unless that has been done.

    `name` is a folder, or a hub name with an optional `@revision`. If an earlier version prepared
    the model, that copy is used until a new conversion succeeds.
    """
    folder = _folder(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        waits.info("waiting for another process, which is preparing %s", name)
        lock.acquire()
    try:
        cause = None if is_current(name) else _export(name, kind, folder)
    finally:
        lock.release()
    if prepared := find_model(name):
        return prepared
    raise ModelError(f"the model {name} could not be prepared: {cause}")


def _export(name: str, kind: Kind, folder: Path) -> str:
    """Run the export in a subprocess, and return the cause to report if it made no model."""
    source = str(Path(name).expanduser()) if Path(name).expanduser().is_dir() else name
    # A subprocess keeps torch, its start-up time and its OpenMP runtime out of this one.
    module = f"{__package__}.export"
    command = [sys.executable, "-E", "-P", "-m", module, kind, source, str(folder)]
    is_watched = waits.isEnabledFor(logging.INFO) and sys.stderr.isatty()
    progress_bars = None if is_watched else subprocess.DEVNULL  # the download draws them on stderr
    cause = ""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=progress_bars) as child:
        for line in (data.decode(errors="replace").strip() for data in child.stdout or ()):
            if line.startswith(STEP):
                waits.info("%s", line.removeprefix(STEP))
            elif line.startswith(FAILURE):
                cause = line.removeprefix(FAILURE)
    return cause or f"exit status {child.returncode}"


def _folder(name: str) -> Path:
    identity = [name]
    if (source := Path(name).expanduser()).is_dir():
        # Weights replaced in place are another model.
        files = sorted(path for path in source.rglob("*") if path.is_file())
        identity = [f"{p.resolve()} {p.stat().st_size} {p.stat().st_mtime_ns}" for p in files]
    return cache_folder() / "models" / short_id(*identity)
