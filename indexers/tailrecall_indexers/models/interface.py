"""What the rest of the program asks of a model. ONNX Runtime is imported only to load one."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

from tailrecall_indexers.core.errors import ModelError
from tailrecall_indexers.models.prepared import Matrix, Prepared, prepare


class Embedder(Protocol):
    """Turns text into unit vectors."""

    def query(self, text: str, max_tokens: int) -> Matrix:
        """The vector of a query's two ends, so that a long prompt cannot make a recall slow."""

    def documents(self, texts: Sequence[str], *, background: bool = False) -> Matrix:
        """With `background`, the work stays on the calling thread, and so keeps its priority."""


class Reranker(Protocol):
    def scores(self, query: str, texts: Sequence[str]) -> Matrix:
        """How well each text answers the query, on the model's own scale."""


@cache
def load_embedder(model: Prepared) -> Embedder:
    """Load the embedder. The process keeps one copy, however many stores use it."""
    from tailrecall_indexers.models.onnx_models import OnnxEmbedder

    try:
        return OnnxEmbedder(model)
    except Exception as error:  # neither ONNX Runtime nor tokenizers has a narrower base class
        raise ModelError(f"the model in {model.folder} is damaged: delete that folder") from error


@cache
def load_reranker(name: str) -> Reranker:
    from tailrecall_indexers.models.onnx_models import OnnxReranker

    return OnnxReranker(prepare(name, "reranking"))
