import math

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailrecall import Event, Hit, Pack
from tailrecall_eval import metrics
from tailrecall_eval.statistics import estimate, paired_p

IDS = st.integers(0, 25).map(str)


def test_ranking_scores_match_a_hand_worked_case():
    scores = metrics.ranking_scores({"a": 1, "z": 1}, ["x", "a", "y"])
    assert (scores["R@1"], scores["R@5"], scores["MRR"]) == (0, 0.5, 0.5)
    assert scores["nDCG@10"] == pytest.approx((1 / math.log2(3)) / (1 + 1 / math.log2(3)))
    assert set(metrics.ranking_scores({"a": 1}, []).values()) == {0}


@pytest.mark.parametrize(
    ("size", "shown", "counts"),
    [(100, 85, True), (100, 70, False), (5000, 410, True), (5000, 380, False), (100, 0, False)],
)
def test_only_a_real_quotation_is_in_the_pack(size, shown, counts):
    event = Event("s", "1", "user", " ".join(map(str, range(2000)))[:size])
    excerpt = event.text[:shown]
    pack = Pack(f"[label ref]\n> {excerpt}", 1, [Hit(event, excerpt, 1.0, "ref")])
    assert metrics.quotes(pack, event) is counts
    assert not metrics.quotes(Pack("[label ref]", 1, pack.items), event)


def test_the_interval_and_the_paired_test_match_hand_worked_values():
    assert estimate([0, 1] * 50) == {"mean": 0.5, "low": 0.4038, "high": 0.5962, "n": 100}
    assert estimate([0] * 20) == {"mean": 0, "low": 0, "high": 0.1611, "n": 20}  # Wilson's
    assert paired_p([1, 1, 1, 0], [0, 0, 0, 0]) == pytest.approx(2 / 2**3)  # all three signs agree
    assert paired_p([1, 1, 1, 0], [0, 0, 0, 0], ["a", "a", "b", "b"]) == pytest.approx(2 / 2**2)
    assert paired_p([True, False], [True, False]) == 1


@given(st.dictionaries(IDS, st.integers(0, 3), min_size=1), st.lists(IDS, min_size=1, unique=True))
def test_ranking_scores_match_trec_eval(grades, ranked):
    ours = metrics.ranking_scores(grades, ranked)
    run = {"q": {id: float(-rank) for rank, id in enumerate(ranked)}}
    for name, value in ours.items():
        measure = ir_measures.parse_measure(name)
        theirs = ir_measures.calc_aggregate([measure], {"q": grades}, run)[measure]
        assert value == pytest.approx(theirs)
