import json
import shutil
import tomllib

import ir_measures
import pytest

from helpers import HISTORY, said, write_lines

QUICK = ("--budgets", "40,900", "--json")


def test_eval_compares_systems_and_its_trec_files_give_the_same_figure(cli, tmp_path, store):
    status, out, _ = cli("eval", HISTORY, *QUICK, "--trec", tmp_path / "trec")
    result = json.loads(out)
    default = result["systems"]["default"]["metrics"]
    assert (status, result["questions"]) == (0, 6)
    assert default["MRR"]["mean"] > result["systems"]["newest first"]["metrics"]["MRR"]["mean"]
    assert default["in pack@40"]["mean"] < default["in pack@900"]["mean"]
    assert "MRR" in result["systems"]["without neighbours"]["p"]
    qrels = ir_measures.read_trec_qrels(str(tmp_path / "trec/qrels.txt"))
    run = ir_measures.read_trec_run(str(tmp_path / "trec/default.run"))
    (value,) = ir_measures.calc_aggregate([ir_measures.nDCG @ 10], qrels, run).values()
    assert value == pytest.approx(default["nDCG@10"]["mean"], abs=1e-4)
    assert [path.name for path in store.iterdir()] == ["settings.toml"]


def test_vectors_and_deep_mode_are_measured_with_the_real_models(cli, store, model):
    (store / "settings.toml").unlink()
    systems = json.loads(cli("eval", HISTORY, *QUICK, "--deep")[1])["systems"]
    recall = {name: each["metrics"]["R@10"]["mean"] for name, each in systems.items()}
    assert recall["deep"] >= recall["default"] > recall["words only"]
    assert systems["deep"]["latency"]["rerank"]["p50"] > 0


def test_deep_mode_puts_the_answer_before_what_only_shares_its_words(memory):
    echo, answer = (
        "Nobody knows who approves refunds.",
        "Maria, the head of finance, approves refunds.",
    )
    memory.add([said(answer), said(echo), *(said(f"Parcel {n} has come.") for n in range(9))])
    question = "Who approves refunds?"
    assert [memory.search(question, deep=deep)[0].text for deep in (False, True)] == [echo, answer]


def test_unresolvable_evidence_is_counted_and_text_stays_text_in_the_report(cli, tmp_path):
    suite = shutil.copytree(HISTORY, tmp_path / "suite")
    questions = [
        {"id": "a", "query": "<script>alert()</script>", "evidence": ["staging/4", "nowhere"]},
        {"id": "b", "query": "port", "evidence": ["4"]},
        {"id": "c", "query": "idempotency", "sessions": ["checkout"], "category": "bugs"},
    ]
    write_lines(suite / "questions.jsonl", questions)
    _, out, _ = cli("eval", suite, "--compare", "none", "--report", tmp_path / "out/report.html")
    assert "2 questions scored" in out
    assert "event nowhere is unknown" in out
    assert "event 4 is in several sessions" in out
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;script&gt;alert()" in page
    assert "<script" not in page
    assert page.count("<svg") == 2


def test_a_regression_against_a_stored_result_fails(cli, tmp_path, store):
    run = ("eval", HISTORY, *QUICK, "--compare", "none")
    (tmp_path / "base.json").write_text(cli(*run)[1])
    assert cli(*run, "--baseline", tmp_path / "base.json")[0] == 0
    (store / "settings.toml").write_text('model = ""\nranker = "newest"')
    status, _, err = cli(*run, "--baseline", tmp_path / "base.json")
    assert status == 1
    assert "regression: MRR fell from" in err
    (tmp_path / "base.json").write_text("[]")
    assert "is not the output of" in cli(*run, "--baseline", tmp_path / "base.json")[2]


def test_tune_recommends_the_knee_and_applies_it(cli, tmp_path, store):
    facts = [
        {"session": n, "id": f"e{n}", "role": "user", "text": f"Parcel zq{n}x weighs {n} kilos."}
        for n in range(12)
    ]
    write_lines(tmp_path / "suite/log.jsonl", facts)
    questions = [{"id": n, "query": f"parcel zq{n}x", "evidence": [f"e{n}"]} for n in range(12)]
    write_lines(tmp_path / "suite/questions.jsonl", questions)
    run = ("tune", tmp_path / "suite", "--budgets", "20,80,400", "--json")
    result = json.loads(cli(*run, "--report", tmp_path / "tune.html")[1])
    points = result["curves"]["budget"]["points"]
    assert [each["met"]["mean"] for each in points] == [0, 1, 1]
    budget = result["recommended"]["budget"]
    assert budget in (80, 400)  # with twelve needs, the shipped curve has the larger say
    assert (store / "settings.toml").read_text() == 'model = ""\n'
    cli(*run, "--apply")
    written = tomllib.loads((store / "settings.toml").read_text())
    assert written == {"model": "", "budget": budget}


def test_a_few_questions_change_neither_weights_nor_threshold(cli):
    chosen = json.loads(cli("tune", HISTORY, "--no-embed", "--json")[1])["recommended"]
    assert ("weights" in chosen, chosen["threshold"]) == (False, 0.5)


def test_answers_are_judged_by_the_packs_text_and_tasks_go_through_the_gate(cli, tmp_path):
    fact = {"session": "s", "id": 1, "role": "assistant", "text": "The kiln cools for 14 hours."}
    other = {"session": "t", "id": 1, "role": "assistant", "text": "Glaze dries in 15 hours."}
    write_lines(tmp_path / "suite/log.jsonl", [fact, other])
    lines = {
        "both parts": ("kiln", [["KILN-cools"], ["never", "14 hours"]], "question"),
        "one part": ("kiln", [["kiln cools"], ["15 hours"]], "question"),
        "weak question": ("Paint the shed, fence and kiln green", [["14 hours"]], "question"),
        "weak task": ("Paint the shed, fence and kiln green", [["14 hours"]], "task"),
    }
    questions = [
        {"id": name, "category": name, "query": query, "answers": answers, "form": form}
        for name, (query, answers, form) in lines.items()
    ]
    write_lines(tmp_path / "suite/questions.jsonl", questions)
    found = json.loads(cli("eval", tmp_path / "suite", *QUICK)[1])["systems"]["default"][
        "categories"
    ]
    assert [found[name]["metrics"]["in pack@900"]["mean"] for name in lines] == [1, 0, 1, 0]
    assert "mean tokens" in cli("eval", tmp_path / "suite")[1]
