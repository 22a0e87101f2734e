import json

import pytest

from helpers import HISTORY, archived, files_holding, operations, said, texts, write_lines
from tailrecall import Memory, TailrecallError
from tailrecall_indexers.core.hashing import hash64

SECRET = "The quokka launch is on the ninth."


def test_forgetting_previews_hides_everywhere_and_can_be_undone(memory):
    memory.add([said(SECRET, "a"), said(SECRET, "b"), said(f"Quote: {SECRET}", "c")])
    ref = next(ref for ref, _ in memory.events("a"))
    retried = memory.step("live", [], "quokka launch", batch="1")
    preview = memory.forget(ref)
    assert (preview.events, len(preview.mentions), preview.applied) == (2, 1, False)
    undo = memory.forget(ref, apply=True).undo
    left = [f"Quote: {SECRET}"]
    assert texts(memory.search("quokka")) == [line.text for line in memory.grep("quokka")] == left
    assert (
        texts(memory.step("live", [], "quokka launch", batch="1").items)
        == left
        != texts(retried.items)
    )
    assert ([each.session for each in memory.sessions()], memory.status().events) == (["c"], 1)
    with pytest.raises(TailrecallError, match="no ref"):
        memory.read(ref)
    memory.unforget(undo)
    assert memory.read(ref).text == SECRET


@pytest.mark.parametrize("target", ["ref", "session", "everything"])
def test_a_purge_leaves_no_byte_and_the_log_does_not_bring_it_back(full_memory, tmp_path, target):
    memory, store = full_memory, tmp_path / "full"
    line = {"session": "s", "id": "1", "role": "user", "text": SECRET, "target": "quokka.txt"}
    log = write_lines(tmp_path / "log.jsonl", [line])
    memory.ingest(log)
    memory.using("other").ingest(HISTORY)
    ref = memory.search("quokka")[0].ref
    memory.remember(SECRET, citations=[ref], reason="quokka again")
    for each in (memory, memory.using("other")):
        each.embed()
    assert "quokka" in memory.step("live", [], "quokka launch").text
    with memory._store.vectors.table() as table:
        (vector,) = table.get([hash64(SECRET)]).values()

    def holding_vector():
        return [p for p in store.rglob("*") if p.is_file() and vector.tobytes() in p.read_bytes()]

    assert holding_vector()
    chosen = {"ref": ref, "session": "s", "everything": True}[target]
    memory.forget(**{target: chosen}, apply=True, purge=True)
    assert files_holding(store, "quokka") == holding_vector() == list(store.rglob("*quokka*")) == []
    report = memory.ingest(write_lines(tmp_path / "copy.jsonl", [line]))
    assert (report.added, report.skipped, memory.search("quokka"), memory.verify()) == (
        0,
        [],
        [],
        [],
    )
    other = memory.using("other")
    other.index(rebuild=True)
    assert other.status().vectors == other.status().highlights


def test_a_user_note_is_purged_from_every_workspace(memory, store):
    note = memory.remember(SECRET, scope="user")
    assert memory.using("blog").search("quokka")
    memory.forget(note.ref, apply=True, purge=True)
    assert files_holding(store, "quokka") == []
    assert memory.using("blog").notes.list() == memory.using("new").notes.list() == []


def test_nothing_leaves_an_isolated_session_until_it_is_published(memory):
    memory.isolate("private")
    memory.add([said(SECRET, "private")])
    assert memory.search("quokka") == list(memory.grep("quokka")) == []
    assert memory.using(agent_in="private").remember(SECRET).state == "proposed"
    assert memory.step("other", [], "quokka launch").text == ""
    memory.compacted("private")
    assert SECRET in memory.step("private", [], "quokka launch").text
    memory.isolate("private", False)
    assert texts(memory.search("quokka")) == [SECRET]


def test_an_export_comes_back_whole_and_only_once(store, memory, tmp_path):
    memory.ingest(HISTORY)
    memory.add(operations("long", 15))
    memory.cool("long")
    memory.using("blog").add([said("第二个工作区\u2028")])
    old = memory.remember("Indent with tabs.", scope="user", kind="preference")
    memory.remember("Indent with spaces.", supersedes=old.ref)
    memory.forget(session="search", apply=True)
    memory.step("live", [], "staging port")
    with Memory.open(store) as whole, Memory.open(tmp_path / "new", settings={"model": ""}) as new:
        whole.export(first := tmp_path / "first.jsonl")
        assert new.import_(first).events > 50
        assert set(vars(new.import_(first)).values()) == {0}
        new.export(tmp_path / "second.jsonl")
        assert (tmp_path / "second.jsonl").read_bytes() == first.read_bytes()
        moved = new.using("shop")
        assert (archived(moved), moved.audit()) == (archived(memory), memory.audit())
        assert moved.cooling("long") == memory.cooling("long")
        assert moved.recall("indent staging") == memory.recall("indent staging")


@pytest.mark.parametrize(
    "damage",
    [lambda t: t[:-3], lambda t: [*t[:3], "{\n", *t[3:]], lambda t: [*t[:3], '{"a": 1}\n', *t[3:]]],
)
def test_a_damaged_export_is_refused_whole(memory, tmp_path, damage):
    memory.ingest(HISTORY)
    memory.export(path := tmp_path / "export.jsonl")
    path.write_text("".join(damage(path.read_text().splitlines(True))))
    with pytest.raises(TailrecallError, match=r"export.jsonl(:4: | is cut short)"):
        memory.using("copy").import_(path)
    assert archived(memory.using("copy")) == []


def test_an_adaptive_context_export_keeps_its_states_and_authorities(memory, tmp_path):
    def evidence(id, state, **more):
        data = {"id": id, "authority": "user_explicit", "claimDomain": "user_preference"}
        data |= {"content": f"Taste {id}.", "state": state, "observedAt": "2026-01-01T00:00:00Z"}
        return {"kind": "evidence", "version": 1, "ts": 1, "data": data | more}

    seen = {
        "subject": "a",
        "predicate": "b",
        "text": "Seen.",
        "evidenceIds": ["new"],
        "state": "active",
    }
    lines = [
        evidence("new", "active", supersedes=["old"]),
        *(
            evidence("old", "superseded"),
            evidence("held", "quarantined"),
            evidence("gone", "redacted"),
        ),
        {"kind": "observation", "version": 1, "ts": 1767225600000, "data": seen},
        {"kind": "audit", "version": 1, "ts": 1, "data": {}},
    ]
    path = write_lines(tmp_path / "theirs.jsonl", lines)
    assert (memory.import_(path).notes, memory.import_(path).notes) == (4, 0)
    notes = {note.text: note for note in memory.notes.list(all=True)}
    states = {
        "Taste new.": "active",
        "Taste old.": "superseded",
        "Taste held.": "proposed",
        "Seen.": "active",
    }
    assert {text: note.state for text, note in notes.items()} == states
    assert notes["Seen."].citations == (notes["Taste new."].ref,)
    assert "Taste new." in memory.step("s", [], "").text


def test_folders_of_other_tools_notes_are_imported(memory, tmp_path):
    header = {"name": "Build Tool", "type": "project", "updatedAt": 1767225600000, "citations": []}
    for name, text in {
        "shop/build.md": f"<!-- dsh-memory: {json.dumps(header)} -->\nThe build uses bazel.",
        "shop/plain.md": "# Cache\nRedis holds it.",
        "_user/name.md": "Call the shop Corner.",
    }.items():
        (path := tmp_path / "memory" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert (
        memory.import_(tmp_path / "memory").notes,
        memory.import_(tmp_path / "memory").notes,
    ) == (3, 0)
    found = {note.name: (note.scope, note.text) for note in memory.notes.list()}
    assert found["build-tool"] == ("workspace", "The build uses bazel.")
    assert found["name"][0] == "user"


def test_purging_a_call_takes_the_result_that_repeats_it(memory, store):
    details = {"tool": "bash", "target": "unlock quokka"}
    memory.add(
        [said("unlock quokka", "s", "assistant", **details), said("ok", "s", "tool", **details)]
    )
    assert memory.forget(next(memory.events())[0], apply=True, purge=True).events == 2
    assert files_holding(store, "quokka") == []


def test_purging_an_old_revision_takes_the_name_made_of_its_words(memory, store):
    old = memory.remember(SECRET)
    (memory.notes.folder / f"{old.name}.md").write_text("The launch is soon.")
    memory.forget(old.ref, apply=True, purge=True)
    assert files_holding(store, "quokka") == list(store.rglob("*quokka*")) == []
    assert [note.text for note in memory.notes.list()] == ["The launch is soon."]


def test_a_purge_takes_an_unreadable_file_and_one_in_a_folder_no_longer_used(memory, tmp_path):
    (tmp_path / "project").mkdir()
    private = memory.using(str(tmp_path / "project"))
    note, shared = private.remember(SECRET, name="a"), private.using(notes={"in_workspace": True})
    assert shared.notes.list() == [note]
    (shared.notes.folder / "a.md").write_text(f"---\nkind: facts\n---\n{SECRET}")
    shared.forget(note.ref, apply=True, purge=True)
    assert files_holding(tmp_path, "quokka") == []


def test_the_audit_trail_and_receipts_repeat_nothing_forgotten(memory):
    memory.add(operations("s", 15))
    memory.forget(memory.cool("s")[0].ref, apply=True, override=True)
    memory.forget(memory.remember(SECRET).ref, apply=True)
    shown = f"{memory.audit()} {memory.cooling('s')}"
    assert ("quokka" in shown, "crate0" in shown, "crate1" in shown) == (False, False, True)


def test_isolation_covers_forks_and_other_agents_but_not_the_sessions_own(memory):
    memory.isolate("private")
    memory.forked("fork", "private")
    memory.add([said(SECRET, "fork")])
    ((ref, _),) = memory.events("fork")
    assert memory.search("quokka") == memory.using(agent_in="other").search("quokka") == []
    with pytest.raises(TailrecallError, match="no ref"):
        memory.using(agent_in="other").read(ref)
    assert texts(memory.using(agent_in="fork").search("quokka")) == [SECRET]
    memory.isolate("private", False)
    assert texts(memory.search("quokka")) == [SECRET]
    assert [change.kind for change in memory.audit("private")] == ["publish", "isolate"]


def test_a_preview_names_mentions_of_a_much_copied_event_and_of_a_named_note(memory):
    memory.add([*(said(SECRET, f"s{n}") for n in range(8)), said(f"Quote: {SECRET}", "c")])
    (last, _), (mention, _) = *memory.events("s7"), *memory.events("c")
    assert memory.forget(last).mentions == [mention]
    memory.remember(SECRET[:-1], name="launch")
    assert mention in memory.forget("launch").mentions
