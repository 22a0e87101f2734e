import json
import os
import re
import shutil
import signal
from itertools import pairwise

import pytest
from harness import Harness, bash, blocks, keeps_prefix, packs

from helpers import archived, eventually, files_holding
from tailrecall import Memory
from tailrecall.base import client

needs_shell = pytest.mark.skipif(not shutil.which("bwrap"), reason="the shell needs bubblewrap")
ASK = "Which port does the ledger gateway listen on?"


@pytest.fixture
def harness(scratch_home, tmp_path, model_server, cli, service):
    (project := tmp_path / "project").mkdir()
    assert cli("install", "dsh")[0] == 0
    return Harness(scratch_home, project, model_server)


@pytest.fixture
def memory(store, harness):
    with Memory.open(store, str(harness.project)) as opened:
        yield opened


@needs_shell
def test_a_fact_reaches_a_later_session_and_the_prefix_holds(harness, memory, service, cli, store):
    (harness.project / "facts").write_text("The ledger gateway listens on port 8417 {{env}}.\n")
    with harness.running():
        first = harness.turn("one", "Look at the facts file.", bash("cat facts"), "I looked.")
        eventually(lambda: len(archived(memory)) == 4)
        later = harness.turn("two", ASK, bash("true"), "Eight thousand odd.")
        later += harness.turn("two", ASK, ("tailrecall_recall", {"query": "facts file"}), "Same.")
        later += harness.turn("two", "ok")
        assert "listens on port 8417 {{env}}" in packs(later[0])[0]
        assert packs(later[-1]) == packs(later[0])
        assert "Look at the facts file." in blocks(later[3])[-1]

        os.kill(service.pid, signal.SIGKILL)
        later += harness.turn("two", "Carry on with the zeppelin.", "Carrying on.")
        eventually(lambda: (found := client.running(store)) and found.pid != service.pid)
        eventually(lambda: any(event.text == "Carrying on." for event in archived(memory)))
    assert all(keeps_prefix(*pair) for each in (first, later) for pair in pairwise(each))

    live = archived(memory)
    assert not any(
        "Quoted history" in event.text or "tailrecall" in (event.tool or "") for event in live
    )
    assert memory.ingest(harness.home / ".dsh/sessions").added == 0

    cli("uninstall", "dsh")
    with harness.running() as dsh:
        dsh.resume_session("two")
        (resumed,) = harness.turn("two", "Still there?")
    assert packs(resumed) == packs(later[0])
    assert "tailrecall" not in json.dumps(resumed["tools"])


def test_a_fork_inherits_what_was_injected(harness, memory):
    def is_childs(request):
        return any("Check it" in json.loads(block).get("text", "") for block in blocks(request))

    with harness.running():
        harness.turn("one", "The ledger gateway listens on port 8417.")
        harness.turn("two", ASK)
        fork = "subagent_fork", {"description": "Check", "prompt": ASK + " Check it."}
        requests = harness.turn("two", "Fork off.", fork)
        (child,) = eventually(lambda: [r for r in harness.model.requests if is_childs(r)])
    assert len(packs(requests[0])) == 1
    assert packs(child)[0] == packs(requests[0])[0]
    assert "".join(packs(child)).count("8417") == 1


def test_forty_operations_are_cooled_in_batches_and_restored_exactly(harness, memory, store):
    # With no share, nothing comes back between the prompts, which the question could then not get.
    (store / "settings.toml").write_text('model = ""\n[cooling]\ndefault = true\nrecall_share = 0')
    for n in range(40):
        rows = "".join(f"行 {row} of listing {n}\tis in order\n" for row in range(70))
        (harness.project / f"{n}.txt").write_text(
            f"{rows}crate{n} is sealed with code {7000 + n}\n"
        )

    def results(request):
        found = map(json.loads, blocks(request))
        return [block for block in found if block["type"] == "tool_result"]

    def receipts(request):
        return re.findall(r"tailrecall receipt (\w+)", json.dumps(results(request)))

    with harness.running():
        reads = [("read", {"file_path": f"{n}.txt"}) for n in range(40)]
        requests = harness.turn("long", "Go through the listings.", *reads)
        originals = [results(request)[-1] for request in requests[1:]]
        breaks = [n for n, pair in enumerate(pairwise(requests), 1) if not keeps_prefix(*pair)]
        assert breaks == [15, 25, 35]
        assert [len(receipts(requests[n])) for n in (14, 15, 25, 35)] == [0, 10, 20, 30]

        read_back = "tailrecall_read", {"ref": receipts(requests[-1])[7]}
        asked = harness.turn("long", "What code is crate3 sealed with?", read_back)
        assert "crate3 is sealed with code 7003" in packs(asked[0])[-1]
        assert "crate7 is sealed with code 7007" in json.dumps(results(asked[1])[-1])
        assert all(keeps_prefix(*pair) for pair in pairwise([requests[-1], *asked]))

        assert "on, with 30 receipts" in harness.slash("long", "/tailrecall status")
        assert "Would cool 5" in harness.slash("long", "/tailrecall dry-run")
        assert re.search(r"read back [1-9].* 3 swaps", harness.slash("long", "/tailrecall cost"))
        assert "all is restored" in harness.slash("long", "/tailrecall off")
        (restored,) = harness.turn("long", "ok")
        assert json.dumps(results(restored)[:40]) == json.dumps(originals)
    with harness.running() as dsh:
        dsh.resume_session("long")
        assert keeps_prefix(restored, harness.turn("long", "ok")[0])


def test_plan_first_holds_recall_until_the_plan_is_done(harness, cli):
    with harness.running():
        (plain,) = harness.turn("one", "The ledger gateway listens on port 8417.")
    cli("install", "dsh", "--plan-first")
    with harness.running():
        (planning,) = harness.turn("two", ASK)
        assert planning["system"] != plain["system"]
        assert packs(planning) == []
        harness.slash("two", "/plan off")
        assert "8417" in packs(harness.turn("two", ASK)[0])[0]


def test_a_preference_is_kept_corrected_moved_and_purged(harness, memory, store, tmp_path):
    old, new = "Always indent with quokka tabs.", "Always indent with wombat spaces."
    with harness.running():
        harness.turn("one", old, ("tailrecall_remember", {"text": old, "kind": "preference"}))
        (note,) = memory.notes.list()
        assert (note.authority, len(note.citations)) == ("user_explicit", 1)
        assert old in packs(harness.turn("two", "hello")[0])[0]
        harness.turn("two", new, ("tailrecall_remember", {"text": new, "supersedes": note.ref}))
        (pack,) = packs(harness.turn("three", "How should I indent?")[0])
        assert new in pack
        assert "quokka" not in pack
        assert new in harness.slash("three", "/tailrecall notes")
        assert "Ship on Mondays" in harness.slash(
            "three", "/tailrecall remember goal: Ship on Mondays"
        )
    then = memory.recall("indent", as_of=note.time).text
    assert old in then
    assert "wombat" not in then

    memory.export(tmp_path / "all.jsonl")
    with Memory.open(tmp_path / "other", memory.workspace, settings={"model": ""}) as other:
        other.import_(tmp_path / "all.jsonl")
        for ask in (lambda m: m.recall("indent"), lambda m: m.step("four", [], "indent")):
            assert ask(other).text == ask(memory).text != ""

    assert files_holding(store, "wombat")
    memory.forget(everything=True, apply=True, purge=True)
    assert memory.ingest(harness.home / ".dsh/sessions").added == 0
    assert files_holding(store, "wombat") == files_holding(store, "quokka") == []


@needs_shell
def test_a_fix_arrives_with_the_failed_result(harness, memory):
    with harness.running():
        harness.turn("one", "Never run bun through rtk.", bash("ls --shiny ."), bash("ls ."))
        eventually(memory.fixes)
        requests = harness.turn("two", "ok", bash("ls --shiny ."), bash("ls --shiny ."))
        memory.notes.distil()
        assert "1 proposed note waits" in harness.slash("two", "/tailrecall fixes")
    assert [len(packs(each)) for each in requests] == [1, 2, 2]
    assert "The last session" in packs(requests[0])[0]
    assert "> ls .\n" in packs(requests[1])[1]
    assert all(keeps_prefix(*pair) for pair in pairwise(requests))


@pytest.mark.parametrize(("model", "receipts"), [("deepseek-flash", 10), ("claude-sonnet", 0)])
def test_no_bound_thinking_follows_a_receipt(harness, store, model, receipts):
    (store / "settings.toml").write_text('model = ""\n[cooling]\ndefault = true')
    (harness.project / "long.txt").write_text("a row that is in order\n" * 200)
    with harness.running(model=model):
        last = harness.turn("s", "Read.", *[("read", {"file_path": "long.txt"}, "Hm.")] * 16)[-1]
    assert "".join(blocks(last)).count('"signature"') == 16
    assert "".join(blocks(last)).count("[tailrecall receipt") == receipts


@needs_shell
def test_its_own_model_writes_lessons_and_a_rule_holds_a_call(harness, memory, model_server, cli):
    rule, ran = "Never leave marker files lying about.", harness.project / "marker"
    model_server.lessons = json.dumps(
        {"lessons": [{"kind": "rule", "quote": rule, "lesson": rule}]}
    )
    cli("learn", "--on")
    with harness.running():
        harness.turn("one", f"Thanks. {rule}", "Understood.")
        assert "Lessons learned: 1" in harness.slash("one", "/tailrecall learn")
        assert not model_server.lesson_requests[0].get("tools")
        (note,) = memory.notes.list()
        memory.notes.hold(note.ref, "touch marker")
        requests = harness.turn("two", "Tidy up.", bash("touch marker"), "It was held.")
        assert rule in packs(requests[0])[0]
        assert "was held" in json.dumps(blocks(requests[1])) and not ran.exists()
        harness.turn("two", "Do it anyway.", bash("touch marker"), "Done.")
    assert ran.exists()
