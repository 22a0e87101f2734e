"""The memory panel, in real Chromium, in the real DeepSeek Harness."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from harness import OFFLINE
from playwright.sync_api import expect, sync_playwright

from helpers import said
from pressing import SCRIPT, button
from tailrecall import Memory

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=30_000)

FACT = "The ledger gateway listens on port 8417."
ASK = "Which port does the ledger gateway listen on?"
SEED = """export const inject = ["workspaceRegistry"];
export async function apply(ctx, { folders }) {
  for (const folder of folders) await ctx.workspaceRegistry.create(folder);
}"""


@pytest.fixture
def link(scratch_home, tmp_path, model_server, cli, service):
    """The host's page, with the workspaces `attic` and `shop`."""
    assert cli("install", "dsh")[0] == 0
    folders = [str(tmp_path / name) for name in ("attic", "shop")]
    for folder in folders:
        Path(folder).mkdir()
    (seed := tmp_path / "seed.mjs").write_text(SEED)
    rows = [{"id": id, "disabled": True} for id in OFFLINE]
    rows.append({"insert": [{"id": "seed", "name": str(seed), "config": {"folders": folders}}]})
    (patch := tmp_path / "patch.json").write_text(json.dumps(rows))
    environment = {name: os.environ[name] for name in ("PATH", "HOME", "TAILRECALL_CACHE")} | {
        "DSH_HOME": str(scratch_home / ".dsh"),
        "DSH_TELEMETRY_DISABLED": "1",
        "DEEPSEEK_BASE_URL": model_server.url,
        "DEEPSEEK_API_KEY": "any",
        "NODE_OPTIONS": f"--require {json.dumps(str(Path(__file__).with_name('picker.cjs')))}",
    }
    program = Path(sys.executable).with_name("dsh")
    command = [program, "--profile", "web", "--patch", patch, "--no-open", "--port", "0"]
    options = {"env": environment, "cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as host:
        yield next(found[0] for line in host.stdout if (found := re.search(r"http://\S+", line)))
        host.kill()


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


def test_the_person_keeps_the_workspaces_memory_without_leaving_the_host(
    link, browser, store, tmp_path
):
    shop = Memory.open(store, str(tmp_path / "shop"))
    shop.add([said(FACT), said(rule := "No, stage files by name here.", "old")])
    shop.notes.learn("old", [{"kind": "rule", "quote": rule, "lesson": "Stage files by name."}])
    shop.using(agent_in="").remember(SCRIPT, kind="preference")
    shop.using(str(tmp_path / "attic")).remember("Sweep on Fridays.")

    page = browser.new_context(locale="en-US", color_scheme="light").new_page()
    page.goto(link)
    button(page, "Continue").click()
    page.get_by_role("textbox", name="Describe what you want").fill(ASK)
    button(page, "Send message").click()
    expect(page.get_by_text("Done.", exact=True)).to_be_visible()
    button(page, "Memory").click()
    panel = page.get_by_role("region", name="Memory")
    rows = panel.get_by_role("article")

    def press(scope, name):
        expect(panel.locator("[aria-busy=true]")).to_have_count(0)
        button(scope, name).click()

    expect(rows).to_contain_text([f"Stage files by name.“{rule[:-1]}”"])
    panel.get_by_label("What should later").fill("Bill in cents.")
    press(panel, "Add")
    press(rows.filter(has_text="Bill in cents."), "Correct")
    panel.get_by_label("Text", exact=True).fill("Bill in pence.")
    press(panel, "Save")
    press(rows.filter(has_text="Stage files"), "Drop")
    expect(rows).to_have_count(1)
    press(panel, "Undo")
    expect(rows).to_have_count(2)
    notes = {each.text: each.is_rule for each in shop.notes.list()}
    assert notes == {"Bill in pence.": True, "Stage files by name.": True}
    panel.get_by_role("searchbox").fill("gateway port")
    expect(rows.filter(has_text=FACT)).to_be_visible()

    panel.get_by_role("tab", name="This session").click()
    expect(rows.first).to_contain_text(re.compile(f"{re.escape(ASK)}.*relevance.*{FACT}", re.S))
    panel.get_by_role("tab", name="Inbox").click()
    expect(rows).to_contain_text([SCRIPT])
    assert panel.locator("script, img").count() == 0
    press(rows.first, "Reject")
    expect(panel).to_contain_text("Nothing waits for you.")
    assert shop.notes.inbox().proposals == []

    colours = "e => [getComputedStyle(e).color, getComputedStyle(e).backgroundColor]"
    light = panel.evaluate(colours)
    page.emulate_media(color_scheme="dark")
    expect(panel).not_to_have_css("background-color", light[1])
    expect(panel).not_to_have_css("color", light[0])

    page.get_by_role("treeitem", name="attic").hover()
    page.get_by_role("button", name=re.compile("New session in.*attic", re.I)).click()
    expect(button(page, "Choose workspace")).to_have_text("attic")
    button(page, "Memory").click()
    expect(rows).to_contain_text(["Sweep on Fridays."])

    chinese = browser.new_context(locale="zh-CN", storage_state={"cookies": page.context.cookies()})
    (page := chinese.new_page()).goto(address := link.partition("?")[0])
    expect(page.get_by_role("treeitem").nth(2)).to_be_visible()  # the host has opened a session
    button(page, "记忆").click()
    expect(page.get_by_role("tab", name="笔记与经验")).to_be_visible()

    route = f"{address}api/tailrecall/operation"
    assert httpx.post(route, json={}, trust_env=False).status_code == 401
    refused = page.evaluate(
        "url => fetch(url, {method: 'POST', body: '{\"name\": \"stop\"}'}).then(r => r.json())",
        route,
    )
    assert refused == {"error": "no such workspace or operation"}
