"""What a release stored opens whole."""

import shutil
import tomllib

import freeze
import pytest
from frozen import RELEASES, losses, saved, thaw

import tailrecall
from helpers import texts
from tailrecall import Memory, NotFoundError

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
WORDS_ONLY = {"model": ""}


@pytest.fixture(params=["sqlite", "postgresql"])
def thawed(request, release, store, tmp_path):
    """The release's store, opened by today's code, and what the release read back from it."""
    url = request.param == "postgresql" and request.getfixturevalue("postgres").new_database()
    thaw(release, store, tmp_path, url)
    with Memory.open(url or store, "shop", settings=WORDS_ONLY) as memory:
        yield memory, saved(release, request.param)


def assert_whole(memory, frozen):
    assert losses(frozen["contents"], found := freeze.contents(memory)) == []
    assert found["events"].keys() == frozen["contents"]["events"].keys()
    assert memory.verify() == []


def test_the_store_opens_whole(thawed):
    memory, frozen = thawed
    assert_whole(memory, frozen)
    assert memory.tokens.check(frozen["token"]).workspaces == ["shop"]


def test_what_was_hidden_stays_hidden(thawed):
    memory, _ = thawed
    found = {hit.event.session for hit in memory.search("word", 20)}
    assert found >= {"published", "restored"}
    assert not found & {"forgotten", "purged", "isolated"}
    assert memory.add([tailrecall.Event("purged", "1", "user", "The purged word is degrup.")]) == 0
    (hiding,) = (each for each in memory.audit(limit=1000) if each.data.get("reason") == "private")
    memory.unforget(hiding.key)
    assert texts(memory.search("nettogrof")) == ["The forgotten word is nettogrof."]
    with pytest.raises(NotFoundError):
        memory.using(agent_in="other").read(next(memory.events("isolated"))[0])


def test_a_live_session_and_the_notes_go_on(thawed):
    memory, _ = thawed
    (original,) = memory.restore("live")
    assert original.text.startswith("crate1 is in order\n")
    assert memory.notes.rollback("indent").text == "Indent with tabs."
    assert memory.notes.accept(memory.notes.inbox().proposals[0].ref).trusted


def test_the_half_read_log_is_finished_without_duplicates(thawed, tmp_path):
    memory, _ = thawed
    report = memory.ingest(shutil.copy(freeze.LOG, tmp_path))
    assert (report.errors, report.skipped) == ({}, [])
    found = [event for _, event in memory.events("half")]
    assert len({event.text for event in found}) == len(found)
    in_order = sorted(found, key=lambda event: event.time)
    assert [e.role for e in in_order] == ["user", "user", "assistant", "tool", "assistant"]


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_the_export_imports_whole(release, engine, store, request):
    url = engine == "postgresql" and request.getfixturevalue("postgres").new_database()
    frozen = saved(release, "sqlite")
    if url:  # a team's store has no user notes
        notes, audit = frozen["contents"]["notes"], frozen["contents"]["audit"]
        frozen["contents"]["notes"] = {r: n for r, n in notes.items() if n["scope"] != "user"}
        kept = {key: each for key, each in audit.items() if each["data"].get("scope") != "user"}
        frozen["contents"]["audit"] = kept
    with Memory.open(url or store, settings=WORDS_ONLY) as memory:
        memory.import_(release / "export.jsonl")
        assert_whole(memory.using("shop"), frozen)


def test_the_users_settings_hold_and_numbers_fitted_for_another_ranker_go(release, store):
    path = shutil.copy(release / "settings.toml", store / "settings.toml")
    written = tomllib.loads(path.read_text())
    kept = {name: value for name, value in written.items() if name not in ("weights", "outcomes")}
    with Memory.open(store, "shop") as memory:
        assert losses(kept, memory.settings.model_dump()) == []
    assert {"budget", "threshold"} <= kept.keys()
    assert tomllib.loads(path.read_text()) == kept
    assert path.read_text().startswith("# Words are enough here.")


def test_the_comparison_notices_what_is_lost_or_altered(release):
    before, after = (saved(release, "sqlite")["contents"] for _ in range(2))
    first, second, *_ = before["events"]
    del after["events"][first]
    after["events"][second] |= {"role": "robot", "more": 1}
    role = before["events"][second]["role"]
    assert losses(before, after) == [
        f"/events/{first} is gone",
        f"/events/{second}/role was {role!r}, and is 'robot'",
    ]
