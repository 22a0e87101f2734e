import json
import shlex
import shutil
import tomllib

import pytest

from helpers import LOGS

OWN_HOOK = {"matcher": "", "hooks": [{"type": "command", "command": "notify-send 好"}]}
SETTINGS = {
    "claude-code": {
        ".claude/settings.json": json.dumps(
            {"model": "x", "hooks": {"Stop": [OWN_HOOK]}}, indent=2, ensure_ascii=False
        )
        + "\n"
    },
    "codex": {".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y"\n'},
    "dsh": {".dsh/cordis.patch.yml": "# mine\n- id: tool-web\n  disabled: !!js process.env.OFF\n"},
}


def snapshot(home):
    return {str(p.relative_to(home)): p.read_text() for p in home.rglob("*") if p.is_file()}


def lay_out(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)


@pytest.mark.parametrize("host", SETTINGS)
@pytest.mark.parametrize("existing", [True, False])
def test_install_is_idempotent_and_uninstall_leaves_what_was_there(
    cli, scratch_home, host, existing
):
    before = SETTINGS[host] if existing else {}
    lay_out(scratch_home, before)
    assert "tailrecall" in cli("install", host, "--dry-run")[1]
    assert snapshot(scratch_home) == before
    cli("install", host)
    installed = snapshot(scratch_home)
    assert json.loads(cli("install", host, "--json")[1])["changed"] == []
    assert f"ok     {host}" in cli("doctor")[1]
    cli("uninstall", host, "--dry-run")
    assert snapshot(scratch_home) == installed != before
    cli("uninstall", host)
    assert snapshot(scratch_home) == before


def test_a_stores_odd_name_stays_one_word_and_a_second_store_replaces_the_first(
    cli, scratch_home, tmp_path
):
    odd = tmp_path / "my $(store) 'x'"
    cli("install", "codex")
    cli("install", "codex", "--store", odd)
    (group,) = json.loads((scratch_home / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    assert shlex.split(group["hooks"][0]["command"])[-1] == str(odd)
    config = tomllib.loads((scratch_home / ".codex/config.toml").read_text())
    assert config["mcp_servers"]["tailrecall"]["args"][-1] == str(odd)
    status, out, _ = cli("doctor")
    assert status == 1
    assert "run `tailrecall install codex`" in out


def test_existing_history_is_taken_in(cli, scratch_home):
    (folder := scratch_home / ".claude/projects/shop").mkdir(parents=True)
    shutil.copy(LOGS / "claude-code.jsonl", folder)
    assert "Took in 4 events" in cli("install", "claude-code")[1]


@pytest.mark.parametrize("text", ['{"a": 1,}', "[1]", '{"hooks": {"Stop": 3}}'])
def test_settings_that_cannot_be_read_are_left_alone(cli, scratch_home, text):
    lay_out(scratch_home, {".claude/settings.json": text})
    status, _, err = cli("install", "claude-code")
    assert status == 1
    assert "settings.json" in err
    assert snapshot(scratch_home) == {".claude/settings.json": text}


@pytest.mark.parametrize(
    "servers", ['mcp_servers.a.command = "b"', 'mcp_servers = { a = { command = "b" } }']
)
def test_codexs_other_settings_survive_any_spelling_of_its_servers(cli, scratch_home, servers):
    lay_out(scratch_home, {".codex/config.toml": (text := f'{servers}\nmodel = "x"\n[t]\na = 1\n')})
    path = scratch_home / ".codex/config.toml"
    assert cli("install", "codex")[0] == 0
    installed = tomllib.loads(path.read_text())
    assert installed["mcp_servers"].pop("tailrecall").keys() == {"command", "args"}
    cli("uninstall", "codex")
    assert installed == tomllib.loads(path.read_text()) == tomllib.loads(text)


def test_half_an_emoji_in_claude_codes_state_is_kept(cli, scratch_home):
    lay_out(scratch_home, {".claude.json": json.dumps({"history": ["cut \ud83d"]})})
    assert cli("install", "claude-code")[0] == 0
    assert json.loads((scratch_home / ".claude.json").read_text())["history"] == ["cut \ud83d"]
