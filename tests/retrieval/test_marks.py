"""What a session was given and where, a person's marks on it, and what `tune` makes of those."""

import json

import pytest

from helpers import HISTORY, said
from sittings import Session, ref_of
from tailrecall import InputError, NotFoundError
from tailrecall_eval.marks import Marks
from tailrecall_eval.tuning import THRESHOLDS

ASK = "Which port does the staging server listen on?"


def test_each_silence_has_its_reason(memory):
    memory.ingest(HISTORY)
    memory.step("s", [], "ok")
    memory.step("s", [], "zeppelins")
    memory.using(threshold=0.999).step("s", [], ASK)
    memory.using(session_budget=0).step("s", [], ASK + "?")
    reasons = ["routine", "nothing matched", "below the threshold, 0.999", "budget is spent"]
    for given, reason in zip(memory.packs.of("s"), reasons, strict=True):
        assert (given.tokens, reason in given.silence) == (0, True)


def test_a_hooks_pack_follows_its_prompt_and_outlasts_what_came_before(memory):
    memory.ingest(HISTORY)
    memory.add([said("Hello there.", "s"), said("Good morning.", "s", "assistant")])
    pack = memory.step("s", [], ASK)
    assert [each.occasion for each in memory.packs.of("s")] == ["coming prompt"]
    memory.add([said(ASK, "s"), said("The usual one.", "s", "assistant")])
    (given,) = memory.packs.of("s")
    assert (given.occasion, given.after, given.pack.text) == (
        "prompt",
        ref_of(memory, ASK),
        pack.text,
    )
    for ref in (given.after, ref_of(memory, "Good morning."), pack.items[0].ref):
        memory.forget(ref, apply=True)
    (given,) = memory.packs.of("s")
    assert (given.occasion, given.after) == ("forgotten prompt", ref_of(memory, "Hello there."))
    assert (given.tokens, pack.items[0].ref in given.pack.text) == (pack.tokens, False)


def test_a_fix_can_be_marked_and_says_nothing_of_the_threshold(memory):
    Session(memory, "a").mend()
    Session(memory, "b", 2).meet()
    (given,) = memory.packs.of("b")
    for mark in ("noise", "useful", "useful"):
        memory.packs.mark(given.key, mark)
    assert [(each.mark, each.relevance) for each in memory.packs.marked()] == [("useful", None)]
    assert [each.kind for each in memory.audit()].count("mark") == 2
    memory.packs.mark(given.key, None)
    assert memory.packs.marked() == []
    with pytest.raises(InputError, match="useful or noise"):
        memory.packs.mark(given.key, "good")
    with pytest.raises(NotFoundError):
        memory.packs.mark("step none", "noise")


@pytest.mark.parametrize(
    ("useful", "noise", "swept", "expected"),
    [
        ([0.9] * 3, [0.55] * 5, 0.5, 0.6),
        ([0.9] * 3, [0.55] * 4, 0.5, 0.5),  # four of four can be luck
        ([0.55] * 5, [0.55] * 6, 0.5, 0.5),
        ([0.65] * 6, [], 0.8, 0.6),  # the sweep would silence what was found useful
    ],
)
def test_marks_move_the_threshold_only_when_they_are_clear(useful, noise, swept, expected):
    assert Marks(useful, noise).threshold(THRESHOLDS, swept) == expected


def test_tune_raises_the_threshold_above_what_was_marked_as_noise(memory, cli, store):
    memory.ingest(HISTORY)
    assert "no pack of excerpts is marked" in cli("tune", "--marks")[2]
    vague = "staging zeppelin"
    for session in "abcde":
        assert memory.using(threshold=0.01).step(session, [], vague).text
        memory.packs.mark(memory.packs.of(session)[0].key, "noise")
    (store / "settings.toml").write_text('model = ""\nthreshold = 0.01\n')
    assert json.loads(cli("tune", HISTORY, "--json")[1])["marks"]["noise"] == 5
    assert "Kept of 5 noisy" in cli("tune", "--marks", "--apply")[1]
    with type(memory).open(store, "shop") as tuned:
        assert (tuned.step("f", [], vague).text, bool(tuned.step("g", [], ASK).text)) == ("", True)
