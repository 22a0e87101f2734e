"""`Memory`, which puts the layers below it together."""

from tailrecall.memory.facade import Memory

__all__ = ["Memory"]
