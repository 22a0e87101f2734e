import json
import os
import shutil
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer
from tokenizers.models import BPE

from helpers import HISTORY, said
from sittings import Session
from tailrecall import Event, Memory, TailrecallError
from tailrecall.base.settings import Settings
from tailrecall_indexers.index.embedding import pending
from tailrecall_indexers.models import onnx_models, prepared
from tailrecall_indexers.models.interface import load_embedder
from tailrecall_indexers.models.merges import pruned

WITH_OWN_ONNX = "Xenova/all-MiniLM-L6-v2"
ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["Where do we deploy?", "退款由财务审批。", "for item in cart: total += item.price\n" * 9]
WORDS = ["".join(each) for size in (2, 3, 4) for each in product("abc", repeat=size)]
MERGES = [(word[:at], word[at:]) for word in WORDS for at in range(1, len(word))]


@pytest.fixture
def embedded(monkeypatch):
    """Every text that reaches the model."""
    seen, documents = [], onnx_models.OnnxEmbedder.documents

    def spy(self, texts, **options):
        seen.extend(texts)
        return documents(self, texts, **options)

    monkeypatch.setattr(onnx_models.OnnxEmbedder, "documents", spy)
    return seen


def by_the_original(name, texts, folder):
    script = (
        "import sys, numpy; from sentence_transformers import SentenceTransformer as S;"
        "model = S(sys.argv[1]).float();"
        "vectors = model.encode_document(sys.argv[3:], normalize_embeddings=True);"
        "numpy.save(sys.argv[2], vectors)"
    )
    subprocess.run([sys.executable, "-c", script, name, folder / "v.npy", *texts], check=True)
    return np.load(folder / "v.npy")


@pytest.mark.parametrize(
    ("served", "original"), [(Settings().model,) * 2, (WITH_OWN_ONNX, ORIGINAL)]
)
def test_the_served_model_agrees_with_the_original(tmp_path, served, original):
    found = load_embedder(prepared.prepare(served, "embedding")).documents(TEXTS)
    assert (found * by_the_original(original, TEXTS, tmp_path)).sum(axis=1).min() > 0.995


def test_a_model_may_lower_the_case_itself_and_leave_its_prompt_out_of_the_mean(tmp_path):
    files = ["*.json", "*.txt", "*.safetensors"]
    folder = shutil.copytree(snapshot_download(ORIGINAL, allow_patterns=files), tmp_path / "model")
    prompts = {"query": "find: ", "document": "this is a passage of an archive: "}
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    for name, change in {
        "sentence_bert_config.json": {"do_lower_case": True},
        "tokenizer_config.json": {"do_lower_case": False},
        "tokenizer.json": {"normalizer": tokenizer["normalizer"] | {"lowercase": False}},
        "1_Pooling/config.json": {"include_prompt": False},
        "config_sentence_transformers.json": {"prompts": prompts},
    }.items():
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_bytes()) | change))
    texts = ["Refunds Need APPROVAL.", "ok"]
    found = load_embedder(prepared.prepare(str(folder), "embedding")).documents(texts)
    assert (found * by_the_original(folder, texts, tmp_path)).sum(axis=1).min() > 0.995


def test_prefixes_can_be_set_and_only_a_passages_calls_for_new_vectors(tmp_path):
    def score(**prefixes):
        with Memory.open(tmp_path / "s", "w", settings={"model": WITH_OWN_ONNX, **prefixes}) as m:
            m.add([Event("s", "1", "user", "The cat is asleep."), Event("t", "1", "user", "Tax.")])
            return m.embed(), m.using(ranker="vectors").search("xyzzy")[0].text

    assert score(query_prefix="a sleepy kitten ") == (2, "The cat is asleep.")
    assert score(query_prefix="income duties ") == (0, "Tax.")
    assert score(query_prefix="income duties ", passage_prefix="passage: ")[0] == 2


def test_a_revision_that_does_not_exist_is_not_replaced_by_another():
    with pytest.raises(TailrecallError, match="could not be prepared"):
        prepared.prepare(f"{WITH_OWN_ONNX}@{'0' * 40}", "embedding")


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


def test_the_default_model_keeps_its_key_so_that_stored_vectors_stay_in_use(model):
    assert model.key == "mht4p3aq42v7lph3"


def test_a_vector_does_not_depend_on_its_batch(model):
    embedder = load_embedder(model)
    alone = np.concatenate([embedder.documents([text]) for text in TEXTS])
    assert (alone * embedder.documents(TEXTS)).sum(axis=1).min() > 0.9995


def test_a_turns_prompt_and_conclusion_are_embedded_before_the_rest(full_memory):
    turn = Session(full_memory, "s").ask("Fire the kiln.").say("The shelves need a look first.")
    turn.run("ls shelves", "Three shelves are cracked.").say("The kiln is at 900 degrees.")
    events = [event.text for _, event in full_memory.events()]
    view = full_memory._parts.index.current()
    order = [events[n] for n in view.catalog.passages["event"][pending(view)]]
    assert order[:3] == [events[-1], events[0], events[1]]


def test_nobody_is_told_to_embed_while_that_is_under_way(full_memory, tmp_path):
    full_memory.add([said("Refunds need approval.")])
    notices = []
    with Memory.open(tmp_path / "full", "shop") as other:
        full_memory.embed(lambda done, total: notices.append(other.notice()))
    assert notices == ["words only for the moment: embedding is under way", None]


@given(st.text("abc", max_size=30), st.permutations(range(len(MERGES))))
def test_pruning_a_tokenizers_merges_changes_no_encoding(text, order):
    merges = [MERGES[n] for n in order]
    vocabulary = {token: n for n, token in enumerate(sorted({*"abc", *map("".join, merges)}))}
    whole = Tokenizer(BPE(vocabulary, merges))
    fewer = pruned(json.loads(whole.to_str()))
    assert len(fewer["model"]["merges"]) < len(merges)
    assert Tokenizer.from_str(json.dumps(fewer)).encode(text).ids == whole.encode(text).ids
