"""`label`, and what `eval` makes of labels that cannot be right."""

import json

import pytest

from helpers import write_lines
from sittings import Session

FACT = "Refunds round down, because the bank rejects half cents."
DRAFTS = [
    {
        "questions": [
            {"query": "Why do refunds round down?", "answers": ["rejects half cents", "made up"]},
            {"query": "Who pays?", "answers": ["a phrase that nobody said"]},
        ],
        "moments": [{"prompt": "Look at", "fact": "q1"}, 7],
    },
    {
        "moments": [
            {"prompt": "Make refunds round", "fact": "q1"},
            {"prompt": "Thanks", "fact": None},
        ]
    },
]


@pytest.fixture
def sessions(memory):
    Session(memory, "one", 1).ask("Look at the refunds.").say(FACT)
    Session(memory, "two", 2).ask("Make refunds round up.").say("Done.").ask("Thanks.").say("Bye.")
    Session(memory, "private", 3).ask("My salary is a secret.")
    memory.isolate("private")


def test_no_session_is_sent_without_consent(cli, sessions, tmp_path):
    status, _, err = cli("label", tmp_path / "suite", "--workspace", "shop")
    assert (status, "no model may read" in err, (tmp_path / "suite").exists()) == (1, True, False)


def test_labels_are_checked_and_lead_to_a_report(
    cli, memory, sessions, model_server, store, tmp_path
):
    endpoint = f'[[distillation.endpoints]]\nurl = "{model_server.url}"\nmodel = "m"\n'
    (store / "settings.toml").write_text(f'model = ""\n{endpoint}')
    model_server.script.extend(map(json.dumps, DRAFTS))
    suite = tmp_path / "suite"
    run = "label", suite, "--workspace", "shop", "--json"
    result = json.loads(cli(*run)[1])
    assert (result["questions"], result["moments"], sum(result["discarded"].values())) == (1, 2, 3)
    assert "made up" not in (suite / "questions.jsonl").read_text()
    assert (
        "salary" not in json.dumps(model_server.requests) + (suite / "sessions.jsonl").read_text()
    )
    assert memory.notes.writer.spending().today > 0
    assert "never written over" in cli(*run)[2]
    measured = json.loads(cli("eval", suite, "--compare", "none", "--json")[1])
    assert [row["in pack@900"] for row in measured["rows"]] == [1]
    assert measured["moments"]["not_played"] == []
    assert cli("tune", suite, "--report", tmp_path / "tuning.html")[0] == 0


def test_a_label_that_is_nowhere_or_everywhere_is_named_and_a_baseline_is_shown(cli, tmp_path):
    texts = [FACT, *(f"All tests pass in run {n}." for n in range(61))]
    rows = [{"session": "s", "id": n, "role": "assistant", "text": t} for n, t in enumerate(texts)]
    write_lines(tmp_path / "suite/log.jsonl", rows)
    answers = ["half cents", "whole dollars", "all tests pass"]
    questions = [{"id": a, "query": "Why do refunds round?", "answers": [a]} for a in answers]
    (tmp_path / "suite/questions.jsonl").write_text(json.dumps(questions, indent=1))
    run = "eval", tmp_path / "suite", "--compare", "none"
    (stored := tmp_path / "before.json").write_text(cli(*run, "--json")[1])
    assert json.loads(stored.read_text())["unscored"] == answers[1:]
    out = cli(*run, "--baseline", stored, "--trec", tmp_path / "trec")[1]
    assert all(each in out for each in ("in no log", "Beside the baseline", "latency p50"))
    assert not (tmp_path / "trec").exists()
