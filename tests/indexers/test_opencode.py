"""OpenCode's database, written here as OpenCode writes it. The real one is in tests/hosts."""

import json
import sqlite3
from itertools import count

import pytest

from helpers import archived, files_holding

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id, parent_id, directory, title, revert, time_created, time_updated);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
CREATE TABLE part (id PRIMARY KEY, message_id, data);
"""


class OpenCode:
    def __init__(self, path):
        self.path, self.clock = path, count(1_772_357_400_000)
        self.db = sqlite3.connect(path, isolation_level=None, timeout=0)
        self.db.executescript(_SCHEMA)

    def start(self, session, parent=None):
        row = session, parent, "/srv/shop", "New session - 2026-03-01", None, next(self.clock), 0
        self.db.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def say(self, session, role, text, created=None, **more):
        id, created = f"msg_{next(self.clock)}", created or next(self.clock)
        data = {"role": role, "time": {"created": created, "completed": created}} | more
        row = id, session, created, json.dumps(data)
        self.db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
        part = json.dumps({"type": "text", "text": text})
        self.db.execute("INSERT INTO part VALUES (?, ?, ?)", (id, id, part))
        return id

    def turn(self, session, prompt):
        id = self.say(session, "user", prompt)
        self.say(session, "assistant", "Done.")
        return id

    def fork(self, session, name):
        self.start(name)
        query = "SELECT m.data, p.data FROM message m JOIN part p USING (id) WHERE session_id = ?"
        for row in self.db.execute(query, [session]).fetchall():
            message, part = map(json.loads, row)
            self.say(name, message["role"], part["text"], message["time"]["created"])

    def undo(self, message):
        marker = message and json.dumps({"messageID": message})
        self.db.execute("UPDATE session SET revert = ?", [marker])


@pytest.fixture
def host(tmp_path):
    made = OpenCode(tmp_path / "opencode.db")
    made.start("a")
    made.turn("a", "Use barges.")
    yield made
    made.db.close()


def prompts(memory):
    return [event.text for event in archived(memory) if event.role == "user"]


def test_it_is_read_while_the_host_writes_and_only_what_is_new(memory, host):
    host.db.execute("BEGIN IMMEDIATE")
    host.turn("a", "Use rafts.")
    assert memory.ingest(host.path).added == 2
    host.db.execute("COMMIT")
    host.db.execute("UPDATE part SET data = 'unreadable' WHERE data LIKE '%barges%'")
    report = memory.ingest(host.path)
    assert (report.added, report.skipped, memory.ingest(host.path).added) == (2, [], 0)
    assert host.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    assert memory.sessions()[0].title == "Use barges."


def test_a_reply_that_is_still_being_written_waits(memory, host):
    host.say("a", "user", "And then?")
    id = host.say("a", "assistant", "Half", time={"created": 1_772_357_500_000})
    assert memory.ingest(host.path / "a").added == 3
    host.db.execute("UPDATE part SET data = replace(data, 'Half', 'Whole')")
    done = "UPDATE message SET data = json_set(data, '$.time.completed', 1) WHERE id = ?"
    host.db.execute(done, [id])
    memory.ingest(host.path)
    assert archived(memory)[-1].text == "Whole"


def test_undo_hides_a_turn_and_redo_brings_it_back(memory, host):
    second = host.turn("a", "Use zeppelins.")
    both = ["Use barges.", "Use zeppelins."]
    for marker, expected in ((None, both), (second, both[:1]), (None, both)):
        host.undo(marker)
        memory.ingest(host.path)
        assert prompts(memory) == expected
    host.db.execute("DELETE FROM message WHERE id >= ?", [second])
    host.turn("a", "Use rafts.")
    memory.ingest(host.path)
    assert prompts(memory) == ["Use barges.", "Use rafts."]


def test_a_fork_keeps_only_its_own_turns_and_brings_nothing_purged_back(memory, host, store):
    memory.ingest(host.path)
    memory.forget(session="a", apply=True, purge=True)
    host.fork("a", "b")
    host.turn("b", "Use rafts.")
    memory.ingest(host.path)
    assert (prompts(memory), files_holding(store, "barges")) == (["Use rafts."], [])


def test_a_summary_is_a_compaction_and_a_bad_row_costs_only_itself(memory, host):
    host.say("a", "assistant", "In brief.", summary=True)
    host.db.execute("UPDATE message SET data = '{' WHERE id = ?", [host.say("a", "assistant", "?")])
    host.turn("a", "Go on.")
    assert len(memory.ingest(host.path).skipped) == 1
    assert [event.text for event in archived(memory)] == ["Use barges.", "Done.", "Go on.", "Done."]
    assert "Use barges." in memory.step("a", [], "Should we use barges?").text


def test_another_programs_database_gets_a_clear_error(memory, tmp_path):
    sqlite3.connect(tmp_path / "other.db").execute("CREATE TABLE t (a)").connection.close()
    (reason,) = memory.ingest(tmp_path / "other.db").errors.values()
    assert "OpenCode" in reason


def test_the_second_versions_tables_are_read_beside_the_first(memory, tmp_path):
    host = OpenCode(tmp_path / "opencode.db")
    host.start("old"), host.turn("old", "From before.")
    host.db.executescript(
        "CREATE TABLE session_v2 AS SELECT * FROM session LIMIT 0;"
        "CREATE TABLE session_message (id, session_id, type, time_created, data);"
        "INSERT INTO session_v2 VALUES ('new', NULL, '/srv/shop', NULL, NULL, 1, 1);"
    )
    state = {"status": "error", "input": {"command": "make"}, "error": {"message": "No rule."}}
    call = {"type": "tool", "id": "c", "name": "bash", "state": state, "time": {"created": 3}}
    for n, (kind, data) in enumerate(
        [
            ("user", {"text": "Build it."}),
            ("synthetic", {"text": "The host's own."}),
            ("assistant", {"content": [{"type": "text", "text": "On it."}, call]}),
            ("shell", {"command": "ls", "output": "Makefile"}),
        ],
        1,
    ):
        row = f"m{n}", kind, n, json.dumps(data | {"time": {"created": n, "completed": n}})
        host.db.execute("INSERT INTO session_message VALUES (?, 'new', ?, ?, ?)", row)
    report = memory.ingest(host.path)
    assert (report.skipped, report.unknown, len(list(memory.events("old")))) == ([], {}, 2)
    assert [(event.role, event.text, event.failed) for _, event in memory.events("new")] == [
        *(("user", "Build it.", False), ("assistant", "On it.", False)),
        *(("assistant", "command: make", False), ("tool", "No rule.", True)),
        *(("user", "! ls", False), ("tool", "Makefile", False)),
    ]


def test_a_lifted_exclusion_lets_the_rest_of_a_session_in(memory, host):
    id = host.say("a", "assistant", "I will look.")
    state = {"status": "completed", "input": {"filePath": "/srv/client/a.py"}, "output": "x = 1"}
    part = json.dumps({"type": "tool", "tool": "read", "callID": "c", "state": state})
    host.db.execute("INSERT INTO part VALUES (?, ?, ?)", (f"{id}b", id, part))
    host.turn("a", "Use canals.")
    strict = memory.using(exclude=["/srv/client"])
    assert [strict.ingest(host.path).excluded for _ in range(2)] == [1, 1]
    assert not list(memory.grep("canals"))
    memory.ingest(host.path)
    assert list(memory.grep("canals"))
