import sqlite3
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from helpers import operations, said
from tailrecall import Event, Memory, TailrecallError
from tailrecall.cooling import planning


def ids(receipts):
    return [each.event_id for each in receipts]


def results(*numbers):
    return [f"result{n}" for n in numbers]


def test_it_keeps_five_and_waits_for_ten(memory):
    memory.add(operations("s", 14))
    assert (waiting := memory.cool("s")) == []
    assert waiting.waiting == "9 of 10 operations are eligible"
    memory.add(operations("s", 1, start=14))
    planned = memory.cool("s", dry_run=True)
    assert memory.audit() == []
    assert memory.cool("s") == planned
    assert ids(planned) == results(*range(10))
    assert memory.cool("s") == []


def test_a_receipt_is_stable_and_holds_facts_but_no_body(memory, store):
    memory.add(operations("s", 15))
    receipt = memory.cool("s")[0]
    assert receipt.text == (
        f"[tailrecall receipt {receipt.ref}] bash inspect crate0: ok; exit code 0; 3 passed; "
        f'83 lines, 2605 characters\nOriginal: tailrecall_read({{"ref": "{receipt.ref}"}})'
    )
    with Memory.open(store, "shop") as restarted:
        assert restarted.cooling("s").receipts[0] == receipt
    memory.add(operations("t", 15))
    assert "> row 0 of" in memory.using(cooling={"quote_chars": 20}).cool("t")[0].text


def test_people_plans_small_results_and_read_backs_stay(memory):
    long = "a line of some length\n" * 200
    memory.add([said(long, "s"), said("small", "s", "tool"), said(long, "s", "assistant")])
    for tool in ("TodoWrite", "update_plan", "exit_plan_mode", "mcp__tailrecall__read"):
        memory.add([said(long, "s", "tool", tool=tool)])
    memory.add(operations("s", 8))
    assert ids(memory.cool("s", now=True, keep=["result1"])) == results(0, 2)


def test_an_original_that_could_not_come_back_exactly_stays(memory, store):
    events = list(operations("s", 9))
    events[1] = replace(events[1], text=events[1].text + "\nDB_PASSWORD=hunter2hunter2")
    events[3] = replace(events[3], text=events[3].text + "\0")
    memory.add(events)
    with sqlite3.connect(store / "ledger.db") as ledger:
        ledger.execute("UPDATE events SET text = ? WHERE id = 'result2'", [events[5].text + "!"])
    batch = memory.cool("s", now=True)
    assert ids(batch) == results(3)
    assert ["redacted" in each.reason for each in batch.kept] == [True, True, False]
    assert "fails its hash" in batch.kept[2].reason


def test_it_can_wait_for_the_window_to_fill(memory):
    memory.add(operations("s", 15))
    patient = memory.using(cooling={"start_at": 0.5})
    assert "10% full" in patient.cool("s", window=1_000_000, used=100_000).waiting
    assert len(patient.cool("s", window=1_000_000, used=600_000)) == 10


def test_a_batch_that_would_not_pay_is_put_off(memory):
    memory.add([*operations("s", 10), *operations("s", 5, start=10, lines=2000)])
    assert "would not pay" in memory.cool("s").waiting
    assert len(memory.using(cooling={"cached_price": 1.0}).cool("s")) == 10


def test_cooled_text_is_recallable_here_and_in_forks_until_it_is_restored(memory):
    events = list(operations("s", 15))
    memory.add(events)
    assert memory.step("s", [], "crate3 sealed code").text == ""
    receipts = memory.cool("s")
    memory.forked("fork", "s")
    assert "7003" in memory.step("fork", [], "crate3 sealed code").text
    assert "7003" in memory.step("s", [], "crate3 sealed code").text
    with pytest.raises(TailrecallError, match="the window has 100 left"):
        memory.restore("s", window=10_000, used=9_900)
    assert memory.restore("s", receipts[9].ref) == [events[19]]
    assert "7009" not in memory.step("s", [], "crate9 sealed code").text
    assert memory.cooling("s", False).receipts == []
    assert memory.restore("fork") == events[1:20:2]


def test_what_a_receipt_points_to_is_not_forgotten_without_an_override(memory):
    memory.add(operations("s", 15))
    ref = memory.cool("s")[0].ref
    assert memory.forget(ref).receipts == [ref]
    for target in ({"ref": ref}, {"session": "s"}, {"everything": True}):
        with pytest.raises(TailrecallError, match="outstanding receipts"):
            memory.forget(**target, apply=True)
    memory.forget(ref, apply=True, purge=True, override=True)
    assert "crate0" not in memory.cooling("s").receipts[0].text
    assert len(memory.restore("s")) == 9


def test_full_history_also_cools_old_replies_but_not_plans_or_recent_ones(memory):
    words = "I looked into it at some length. " * 60
    texts = [f"first {words}", f"## Plan\n{words}", f"third {words}", f"last {words}"]
    memory.add([Event("s", str(n), "assistant", text) for n, text in enumerate(texts)])
    full = memory.using(cooling={"full_history": True, "evidence_tokens": 1000})
    assert memory.cool("s", now=True) == []
    assert ids(full.cool("s", now=True)) == ["0"]


def test_the_cost_ledger_adds_up(memory):
    counted = memory.using(count_tokens=len, cooling={"input_price": 1e6, "cached_price": 1e5})
    events = list(operations("s", 15))
    counted.add(events)
    batch = counted.cool("s")
    released = sum(len(e.text) for e in events[1:20:2]) - sum(len(r.text) for r in batch)
    recomputed = sum(len(e.text) for e in events[1:]) - released
    counted.add(operations("s", 3, start=15))
    counted.read_back("s", "x" * 50)
    status = counted.cooling("s")
    assert (status.cost.released, status.cost.recomputed) == (released, recomputed)
    assert status.net_saving == pytest.approx(3 * released * 0.1 - (recomputed + 50) * 0.9)


def test_what_was_restored_is_not_cooled_again_unasked(memory):
    memory.add(operations("s", 16))
    cooled = ids(memory.cool("s"))
    with pytest.raises(TailrecallError, match="no outstanding receipt"):
        memory.restore("s", "#")
    memory.restore("s")
    assert memory.cool("s") == []
    assert ids(memory.cool("s", now=True)) == cooled
    assert [event.id for event in memory.cooling("s", False).restored] == cooled


def test_results_that_must_stay_do_not_count_towards_a_batch(memory, monkeypatch):
    long = "a line of some length\n" * 200
    memory.add(said(f"{long}{n}", "s", "tool", tool="TodoWrite") for n in range(12))
    memory.add(said(f"{long}DB_PASSWORD=hunter2hunter{n}", "s", "tool") for n in range(12))
    memory.add(operations("s", 8))
    monkeypatch.setattr(planning, "Context", None)  # which would read the whole session
    assert memory.cool("s").waiting == "3 of 10 operations are eligible"


def test_dear_cache_writes_put_a_batch_off_until_the_cache_has_expired(memory):
    begun = datetime.now(UTC) - timedelta(minutes=30)
    memory.add(replace(each, time=begun) for each in operations("s", 15))
    prices = {"input_price": 1e6, "cached_price": 1e5, "write_price": 50e6}
    assert "would not pay" in memory.using(cooling=prices).cool("s").waiting
    expiring = memory.using(cooling=prices | {"cache_minutes": 5})
    batch = expiring.cool("s")
    assert len(batch) == 10
    memory.add([said("Go on.", "s"), said("Done.", "s", "assistant")])
    # That request was all misses anyway, so it saved the full price of what was released.
    assert expiring.cooling("s").net_saving == pytest.approx(50 * batch.released)
