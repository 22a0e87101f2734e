"""llama.cpp's OpenAI-compatible server on loopback, with a tiny real model."""

import json
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from servers import free_ports, program

from helpers import eventually
from tailrecall_indexers.core import cache_folder

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def llama_server():
    binary, (port,) = program("llama-server"), free_ports(1)
    path = cache_folder() / "tests" / "smollm2.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        convert(Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"])), path)
    url = f"http://127.0.0.1:{port}"
    command = [binary, "-m", path, "--port", str(port), "-c", "4096", "--temp", "0", "-t", "1"]

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(is_ready, 120)
            yield f"{url}/v1"
        finally:
            server.kill()


def convert(folder, path):
    """The hub has the model as safetensors alone, and llama.cpp's packages have no converter."""
    config = json.loads((folder / "config.json").read_bytes())
    heads = {"q": config["num_attention_heads"], "k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(partial := path.with_suffix(".partial"), "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q"])
    writer.add_head_count_kv(heads["k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    vocabulary = json.loads((folder / "vocab.json").read_bytes())
    added = json.loads((folder / "tokenizer.json").read_bytes())["added_tokens"]
    special, kinds = {each["id"] for each in added}, gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [kinds.CONTROL if n in special else kinds.NORMAL for n in range(len(vocabulary))]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        values = tensor.float().numpy()
        if count := next((n for kind, n in heads.items() if f".{kind}_proj." in name), 0):
            # llama.cpp rotates neighbouring rows of a head, where transformers rotates its halves.
            values = (
                values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(
            names.get_name(name, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(path)
