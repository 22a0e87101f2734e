import json
import shutil
import subprocess
import sys

import pytest

from helpers import HISTORY, LOGS

SHOP = ("--workspace", "shop")


@pytest.fixture
def shop(cli):
    assert cli("ingest", HISTORY, *SHOP)[0] == 0
    return lambda *argv: json.loads(cli(*argv, *SHOP, "--json")[1])


def test_recall_cites_what_read_returns(shop, cli):
    pack = shop("recall", "Elasticsearch", "--budget", 120)
    assert pack.keys() >= {"text", "tokens", "items", "dropped"}
    assert 0 < pack["tokens"] <= 120
    assert pack["items"][0]["text"] in cli("read", pack["items"][0]["ref"])[1]


def test_explain_accounts_for_the_whole_score(shop):
    hits = shop("search", "staging port", "--explain")["hits"]
    assert len(hits) > 1 and all(len(hit["parts"]) > 1 for hit in hits)
    for hit in hits:
        assert sum(hit["parts"].values()) == pytest.approx(hit["score"], abs=0.01)


def test_as_of_hides_what_came_later(shop):
    assert shop("search", "Elasticsearch", "--as-of", "2026-03-10")["hits"] == []


def test_walking_the_store(shop, cli):
    assert cli("ls")[1].split() == ["21", "shop"]
    assert [s["session"] for s in shop("ls")["sessions"]] == ["search", "checkout", "staging"]
    assert shop("ls", "staging", "--limit", 4)["next"] == 4
    assert [line["line"] for line in shop("grep", "-E", r"port = \d+")["lines"]] == [3, 3]
    assert shop("reindex")["events"] == shop("status")["events"] == 21


def test_ingest_without_a_path_finds_the_hosts(cli, scratch_home):
    assert "no session logs" in cli("ingest")[2]
    for folder, name in [(".claude/projects/p", "claude-code"), (".codex/sessions/2026", "codex")]:
        (scratch_home / folder).mkdir(parents=True)
        shutil.copy(LOGS / f"{name}.jsonl", scratch_home / folder)
    assert cli("ingest")[1].startswith("Added 8 events from 2 files.")


def test_a_bad_file_fails_the_command_and_the_rest_goes_in(cli, tmp_path):
    status, out, err = cli("ingest", tmp_path / "absent.jsonl", LOGS / "plain.jsonl")
    assert (status, "Added 4 events" in out, "absent.jsonl: No such file" in err) == (1, True, True)


def test_an_empty_workspace_names_the_others(shop, cli):
    assert "--workspace: shop" in cli("recall", "port")[2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("budget = ", "TOML"), ("budgte = 5", "budgte"), ("budget = -1", "budget: ")],
)
def test_bad_settings_are_named(cli, store, content, cause):
    (store / "settings.toml").write_text(content)
    status, _, err = cli("status")
    assert status == 1
    assert "settings.toml" in err and cause in err


def test_settings_saved_by_a_windows_editor_apply(shop, store):
    (store / "settings.toml").write_bytes(b'\xef\xbb\xbfmodel = ""\r\nbudget = 70\r\n')
    assert 0 < shop("recall", "staging")["tokens"] <= 70


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tailrecall", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "sqlalchemy", "pydantic", "tantivy", "fastapi", "torch"}
