"""Trace a model to an ONNX graph. The only module that imports torch."""

from pathlib import Path
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from tailrecall_indexers.models.prepared import Matrix

_OPTIONS = {"dtype": torch.float32, "attn_implementation": "eager"}


class _Embedding(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any, attention_mask: Any, pooling_mask: Any = None) -> Any:
        """`pooling_mask` is for a model that reads its prompt, and leaves it out of the mean."""
        features = {"input_ids": input_ids, "attention_mask": attention_mask}
        for module in self.model:
            if pooling_mask is not None and _leaves_prompt_out(module):
                features["attention_mask"] = pooling_mask
            features = module(features)
        return features["sentence_embedding"]


def _leaves_prompt_out(module: Any) -> bool:
    return not getattr(module, "include_prompt", True)


def embedding(source: Path, folder: Path, max_tokens: int, probes: list[str]) -> tuple[Any, Matrix]:
    """Return an embedding model's graph, and the original model's vectors for the probes.

    This also saves the tokenizer in `folder`.
    """
    model: Any = SentenceTransformer(str(source), device="cpu", model_kwargs=dict(_OPTIONS))
    model.max_seq_length = max_tokens
    expected = model.encode(probes, prompt="")
    model.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    sample = model.tokenizer(probes[:2], padding=True, return_tensors="pt")
    sample["pooling_mask"] = sample["attention_mask"].clone()
    names = ["input_ids", "attention_mask"]
    if any(map(_leaves_prompt_out, model)):
        names.append("pooling_mask")
    return _graph(_Embedding(model), sample, names), expected


def reranking(
    source: Path, folder: Path, max_tokens: int, probes: list[tuple[str, str]]
) -> tuple[Any, Matrix]:
    model = AutoModelForSequenceClassification.from_pretrained(source, **_OPTIONS).eval()
    tokenizer: Any = AutoTokenizer.from_pretrained(source)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    sample = tokenizer(
        probes, padding=True, truncation=True, max_length=max_tokens, return_tensors="pt"
    )
    expected = model(**sample).logits.detach().numpy()
    names = [name for name in ("input_ids", "attention_mask", "token_type_ids") if name in sample]
    return _graph(model, sample, names), expected


def _graph(module: Any, sample: Any, names: list[str]) -> Any:
    program: Any = torch.onnx.export(
        module.eval(),
        kwargs={name: sample[name] for name in names},
        input_names=names,
        dynamic_shapes={name: {0: "batch", 1: "tokens"} for name in names},
        dynamo=True,
    )
    return program.model_proto
