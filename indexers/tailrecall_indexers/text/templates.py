"""Lines that a host or a script puts around what a person types."""

import re

from tailrecall_indexers.core.hashing import hash64

EDGE_LINES = 3  # at each end of a prompt
_SHORTEST_CHARS = 20
_VARYING = re.compile(r"\S*[\d/\\]\S*")  # a number, an id or a path, which a template fills in
_READ_CHARS = 600


def line_key(line: str) -> int:
    """Return a key that is equal for lines from one template, or 0 if the line is too short."""
    shape = " ".join(_VARYING.sub("", line[:_READ_CHARS]).split())
    return hash64(shape) >> 32 if len(shape) >= _SHORTEST_CHARS else 0


def edge_keys(prompt: str) -> list[int]:
    """Return the `line_key` of the prompt's first and last lines, padded with 0 to a fixed length.

    A prompt of one line gets only zeros, since no template can have been put around it.
    """
    lines = [line for line in prompt.splitlines() if line.strip()]
    edges = lines[:EDGE_LINES] + lines[EDGE_LINES:][-EDGE_LINES:] if len(lines) > 1 else []
    return [*map(line_key, edges), *[0] * (2 * EDGE_LINES - len(edges))]
