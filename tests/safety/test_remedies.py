"""Backups, salvage, and every remedy that `doctor` prints."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import archived, files_holding, said, texts, write_lines
from tailrecall import InputError, Memory, TailrecallError
from tailrecall.base import client, wire


@pytest.fixture
def filled(store, tmp_path):
    """A closed store, and the log that it was filled from."""
    rows = [
        {
            "session": f"s{n // 20}",
            "id": n,
            "role": "user",
            "text": f"crate{n} " + "is full. " * n * 2,
        }
        for n in range(400)
    ]
    log = write_lines(tmp_path / "log.jsonl", rows)
    with Memory.open(store, "shop") as memory:
        memory.remember("Indent with tabs.", kind="preference")
        memory.using(agent_in="").remember("The port is odd.")
        memory.tokens.issue("builder", ["shop"], agent=True)
        memory.add([said("A hidden quokka.", "h")])
        memory.forget(session="h", apply=True)
        memory.ingest(log)
        memory.index()
    return log


def faults(cli):
    return [f for f in json.loads(cli("doctor", "--json")[1])["findings"] if f["level"] == "fault"]


def follow_the_remedy(cli, finding):
    words = shlex.split(re.search(r"`tailrecall ([^`]+)`", finding["remedy"])[1])
    return cli(*words)


def zeroed(path, start, share):
    data = bytearray(path.read_bytes())
    first, count = int(len(data) * start), int(len(data) * share)
    data[first : first + count] = bytes(count)
    path.write_bytes(data)


DAMAGE = {
    "cut short": lambda path: os.truncate(path, path.stat().st_size * 3 // 4),
    "a hole": lambda path: zeroed(path, 0.5, 0.1),
    "no first page": lambda path: path.write_bytes(bytes(4096) + path.read_bytes()[4096:]),
    "a changed text": lambda path: path.write_bytes(
        path.read_bytes().replace(b"crate300 is", b"crate300 IS")
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_ledger_is_salvaged_and_the_logs_fill_the_gaps(filled, store, cli, damage):
    DAMAGE[damage](store / "ledger.db")
    (finding,) = faults(cli)
    status, said_, _ = follow_the_remedy(cli, finding)
    assert (status, faults(cli)) == (0, [])
    assert Path(re.search(r"kept as (\S+),", said_)[1]).exists()
    with Memory.open(store, "shop") as memory:
        assert 300 < len(archived(memory)) <= 400 - (damage != "no first page")
        assert [(n.text, n.trusted) for n in memory.notes.list()] == [
            ("Indent with tabs.", True),
            ("The port is odd.", False),
        ]
        assert [(t.name, t.agent) for t in memory.tokens.all()] == [("builder", True)]
        assert memory.search("quokka") == []
        memory.ingest(filled)
        assert len(archived(memory)) == 400
        memory.forget(session="h", apply=True, purge=True)
    assert files_holding(store, "quokka") == []


def test_salvage_takes_in_the_write_ahead_log(memory, store, tmp_path):
    memory.add([said("Only in the log so far.")])
    shutil.copytree(store, copy := tmp_path / "copy")
    zeroed(copy / "ledger.db", 0, 1)
    assert Memory.salvage(copy).events == 1


def test_a_sound_ledger_is_not_salvaged(filled, cli, store):
    assert "nothing to salvage" in cli("doctor", "--salvage")[2]
    assert not list(store.glob("*damaged*"))


@pytest.mark.parametrize("in_workspace", [False, True])
def test_notes_files_outlive_their_ledger_with_their_authority(store, tmp_path, in_workspace):
    (project := tmp_path / "project").mkdir()
    options = {"settings": {"notes": {"in_workspace": in_workspace}}}

    def state(memory):
        return sorted((n.text, n.kind, n.scope, n.authority) for n in memory.notes.list())

    with Memory.open(store, str(project), **options) as memory:
        memory.remember("Retry with a key.", kind="decision")
        memory.remember("Indent with tabs.", kind="preference", scope="user")
        memory.using(agent_in="").remember("The port is odd.")
        before, files = state(memory), sorted(tmp_path.rglob("*.md"))
    (store / "ledger.db").unlink()
    with Memory.open(store, str(project), **options) as memory:
        assert "Retry with a key." in memory.recall("retry").text
        assert (state(memory), sorted(tmp_path.rglob("*.md"))) == (before, files)


def test_merging_leaves_a_file_that_it_could_not_take_in(memory):
    memory.remember("Retry with a key.")
    (odd := memory.notes.folder / "odd.md").write_bytes(b"\xff\xfe not UTF-8")
    memory.merge_into("other")
    assert list(odd.parent.glob("*.md")) == [odd]


def test_a_backup_is_restored_under_the_running_service(filled, store, service, cli, tmp_path):
    def found(query):
        hits = service.call("search", {"workspace": "shop", "query": query})["hits"]
        return [hit["text"] for hit in hits if query in hit["text"]]

    backup = tmp_path / "b.zip"
    assert cli("backup", backup)[0] == 0
    assert backup.stat().st_mode & 0o077 == 0
    with Memory.open(store, "shop") as memory:
        memory.ingest(
            later := write_lines(
                tmp_path / "later.jsonl",
                [
                    {"session": "l", "id": n, "role": "user", "text": text}
                    for n, text in enumerate(["A late walrus.", "A late okapi."])
                ],
            )
        )
        for word in ("crate7", "okapi"):
            memory.forget(memory.search(word)[0].ref, apply=True, purge=True)
        memory.forget(session="s3", apply=True)
        memory.isolate("s5")
        memory.tokens.revoke("builder")
        assert (found("walrus"), found("crate61")) == (["A late walrus."], [])

        replaced = json.loads(cli("backup", "--restore", backup, "--json")[1])["replaced"]
        assert client.running(store).pid == service.pid
        assert (found("walrus"), found("crate61"), found("crate101")) == ([], [], [])
        assert memory.tokens.all()[0].revoked
        memory.ingest(later)
        assert (found("walrus"), files_holding(store, "okapi")) == (["A late walrus."], [])
    assert files_holding(store, "crate7 is") == faults(cli) == []
    Memory.restore_backup(replaced, other := tmp_path / "other")
    with Memory.open(other, "shop") as memory:
        assert texts(memory.search("walrus")) == ["A late walrus."]


def test_a_backup_replaces_a_ledger_that_is_past_reading(filled, store, cli, tmp_path):
    cli("backup", backup := tmp_path / "b.zip")
    (store / "ledger.db").write_bytes(b"rubbish" * 1000)
    assert "Restored 403 events" in cli("backup", "--restore", backup)[1]
    assert faults(cli) == []


def test_a_bad_backup_or_a_bad_name_changes_nothing(filled, store, tmp_path):
    with Memory.open(store, "shop") as memory:
        memory.backup(backup := tmp_path / "b.zip")
        for path in (filled, store / "b.zip"):
            with pytest.raises(InputError, match=r"no backup|inside the store"):
                memory.backup(path)
        zeroed(backup, 0.3, 0.1)
        for path in (backup, filled):
            with pytest.raises(InputError, match=r"damaged|not a backup"):
                Memory.restore_backup(path, store)
        assert len(archived(memory)) == 400


@pytest.mark.parametrize("suffix", ["term", "idx", "fast", "fieldnorm"])
def test_zeros_in_the_word_index_are_found(filled, store, caplog, suffix):
    for path in store.glob(f"index/*/words/*.{suffix}"):
        zeroed(path, 0.1, 0.3)
    with Memory.open(store, "shop") as memory:
        assert all(memory.search(f"crate{n}")[0].event.id == str(n) for n in range(0, 400, 13))
    assert "fails its checksum" in caplog.text


def test_a_full_disk_stops_the_index_with_one_line(filled, store):
    shutil.rmtree(store / "index")
    limited = (
        "import resource, signal, sys; from tailrecall.cli.main import run; "
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)); sys.exit(run(sys.argv[1:]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", limited, "recall", "crate", "--workspace", "shop"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "cannot write the index" in done.stderr


def test_a_read_only_store_can_be_read_exported_and_backed_up(filled, store, tmp_path, monkeypatch):
    may = os.access  # root, who runs CI, may write anywhere
    monkeypatch.setattr(
        os, "access", lambda path, mode: store not in (path, Path(path).parent) and may(path, mode)
    )
    before = {path: path.stat().st_mtime_ns for path in (store, *store.rglob("*"))}
    with Memory.open(store, "shop") as memory:
        assert memory.export(tmp_path / "all.jsonl").events == 401
        memory.backup(tmp_path / "b.zip")
        assert "crate7 " in memory.recall("crate7").text
        with pytest.raises(TailrecallError, match="read-only"):
            memory.add([said("More.")])
    assert {path: path.stat().st_mtime_ns for path in (store, *store.rglob("*"))} == before


def test_a_frozen_service_is_reported_and_stopped(filled, store, service, cli, monkeypatch):
    monkeypatch.setattr(wire, "_ANSWER_SECONDS", 1)
    monkeypatch.setattr("tailrecall.service.process._ANSWER_SECONDS", 1)
    os.kill(service.pid, signal.SIGSTOP)
    status, _, error = cli("recall", "crate7", "--workspace", "shop")
    assert (status, "does not answer" in error) == (1, True)
    (finding,) = faults(cli)
    assert follow_the_remedy(cli, finding)[0] == 0
    assert cli("recall", "crate7", "--workspace", "shop")[0] == 0


def test_a_start_marker_from_the_future_blocks_nothing(store):
    (marker := store / client.STARTING).touch()
    os.utime(marker, (2**32, 2**32))
    assert client.call(store, "workspaces", {}, 60) == {"workspaces": {}}


def test_the_other_remedies_work(filled, store, service, cli, scratch_home):
    cli("install", "claude-code")
    (scratch_home / ".claude/settings.json").write_text("{}")
    (store / wire.TOKEN).chmod(0o644)
    token, host = faults(cli)
    subprocess.run(shlex.split(token["remedy"]), check=True)
    follow_the_remedy(cli, host)
    assert faults(cli) == []
    cli("stop")
    (store / "settings.toml").write_text("budget = many")
    (finding,) = faults(cli)
    assert ("settings.toml" in finding["message"], "aside" in finding["remedy"]) == (True, False)


def test_a_damaged_model_is_prepared_again(store, cli, tmp_path, monkeypatch, model):
    monkeypatch.setenv("TAILRECALL_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "cache/models" / model.folder.name).mkdir(parents=True)
    shutil.copy(model.folder / "model.json", folder)
    (store / "settings.toml").unlink()
    (finding,) = faults(cli)
    assert f"{folder} is damaged: delete that folder" in finding["message"]
    shutil.rmtree(folder)
    assert (faults(cli), follow_the_remedy(cli, finding)[0]) == ([], 0)


def test_an_index_that_another_process_has_mapped_is_left_behind(memory, store, monkeypatch):
    """As on Windows, where such a file cannot be deleted."""
    memory.add([said("A quokka."), said("A walrus.")])
    ref, unlink = memory.search("quokka")[0].ref, os.unlink
    mapped = {path.name for path in store.glob("index/*/words/*.term")}

    def refusing(path, **options):
        if Path(path).name in mapped:
            raise PermissionError(13, "in use", path)
        unlink(path, **options)

    monkeypatch.setattr(os, "unlink", refusing)
    with pytest.raises(TailrecallError, match="another process still has"):
        memory.forget(ref, apply=True, purge=True)
    assert (memory.search("quokka"), texts(memory.search("walrus"))) == ([], ["A walrus."])
    mapped.clear()
    memory.forget(ref, apply=True, purge=True)
    assert (files_holding(store, "quokka"), texts(memory.search("walrus"))) == ([], ["A walrus."])


def test_commits_reach_the_disk_on_macos_too(memory):
    with memory._space.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1


@pytest.mark.parametrize("damage", DAMAGE)
def test_restoring_over_a_damaged_ledger_keeps_purges_and_isolation(
    filled, store, tmp_path, damage
):
    with Memory.open(store, "shop") as memory:
        memory.backup(backup := tmp_path / "b.zip")
        memory.forget(session="s0", apply=True, purge=True)
        memory.isolate("s5")
    DAMAGE[damage](store / "ledger.db")
    Memory.restore_backup(backup, store)
    with Memory.open(store, "shop") as memory:
        assert len(archived(memory)) >= 360
        assert not {"s0", "s5"} & {h.event.session for h in memory.search("crate7 crate101")}
    assert files_holding(store, "crate7 is") == []


def test_restoring_keeps_a_redaction(memory, store, tmp_path):
    memory.add([said("Use QK-7731904628 here.")])
    memory.remember("QK-7731904628 opens the shed.")
    memory.backup(backup := tmp_path / "b.zip")
    (store / "settings.toml").write_text('model = ""\n[redaction]\npatterns = ["QK-[0-9]+"]')
    with Memory.open(store, "shop") as again:
        again.redact(apply=True)
    Memory.restore_backup(backup, store)
    assert [note.text for note in memory.notes.list()] == ["[redacted] opens the shed."]
    assert files_holding(store, "7731904628") == []


@pytest.mark.parametrize("options", [{}, {"name": "indent"}, {"scope": "user"}])
def test_restoring_leaves_one_of_a_note_and_its_correction(memory, store, tmp_path, options):
    old = memory.remember("Indent with tabs.", **options)
    memory.backup(backup := tmp_path / "b.zip")
    memory.remember("Two spaces from now on.", supersedes=old.ref)
    Memory.restore_backup(backup, store)
    assert [note.text for note in memory.notes.list()] == ["Two spaces from now on."]


def test_restoring_does_not_list_an_earlier_purge_again(memory, store, tmp_path):
    memory.add([said("A quokka.", "s")])
    memory.forget(session="s", apply=True, purge=True)
    memory.isolate("t")
    memory.backup(backup := tmp_path / "b.zip")
    before = [change.key for change in memory.audit()]
    Memory.restore_backup(backup, store)
    assert [change.key for change in memory.audit()] == before


def test_redacting_again_reaches_a_rules_command_and_its_file(memory, store):
    memory.remember("Never log in by hand.", command="login --as zqxjword")
    assert files_holding(store, "zqxjword")
    with Memory.open(store, "shop", settings={"redaction": {"patterns": ["zqxjword"]}}) as strict:
        assert strict.redact().notes == 1
        assert files_holding(store, "zqxjword")
        strict.redact(apply=True)
        assert [note.command for note in strict.notes.list()] == ["login --as [redacted]"]
    assert files_holding(store, "zqxjword") == []


def test_a_command_works_in_a_sandbox_that_forbids_sockets(memory, service, cli, monkeypatch):
    def forbidden(*arguments):
        raise PermissionError(1, "Operation not permitted")

    memory.add([said("Staging listens on 8417.")])
    monkeypatch.setattr(wire._socket, "socket", forbidden)
    status, output, _ = cli("recall", "staging", "--workspace", "shop")
    assert (status, "8417" in output) == (0, True)
