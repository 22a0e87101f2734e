import pytest

from sittings import ROOT, Session, busy, ref_of
from tailrecall.api import tools
from transcripts import repository

TASK = "Invoices round the VAT wrongly for Swiss francs."


@pytest.fixture
def history(memory):
    busy(memory)
    old = Session(memory, "old", 2).ask(TASK).edit("billing/vat.py").edit("billing/vat.py")
    old.edit("billing/nope.py", failed=True).edit("/tmp/scratch.py")
    old.say("Let me see.").say(
        "Invoices in Swiss francs now round VAT to five centimes, in vat.py."
    )
    Session(memory, "other", 3).ask("Paint the logo.").edit("web/logo.svg").say("It is green.")
    return memory


def test_a_files_history_names_each_turn_with_its_request_and_outcome(history, cli):
    tree = f"{ROOT}/.worktrees/two"
    Session(history, "later", 4, folder=tree).ask("Drop the VAT table.").edit(
        f"{tree}/billing/vat.py"
    )
    for spelling in ("billing/vat.py", "vat.py", f"{ROOT}/billing/vat.py", r".\billing\vat.py"):
        later, old = history.edits(spelling)
        assert (later.session, later.path, later.outcome) == ("later", "billing/vat.py", None)
    assert (old.calls, old.request.text, old.time.month) == (2, TASK, 3)
    assert old.outcome.text.startswith("Invoices in Swiss francs now")
    assert history.read(old.ref).tool == "Edit"
    assert history.edits("nope.py") == history.edits("at.py") == []
    assert TASK in cli("edits", "vat.py", "--workspace", "shop")[1]
    assert TASK in tools.run(history, "lookup", {"what": "edits", "about": "vat.py"})


def test_a_files_history_obeys_forgetting_and_isolation(history):
    history.forget(ref_of(history, TASK), apply=True)
    assert history.edits("vat.py")[0].request is None
    history.isolate("old")
    assert history.edits("vat.py") == []
    assert "vat.py" not in history.step("new", [], f"{TASK} See billing/vat.py.").text


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        (lambda s: s.edit("billing/vat.py"), "(changed since: vat.py)"),
        (lambda s: s.run("git rm billing/vat.py"), "(deleted since: vat.py)"),
        (lambda s: s.fail("rm billing/vat.py", "denied"), None),
        (lambda s: s.edit("web/logo.svg"), None),
    ],
)
def test_an_excerpt_says_that_its_file_has_changed_since(history, change, mark):
    change(Session(history, "later", 5).ask("Tidy up."))
    batch = {"prompt": "How do Swiss francs round?", "batch": "b"}
    step = history.using(threshold=0.0).step("new", **batch)
    for text in (history.recall("How do Swiss francs round?").text, step.text):
        assert "five centimes" in text
        assert mark in text if mark else "since:" not in text
    assert history.step("new", **batch).text == step.text
    assert "since:" not in history.recall("Swiss francs", as_of="2026-03-04").text


def test_a_file_that_is_gone_from_the_checkout_is_deleted(memory, tmp_path):
    project = repository(tmp_path / "shop")
    memory = memory.using(str(project))
    (file := project / "vat.py").touch()
    Session(memory, "old", folder=project).edit(str(file)).say("The rates are in vat.py.")
    assert "since" not in memory.recall("rates").text
    file.unlink()
    assert "(deleted since: vat.py)" in memory.recall("rates").text


def test_a_warning_comes_when_its_file_is_first_opened(history):
    old = Session(history, "warned", 4).ask("Fine. Never edit db/schema.sql by hand. Go on.")
    old.ask("Should we never edit notes.txt?")
    history.remember("We decided that logo.svg stays green.", kind="decision")
    new = Session(history, "new", 5)

    def opened(path, session=new):
        return [
            each.text for each in history.remind(session.name, *new.file_pair(path, "Read")).items
        ]

    assert opened("db/schema.sql") == ["Never edit db/schema.sql by hand."]
    assert opened("web/logo.svg") == ["We decided that logo.svg stays green."]
    assert opened("db/schema.sql") == opened("web/schema.sql") == opened("notes.txt") == []
    assert opened("db/schema.sql", old) == []
    history.isolate("warned")
    assert opened("db/schema.sql", Session(history, "third")) == []
