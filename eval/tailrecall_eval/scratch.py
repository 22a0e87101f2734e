"""A throwaway store with the user's settings, whose vectors are kept between runs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from tailrecall import Memory
from tailrecall.harness import harness_vectors


@contextmanager
def scratch_memory(settings: Mapping[str, Any], workspace: str | None = None) -> Iterator[Memory]:
    # Other sources and the model that writes lessons are turned off, so that nothing is sent
    # anywhere and no other history affects the results.
    cached = {**settings, "vectors": str(harness_vectors()), "sources": (), "distillation": {}}
    with (
        TemporaryDirectory(prefix="tailrecall-", ignore_cleanup_errors=True) as folder,
        Memory.open(folder, workspace, settings=cached) as memory,
    ):
        yield memory
