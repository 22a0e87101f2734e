"""Models, prepared once in a subprocess and then served through ONNX Runtime without torch."""

from tailrecall_indexers.models.interface import load_reranker
from tailrecall_indexers.models.prepared import find_model

__all__ = ["find_model", "load_reranker"]
