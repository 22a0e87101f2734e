import pytest

from helpers import HISTORY, archived, said, texts
from tailrecall import Event, Memory, TailrecallError

FACT = "The billing gateway listens on port 8417 behind haproxy."
ASK = "Which port does the billing gateway listen on?"


@pytest.fixture
def memory(memory):
    memory.add([said(FACT), *(said(f"Filler about topic{n} and nothing else.") for n in range(30))])
    return memory


def prompt(session, id, text=ASK):
    return [Event(session, str(id), "user", text)]


def test_a_step_records_its_batch_and_never_returns_the_prompt(memory):
    pack = memory.step("now", prompt("now", 1))
    assert texts(pack.items) == [FACT]
    assert archived(memory)[-1].text == ASK
    assert ASK not in memory.step("other", prompt("other", 1), prompt=ASK).text


@pytest.mark.parametrize("text", ["", "ok", "continue", "继续", "How do lichens reproduce?"])
def test_nothing_is_volunteered_for_an_empty_or_unrelated_prompt(memory, text):
    memory.add([said("ok"), said("continue"), said("继续")])
    assert memory.step("now", [], text).text == ""


def test_an_injection_is_not_repeated_even_after_a_restart(memory, store):
    assert FACT in memory.step("now", prompt("now", 1)).text
    with Memory.open(store, "shop") as restarted:
        assert FACT not in restarted.step("now", prompt("now", 2)).text
        assert FACT in restarted.step("fresh", prompt("fresh", 1)).text


def test_a_retry_gets_the_same_pack(memory, store):
    first = memory.step("now", prompt("now", 1))
    memory.add([said("The billing gateway port moved to 9000.")])
    with Memory.open(store, "shop") as restarted:
        assert restarted.step("now", prompt("now", 1)).text == first.text != ""
    named = memory.step("named", [], ASK, batch="b1")
    assert memory.step("named", [], ASK, batch="b1").text == named.text != ""
    assert memory.step("named", [], ASK, batch="b2").text == ""


def test_a_fork_sees_what_its_parent_saw(memory):
    memory.step("parent", prompt("parent", 1))
    memory.forked("child", "parent")
    assert memory.step("child", prompt("child", 1, ASK + " Remind me.")).text == ""


def test_compaction_makes_the_sessions_own_past_recallable(memory):
    secret = Event("now", "1", "tool", "warehouse shard count is 48", tool="Bash")
    memory.step("now", [secret, *prompt("now", 2)])
    assert memory.step("now", prompt("now", 3, "What is the warehouse shard count?")).text == ""
    memory.compacted("now")
    first = memory.step("now", prompt("now", 4, "warehouse shard count?")).text
    assert "count is 48" in first
    assert (first + memory.step("now", prompt("now", 5)).text).count(FACT) == 1


def test_a_partial_compaction_keeps_the_rest_in_view(memory):
    old = Event("now", "1", "tool", "warehouse shard count is 48")
    new = Event("now", "2", "tool", "warehouse shard count will be 96")
    memory.add([old, new])
    memory.compacted("now", keep_from="2")
    assert texts(memory.step("now", [], "warehouse shard count").items) == [old.text]
    with pytest.raises(TailrecallError, match="no event"):
        memory.compacted("now", keep_from="missing")


def test_a_session_has_a_budget_of_its_own(memory):
    memory.add([said(f"Locker{n} opens with the word swordfish{n}.") for n in range(20)])
    limited = memory.using(session_budget=200)
    spent = [limited.step("now", prompt("now", n, f"locker{n}")).tokens for n in range(20)]
    assert 100 < sum(spent) <= 200
    assert spent[-1] == 0


def test_a_pack_that_comes_back_is_not_archived(memory):
    pack = memory.step("now", prompt("now", 1))
    memory.step("now", [Event("now", "2", "user", pack.text), *prompt("now", 3, pack.text + "hi")])
    assert [event.text for event in archived(memory)[-2:]] == [ASK, "hi"]


def test_mid_task_the_sessions_own_file_beats_another_sessions_talk(memory):
    body = "def charge_card(order):\n" + "".join(f"    step_{n}(order)\n" for n in range(12))
    memory.add([said("We should fix charge_card some day.")])
    memory.add([Event("now", "1", "tool", body, tool="Read", target="shop/pay.py")])
    memory.compacted("now")
    pack = memory.step("now", [Event("now", "2", "assistant", "Now I will fix charge_card.")])
    assert pack.items[0].event.text == body


def test_with_vectors_a_paraphrase_is_answered_and_another_domain_is_not(full_memory):
    full_memory.ingest(HISTORY)
    full_memory.embed()
    assert "idempotency" in full_memory.step("a", [], "Why were customers billed twice?").text
    assert full_memory.step("b", [], "Who signed the Treaty of Utrecht?").text == ""


def test_a_correction_reaches_a_session_whose_budget_is_spent(memory):
    note = memory.remember("Deploy to Frankfurt.", kind="preference")
    limited = memory.using(session_budget=(given := memory.step("now")).tokens)
    assert "Frankfurt" in given.text and limited.step("now", [], ASK).text == ""
    memory.remember("Deploy to Dublin.", supersedes=note.ref)
    text = limited.step("now", [], ASK + " Well?").text
    assert (f"No longer in force:\n{note.ref}" in text, "Dublin" in text, FACT in text) == (
        True,
        True,
        False,
    )
