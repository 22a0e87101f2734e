import io
import json
import shlex
import shutil
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import LOGS, write_lines
from sittings import Session
from tailrecall.hosts import editors, json_text
from tailrecall_indexers.core import event_to_json

OWN_HOOK = {"matcher": "", "hooks": [{"type": "command", "command": "notify-send 好"}]}
COMMENTED = """// mine
{
\t"ui": {"theme": "a//b"}, /* dark */
\t"hooks": {"enabled": true, "SessionEnd": [{"hooks": [{"type": "command", "command": "x"}]}]},
\t"mcpServers": {
\t\t"other": {"command": "y"} // slow
\t} // the last
}
"""
SETTINGS = {
    "claude-code": {
        ".claude/settings.json": json.dumps(
            {"model": "x", "hooks": {"Stop": [OWN_HOOK]}}, indent=2, ensure_ascii=False
        )
        + "\n"
    },
    "codex": {".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y"\n'},
    "dsh": {".dsh/cordis.patch.yml": "# mine\n- id: tool-web\n  disabled: !!js process.env.OFF\n"},
    "gemini-cli": {".gemini/settings.json": COMMENTED},
    "qwen-code": {".qwen/settings.json": COMMENTED},
    "opencode": {".config/opencode/opencode.jsonc": COMMENTED},
    "pi": {".pi/agent/extensions/mine.js": "// mine\n"},
}


def snapshot(home):
    return {
        str(p.relative_to(home)): p.read_bytes().decode() for p in home.rglob("*") if p.is_file()
    }


def lay_out(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())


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


@pytest.mark.parametrize(
    "text",
    [
        *("", "{}", "{ }\n", '{"hooks":{},"mcpServers":{}}', '{"a":1.50,"b":"\\u00e9"}'),
        *("// nothing yet", "\ufeff" + COMMENTED.replace("\n", "\r\n"), "{ // nothing yet\n}"),
    ],
)
def test_settings_come_back_byte_for_byte(cli, scratch_home, text):
    lay_out(scratch_home, files := {".gemini/settings.json": text})
    assert cli("install", "gemini-cli")[0] == 0
    (installed,) = snapshot(scratch_home).values()
    assert "BeforeAgent" in json_text.loads(installed.removeprefix("\ufeff"))["hooks"]
    assert ("\r" in installed, "yet" in installed) == ("\r" in text, "yet" in text)
    cli("uninstall", "gemini-cli")
    assert snapshot(scratch_home) == files


def test_what_the_user_changed_since_installing_stays(cli, scratch_home):
    lay_out(scratch_home, {(name := ".qwen/settings.json"): COMMENTED})
    cli("install", "qwen-code")
    lay_out(scratch_home, {name: snapshot(scratch_home)[name].replace("dark", "light")})
    cli("uninstall", "qwen-code")
    assert snapshot(scratch_home) == {name: COMMENTED.replace("dark", "light")}


VALUES = st.recursive(
    st.none() | st.integers(2, 5) | st.text('a"/*', max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


@given(VALUES, VALUES, st.sampled_from([None, 2]))
def test_any_document_can_be_rewritten_into_any_other(old, new, indent):
    text = json.dumps({"x": old}, indent=indent).replace("\n", " // note\n")
    assert json_text.loads(json_text.rewritten(text, {"x": new})) == {"x": new}


def test_a_plugins_place_that_is_taken_is_left_alone(cli, scratch_home):
    lay_out(scratch_home, files := {".pi/agent/extensions/tailrecall.js": "// mine\n"})
    assert (cli("install", "pi")[0], cli("uninstall", "pi")[0]) == (1, 0)
    assert snapshot(scratch_home) == files


def test_on_windows_each_host_gets_the_form_that_it_can_run(cli, scratch_home, monkeypatch):
    python = "C:\\Jo's Files\\python.exe"
    monkeypatch.setattr(editors, "_IS_WINDOWS", True)
    monkeypatch.setattr("sys.executable", python)
    names = (
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".qwen/settings.json",
    )
    for host in ("claude-code", "codex", "gemini-cli", "qwen-code"):
        cli("install", host)
    files = (json.loads(snapshot(scratch_home)[name]) for name in names)
    claude, *lines = (each["hooks"]["SessionEnd"][0]["hooks"][0] for each in files)
    assert (claude["command"], claude["args"][2:5]) == (python, ["-m", "tailrecall", "hook"])
    for hook in lines:
        assert hook["command"].startswith("& 'C:\\Jo''s Files\\python.exe' -E -P -m tailrecall ")
    assert lines[-1]["shell"] == "powershell"
    for host in ("claude-code", "codex", "gemini-cli", "qwen-code"):
        cli("uninstall", host)
    assert snapshot(scratch_home) == {}


def test_with_no_host_named_each_that_is_found_is_offered(cli, scratch_home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "found none" in cli("install")[2]
    lay_out(scratch_home, files := SETTINGS["gemini-cli"] | SETTINGS["pi"])
    assert "tailrecall install gemini-cli\n  tailrecall install pi" in cli("install")[1]
    assert snapshot(scratch_home) == files
    monkeypatch.setattr("sys.stdin", typed := io.StringIO("n\n\n"))
    typed.isatty = lambda: True
    assert json.loads(cli("install", "--json")[1])["hosts"] == ["pi"]
    assert json.loads(cli("install", "--yes", "--json")[1])["hosts"] == ["gemini-cli", "pi"]


def test_it_ends_with_what_it_learned_and_a_question_that_works(cli, scratch_home, memory):
    for day, name in enumerate("abc", 1):
        Session(memory, name, day).ask("Run the unit tests.").mend().say(
            "The 41 parcels are green."
        )
    records = (event_to_json(event) for _, event in memory.events())
    write_lines(scratch_home / ".claude/projects/shop/log.jsonl", records)
    out = cli("install", "claude-code")[1]
    assert ": 3 sessions, 1 recurring failure\nFailed in 3 sessions: " in out
    assert "41 parcels" in cli(*shlex.split(out.rpartition("Try: tailrecall ")[2]))[1]
