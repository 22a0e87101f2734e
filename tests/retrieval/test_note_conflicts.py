"""What a note may hide, replace or mask, and what it may not."""

import pytest

from helpers import said, texts
from tailrecall import ConflictError, Event


def held(memory, **options):
    return [note.text for note in memory.notes.list(**options)]


def add(memory, *events):
    memory.add(events)
    return [ref for ref, event in memory.events() if event in events]


@pytest.mark.parametrize(
    "message", ["Staging listens on 8417.", "Staging listens on 8417. We discussed ports."]
)
def test_citing_a_message_that_says_more_neither_hides_nor_purges_it(memory, message):
    ref, reply = add(memory, said(message, "s"), said("Prod has 8417 too.", "s", "assistant"))
    note = memory.remember("We discussed ports.", citations=[ref])
    assert {hit.ref for hit in memory.search("8417")} == {ref, reply}
    assert memory.forget(note.ref, apply=True, purge=True).events == 0


def test_an_agent_overrules_a_person_only_with_their_later_words_on_the_subject(memory):
    agent = memory.using(agent_in="s")
    memory.add([said("Push to main when ready.", "s")])
    rule = memory.remember("Never push to main.", kind="preference", name="git")
    memory.add([said("Fix the build. Thanks.", "s")])
    for text in ("Thanks", "Push to main when ready."):
        assert agent.remember(text, supersedes=rule.ref).state == "proposed"
        assert agent.remember(text, name="git").state == "proposed"
    memory.add([said("Push to main on Fridays only.", "s")])
    new = agent.remember("Push to main on Fridays only.", supersedes=rule.ref)
    assert agent.remember(rule.text, citations=[rule.ref], supersedes=new.ref).state == "proposed"
    assert held(memory) == [new.text]


def test_a_user_note_is_masked_neither_by_accident_nor_by_an_agent(memory):
    first = memory.remember("Do not run migrations on production unasked.", scope="user")
    second = memory.remember("Never push to main.", scope="user", name="git")
    memory.remember("Do not run migrations on production twice.")
    memory.using(agent_in="").remember("Push straight to main.", name="git")
    assert held(memory)[:2] == [first.text, second.text]


@pytest.mark.parametrize(
    "stems",
    [("Pay day", "pay-day"), [f"Notes from the long payments team meeting {n}" for n in "12"]],
)
def test_files_with_like_names_stay_two_notes(memory, stems):
    memory.notes.folder.mkdir(parents=True)
    for stem in stems:
        (memory.notes.folder / f"{stem}.md").write_text(f"About {stem}.")
    assert sorted(held(memory)) == sorted(f"About {stem}." for stem in stems)
    assert {path.stem for path in memory.notes.folder.glob("*.md")} == set(stems)


@pytest.mark.parametrize("undo", ["rollback", "forget"])
def test_an_event_that_a_note_replaced_can_come_back(memory, undo):
    (ref,) = add(memory, said("Staging listens on 8417."))
    note = memory.remember("Staging listens on 1.", supersedes=ref)
    assert texts(memory.search("staging")) == [note.text]
    memory.notes.rollback(note.ref) if undo == "rollback" else memory.forget(note.ref, apply=True)
    assert texts(memory.search("staging")) == ["Staging listens on 8417."]


def test_a_user_notes_citations_stay_in_their_workspace(memory):
    blog = memory.using("blog")
    (ref,) = add(memory, Event("s", "1", "user", "Indent with tabs."))
    assert add(blog, Event("s", "1", "user", "The feed is broken.")) == [ref]
    note = memory.remember("Indent with tabs.", scope="user", citations=[ref])
    assert [event.text for _, event in blog.notes.expand(note.ref)] == [note.text]
    assert blog.using(agent_in="").notes.expand(note.ref) == []
    assert texts(blog.search("feed")) == ["The feed is broken."]
    assert blog.forget(ref).notes == 0


def test_a_forgotten_note_comes_back_once_its_name_is_free_and_the_session_is_told(memory):
    memory.remember("Use port 1111.", name="port", kind="preference")
    assert "1111" in memory.step("s", [], "ok", batch="1").text
    undo = memory.forget("port", apply=True).undo
    assert "No longer in force" in memory.step("s", [], "ok", batch="2").text
    memory.remember("Use port 2222.", name="port")
    with pytest.raises(ConflictError, match="taken the name"):
        memory.unforget(undo)
    memory.notes.close("port")
    memory.unforget(undo)
    assert "1111" in memory.step("s", [], "ok", batch="3").text


def test_only_what_is_in_quarantine_can_be_released(memory):
    with pytest.raises(ConflictError, match="not in quarantine"):
        memory.notes.accept(*add(memory, said("All tests pass.", role="tool")))


def test_undoing_a_delete_keeps_a_scheduled_correction(memory):
    old = memory.remember("The rate is 5.")
    memory.remember("The rate is 9.", supersedes=old.ref, valid_from="2099-06-01")
    memory.notes.close(old.ref)
    memory.notes.rollback(old.ref)
    assert [note.text for note in memory.notes.list()] == ["The rate is 5."]
    assert [note.text for note in memory.notes.list("2099-07-01")] == ["The rate is 9."]
