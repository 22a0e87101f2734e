import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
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
from tailrecall_indexers.core import cache_folder, short_id
from tailrecall_indexers.index.embedding import pending
from tailrecall_indexers.models import export, onnx_models, prepared
from tailrecall_indexers.models.interface import load_embedder
from tailrecall_indexers.models.merges import pruned
from tailrecall_indexers.models.pins import PINS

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


def by_the_original(name, texts):
    """sentence-transformers takes long to load, so what each version of it gave is kept."""
    key = short_id(str(name), version("sentence-transformers"), *texts)
    if not (path := cache_folder() / "tests" / f"{key}.npy").exists():
        script = (
            "import sys, numpy; from sentence_transformers import SentenceTransformer as S;"
            "model = S(sys.argv[1]).float();"
            "vectors = model.encode_document(sys.argv[3:], normalize_embeddings=True);"
            "numpy.save(sys.argv[2], vectors)"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, "-c", script, name, path, *texts], check=True)
    return np.load(path)


def test_the_served_model_agrees_with_the_original():
    found = load_embedder(prepared.prepare(name := Settings().model, "embedding")).documents(TEXTS)
    assert (found * by_the_original(name, TEXTS)).sum(axis=1).min() > 0.995


def unusual_model(tmp_path):
    """It stays in the cache, where it is the same model at the next run and needs no new export."""
    if (kept := cache_folder() / "tests" / "unusual-model").exists():
        return kept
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
    kept.parent.mkdir(parents=True, exist_ok=True)
    return shutil.move(folder, kept)


def test_a_model_may_lower_the_case_itself_and_leave_its_prompt_out_of_the_mean(tmp_path):
    folder = unusual_model(tmp_path)
    texts = ["Refunds Need APPROVAL.", "ok"]
    found = load_embedder(prepared.prepare(str(folder), "embedding")).documents(texts)
    assert (found * by_the_original(folder, texts)).sum(axis=1).min() > 0.995


def test_prefixes_can_be_set_and_only_a_passages_calls_for_new_vectors(tmp_path):
    def score(**prefixes):
        with Memory.open(tmp_path / "s", "w", settings={"model": ORIGINAL, **prefixes}) as m:
            m.add([Event("s", "1", "user", "The cat is asleep."), Event("t", "1", "user", "Tax.")])
            return m.embed(), m.using(ranker="vectors").search("xyzzy")[0].text

    assert score(query_prefix="a sleepy kitten ") == (2, "The cat is asleep.")
    assert score(query_prefix="income duties ") == (0, "Tax.")
    assert score(query_prefix="income duties ", passage_prefix="passage: ")[0] == 2


def test_a_revision_that_does_not_exist_is_not_replaced_by_another():
    with pytest.raises(TailrecallError, match="could not be prepared"):
        prepared.prepare(f"{ORIGINAL}@{'0' * 40}", "embedding")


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
    with Memory.open(tmp_path / "full", "shop", settings={"model": ORIGINAL}) as other:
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


@pytest.mark.parametrize("module", ["onnxruntime", onnx_models.__name__])
def test_the_runtime_keeps_a_record_for_its_maker_unless_tailrecall_loads_it(
    scratch_home, model, module
):
    # The runtime also keeps no record where a variable such as CI says that a machine runs it.
    environment = {name: os.environ[name] for name in ("PATH", "HOME")}
    script = f"import sys, {module}, onnxruntime; onnxruntime.InferenceSession(sys.argv[1])"
    command = [sys.executable, "-c", script, model.folder / "int8.onnx"]
    subprocess.run(command, env=environment, check=True)
    assert any(scratch_home.rglob("*onnxruntime*")) == (module == "onnxruntime")


def test_a_cached_graph_that_does_not_pool_is_not_served(tmp_path, monkeypatch, model):
    monkeypatch.setenv("TAILRECALL_CACHE", str(tmp_path))
    (folder := tmp_path / "models" / model.folder.name).mkdir(parents=True)
    described = json.loads((model.folder / "model.json").read_bytes())
    for pooling, is_served in (("none", True), ("mean", False)):
        (folder / "model.json").write_text(json.dumps(described | {"pooling": pooling}))
        assert bool(prepared.find_model(Settings().model)) == is_served


def test_a_model_that_an_earlier_version_prepared_is_prepared_again(tmp_path, monkeypatch):
    current = prepared.prepare(Settings().model, "embedding")
    monkeypatch.setenv("TAILRECALL_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(current.folder, tmp_path / "cache/models" / current.folder.name)
    described = json.loads((folder / "model.json").read_bytes()) | {"key": "earlier"}
    del described["recipe"]
    (folder / "model.json").write_text(json.dumps(described))
    with Memory.open(tmp_path / "s", "w") as memory:
        memory.add([said("The cat is asleep."), said("Refunds need approval.")])
        memory.warm()
        assert memory.embed() == 2
        assert memory.search("sleepy kitten")[0].text == "The cat is asleep."
    assert prepared.find_model(Settings().model).key == current.key


def test_a_default_model_is_known_by_its_files_under_any_revision(tmp_path, monkeypatch, model):
    name, asked = Settings().model, []
    real = snapshot_download(name, allow_patterns=list(PINS[name].files))
    altered = shutil.copytree(real, tmp_path / "altered", copy_function=os.symlink)
    (altered / "config.json").unlink()
    (altered / "config.json").write_text("{}")

    def hub(name, revision, allow_patterns):
        asked.append(revision)
        return served[revision]

    monkeypatch.setattr(export, "snapshot_download", hub)
    for main, other, wanted in [(real, altered, 1), (altered, real, 2)]:
        served, asked[:] = {"main": main, PINS[name].revision: other}, []
        assert (str(export._fetch(name)), len(asked)) == (real, wanted)
    served = dict.fromkeys(served, altered)
    with pytest.raises(TailrecallError, match="not those"):
        export._fetch(name)


@pytest.mark.parametrize(
    "paste", ["GET /cart 200 in 14 ms\n" * 90, "请求成功，用时十四毫秒。" * 300]
)
@pytest.mark.parametrize("form", ["{paste}\n{question}", "{question}\n{paste}"])
def test_a_question_counts_on_either_side_of_a_long_paste(model, paste, form):
    embedder = load_embedder(model)
    questions = ["Who approves refunds to customers?", "How hot does the pottery kiln get?"]
    asked = [embedder.query(form.format(paste=paste, question=each), 192) for each in questions]
    cosines = np.array(asked) @ embedder.documents(questions).T
    assert cosines.argmax(axis=0).tolist() == [0, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_models_threads_keep_to_the_processs_cores_and_priority(model):
    script = """
import os, sys, threading
os.sched_setaffinity(0, eval(sys.argv[1]))
from tailrecall import Settings
from tailrecall_indexers.models import find_model
from tailrecall_indexers.models.interface import load_embedder
model = find_model(Settings().model)
def background():
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)
    load_embedder(model).documents(["Hello."], background=True)
    done.set(), threading.Event().wait()
import tailrecall_indexers.models.onnx_models
done = threading.Event()
(worker := threading.Thread(target=background, daemon=True)).start(), done.wait()
load_embedder(model).query("Hello. " * 100, 192)
others = {int(each) for each in os.listdir("/proc/self/task")} - {worker.native_id}
print({tuple(os.sched_getaffinity(each)) for each in others})
print(max(os.getpriority(os.PRIO_PROCESS, each) for each in others), flush=True)
os._exit(0)
"""
    cores = sorted(os.sched_getaffinity(0))
    for allowed in (cores[:1], cores[:2]):
        output = subprocess.check_output([sys.executable, "-c", script, str(allowed)], text=True)
        assert output.split("\n")[:2] == [str({tuple(allowed)}), str(os.nice(0))]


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
    indexes = full_memory._parts.index.current()
    order = [events[n] for n in indexes.catalog.passages["event"][pending(indexes)]]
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


def test_a_purge_leaves_every_other_passage_its_own_vector(full_memory, embedded):
    long = said("The invoice is late again. " * 40, "gone", role="assistant")
    full_memory.add([said("Refunds need approval."), long, said("The cat is asleep.")])
    full_memory.embed()
    embedded.clear()
    full_memory.forget(session="gone", apply=True, purge=True)
    by_meaning = full_memory.using(ranker="vectors")
    assert by_meaning.search("sleepy kitten")[0].text == "The cat is asleep."
    assert by_meaning.search("money back")[0].text == "Refunds need approval."
    assert (full_memory.status().vectors, embedded) == (2, [])


def test_a_thread_can_search_after_the_main_one_has_returned(full_memory, tmp_path):
    full_memory.add([said("The cat is asleep.")])
    full_memory.embed()
    script = (
        "import sys, threading; from tailrecall import Memory\n"
        "memory = Memory.open(sys.argv[1], 'shop'); memory.search('dog')\n"
        "def late(): threading.main_thread().join(); print(memory.search('kitten')[0].text)\n"
        "threading.Thread(target=late).start()"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "full"], text=True)
    assert output == "The cat is asleep.\n"
