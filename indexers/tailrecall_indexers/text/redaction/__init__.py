"""Replace secrets with a marker before anything is written."""

from tailrecall_indexers.text.redaction.redactor import Redactor

__all__ = ["Redactor"]
