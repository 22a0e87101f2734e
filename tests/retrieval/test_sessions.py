"""Sessions, turns and operations, and the one lineage."""

import pytest

from helpers import LOGS, files_holding, read_lines, said, texts, write_lines
from tailrecall import Event, InputError, Memory, NotFoundError

PATCH = "input: *** Begin Patch\n*** Update File: a.py\n@@\n*** Add File: docs/b.md\n*** End Patch"


def call(id, tool, text, target=None):
    return Event("s", id, "assistant", text, tool=tool, target=target)


def transcript(tmp_path, name="s1", **marks):
    records = [record | marks for record in read_lines(LOGS / "claude-code.jsonl")]
    return write_lines(tmp_path / f"{name}.jsonl", records)


@pytest.mark.parametrize("name", sorted(path.name for path in LOGS.iterdir()))
def test_every_format_gives_one_turn_with_one_operation(memory, name):
    memory.ingest(LOGS / name)
    (session,) = memory.sessions()
    (turn,) = memory.turns(session.session)
    (operation,) = turn.operations
    assert session.title == turn.prompt.text == "Why does the 构建 fail?"
    assert [operation.call, operation.result] == turn.events[1:3]


def test_a_session_has_its_hosts_facts_and_they_survive_an_export(memory, tmp_path):
    log = transcript(tmp_path, gitBranch="fix-build")
    title = {"type": "custom-title", "sessionId": "s1", "customTitle": "libfoo, token=ab12cd34ef"}
    memory.ingest(write_lines(log, [*read_lines(log), title]))
    memory.export(tmp_path / "export.jsonl")
    (other := memory.using("other")).import_(tmp_path / "export.jsonl")
    for (session,) in (memory.sessions(), other.sessions()):
        assert (session.session, session.events) == ("s1", 4)
        assert (session.host, session.folder) == ("claude-code", "/srv/shop")
        assert (session.branch, session.title) == ("fix-build", "libfoo, token=[redacted]")
    assert other.turns("s1") == memory.turns("s1")


def test_a_title_and_files_go_with_what_is_forgotten(memory, store, tmp_path):
    title = {"type": "ai-title", "sessionId": "s1", "aiTitle": "The Quagga build"}
    log = write_lines(tmp_path / "s1.jsonl", [*read_lines(LOGS / "claude-code.jsonl"), title])
    memory.ingest(log)
    memory.add([call("1", "Write", "file_path: okapi.py\ncontent: x")])
    prompt = next(memory.events())[0]
    memory.forget(prompt, apply=True)
    assert [each.title for each in memory.sessions()] == [None, None]
    memory.forget(prompt, apply=True, purge=True)
    memory.forget(session="s", apply=True, purge=True)
    memory.ingest(log.rename(tmp_path / "moved.jsonl"))
    assert files_holding(store, "Quagga") == files_holding(store, "okapi") == []


def test_turns_and_links_hold_across_batches(memory):
    events = [
        Event("s", "hello", "assistant", "Ready."),
        Event("s", "p1", "user", "Build and test."),
        call("build", "Bash", "command: make", "make"),
        call("test", "Bash", "command: make test", "make test"),
        Event("s", "r1", "tool", "Exit code 2\nno rule", tool="Bash", target="make"),
        Event("s", "r2", "tool", "3 passed"),
        Event("s", "p2", "user", "Again."),
        call("again", "Bash", "command: make", "make"),
        call("other", "Bash", "command: ls", "ls"),
        Event("s", "r3", "tool", "built", result_of="again", exit_code=0),
    ]
    for event in events:
        memory.add([event])
    found = [
        (turn.prompt and turn.prompt.id, each.call.id, each.result and each.result.id, each.failed)
        for turn in memory.turns("s")
        for each in turn.operations
    ]
    assert found == [
        *(("p1", "build", "r1", True), ("p1", "test", "r2", False)),
        *(("p2", "again", "r3", False), ("p2", "other", None, False)),
    ]
    assert [len(turn.events) for turn in memory.turns("s")] == [1, 5, 4]


@pytest.mark.parametrize(
    ("tool", "text", "target", "read", "changed"),
    [
        ("Read", "file_path: src/a.py", "src/a.py", ("src/a.py",), ()),
        ("Edit", "old_string: x\npath: y\nfile_path: a.py", "a.py", (), ("a.py",)),
        ("str_replace_editor", "command: view\npath: a.py", "a.py", ("a.py",), ()),
        ("apply_patch", PATCH, None, (), ("a.py", "docs/b.md")),
        (
            "shell",
            "command: …",
            "bash -lc sed -n '1,9p' a.py && cat 'b c.md'",
            ("a.py", "b c.md"),
            (),
        ),
        ("Grep", "pattern: x\npath: src", "x", (), ()),
        ("TodoWrite", "todos: []", None, (), ()),
    ],
)
def test_an_operation_knows_its_files(memory, tool, text, target, read, changed):
    memory.add([call("1", tool, text, target)])
    (operation,) = memory.turns("s")[0].operations
    assert (operation.read, operation.changed) == (read, changed)


def test_isolating_or_forgetting_a_session_takes_in_its_subagents(memory, tmp_path):
    memory.add([Event("s1", "1", "user", "Ask a helper.")])
    memory.ingest(transcript(tmp_path, isSidechain=True, agentId="helper"))
    helper = next(each for each in memory.sessions() if each.parent)
    assert (helper.session, helper.parent, helper.relation) == ("s1/helper", "s1", "subagent")
    ref = memory.search("libfoo")[0].ref
    memory.isolate("s1")
    assert memory.search("libfoo") == []
    assert memory.using(agent_in="s1").search("libfoo")[0].ref == ref
    with pytest.raises(NotFoundError):
        memory.using(agent_in="s2").read(ref)
    memory.isolate("s1", False)
    assert memory.forget(session="s1", apply=True).events == 5


@pytest.mark.parametrize(
    ("kind", "data"),
    [("step", {"tokens": "many"}), ("cooled", {"receipts": [{}]}), ("read", {}), ("new", {})],
)
def test_import_checks_every_kind_of_change(memory, tmp_path, kind, data):
    change = {"kind": kind, "data": data, "session": "s", "actor": "", "key": "k"}
    line = {"workspace": "shop", "change": change | {"time": "2026-03-01T00:00:00Z"}}
    with pytest.raises(InputError, match=r"export\.jsonl:2"):
        memory.import_(
            write_lines(tmp_path / "export.jsonl", [{"tailrecall": 1}, line, {"end": 1}])
        )
    assert memory.audit() == []


def test_asking_writes_nothing(memory, store):
    def files():
        paths = (p for p in store.rglob("*") if p.is_file() and not p.name.endswith("-shm"))
        return {path: path.read_bytes() for path in paths}

    memory.add([said("Staging listens on 8417.")])
    memory.remember("Staging is behind a proxy.")
    memory.remember("Answer briefly.", scope="user")
    memory.index()
    before = files()
    with Memory.open(store, "shop") as other:
        assert len(texts(other.search("staging"))) == 2
        other.read(other.recall("staging").items[0].ref)
        assert files() == before
