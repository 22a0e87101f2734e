"""The embedder and the reranker, on ONNX Runtime."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from tailrecall_indexers.models.prepared import Matrix, Prepared
from tailrecall_indexers.models.runtime import Runtime, has_gpu, load_tokenizer, normalised


class OnnxEmbedder:
    def __init__(self, model: Prepared) -> None:
        self.model = model
        self._tokenizer = load_tokenizer(model)
        self._runtime = Runtime(model)
        self._recent = lru_cache(maxsize=16)(self._query)  # for one asked again at another budget

    def query(self, text: str, max_tokens: int) -> Matrix:
        return self._recent(text, max_tokens)

    def _query(self, text: str, max_tokens: int) -> Matrix:
        text = self.model.query_prefix + text[: max_tokens * 8]
        encoding = self._tokenizer.encode(text)
        if len(encoding) > max_tokens:
            encoding = self._tokenizer.encode(text[: encoding.offsets[max_tokens - 2][1]])
        prompt = self._prompt_tokens(self.model.query_prefix)
        vector: Matrix = normalised(self._runtime.run([encoding], prompt))[0]
        return vector

    def documents(self, texts: Sequence[str], *, background: bool = False) -> Matrix:
        encodings = [self._tokenizer.encode(self.model.document_prefix + text) for text in texts]
        runtime = self._bulk_runtime if background or has_gpu() else self._runtime
        return normalised(runtime.run(encodings, self._prompt_tokens(self.model.document_prefix)))

    def _prompt_tokens(self, prefix: str) -> int:
        """With the special token that opens a text, and without the one that closes it."""
        return (
            len(e := self._tokenizer.encode(prefix)) - sum(e.special_tokens_mask[-1:])
            if prefix
            else 0
        )

    @cached_property
    def _bulk_runtime(self) -> Runtime:
        return Runtime(self.model, threads=1, gpu=has_gpu())


class OnnxReranker:
    def __init__(self, model: Prepared) -> None:
        self._tokenizer, self._runtime = load_tokenizer(model), Runtime(model)

    def scores(self, query: str, texts: Sequence[str]) -> Matrix:
        return self._runtime.run([self._tokenizer.encode(query, text) for text in texts])[:, -1]
