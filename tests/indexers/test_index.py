import shutil
import sqlite3
from contextlib import closing, suppress
from itertools import pairwise

import numpy as np
import pytest
import tantivy
from hypothesis import given
from hypothesis import strategies as st

from helpers import HISTORY, files_holding, said, texts, write_lines
from tailrecall import Memory
from tailrecall_indexers.core import StoreError
from tailrecall_indexers.index import reindexing
from tailrecall_indexers.index.records import Lookup
from tailrecall_indexers.index.vectors import EXACT_ROWS, VectorIndex, packed
from tailrecall_indexers.ledger import Ledger
from tailrecall_indexers.models.runtime import normalised
from tailrecall_indexers.text.passages import cut
from tailrecall_indexers.text.spans import MAX_CHARS


@given(
    st.lists(
        st.sampled_from(["word ", "x" * 300, ". ", "\n", "句子。", "Let me look. "]), max_size=200
    ),
    st.sampled_from(["user", "assistant", "tool"]),
)
def test_passages_cover_the_text(pieces, role):
    text = "".join(pieces)
    spans = cut(said(text, role=role))
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(first[1] == second[0] for first, second in pairwise(spans))
    assert all(end - start <= MAX_CHARS for start, end in spans)


def test_compact_codes_find_what_an_exact_scan_finds(tmp_path):
    random, count = np.random.default_rng(0), EXACT_ROWS * 3
    topics = random.normal(size=(200, 384))
    vectors = normalised(topics[np.arange(count) % 200] + random.normal(size=(count, 384)))
    index = VectorIndex(tmp_path, "model", 384)
    for part in np.split(np.arange(count), [EXACT_ROWS + 77]):
        index.append(part, packed(vectors[part]))
        index.load(count)
        for query in vectors[part[-10:]].astype(np.float32):
            exact = np.argsort(-vectors[: len(index)] @ query)[:10]
            assert set(index.search(query, 30)[0][:10]) == set(exact)


@pytest.mark.parametrize("victim", ["events.bin", "passages.bin", "words/meta.json", "words", ""])
def test_a_damaged_or_missing_index_is_rebuilt(store, victim):
    with Memory.open(store, "shop") as memory:
        memory.ingest(HISTORY)
        before = memory.recall("staging port").text
    path = next(each for each in (store / "index").iterdir() if each.is_dir()) / victim
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.write_bytes(b"\1" * path.stat().st_size)
    with Memory.open(store, "shop") as memory:
        assert memory.recall("staging port").text == before != ""


def test_what_another_writer_adds_is_found_at_once(store, memory):
    assert memory.search("walrus") == []
    with Memory.open(store, "shop") as other:
        other.add([said("a walrus")])
        other.index()
        other.add([said("another walrus")])
    assert sorted(texts(memory.search("walrus"))) == ["a walrus", "another walrus"]


def test_a_lookup_finds_what_a_scan_finds_as_its_column_grows():
    column, lookup = np.random.default_rng(0).integers(-500, 500, 60_000), Lookup()
    for size in (0, 10, 30_000, 30_010, 60_000):
        wanted = np.array([3, -7, 3, 9999])
        expected = np.flatnonzero(np.isin(column[:size], wanted))
        assert lookup.rows(column[:size], wanted).tolist() == expected.tolist()


def test_a_long_ingest_that_indexes_as_it_goes_gives_the_same_packs(memory, tmp_path):
    for part in range(3):
        rows = [
            {"session": f"s{part}", "id": n, "role": "user", "text": f"Crate c{part}x{n} has come."}
            for n in range(1000)
        ]
        write_lines(tmp_path / f"logs/{part}.jsonl", (row | {"time": "2026-03-01"} for row in rows))
    other = memory.using("other")
    assert (
        memory.ingest(tmp_path / "logs", index=True).added == other.ingest(tmp_path / "logs").added
    )
    for query in ("c0x5", "c2x999 crate"):
        assert memory.recall(query).text == other.recall(query).text != ""


def test_a_long_text_is_stored_compressed_comes_back_whole_and_can_be_purged(memory, store):
    text = "The quokka 短尾袋鼠 got out again.\n" * 3000
    memory.add([said(text, "zoo", "tool")])
    with closing(sqlite3.connect(store / "ledger.db")) as ledger:
        assert ledger.execute("SELECT length(text) FROM events").fetchone()[0] < 1000
    assert (memory.search("quokka")[0].event.text, memory.verify()) == (text, [])
    assert files_holding(store, "got out again")
    memory.forget(session="zoo", apply=True, purge=True)
    assert files_holding(store, "quokka") == []


@pytest.mark.parametrize("purged", ["s0", "s2", "s4"])
def test_a_purge_leaves_the_indexes_that_a_rebuild_would_make(store, memory, monkeypatch, purged):
    def sessions_events(name, turn):
        report = f"The walrus of {name}x is fed at {turn}. " * 40
        return [said(f"Feed {name}x, turn {turn}.", name), said(report, name, role="assistant")]

    for turn in range(3):  # each commit makes a segment, and a session is in up to three of them
        memory.add(event for n in range(turn, turn + 3) for event in sessions_events(f"s{n}", turn))
        memory.index()

    def contents():
        arrays = {path.name: path.read_bytes() for path in store.glob("index/*/*.bin")}
        return arrays, [(hit.ref, hit.score) for hit in memory.search("walrus fed turn 1", 50)]

    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "follow", only_one_session(Ledger.follow))
        memory.forget(session=purged, apply=True, purge=True)
    assert files_holding(store, f"{purged}x") == indexed_terms(store, f"{purged}x") == []
    assert indexed_terms(store, "s1x")
    patched = contents()
    memory.index(rebuild=True)
    assert contents() == patched
    assert len(patched[0]) == 3
    assert len(patched[1]) >= 12


def indexed_terms(store, prefix):
    """tantivy compresses its terms, so a search of its files' bytes would miss them."""
    searchers = (tantivy.Index.open(str(path)).searcher() for path in store.glob("index/*/words"))
    return [term for found in searchers for term, _ in found.terms_with_prefix("terms", prefix)]


@pytest.mark.parametrize("fault", [KeyboardInterrupt, StoreError])
def test_a_fault_while_the_index_is_copied_leaves_no_secret_in_it(store, monkeypatch, fault):
    def failing(*arguments):
        raise fault

    with Memory.open(store, "shop") as memory:
        memory.add([said("The zqxjword opens it."), said("A walrus.")])
        memory.index()
    assert indexed_terms(store, "zqxj")
    with Memory.open(store, "shop", settings={"redaction": {"patterns": ["zqxjword"]}}) as memory:
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(reindexing, "_merge_rows", failing)
            patch.setattr(reindexing, "_drop_words", lambda *arguments: None)
            memory.redact(apply=True)
        if fault is KeyboardInterrupt:
            memory.redact(apply=True)
        assert indexed_terms(store, "zqxj") == []
        assert texts(memory.search("walrus")) == ["A walrus."]


def only_one_session(follow):
    """A rebuild reads the whole ledger."""

    def guarded(ledger, start=0, session=None):
        assert session or ledger.workspace != "shop"
        return follow(ledger, start, session)

    return guarded
