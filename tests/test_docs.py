"""What the README and the docs show is what users rely on, so it is run."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest
from servers import free_ports

from helpers import HISTORY, LOGS, ROOT, eventually, said
from services import forked, start_service
from sittings import Session
from tailrecall import Memory, Settings
from tailrecall.base import client
from tailrecall.cli.main import build_parser, run
from transcripts import repository

PAGES = {path.name: path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
# These install the project or measure it, and take minutes.
NOT_RUN = ("uv tool install", "pip install", "python -m benchmarks.", "python benchmarks/")
OTHERS_FLAGS = ("--no-session", "--no-verify")


class Block(NamedTuple):
    page: str
    text: str


def blocks(language):
    fenced = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = [Block(page, text) for page in PAGES for text in fenced.findall(PAGES[page])]
    assert found
    return pytest.mark.parametrize("block", found, ids=lambda each: each.page)


def table_after(page, heading):
    """The names in backticks, row by row, of the first table after that text."""
    table = re.search(r"(?:^\|.*\n)+", PAGES[page].partition(heading)[2], re.MULTILINE)[0]
    rows = [re.findall("`([^`]+)`", row) for row in table.splitlines()[2:]]
    assert all(rows)
    return rows


@pytest.fixture
def project(store, scratch_home, tmp_path, monkeypatch):
    """The current folder, with a history that has whatever the examples name."""
    monkeypatch.chdir(folder := repository(tmp_path / "project"))
    monkeypatch.setenv("BROWSER", "true")
    shutil.copytree(HISTORY, folder / "examples/history")
    (scratch_home / ".codex").mkdir()
    (logs := scratch_home / ".claude/projects/shop").mkdir(parents=True)
    shutil.copy(LOGS / "claude-code.jsonl", logs)
    with Memory.open(store, str(folder)) as memory:
        memory.ingest(HISTORY)
        session = Session(memory, "3f05aa11", folder=folder).ask("Round refunds down.").mend()
        session.edit(str(folder / "src/billing/vat.py")).say("Refunds are rounded down.")
        memory.using(str(repository(tmp_path / "clone"))).add([said("From the clone.")])
        yield memory


class Shell:
    """Runs a block line by line, and fills in each word that stands for a value."""

    def __init__(self, memory, request, cli, monkeypatch):
        self.memory, self.request, self.cli, self.monkeypatch = memory, request, cli, monkeypatch
        self.printed = ""

    def run(self, line):
        words = shlex.split(line, comments=True)
        if words[0] == "tailrecall":
            self.tailrecall([self.value(word, words[1]) for word in words[1:]])
        elif words[0] == "export":
            name, value = words[1].split("=", 1)
            self.monkeypatch.setenv(name, self.variable(name, value))
        elif words[0] == "make":
            subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True, capture_output=True)
        elif words[0] == "curl":
            store = Path(os.environ["TAILRECALL_STORE"])
            self.memory.using("shop").ingest(HISTORY)
            given = {"URL": start_service(store).url, "STORE": str(store), "no_proxy": "*"}
            reply = subprocess.check_output(line, shell=True, env=os.environ | given)
            assert json.loads(reply)["items"]
        elif not line.startswith(NOT_RUN):
            subprocess.run(line, shell=True, check=True)

    def tailrecall(self, words):
        if words[0] == "serve":
            server = forked(run, words)
            url = eventually(lambda: client.running(None)).url
            assert httpx.get(f"{url}/openapi.json", trust_env=False, timeout=60).is_success
            server.kill()
            return
        if words[0] == "ui":
            start_service(Path(os.environ["TAILRECALL_STORE"]))
        if words[:2] == ["workspace", "move"]:  # which is for a folder with no history yet
            self.memory.merge_into(words[2])
            self.monkeypatch.chdir(repository(Path.cwd().with_name("moved")))
        status, self.printed, warned = self.cli(*words)
        assert status == 0, (words, warned)

    def value(self, word, command):
        if word == "REF" and command == "forget":
            return self.memory.search("staging port")[0].ref
        if word == "REF" and command == "close":
            return self.memory.remember("Ship the basket.", kind="goal").ref
        if word == "REF":
            return (self.memory.notes.list() or [self.memory.remember("Use tabs.")])[0].ref
        if word == "KEY":
            return self.printed.split("--undo ")[1].split()[0]
        known = {"SESSION": "staging", "FILE": "../backup.zip", "0.0.0.0": "127.0.0.1"}
        known |= {"8700": str(free_ports(1)[0]), "LOGS": "examples/history"}
        known |= dict.fromkeys(("locomo10.json", "scifact"), "examples/history")
        return os.path.expanduser(known.get(word, word))  # noqa: PTH111

    def variable(self, name, value):
        if value.startswith("postgresql://"):
            return self.request.getfixturevalue("postgres").new_database()
        return str(Path.cwd().with_name(name.lower()))


@blocks("sh")
def test_the_commands_run(block, project, request, cli, monkeypatch):
    shell = Shell(project, request, cli, monkeypatch)
    for line in filter(None, block.text.replace("\\\n", "").splitlines()):
        shell.run(line)


@blocks("python")
def test_the_python_runs(block, project, model):
    names = {"messages": [{"role": "user", "content": "Which port is staging on?"}]}
    exec(block.text, names)
    assert isinstance(names["memory"], Memory)


@blocks("toml")
def test_the_settings_load(block, store):
    (store / "settings.toml").write_text(block.text)
    with Memory.open(store) as memory:
        for name in tomllib.loads(block.text):
            assert getattr(memory.settings, name) != getattr(Settings(), name)


@blocks("json")
def test_the_events_and_questions_are_read(block, memory, cli, tmp_path):
    suite = shutil.copytree(HISTORY, tmp_path / "suite")
    if '"query"' in block.text:
        (suite / "questions.jsonl").write_text(block.text)
        result = json.loads(cli("eval", suite, "--compare", "none", "--json")[1])
        assert result["questions"] == len(block.text.splitlines())
    else:
        (suite / "new.jsonl").write_text(block.text)
        assert memory.ingest(suite / "new.jsonl").added == len(block.text.splitlines())


@blocks("markdown")
def test_a_notes_file_is_taken_in(block, memory):
    memory.notes.folder.mkdir(parents=True)
    (memory.notes.folder / "shown.md").write_text(block.text)
    assert [note.text for note in memory.notes.list(all=True)] == block.text.splitlines()[-1:]


def test_commands_and_flags_in_running_text_exist():
    (commands,) = (a.choices for a in build_parser()._actions if isinstance(a.choices, dict))
    flags = {name: {*parser._option_string_actions} for name, parser in commands.items()}
    for page, text in PAGES.items():
        for command, rest in re.findall(r"`tailrecall ([a-z]+)([^`]*)`", text):
            assert {*re.findall(r"--[a-z-]+", rest)} <= flags[command], (page, command)
        for flag in re.findall(r"`(?:[a-z]+ )?(--[a-z-]+)", text):
            assert flag in {*OTHERS_FLAGS}.union(*flags.values()), page


def test_the_methods_that_are_listed_exist(memory):
    for row in table_after("reference.md", "documents every method"):
        owner = ""
        for name in row:  # `.mark` goes on from the `packs.of` before it
            owner = owner if name.startswith(".") else name.rpartition(".")[0]
            path = f"{owner}{name}" if name.startswith(".") else name
            reduce(getattr, path.split("."), memory)


def test_the_settings_that_are_listed_exist():
    for page, heading, section in [
        ("reference.md", "## Settings", Settings()),
        ("cooling.md", "## Settings", Settings().cooling),
    ]:
        for name, *_ in table_after(page, heading):
            assert name.strip("[]") in type(section).model_fields


def test_the_operations_that_are_listed_are_served(service):
    paths = httpx.get(f"{service.url}/openapi.json", trust_env=False).json()["paths"]
    listed = {name for row in table_after("service.md", "Every operation is") for name in row}
    assert {f"/v1/{name}" for name in listed} <= paths.keys()


@blocks("text")
def test_the_pack_that_is_shown_is_given(block, full_memory):
    prompt = re.search(r"you type:\s+> (.*)", PAGES[block.page])[1]
    full_memory.ingest(HISTORY)
    full_memory.embed()
    given = full_memory.step("new", [], prompt).text
    assert {*block.text.splitlines()} <= {*given.splitlines()}
