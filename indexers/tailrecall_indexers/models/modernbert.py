"""Write the ONNX graph of a ModernBERT encoder, such as the default model, from its weights.

That takes seconds and no torch, and the graph can use int8 products. A few huge values in each
state would spoil those, so states are kept in a rotated basis that spreads them over all dimensions
(the idea of QuaRot, Ashkboos et al. 2024). The weights undo the rotation: the result is the same.
"""

import json
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import safetensors
from onnx.onnx_pb import TensorProto

from tailrecall_indexers.models.graphs import FUSED, Graph

_TYPES = {"BF16": ml_dtypes.bfloat16, "F16": np.float16, "F32": np.float32}
_PLAIN = {
    "model_type": "modernbert",
    "hidden_activation": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "norm_bias": False,
}
_NEEDED = ("global_rope_theta", "local_rope_theta", "global_attn_every_n_layers", "local_attention")
_UNSEEN = -1e9
_DEVIATIONS = 5.0  # a rotated and normalised state is close to a standard normal one
_BLOCK = 32  # a gated state is rotated as it runs, in blocks, which costs little


def fits(source: Path) -> bool:
    """Return whether the model is a ModernBERT variant whose graph this module can write.

    Any other model has to be exported by tracing it with torch.
    """
    config = json.loads((source / "config.json").read_bytes())
    is_plain = _PLAIN.items() <= config.items() and all(map(config.get, _NEEDED))
    has_blocks = is_plain and config["intermediate_size"] % _BLOCK == 0
    return has_blocks and (source / "model.safetensors").exists()


def graph(source: Path, max_tokens: int, skips_prompt: bool, *, int8: bool) -> Any:
    """Return a graph that takes token ids and gives the final state of the first token.

    With `skips_prompt`, it gives the state of the first token after the prompt instead.
    """
    encoder = _Encoder(source, max_tokens, Graph(int8=int8))
    return encoder.model("pooling_mask" if skips_prompt else "attention_mask")


def _rotation(size: int) -> Any:
    """Return a random orthogonal matrix, from a fixed seed, that preserves a vector's mean.

    Such a rotation gives the same result whether it is applied before or after a layer norm.
    """
    drawn = np.random.default_rng(0).normal(size=(2, size, size))
    drawn[:, :, 0] = 1
    first, second = np.linalg.qr(drawn).Q
    return np.float32(first @ second.T)


def _in_blocks(matrix: Any, rotation: Any) -> Any:
    return (matrix.reshape(-1, len(rotation)) @ rotation).reshape(matrix.shape)


class _Encoder:
    def __init__(self, source: Path, max_tokens: int, op: Graph) -> None:
        self._config = config = json.loads((source / "config.json").read_bytes())
        data = (source / "model.safetensors").read_bytes()
        self._weights = {
            name: np.frombuffer(tensor["data"], _TYPES[tensor["dtype"]]).reshape(tensor["shape"])
            for name, tensor in safetensors.deserialize(data)  # type: ignore[no-untyped-call]
        }
        self._op = op
        self._heads, self._width = config["num_attention_heads"], config["hidden_size"]
        self._basis = _rotation(self._width)
        self._angles = {
            is_global: self._positions(config[name], max_tokens)
            for is_global, name in ((True, "global_rope_theta"), (False, "local_rope_theta"))
        }
        self._mask = op("Cast", "attention_mask", to=TensorProto.INT32)
        places, tokens = np.arange(max_tokens), op("Shape", "input_ids", start=1)
        is_far = abs(places[:, None] - places) > config["local_attention"] // 2
        corner = (
            np.array([0, 0], np.int64),
            op("Concat", tokens, tokens, axis=0),
            np.array([2, 3], np.int64),
        )
        self._window = op("Slice", (is_far * _UNSEEN).astype(np.float32)[None, None], *corner)

    def model(self, pooling_mask: str) -> Any:
        op, count = self._op, self._config["num_hidden_layers"]
        looked_up = op("Gather", self._weights["embeddings.tok_embeddings.weight"], "input_ids")
        state = self._norm(op("Cast", looked_up, to=TensorProto.FLOAT))
        state = op("MatMul", state, self._weight("embeddings.norm")[:, None] * self._basis)
        first = op("ArgMax", op("Cast", pooling_mask, to=TensorProto.INT32), axis=1)
        for layer in range(count):
            state = self._attend(state, layer, first if layer == count - 1 else None)
            state = op("Add", state, self._feed_forward(state, f"layers.{layer}"))
        pooled = op("MatMul", self._norm(state), self._basis.T * self._weight("final_norm"))
        inputs = dict.fromkeys(("input_ids", "attention_mask", pooling_mask))
        return op.model(list(inputs), pooled, self._width)

    def _attend(self, state: str, layer: int, only: str | None) -> str:
        """Add a layer's attention. With `only`, keep just the token at that index in each text."""
        op, name = self._op, f"layers.{layer}"
        is_global = layer % self._config["global_attn_every_n_layers"] == 0
        head = _rotation(self._width // self._heads)
        reading = self._reading(f"{name}.attn.Wqkv", f"{name}.attn_norm" if layer else None)
        *asking, giving = np.hsplit(reading, 3)
        given, bound = (self._norm(state), _DEVIATIONS) if layer else (state, None)
        query, key, value = op.products(given, *asking, _in_blocks(giving, head), bound=bound)
        turning = np.array([0], np.int64), *self._angles[is_global]
        query, key = (op("RotaryEmbedding", x, *turning, domain=FUSED) for x in (query, key))
        masks = self._mask, "" if is_global else self._window
        options = {"domain": FUSED, "num_heads": self._heads, "mask_filter_value": _UNSEEN}
        mixed = op("MultiHeadAttention", query, key, value, "", *masks, **options)
        if only:
            state, mixed = (op("GatherND", tensor, only, batch_dims=1) for tensor in (state, mixed))
        return op("Add", state, *op.products(mixed, self._writing(f"{name}.attn.Wo", head)))

    def _feed_forward(self, state: str, name: str) -> str:
        op, block = self._op, _rotation(_BLOCK)
        halves = np.hsplit(self._reading(f"{name}.mlp.Wi", f"{name}.mlp_norm"), 2)
        activated, gate = op.products(self._norm(state), *halves, bound=_DEVIATIONS)
        gated = op("Mul", op("QuickGelu", activated, alpha=1.0, domain=FUSED), gate)  # SiLU
        rotated = op("MatMul", op("Reshape", gated, np.array([-1, _BLOCK], np.int64)), block)
        rotated = op("Reshape", rotated, op("Shape", gated))
        return op.products(rotated, self._writing(f"{name}.mlp.Wo", block))[0]

    def _norm(self, state: str) -> str:
        """Add a layer norm without its scale, which is folded into the matrix that follows."""
        ones, epsilon = np.ones(self._width, np.float32), self._config["norm_eps"]
        return self._op("LayerNormalization", state, ones, epsilon=epsilon)

    def _reading(self, name: str, norm: str | None) -> Any:
        """A matrix that takes a rotated state."""
        return (self._weight(name) * (self._weight(norm) if norm else 1) @ self._basis).T

    def _writing(self, name: str, block: Any) -> Any:
        """A matrix that takes values rotated in blocks, and gives a rotated state."""
        return _in_blocks(self._weight(name), block).T @ self._basis

    def _weight(self, name: str) -> Any:
        return self._weights[f"{name}.weight"].astype(np.float32)

    def _positions(self, base: float, tokens: int) -> list[str]:
        size = self._width // self._heads
        angles = np.outer(np.arange(tokens), base ** -(np.arange(0, size, 2) / size))
        return [self._op.constant(np.float32(turn(angles))) for turn in (np.cos, np.sin)]
