"""The embedder and the reranker, on ONNX Runtime."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from tailrecall_indexers.models.prepared import Matrix, Prepared
from tailrecall_indexers.models.runtime import Runtime, has_gpu, load_tokenizer, normalised

# A query up to this length runs on one core, which leaves the others to the word search.
_SHORT_TOKENS = 64


class OnnxEmbedder:
    def __init__(self, model: Prepared) -> None:
        self.model = model
        self._tokenizer = load_tokenizer(model)
        self._on_one_core = Runtime(model, threads=1)
        # The same query is often asked again with another budget.
        self._recent = lru_cache(maxsize=16)(self._query)

    def query(self, text: str, max_tokens: int) -> Matrix:
        return self._recent(text, max_tokens)

    def _query(self, text: str, max_tokens: int) -> Matrix:
        """Return the query's unit vector, cutting out the middle of a text that is too long.

        The ends are kept because people put their request before or after what they paste.
        """
        limit, chars = min(max_tokens, self.model.max_tokens - 1), max_tokens * 8
        while True:
            ends = text if len(text) <= chars else f"{text[: chars // 2]}\n{text[-chars // 2 :]}"
            encoding = self._tokenizer.encode(self.model.query_prefix + ends)
            if len(encoding) <= limit or chars < limit // 4:
                break
            chars = int(0.95 * min(chars, len(text)) * limit / len(encoding))
        prompt = self._prompt_tokens(self.model.query_prefix)
        runtime = self._on_one_core if len(encoding) <= _SHORT_TOKENS else self._on_all_cores
        vector: Matrix = normalised(runtime.run([encoding], prompt))[0]
        return vector

    def documents(self, texts: Sequence[str], *, background: bool = False) -> Matrix:
        encodings = [self._tokenizer.encode(self.model.document_prefix + text) for text in texts]
        if has_gpu():
            runtime = self._gpu_runtime
        elif background:
            runtime = self._on_one_core
        else:
            runtime = self._on_all_cores
        return normalised(runtime.run(encodings, self._prompt_tokens(self.model.document_prefix)))

    def _prompt_tokens(self, prefix: str) -> int:
        """Count the prefix's tokens, with the opening special token but not the closing one."""
        if not prefix:
            return 0
        encoding = self._tokenizer.encode(prefix)
        return len(encoding) - sum(encoding.special_tokens_mask[-1:])

    @cached_property
    def _on_all_cores(self) -> Runtime:
        return Runtime(self.model)

    @cached_property
    def _gpu_runtime(self) -> Runtime:
        return Runtime(self.model, threads=1, gpu=True)


class OnnxReranker:
    def __init__(self, model: Prepared) -> None:
        self._tokenizer, self._runtime = load_tokenizer(model), Runtime(model)

    def scores(self, query: str, texts: Sequence[str]) -> Matrix:
        return self._runtime.run([self._tokenizer.encode(query, text) for text in texts])[:, -1]
