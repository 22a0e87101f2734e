import sqlite3
import subprocess
import tracemalloc
from datetime import UTC, datetime

import pytest

from helpers import LOGS, archived, as_lines, said, write_lines
from tailrecall import Event, Memory, TailrecallError
from tailrecall_indexers.core.events import MAX_EVENT_CHARS
from tailrecall_indexers.core.repositories import workspace_of
from tailrecall_indexers.logs import parsing


def line(id, text="hello", **more):
    return {"session": "s", "id": id, "role": "user", "text": text} | more


def test_odd_records_are_reported_by_line_and_the_rest_kept(memory, tmp_path):
    path = tmp_path / "log.jsonl"
    odd = [line(2, role="robot"), [1], line(3, time="soon"), line(1, "other"), line(4)]
    path.write_text(as_lines([line(1)]) + '{"session": "s", "id\n' + as_lines(odd))
    report = memory.ingest(path)
    assert [e.id for e in archived(memory)] == ["1", "4"]
    assert [(each.path, each.line) for each in report.skipped] == [
        (str(path), n) for n in range(2, 7)
    ]
    causes = ["malformed", "role", "object", "ISO 8601", "another text"]
    assert all(cause in each.reason for cause, each in zip(causes, report.skipped, strict=True))
    assert memory.status().skipped == report.skipped


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"dear diary\n", "unknown format"),
        (b'{"colour": "red"}\n', "unknown format"),
        (b'[{"role": "oracle", "content": "x"}]', "no events"),
        (as_lines([line(1)]).encode("utf-16"), "UTF-16"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_says_why_and_the_others_go_in(memory, tmp_path, content, cause):
    path = tmp_path / "bad.jsonl"
    if content is not None:
        path.write_bytes(content)
    report = memory.ingest([path, LOGS / "plain.jsonl"])
    assert cause in report.errors[str(path)]
    assert report.added == 4


@pytest.mark.parametrize(
    "time",
    [
        *("2026-03-01T09:30:00Z", "2026-03-01 09:30", "20260301T093000Z", "2026-060T09:30"),
        *("2026-03-01T17:30:00+0800", "2026-03-01t09:30:00,000z", "2026-W09-7T09:30"),
    ],
)
def test_iso_spellings_are_one_time(memory, tmp_path, time):
    memory.ingest(write_lines(tmp_path / "log.jsonl", [line(1, time=time)]))
    assert archived(memory)[0].time == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)


def test_a_lone_surrogate_is_stored_and_searchable_around(memory, tmp_path):
    memory.ingest(write_lines(tmp_path / "log.jsonl", [line(1, "half \ud83d emoji")]))
    assert memory.search("emoji \ud83d")[0].text == "half \ufffd emoji"


def test_a_grown_log_costs_only_its_new_part(memory, tmp_path, monkeypatch):
    path = write_lines(tmp_path / "log.jsonl", [line(n) for n in range(500)])
    memory.ingest(path)
    with path.open("a") as file:
        file.write(as_lines([line(500)]))
    parsed, parse = [], parsing._parse
    monkeypatch.setattr(parsing, "_parse", lambda n, data: parsed.append(n) or parse(n, data))
    assert (memory.ingest(path).added, parsed) == (1, [501])


def test_a_rewritten_log_is_read_from_its_start(memory, tmp_path):
    memory.ingest(write_lines(tmp_path / "log.jsonl", [line(1)]))
    assert memory.ingest(write_lines(tmp_path / "log.jsonl", [line(2), line(3)])).added == 2


def test_memory_does_not_grow_with_the_log(memory, tmp_path):
    def peak(count):
        rows = (line(f"{count}-{n}", "word " * 10_000) for n in range(count))
        path = write_lines(tmp_path / f"{count}.jsonl", rows)
        tracemalloc.start()
        memory.ingest(path)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) * 1.5 > peak(600)


def test_add_is_idempotent_and_all_or_nothing(memory):
    first = Event("s", "1", "user", "one")
    assert [memory.add([first]), memory.add([first])] == [1, 0]
    with pytest.raises(TailrecallError, match="another text"):
        memory.add([Event("s", "2", "user", "two"), Event("s", "1", "user", "changed")])
    assert archived(memory) == [first]


def test_an_event_past_the_limit_is_refused():
    with pytest.raises(TailrecallError, match="the limit is 8,000,000"):
        said("x" * (MAX_EVENT_CHARS + 1))


def test_packs_are_not_archived_again(memory):
    memory.add([said("Staging listens on 8417.")])
    pack = memory.recall("staging").text
    memory.add([said(pack), said(f"Deploy it.\n{pack}")])
    assert [e.text for e in archived(memory)] == ["Staging listens on 8417.", "Deploy it."]


def test_a_store_from_a_later_version_is_refused(store):
    Memory.open(store).close()
    with sqlite3.connect(store / "ledger.db") as ledger:
        ledger.execute("UPDATE meta SET value = '99' WHERE name = 'format'")
    with pytest.raises(TailrecallError, match="format 99"):
        Memory.open(store)


def test_worktrees_share_a_workspace_and_namesakes_do_not(tmp_path):
    main, namesake = tmp_path / "a/shop", tmp_path / "b/shop"
    (main / "src").mkdir(parents=True)
    namesake.mkdir(parents=True)
    git = ["git", "-C", main, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ("init", "commit --allow-empty -m start", "worktree add ../tree"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    assert workspace_of(tmp_path / "a/tree") == workspace_of(main / "src") == str(main)
    assert workspace_of(namesake) == str(namesake)
