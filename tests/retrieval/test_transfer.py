"""Importing into a store that has events, secrets and purges of its own."""

import pytest

from helpers import archived, files_holding, read_lines, said, write_lines
from tailrecall import Event, InputError, Memory


@pytest.fixture
def other(tmp_path):
    settings = {"model": "", "redaction": {"patterns": ["(?i)quokka"]}}
    with Memory.open(tmp_path / "other", "shop", settings=settings) as opened:
        yield opened


@pytest.fixture
def exported(memory, tmp_path):
    def export():
        memory.export(tmp_path / "export.jsonl")
        return tmp_path / "export.jsonl"

    return export


def test_one_workspaces_export_holds_no_user_note(memory, exported):
    memory.remember("I live in Wombat Lane.", scope="user")
    memory.remember("Staging listens on 8417.")
    text = exported().read_text().lower()
    assert ("wombat" in text, "8417" in text) == (False, True)


def test_an_export_cannot_overwrite_the_store(memory, store):
    with pytest.raises(InputError, match="inside the store"):
        memory.export(store / "ledger.db")


@pytest.mark.parametrize(("fault", "cause"), [("text", "text of the note"), ("field", "scope")])
def test_a_note_that_is_not_whole_refuses_the_file(memory, other, exported, fault, cause):
    memory.add([said("First.")])
    memory.remember("Staging listens on 8417.")
    lines = read_lines(path := exported())
    if fault == "text":
        del lines[2]
    else:
        del lines[3]["change"]["data"]["scope"]
    with pytest.raises(InputError, match=cause):
        other.import_(write_lines(path, lines))
    assert (archived(other), other.search("staging")) == ([], [])


def test_a_forgotten_session_hides_only_the_events_that_it_had(memory, other, exported):
    memory.add([Event("s", "2", "user", "junk")])
    memory.forget(session="s", apply=True)
    other.add([kept := Event("s", "1", "user", "keep me")])
    other.import_(exported())
    assert archived(other) == [kept]


def test_another_text_under_one_id_is_reported(memory, other, exported, caplog):
    memory.add([Event("s", "1", "user", "theirs")])
    other.add([ours := Event("s", "1", "user", "ours")])
    other.import_(exported())
    assert (archived(other), "export.jsonl:2 was left out" in caplog.text) == ([ours], True)


def test_a_purge_is_carried_out_where_it_arrives(memory, other, exported, tmp_path):
    memory.add([said("The wombat plan.", "s")])
    other.import_(exported())
    assert files_holding(tmp_path / "other", "wombat")
    memory.forget(session="s", apply=True, purge=True)
    other.import_(exported())
    assert files_holding(tmp_path / "other", "wombat") == []


def test_the_stores_own_patterns_apply_to_every_field(memory, other, exported, tmp_path):
    memory.add([said("ok", role="tool", tool="bash", target="open quokka")])
    memory.remember("Quokka opens the door.", reason="for quokka")
    assert other.import_(exported()).notes == 1
    assert files_holding(tmp_path / "other", "quokka") == []


def test_a_user_note_counts_once_however_many_workspaces_have_it(memory, store, tmp_path):
    memory.remember("I live in Wombat Lane.", scope="user")
    memory.using("other").remember("Staging listens on 8417.")
    with Memory.open(store) as whole, Memory.open(tmp_path / "new") as new:
        assert whole.export(path := tmp_path / "all.jsonl").notes == new.import_(path).notes == 2
