import json

import pytest

from helpers import operations, write_lines
from sittings import Session
from tailrecall import Event
from tailrecall.base.settings import Settings
from tailrecall_eval.replay import observers as work
from tailrecall_eval.replay.player import play
from tailrecall_eval.replay.recordings import Recording
from tailrecall_indexers.core.events import event_to_json

WORDS = Settings(model="").model_dump()
RULE = "From now on, write refund amounts in whole cents."


def talk(name, day, *texts, second=0):
    """The person and the agent take turns, a minute apart."""
    return [
        Event(name, str(n), role, text, f"2026-01-{day:02}T09:{n:02}:{second:02}Z")
        for n, (role, text) in enumerate(zip(["user", "assistant"] * 9, texts, strict=False))
    ]


def test_overlapping_sessions_are_played_in_order_of_time_and_without_their_future():
    both = [
        Recording("w", name, talk(name, 1, "Go.", "Done.", "Go on.", "Over.", second=second))
        for name, second in (("a", 0), ("b", 30))
    ]
    prompts = [
        (beat.recording.session, len(list(beat.memory.events())))
        for beat in play(both, WORDS, quietly=True)
        if beat.kind == "prompt"
    ]
    assert prompts == [("a", 0), ("b", 1), ("a", 4), ("b", 5)]


@pytest.fixture
def logs(tmp_path):
    """The person states a rule, and has to say it again in each later session."""
    for day, name in enumerate("abcd", 1):
        events = talk(name, day, f"Mend the till {name}.", "Mended.", RULE, f"Zeppelin {name}.")
        write_lines(tmp_path / f"logs/{name}.jsonl", map(event_to_json, events))
    return tmp_path / "logs"


def test_replay_counts_what_was_said_again_and_every_token_of_the_hooks(cli, logs, tmp_path):
    result = json.loads(cli("replay", logs, "--json", "--report", tmp_path / "replay.html")[1])
    assert result["batches"] == len(result["batch_ms"]) == 8
    said = result["held"]["said again"]
    assert (said["n"], said["mean"]) == (3, 1)
    assert 0 < said["low"] < 1
    injected = result["injected"]
    assert injected["tokens"] >= injected["by_moment"]["start"]["tokens"] > 0
    assert "said again" in (tmp_path / "replay.html").read_text()


def test_tune_gives_the_same_advice_whatever_is_set_and_writes_only_changes(cli, logs, store):
    advice = []
    store.mkdir(exist_ok=True)
    for budget in (200, 1800):
        (store / "settings.toml").write_text(f"budget = {budget}\n")
        result = json.loads(cli("tune", logs, "--json")[1])
        assert result["leans_on_shipped"]
        advice.append(result["recommended"])
    assert advice[0] == advice[1]
    assert "shipped" in cli("tune", logs, "--apply")[1]
    written = (store / "settings.toml").read_text()
    assert f"budget = {advice[0]['budget']}" in written
    assert ("threshold" in written) == (advice[0]["threshold"] != Settings().threshold)
    assert json.loads(cli("tune", logs, "--json")[1])["changes"] == {}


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
    cli("tune", *run, "--batches", "9,99", "--apply")
    assert "batch = 9" in (store / "settings.toml").read_text()
