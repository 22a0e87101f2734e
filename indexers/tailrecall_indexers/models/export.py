"""Convert a sentence-transformers model for ONNX Runtime. Runs as a subprocess of `prepare`.

The converted model starts in a fifth of the time, and keeps torch out of the service.
"""

import json
import os
import shutil
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import list_repo_files, snapshot_download
from tokenizers import Tokenizer, normalizers

from tailrecall_indexers.core.errors import ModelError
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.models import merges, modernbert
from tailrecall_indexers.models.pins import PINS, Pin, sha256_of
from tailrecall_indexers.models.prepared import FAILURE, STEP, Matrix, Prepared, recipe_for
from tailrecall_indexers.models.runtime import Runtime, load_tokenizer, normalised

_MAX_TOKENS = 512
_PROBES = [
    "ok",
    "Which port does the staging server listen on?",
    "重试上限是五次，超时之后写入死信队列。",
    "def parse_config(path):\n    return tomllib.loads(Path(path).read_text())",
    "The migration failed halfway, so we restored the snapshot and tried again. " * 14,
]
_PROBE_PAIRS = [(_PROBES[1], probe) for probe in _PROBES]


def export(kind: str, name: str, destination: Path) -> None:
    source = _fetch(name)
    if not any((source / file).exists() for file in ("config.json", "modules.json")):
        raise ModelError(f"{source} has neither a config.json nor a modules.json")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # the converters' chatter
    _say(STEP, f"converting {name} for this machine, which happens once")
    folder = destination.with_suffix(".partial")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if kind == "embedding" and _is_like_the_default(source):
        model = _write(source, folder)
    else:
        _quantise(model := _trace(kind, source, folder))
    _say(STEP, "checking the converted model against its float32 form")
    if _agreement(_probe(model, kind, exact=False), _probe(model, kind, exact=True)) < 0.997:
        for path in folder.glob("int8.*"):
            path.unlink()
    probes = normalised(_probe(model, kind, exact=True))
    unrelated = float(np.mean((probes @ probes.T)[np.triu_indices(len(probes), 1)]))
    measured = {"dimensions": probes.shape[1], "unrelated_cosine": round(unrelated, 3)}
    identity = {"key": _key(source, model), "recipe": recipe_for(name)}
    description = asdict(model) | measured | identity
    del description["folder"]
    (folder / "model.json").write_text(json.dumps(description), encoding="utf-8")
    shutil.rmtree(destination, ignore_errors=True)
    folder.rename(destination)


def _say(opening: str, words: str) -> None:
    sys.stdout.flush()
    os.write(sys.stdout.fileno(), f"\n{opening}{words}\n".encode(errors="replace"))


def _fetch(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    _say(STEP, f"downloading {name}")
    if pin := PINS.get(name):
        return _fetch_pinned(name, pin)
    configs = ["*.json", "*.txt", "*.model"]
    name, _, revision = name.partition("@")
    revision = revision or "main"
    source = Path(snapshot_download(name, revision=revision, allow_patterns=configs))
    if not any(source.glob("*.safetensors")):
        files = list_repo_files(name, revision=revision)
        weights = [file for file in files if file.endswith(".safetensors")] or ["*.bin"]
        snapshot_download(name, revision=revision, allow_patterns=weights)
    return source


def _fetch_pinned(name: str, pin: Pin) -> Path:
    """Download a pinned model, and check its files against their hashes.

    The revision's id is not enough, because a mirror can give the same files another id.
    """
    for revision in ("main", pin.revision):
        source = Path(snapshot_download(name, revision=revision, allow_patterns=list(pin.files)))
        if pin.matches(source):
            return source
    raise ModelError("the hub's files are not those that this version was made for")


def _config(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _own_pooling(source: Path) -> Any:
    """Return `cls` or `mean` if the model only pools that way after its transformer, or None."""
    modules = {module["type"].rpartition(".")[2] for module in _config(source / "modules.json")}
    if modules - {"Transformer", "Pooling", "Normalize"}:
        return None
    if "ForSequenceClassification" in str(_config(source / "config.json").get("architectures")):
        return None
    config = _config(source / "1_Pooling/config.json") or {"pooling_mode": "mean"}
    flags = [key for key, on in config.items() if key.startswith("pooling_mode_") and on]
    modes = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}
    mode = config.get("pooling_mode") or (len(flags) == 1 and modes.get(flags[0]))
    return mode if mode in ("cls", "mean") else None


def _is_like_the_default(source: Path) -> bool:
    has_tokenizer = (source / "tokenizer.json").exists()
    return _own_pooling(source) == "cls" and has_tokenizer and modernbert.fits(source)


def _leaves_prompt_out(source: Path) -> bool:
    return not _config(source / "1_Pooling/config.json").get("include_prompt", True)


def _lowers_case(source: Path) -> bool:
    return bool(_config(source / "sentence_bert_config.json").get("do_lower_case"))


def _apply_case(source: Path, folder: Path) -> None:
    """Make the tokenizer lower the case first, if sentence-transformers would for this model."""
    if _lowers_case(source):
        tokenizer = Tokenizer.from_file(path := str(folder / "tokenizer.json"))
        steps = [normalizers.Lowercase(), *filter(None, [tokenizer.normalizer])]
        tokenizer.normalizer = normalizers.Sequence(steps)
        tokenizer.save(path)


def _describe(source: Path, folder: Path) -> Prepared:
    prompts = _config(source / "config_sentence_transformers.json").get("prompts") or {}
    limit = _config(source / "sentence_bert_config.json").get("max_seq_length")
    limit = limit or _config(source / "tokenizer_config.json").get("model_max_length")
    return Prepared(
        folder,
        key="",
        max_tokens=int(min(limit or _MAX_TOKENS, _MAX_TOKENS)),
        pad_id=_config(source / "config.json").get("pad_token_id") or 0,
        query_prefix=prompts.get("query") or "",
        document_prefix=prompts.get("document") or prompts.get("passage") or "",
    )


def _write(source: Path, folder: Path) -> Prepared:
    """Write the graph straight from the weights, which needs no torch."""
    model = _describe(source, folder)
    graph = partial(modernbert.graph, source, model.max_tokens, _leaves_prompt_out(source))
    _save(graph(int8=False), folder / "float32.onnx")
    _save(graph(int8=True), folder / "int8.onnx")
    tokenizer = merges.pruned(_config(source / "tokenizer.json"))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer, ensure_ascii=False), "utf-8")
    _apply_case(source, folder)
    return model


def _trace(kind: str, source: Path, folder: Path) -> Prepared:
    """Export through torch, and refuse a graph that disagrees with the original."""
    _say(STEP, "tracing it with torch, which can take minutes")
    from tailrecall_indexers.models import tracing

    model = _describe(source, folder)
    if kind == "embedding":
        graph, expected = tracing.embedding(source, folder, model.max_tokens, _PROBES)
    else:
        graph, expected = tracing.reranking(source, folder, model.max_tokens, _PROBE_PAIRS)
    _save(graph, folder / "float32.onnx")
    _apply_case(source, folder)
    if (agreement := _agreement(_probe(model, kind, exact=True), expected)) < 0.9999:
        raise ModelError(f"its export disagrees with the original (cosine {agreement:.4f})")
    return model


def _quantise(model: Prepared) -> None:
    from onnxruntime.quantization import matmul_nbits_quantizer as nbits

    # Blocks are scaled row by row, so a text's vector does not depend on its batch.
    config = nbits.DefaultWeightOnlyQuantConfig(
        block_size=128, is_symmetric=True, accuracy_level=4, bits=8
    )
    graph = onnx.load(model.folder / "float32.onnx")
    quantiser = nbits.MatMulNBitsQuantizer(graph, bits=8, algo_config=config)
    quantiser.process()
    _save(quantiser.model.model, model.folder / "int8.onnx")


def _save(graph: Any, path: Path) -> None:
    # Weights in a file of their own are mapped, not read: unused vocabulary costs no memory.
    onnx.save(graph, path, save_as_external_data=True, location=f"{path.stem}.weights")


def _probe(model: Prepared, kind: str, *, exact: bool) -> Matrix:
    inputs = _PROBES if kind == "embedding" else _PROBE_PAIRS
    return Runtime(model, exact=exact).run(load_tokenizer(model).encode_batch(inputs))


def _agreement(found: Matrix, expected: Matrix) -> float:
    if found.shape[1] == 1:  # a reranker's scores are compared as one vector
        found, expected = found.reshape(1, -1), expected.reshape(1, -1)
    return float(np.min((normalised(found) * normalised(expected)).sum(axis=1)))


def _key(source: Path, model: Prepared) -> str:
    """Return the model's key, which is the same on every machine that prepares the same weights."""
    patterns = "**/*.safetensors", "**/*.bin"
    digests = map(sha256_of, sorted(path for pattern in patterns for path in source.glob(pattern)))
    # These options enter the key only if they alter a passage's vector, so that stored vectors
    # which they do not affect stay in use.
    traits = ["lower case"] if _lowers_case(source) else []
    if _leaves_prompt_out(source) and model.document_prefix:
        traits.append("no prompt")
    return short_id(*digests, str(_own_pooling(source)), model.document_prefix, *traits)


if __name__ == "__main__":
    try:
        export(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except Exception as error:  # the parent shows it
        _say(FAILURE, f"{type(error).__name__}: {' '.join(str(error).split())[:400]}")
        sys.exit(1)
