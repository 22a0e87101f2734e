"""Turn text into unit vectors."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

from tailrecall_indexers.errors import ModelError
from tailrecall_indexers.models.prepared import Prepared
from tailrecall_indexers.models.runtime import Matrix, Runtime, has_gpu, load_tokenizer, normalised


class Embedder:
    def __init__(self, model: Prepared) -> None:
        self.model = model
        self._tokenizer = load_tokenizer(model)
        self._runtime = Runtime(model)
        self.query = lru_cache(maxsize=16)(self._query)  # for a query asked again at another budget

    def _query(self, text: str, max_tokens: int) -> Matrix:
        """The vector of a query's opening, so that a long prompt cannot make a recall slow."""
        text = self.model.query_prefix + text[: max_tokens * 8]
        encoding = self._tokenizer.encode(text)
        if len(encoding) > max_tokens:
            encoding = self._tokenizer.encode(text[: encoding.offsets[max_tokens - 2][1]])
        vector: Matrix = normalised(self._runtime.run([encoding]))[0]
        return vector

    def documents(self, texts: Sequence[str], *, background: bool = False) -> Matrix:
        """With `background`, all work stays on the calling thread and at its priority."""
        encodings = [self._tokenizer.encode(self.model.document_prefix + text) for text in texts]
        runtime = self._bulk_runtime if background or has_gpu() else self._runtime
        return normalised(runtime.run(encodings))

    @cached_property
    def _bulk_runtime(self) -> Runtime:
        return Runtime(self.model, threads=1, gpu=has_gpu())


@cache
def load(model: Prepared) -> Embedder:
    """One loaded copy for the process, however many stores use it."""
    try:
        return Embedder(model)
    except Exception as error:  # neither ONNX Runtime nor tokenizers has a narrower base class
        raise ModelError(f"the model in {model.folder} is damaged: delete that folder") from error
