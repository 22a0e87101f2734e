"""Asking, and finding sessions, failures and files."""

import re

from playwright.sync_api import expect

from helpers import operations, said
from pressing import SCRIPT, button, click_twice, follow, press, region, told
from sittings import Session, ref_of


def test_recall_shows_the_exact_pack_and_back_returns_to_it(page, memory):
    memory.add([said("Before it.", "web"), said(SCRIPT, "web", "tool"), said("After it.", "web")])
    page.reload()
    page.get_by_label("Query").fill("横幅 banners")
    expect(page.locator("mark")).to_have_text(["banner", "横幅"])
    assert page.locator("pre").text_content() == memory.recall("横幅 banners").text
    expect(hit := page.locator(".row").first).to_contain_text("words +")
    expect(hit).not_to_contain_text("meaning")
    hit.locator(".ref").press("Enter")
    for _ in range(2):
        expect(page.locator("dialog .text")).to_have_text(["Before it.", SCRIPT, "After it."])
        page.go_back()
        expect(page.locator("dialog")).to_be_hidden()
        expect(page.locator("main mark")).to_have_count(2)
        page.go_forward()
    page.reload()
    follow(page.locator("dialog"), "Before it.")
    expect(region(page, "Session").locator("h3")).to_have_text("Before it.")
    follow(page, "Recall")
    expect(page.get_by_label("Query")).to_have_value("横幅 banners")


def test_the_budget_starts_as_the_settings_have_it(page, memory, store):
    (store / "settings.toml").write_text('model = ""\nbudget = 405\n')
    page.reload()
    page.get_by_label("Query").fill("staging port")
    expect(page.get_by_role("heading", name="of 405 tokens")).to_be_visible()
    page.get_by_label("Budget").fill("100")
    expect(page.get_by_text("does not fit the budget")).to_be_visible()
    expect(page.locator("pre")).to_have_text(memory.recall("staging port", 100).text)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_long_original_opens_on_its_match_with_close_in_view(page, memory):
    filler = "".join(f"Row {n} is in order.\n" for n in range(15_000))
    memory.add([said(f"{filler}The quokka got out.\n{filler[:9000]}", "zoo", "assistant")])
    page.get_by_label("Query").fill("quokka")
    page.locator(".row .ref").first.click()
    expect(page.locator("dialog mark")).to_be_in_viewport()
    page.get_by_text("For all of it").scroll_into_view_if_needed()
    expect(button(page, "Close")).to_be_in_viewport()
    press(page, "Close")
    page.wait_for_url(lambda url: "ref=" not in url)


def test_with_the_real_model_a_hit_shares_no_word_with_its_question(page, store, model):
    (store / "settings.toml").write_text("")
    follow(page, "Status")
    expect(page.get_by_text(re.compile(r"^([1-9]\d*) of \1 highlights"))).to_be_visible(
        timeout=90_000
    )
    follow(page, "Recall")
    page.get_by_label("Query").fill("为什么客户被重复扣款？")
    expect(hit := page.locator(".row").first).to_contain_text("meaning +")
    hit.locator("a.session").click()
    expect(region(page, "Session")).to_contain_text("checkout")


def test_sessions_are_found_and_nested_and_the_last_opens_in_view(page, memory):
    memory.add(said(f"Chore {n}.", f"chore{n}") for n in range(130))
    Session(memory, "kiln", 3, branch="pots").ask("Fire the kiln.").edit("kiln.py").say(
        "It is at 900 degrees."
    )
    Session(memory, "helper", 3, subagent_of="kiln").ask("Count the glazes.")
    follow(page, "Sessions")
    found, shown = region(page, "Sessions"), region(page, "Session")
    press(found, "Show more")
    follow(found, "Fire the kiln.")
    expect(shown.get_by_text("It is at 900 degrees.")).to_be_in_viewport()
    page.reload()
    expect(found.locator("[aria-current]")).to_be_in_viewport()
    expect(found.locator("details a")).to_have_text(["Count the glazes."])
    kiln = ["Fire the kiln.", "Count the glazes."]
    for label, value, expected in (("Subject", "glazes", kiln), ("To", "2026-03-03", None)):
        page.get_by_label(label, exact=True).fill(value)
        expect(found.locator("a")).to_have_text(expected or kiln)
    page.get_by_label("From").fill("2026-03-04")
    expect(found).to_contain_text("No session matches.")
    page.goto(page.url.partition("?")[0] + "?workspace=shop")
    page.get_by_label("Branch").select_option("pots")
    expect(found.locator("a")).to_have_text(kiln[:1])
    assert [each.session for each in memory.sessions(branch="pots", host="codex")] == []


def test_failures_and_a_files_history(page, memory):
    for day, name in enumerate("ab", 1):
        Session(memory, name, day).ask(f"Mend part {name}.").mend().edit("kiln.py").say(
            f"Part {name} is sound."
        )
    follow(page, "Fixes")
    expect(page.locator(".row")).to_contain_text("2 times in 2 sessions")
    expect(page.locator(".fix .text")).to_have_text("test unit")
    page.get_by_label("Error").fill("zeppelin")
    expect(page.get_by_text("No error like that")).to_be_visible()
    follow(page, "Files")
    follow(page, "kiln.py")
    said = ["Mend part b.", "Part b is sound.", "Mend part a.", "Part a is sound."]
    expect(page.locator(".edit .text")).to_have_text(said)


def test_a_live_session_shows_each_prompts_pack_as_it_comes_and_takes_marks(page, memory):
    memory.step("live", [said("ok", "live")])
    follow(page, "Sessions")
    follow(page, "ok")
    follow(page, "Prompts and packs")
    rows = region(page, "Session").locator(".row")
    expect(rows).to_contain_text(["ok", "the prompt is routine"])
    memory.add([said("Go on, then.", "live", "assistant")])
    pack = memory.step("live", [], "Which port does the staging server listen on?")
    memory.add([said("Which port does the staging server listen on?", "live")])
    memory.forget(ref_of(memory, "Go on, then."), apply=True)
    expect(rows).to_contain_text(
        ["ok", "routine", "Which port does the staging server listen on?", "Injected"]
    )
    assert rows.locator("pre").text_content() == pack.text
    click_twice(page, button(page, "Noise"))
    expect(button(page, "Noise")).to_have_attribute("aria-pressed", "true")
    assert [each.mark for each in memory.packs.marked()] == ["noise"]
    told(page, "for “tailrecall tune”")


def test_a_cited_id_opens_its_session_with_cuts_marked_and_a_card_that_tune_leaves_out(
    page, memory
):
    memory.remember("Indent with tabs.", kind="preference")
    session = Session(memory, "0fccf939-kiln")
    session.step()
    session.ask("Fire the kiln.").say("It is at 900 degrees. " * 90)
    page.goto(page.url.partition("#")[0] + "#sessions?session=0fccf939&workspace=shop")
    expect(region(page, "Session").locator(".text").last).to_have_text(re.compile("degrees.*…$"))
    follow(page, "Prompts and packs")
    press(page, "Noise")
    told(page, "leaves it out")


def test_all_events_come_with_receipts_and_cost(page, memory):
    memory.step("long", [said("Which port does the staging server listen on?", "long")])
    memory.add([*operations("long", 60), said(SCRIPT, "long")])
    memory.cool("long")
    page.goto(page.url.partition("#")[0] + "#sessions?session=long&show=events")
    expect(page.locator(".injected")).to_contain_text("Injected")
    expect(page.locator("pre").nth(1)).to_contain_text("[tailrecall receipt")
    expect(page.locator(".figures")).to_contain_text("Receipts55")
    press(page, "Show more")
    expect(page.get_by_text(SCRIPT)).to_be_visible()


def test_forgetting_names_what_goes_keeps_the_place_and_is_undone_once(page, memory):
    memory.add(said(f"Chore {n}.", f"chore{n}") for n in range(110))
    Session(memory, "kiln", 3).ask("Fire the kiln.").say("It is hot.").say("A slip.")
    Session(memory, "helper", 3, subagent_of="kiln").ask("Count the glazes.")
    memory.forget(ref_of(memory, "A slip."), apply=True)
    follow(page, "Sessions")
    press(page, "Show more")
    follow(page, "Fire the kiln.")
    press(page, "Forget session…")
    expect(page.locator("dialog h3")).to_have_text(
        "Forget 3 events and 0 notes of “Fire the kiln.”?"
    )
    expect(page.locator("dialog li")).to_contain_text(["Fire the kiln.", "Count the glazes."])
    click_twice(page, button(page, "Forget"))
    expect(region(page, "Session")).to_contain_text("This session is forgotten")
    expect(region(page, "Sessions").locator("a")).to_have_count(113)
    assert memory.search("kiln") == []
    press(page, "Undo")
    told(page, "Undone.")
    expect(region(page, "Session")).to_contain_text("It is hot.")
