import json
from datetime import UTC, datetime

import pytest
import zstandard

from helpers import LOGS, archived, as_lines, read_lines, write_lines
from tailrecall import Memory

CONVERSATION = [
    ("user", "Why does the 构建 fail?", None, None),
    ("assistant", "command: make build", "shell", "make build"),
    ("tool", "error: libfoo 2.1 not found", "shell", "make build"),
    ("assistant", "It needs libfoo 2.1.", None, None),
]
FILES = sorted(path.name for path in LOGS.iterdir())
HOSTS = [name for name in FILES if not name.startswith(("atif", "chat", "plain"))]
SAVED_AS = {
    "clean": lambda data: data,
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "no last newline": lambda data: data.rstrip(),
    "NUL": lambda data: data.replace(b"It needs", b"It\\u0000 needs"),
}


def conversation(memory):
    return [(e.role, e.text, e.tool, e.target) for e in archived(memory)]


def frames(records):
    return [zstandard.compress(as_lines([record]).encode()) for record in records]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_conversation_and_no_boilerplate(memory, tmp_path, name, saved_as):
    path = tmp_path / "no-telling-name.txt"
    path.write_bytes(SAVED_AS[saved_as]((LOGS / name).read_bytes()))
    report = memory.ingest(path)
    assert (report.errors, report.skipped) == ({}, [])
    assert conversation(memory) == CONVERSATION
    assert memory.ingest(path).added == 0


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_log_knows_its_folder_session_time_and_failures(store, name):
    with Memory.open(store) as memory:
        assert memory.ingest(LOGS / name).workspaces == {"/srv/shop": 4}
        events = archived(memory.using("/srv/shop"))
    assert {(e.session, e.time) for e in events} == {("s1", datetime(2026, 3, 1, 9, 30, 0, 0, UTC))}
    assert [e.failed for e in events] == [False, False, True, False]


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".jsonl")])
def test_a_log_read_as_it_grows_equals_one_read_whole(memory, tmp_path, name):
    data, path = (LOGS / name).read_bytes(), tmp_path / "growing.jsonl"
    for size in [*range(50, len(data), 97), len(data)]:
        path.write_bytes(data[:size])
        memory.ingest(path)
    assert conversation(memory) == CONVERSATION
    assert memory.status().skipped == []


def test_zstd_frames_are_all_read_and_a_torn_one_waits(memory, tmp_path):
    data = b"".join(frames(read_lines(LOGS / "dsh-v4.jsonl")))
    path = tmp_path / "session.v4.jsonl.zstd"
    path.write_bytes(data[:-9])
    assert [each.reason for each in memory.ingest(path).skipped] == ["torn zstd frame"]
    assert conversation(memory) == CONVERSATION[:3]
    path.write_bytes(data)
    assert memory.ingest(path).added == 1


def test_a_fork_does_not_archive_its_parent_again(memory, tmp_path):
    header, *seed = read_lines(LOGS / "dsh-v4.jsonl")
    own = {"id": "m9", "source": {"kind": "user"}, "content": "Try libfoo 3 instead."}
    fork = [
        header | {"id": "s2", "parentSession": "s1", "isSeeded": True},
        *seed,
        {"type": "session/end-seed", "seq": 6, "data": {"inherited": True}},
        {"type": "user/message", "seq": 7, "data": own},
    ]
    memory.ingest([write_lines(tmp_path / "fork.jsonl", fork), LOGS / "dsh-v4.jsonl"])
    assert [e.session for e in archived(memory)] == ["s1"] * 4 + ["s2"]


def test_a_replaced_result_keeps_its_original(memory, tmp_path):
    records = read_lines(LOGS / "dsh-v4.jsonl")
    message = records[5]["data"]["message"] | {"content": "[pruned]"}
    replaced = {"type": "tool/result", "surfaceOp": {"op": "replace"}, "data": {"message": message}}
    memory.ingest(write_lines(tmp_path / "log.jsonl", [*records, replaced]))
    assert conversation(memory) == CONVERSATION


@pytest.mark.parametrize(
    ("name", "marks"),
    [("dsh-v4.jsonl", {"origin": "subagent"}), ("claude-code.jsonl", {"isSidechain": True})],
)
def test_a_subagents_prompt_is_not_a_persons(memory, tmp_path, name, marks):
    memory.ingest(write_lines(tmp_path / name, [r | marks for r in read_lines(LOGS / name)]))
    assert [e.delegated for e in archived(memory)] == [True, False, False, False]


def test_only_the_newest_version_of_a_migrated_log_is_read(memory, tmp_path):
    (tmp_path / "session.jsonl").write_text("superseded, and not even JSON")
    write_lines(tmp_path / "session.v4.jsonl", read_lines(LOGS / "dsh-v4.jsonl"))
    report = memory.ingest(tmp_path)
    assert (report.files, report.errors) == (1, {})


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith(".jsonl")])
def test_a_log_saved_as_one_array_reads_the_same(memory, tmp_path, name):
    (tmp_path / "log.json").write_text(json.dumps(read_lines(LOGS / name), indent=1))
    assert memory.ingest(tmp_path / "log.json").skipped == []
    assert conversation(memory) == CONVERSATION
