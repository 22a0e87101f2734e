"""Replace secrets with a marker before anything is written."""

from tailrecall_indexers.redaction.redactor import Redactor

__all__ = ["Redactor"]
