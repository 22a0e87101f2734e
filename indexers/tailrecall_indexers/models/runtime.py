"""Run a prepared model on text."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import onnxruntime
from joblib import cpu_count
from tokenizers import Encoding, Tokenizer

from tailrecall_indexers.models.prepared import Matrix, Prepared

_CPU_BATCH_TOKENS = 512  # small batches stay in the processor's cache
_GPU_BATCH_TOKENS = 32_768
_MOST_THREADS = 8


def has_gpu() -> bool:
    return "CUDAExecutionProvider" in onnxruntime.get_available_providers()


@cache
def load_tokenizer(model: Prepared) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(model.folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(model.max_tokens)
    return tokenizer


class Runtime:
    """One ONNX Runtime session.

    On a CPU it uses the int8 weights, if the export found them accurate enough. Otherwise it uses
    float32.
    """

    def __init__(
        self, model: Prepared, *, threads: int | None = None, gpu: bool = False, exact: bool = False
    ) -> None:
        options = onnxruntime.SessionOptions()
        # By default, ONNX Runtime counts the machine's cores and not the process's, and pins a
        # thread to each.
        options.intra_op_num_threads = threads or min(cpu_count(), _MOST_THREADS)
        options.log_severity_level = 3
        # A memory plan for each shape of input would make the arena grow with every new length.
        options.enable_mem_pattern = False
        # Threads that spin on after a run would take a core from the search that follows.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        graph = model.folder / "int8.onnx"
        if gpu or exact or not graph.exists():
            graph = model.folder / "float32.onnx"
        providers = [*(["CUDAExecutionProvider"] if gpu else []), "CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(graph, options, providers=providers)
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._model = model
        self._batch_tokens = _GPU_BATCH_TOKENS if gpu else _CPU_BATCH_TOKENS

    def run(self, encodings: Sequence[Encoding], prompt_tokens: int = 0) -> Matrix:
        """One row for each encoding, in the order given."""
        rows: dict[int, Any] = {}
        for batch in self._batches(encodings):
            output = self._forward([encodings[i] for i in batch], prompt_tokens)
            rows.update(zip(batch, output, strict=True))
        return np.array([rows[i] for i in range(len(encodings))], dtype=np.float32)

    def _batches(self, encodings: Sequence[Encoding]) -> Iterator[list[int]]:
        """Batches of similar length, so that little work goes into padding."""
        batch: list[int] = []
        for i in sorted(range(len(encodings)), key=lambda i: len(encodings[i])):
            if batch and (len(batch) + 1) * len(encodings[i]) > self._batch_tokens:
                yield batch
                batch = []
            batch.append(i)
        if batch:
            yield batch

    def _forward(self, batch: list[Encoding], prompt_tokens: int) -> Any:
        shape = len(batch), max(map(len, batch))
        ids = np.full(shape, self._model.pad_id, np.int64)
        mask, types = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        for row, encoding in enumerate(batch):
            ids[row, : len(encoding)] = encoding.ids
            types[row, : len(encoding)] = encoding.type_ids
            mask[row, : len(encoding)] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        feed["pooling_mask"] = mask * (np.arange(shape[1]) >= prompt_tokens)
        (output,) = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        return output


def normalised(rows: Matrix) -> Matrix:
    unit: Matrix = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)
    return unit
