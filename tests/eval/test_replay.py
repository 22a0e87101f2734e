import json
from datetime import UTC, datetime, timedelta

import pytest

from helpers import operations, write_lines
from sittings import Session
from tailrecall import Event
from tailrecall.base.settings import Settings
from tailrecall_eval.replay import work
from tailrecall_eval.replay.needs import needs
from tailrecall_eval.replay.playing import moments
from tailrecall_eval.replay.recordings import Recording
from tailrecall_indexers.core.events import event_to_json

WORDS = Settings(model="").model_dump()
BODY = "def refund_order(order):\n    amount = order.total_cents\n    return gateway.refund(amount)"
FILE = BODY + "\n" + "".join(f"# remark number {n} on nothing\n" for n in range(6))
EDIT = f"file_path: pay.py\nold_string: {BODY}\nnew_string: pass"


def session(name, ending, start=0):
    """A file is read, six other operations push it out of view, and then comes `ending`."""
    rows = [("user", "Mend the shop.", None, None)]
    rows += [("assistant", "file_path: pay.py", "Read", "pay.py"), ("tool", FILE, "Read", "pay.py")]
    for n in range(6):
        rows += [("assistant", f"command: ls {n}", "Bash", f"ls {n}")]
        rows += [("tool", f"entry{n}", "Bash", f"ls {n}")]
    begin = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=start)
    return [
        Event(name, str(n), role, text, begin + timedelta(minutes=n), None, tool, target)
        for n, (role, text, tool, target) in enumerate([*rows, *ending])
    ]


def kinds(ending, in_view=5):
    events = session("s", ending)
    end = len(events) - len(ending)
    first = Recording("w", "s", events).first_in_view(end, in_view)
    return {
        need.kind: need.pieces for need in needs(events, range(first), end, range(end, len(events)))
    }


@pytest.mark.parametrize(
    "arguments",
    [
        EDIT,
        "edits: " + json.dumps([{"old_string": BODY}]),
        "input: *** Begin Patch\n" + "\n".join(f"-{line}" for line in BODY.splitlines()),
    ],
)
def test_edited_lines_are_a_need_only_once_they_are_out_of_view(arguments):
    edit = [("assistant", arguments, "Edit", "pay.py")]
    assert kinds(edit)["edited lines"] == tuple(line.strip() for line in BODY.splitlines())
    assert kinds(edit, in_view=7) == {}


def test_a_second_fetch_is_a_need_only_if_it_brought_the_same():
    call = ("assistant", "file_path: pay.py", "Read", "pay.py")
    assert "fetched again" in kinds([call, ("tool", FILE, "Read", "pay.py")])
    assert kinds([call, ("tool", "a wholly different text", "Read", "pay.py")]) == {}


def test_an_identifier_is_a_need_only_if_it_came_from_an_output():
    call = ("assistant", "command: grep total_cents invented_name", "Bash", "grep")
    assert kinds([call]) == {"identifiers": ("total_cents",)}


def test_overlapping_sessions_are_played_in_order_of_time():
    both = [Recording("w", name, session(name, [], start)) for name, start in (("a", 0), ("b", 30))]
    times = [m.recording.time_of(m.batch) for _, m in moments(both, WORDS, 5)]
    assert times == sorted(times)
    assert len(times) == 16


@pytest.fixture
def logs(tmp_path):
    ending = [
        ("assistant", "Now I will change refund_order.", None, None),
        ("assistant", EDIT, "Edit", "pay.py"),
        ("tool", "Saved the zeppelin.", "Edit", "pay.py"),
    ]
    for n, name in enumerate("abcdefghij"):
        events = session(name, ending, start=n * 86_400)
        write_lines(tmp_path / f"logs/{name}.jsonl", map(event_to_json, events))
    return tmp_path / "logs"


def test_replay_reports_what_packs_held_without_seeing_the_future(cli, logs, tmp_path):
    report = tmp_path / "replay.html"
    run = ("replay", logs / "a.jsonl", "--json", "--budgets", "30,900", "--in-view", "5")
    run += ("--report", report)
    result = json.loads(cli(*run)[1])
    assert result["batches"] == len(result["batch_ms"]) == 9
    assert result["held"]["edited lines, intent known"]["mean"] == 1
    assert result["held"]["edited lines"]["n"] == 1
    assert result["systems"]["default"]["metrics"]["in pack@30"]["mean"] == 0
    assert result["injected"]["repeats_in_view"] == 0
    assert "zeppelin" not in report.read_text()


def test_tune_works_on_recordings_and_says_when_there_are_too_few(cli, logs):
    result = json.loads(cli("tune", logs, "--budgets", "30,300", "--in-view", "5", "--json")[1])
    assert result["recommended"]["budget"] == 300
    status, _, err = cli("tune", logs / "a.jsonl", "--in-view", "5")
    assert status == 1
    assert "too little history" in err


def test_replay_plays_as_a_hook_does_and_counts_what_needed_nothing(cli, tmp_path):
    turns = {
        "a": ("Where are refunds worked out?", "Refunds are worked out in refund_order.", None),
        "b": ("Where again are refunds worked out?", "command: grep refund_order", "Bash"),
        "c": ("Are refunds worked out?", "No.", None),
    }
    for day, (name, (prompt, reply, tool)) in enumerate(turns.items(), 1):
        time = f"2026-01-0{day}"
        events = [
            Event(name, "1", "user", prompt, time),
            Event(name, "2", "assistant", reply, time, tool=tool),
        ]
        write_lines(tmp_path / f"logs/{name}.jsonl", map(event_to_json, events))
    result = json.loads(cli("replay", tmp_path / "logs", "--compare", "none", "--json")[1])
    held, injected = result["held"]["names from earlier sessions"], result["injected"]
    assert (result["batches"], held["n"], held["mean"]) == (3, 1, 1)
    assert (injected["needing_nothing"], injected["needless_packs"]) == (2, 1)
    assert 0 < injected["needless_tokens"] < injected["tokens"]
    status, said, _ = cli("tune", tmp_path / "logs")
    assert status == 0
    assert said.startswith("The data cannot decide")
    assert "budget 900" in said


def test_the_work_is_replayed_without_its_own_future(cli, memory, tmp_path):
    for day, name in enumerate("abc", 1):
        Session(memory, name, day).ask("Run the unit tests.").mend().say("They pass.")
        events = (event for _, event in memory.events(session=name))
        write_lines(tmp_path / f"logs/{name}.jsonl", map(event_to_json, events))
    shares = json.loads(cli("replay", tmp_path / "logs", "--work", "--json")[1])["work"]["shares"]
    assert (shares[work.FIX_HELD]["n"], shares[work.FIX_HELD]["mean"]) == (2, 1)
    assert shares[work.CALLS]["mean"] == pytest.approx(2 / 6, abs=0.001)


def test_cooling_is_replayed_beside_no_cooling_and_truncation(cli, tmp_path, store):
    for name in "ab":
        events = [Event(name, "go", "user", "Go."), *operations(name, 45)]
        write_lines(tmp_path / f"logs/{name}.jsonl", map(event_to_json, events))
    run = (tmp_path / "logs", "--cooling", "--batches", "10,99", "--json")
    found = json.loads(cli("replay", *run, "--report", tmp_path / "r.html")[1])["groups"]
    policies = found["40 or more operations"]
    assert policies["batch 99"] == policies["no cooling"]
    assert (policies["batch 10"]["swaps"], policies["truncation"]["swaps"]) == (3, 39)
    assert policies["batch 10"]["peak_ratio"] < 0.6
    assert policies["batch 10"]["billed_ratio"] < 1 < policies["truncation"]["billed_ratio"]
    cli("tune", *run, "--apply")
    assert "batch = 10" in (store / "settings.toml").read_text()
