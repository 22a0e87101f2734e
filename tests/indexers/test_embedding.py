import os
import subprocess
import sys

import numpy as np
import pytest

from helpers import HISTORY, said
from tailrecall import Memory, TailrecallError
from tailrecall.base.settings import Settings
from tailrecall_indexers.models import onnx_models, prepared
from tailrecall_indexers.models.interface import load_embedder

WITH_OWN_ONNX = "Xenova/all-MiniLM-L6-v2"
TEXTS = ["Where do we deploy?", "退款由财务审批。", "for item in cart: total += item.price\n" * 9]


@pytest.fixture
def embedded(monkeypatch):
    """Every text that reaches the model."""
    seen, documents = [], onnx_models.OnnxEmbedder.documents

    def spy(self, texts, **options):
        seen.extend(texts)
        return documents(self, texts, **options)

    monkeypatch.setattr(onnx_models.OnnxEmbedder, "documents", spy)
    return seen


@pytest.mark.parametrize(
    ("served", "original"),
    [(Settings().model,) * 2, (WITH_OWN_ONNX, "sentence-transformers/all-MiniLM-L6-v2")],
)
def test_the_served_model_agrees_with_the_original(tmp_path, served, original):
    script = (
        "import sys, numpy; from sentence_transformers import SentenceTransformer as S;"
        "vectors = S(sys.argv[1]).float().encode(sys.argv[3:], normalize_embeddings=True);"
        "numpy.save(sys.argv[2], vectors)"
    )
    subprocess.run([sys.executable, "-c", script, original, tmp_path / "v.npy", *TEXTS], check=True)
    found = load_embedder(prepared.prepare(served, "embedding")).documents(TEXTS)
    assert (found * np.load(tmp_path / "v.npy")).sum(axis=1).min() > 0.995


def test_meaning_is_found_across_languages_without_torch(full_memory, tmp_path):
    full_memory.ingest(HISTORY)
    assert full_memory.search("顾客为何被重复扣款") == []
    assert "no vectors yet" in full_memory.notice()
    full_memory.embed()
    assert full_memory.notice() is None
    script = (
        "import sys; from tailrecall import Memory;"
        "hit = Memory.open(sys.argv[1], 'shop').search('顾客为何被重复扣款')[0];"
        "print(hit.event.session, 'torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "full"], text=True)
    assert output.split() == ["checkout", "False"]


def test_embedding_resumes_and_never_repeats_a_text(full_memory, embedded):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    full_memory.add([said(f"item {n % 150}") for n in range(200)])
    with pytest.raises(KeyboardInterrupt):
        full_memory.embed(interrupt)
    assert 0 < full_memory.status().vectors < 200
    full_memory.embed()
    full_memory.index(rebuild=True)
    assert full_memory.status().vectors == 200
    other = full_memory.using("other")
    other.add([said("item 7")])
    assert other.embed() == 1
    assert sorted(embedded) == sorted(f"item {n}" for n in range(150))


def test_two_models_vectors_are_never_mixed(full_memory, tmp_path, embedded):
    full_memory.add([said("Refunds need approval."), said("The cat is asleep.")])
    full_memory.embed()
    with Memory.open(tmp_path / "full", "shop", settings={"model": WITH_OWN_ONNX}) as other:
        assert other.status().vectors == 0
        other.embed()
        assert other.search("sleepy kitten")[0].text == "The cat is asleep."
    assert len(embedded) == 4


def test_with_no_model_to_be_had_recall_works_on_words_and_says_so(tmp_path):
    (tmp_path / "no-model").mkdir()
    with Memory.open(tmp_path / "s", "w", settings={"model": str(tmp_path / "no-model")}) as memory:
        memory.add([said("Staging listens on 8417.")])
        with pytest.raises(TailrecallError, match="could not be prepared"):
            memory.embed()
        assert "8417" in memory.recall("staging").text
        assert memory.notice().startswith("words only")


def test_the_runtime_keeps_no_record_for_its_maker(tmp_path, scratch_home, model):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    command = [sys.executable, "-m", "tailrecall", "ingest", HISTORY, "--store", tmp_path / "s"]
    subprocess.run(command, env=environment, check=True)
    assert list(scratch_home.rglob("*onnxruntime*")) == []
