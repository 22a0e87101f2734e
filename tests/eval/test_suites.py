import json
import lzma

import pytest

from helpers import write_lines
from tailrecall_eval import suites
from tailrecall_indexers.core.errors import InputError

LOCOMO = {
    "sample_id": "c1",
    "conversation": {
        "speaker_a": "A",
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [
            {"speaker": "A", "dia_id": "D1:1", "text": "Look.", "blip_caption": "a kite"},
            {"speaker": "B", "dia_id": "D1:2", "text": "It is red."},
        ],
    },
    "observation": {"session_1": "the answer"},
    "qa": [
        {"question": "Colour?", "category": 4, "evidence": ["D1:01; D:1:2", "D"]},
        {"question": "Trick?", "category": 5, "evidence": ["D1:1"]},
    ],
}
LONGMEMEVAL = {
    "question_id": 7,
    "question_type": "single",
    "question": "Colour?",
    "question_date": "2023/05/30 (Tue) 18:40",
    "haystack_dates": ["2023/05/20 (Sat) 02:02", "2023/05/19 (Fri) 04:37"],
    "haystack_session_ids": ["answer_1", "answer_1"],
    "haystack_sessions": [
        [{"role": "user", "content": ""}],
        [{"role": "user", "content": "It is red.", "has_answer": True}],
    ],
}


def saved(tmp_path, entries):
    (tmp_path / "set.json").write_text(json.dumps(entries))
    return tmp_path / "set.json"


def test_locomo_is_read_with_captions_and_mended_labels(tmp_path):
    suite = suites.load(saved(tmp_path, [LOCOMO]))
    events = suite.haystacks[0].events
    assert [event.text for event in events] == ["Look. [image: a kite]", "It is red."]
    assert events[0].time.isoformat() == "2023-05-08T13:56:00+00:00"
    assert [list(each.evidence) for each in suite.questions] == [["D1:1", "D1:2", "D"]]
    assert suite.unanswerable == 1


def test_longmemeval_ids_that_give_the_answer_away_are_not_kept(tmp_path):
    path = tmp_path / "set.json.xz"
    path.write_bytes(lzma.compress(json.dumps([LONGMEMEVAL]).encode()))
    suite = suites.load(path)
    assert [event.session for event in suite.haystacks[0].events] == ["s0", "s1"]
    assert suite.questions[0].evidence == {"s1/0": 1}
    assert suites.is_suite(path)


@pytest.mark.parametrize("header", ["query-id\tcorpus-id\tscore\r\n", ""])
def test_beir_keeps_grades_and_only_judged_queries(tmp_path, header):
    write_lines(tmp_path / "corpus.jsonl", [{"_id": 1, "title": "Kites", "text": "They fly."}])
    write_lines(tmp_path / "queries.jsonl", [{"_id": n, "text": "kite"} for n in "ab"])
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text(f"\ufeff{header}a\t1\t2\r\na\t9\t0\r\n\r\n")
    suite = suites.load(tmp_path)
    assert suite.haystacks[0].events[0].text == "Kites\nThey fly."
    assert [(each.id, each.evidence) for each in suite.questions] == [("a", {"1": 2})]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([LOCOMO, LOCOMO | {"qa": [{"category": 1}]}], r"set.json, entry 2: qa.0.question"),
        ([LONGMEMEVAL | {"haystack_dates": []}], r"set.json, entry 1: .* differ in length"),
        ([LONGMEMEVAL | {"question_date": "?"}], r"set.json, entry 1: .*date"),
        ({"a": 1}, "neither a LoCoMo nor"),
    ],
)
def test_a_malformed_set_names_the_file_and_the_entry(tmp_path, entries, message):
    with pytest.raises(InputError, match=message):
        suites.load(saved(tmp_path, entries))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": 2, "query": "q"}', "neither evidence nor sessions"),
        ('{"id": 1, "query": "q", "sessions": ["s"]}', "used twice"),
        ('{"id": 2, "evidence": []}', "query: Field required"),
        ('{"id": 2, ', "malformed JSON"),
    ],
)
def test_a_malformed_question_names_its_line(tmp_path, line, message):
    (tmp_path / "questions.jsonl").write_text('{"id": 1, "query": "q", "evidence": [1]}\n\n' + line)
    with pytest.raises(InputError, match=f"questions.jsonl, line 3: .*{message}"):
        suites.load(tmp_path)


def test_the_halves_share_no_question_and_lose_none(tmp_path):
    write_lines(tmp_path / "log.jsonl", [{"session": "s", "id": 1, "role": "user", "text": "a"}])
    lines = [{"id": n, "query": "q", "evidence": [1]} for n in range(9)]
    suite = suites.load(write_lines(tmp_path / "questions.jsonl", lines))
    ids = [each.id for part in ("first", "second") for each in suite.part(part).questions]
    assert sorted(ids) == list("012345678")
