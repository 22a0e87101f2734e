"""The page, in real Chromium, on a real service."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import HISTORY

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def new_link(cli):
    def make(workspace="shop"):
        return json.loads(cli("ui", "--no-browser", "--json", "--workspace", workspace)[1])["url"]

    return make


@pytest.fixture
def page(browser, memory, service, new_link):
    """Whatever a test does, no script fails, none in a text runs, and nothing else is fetched."""
    memory.ingest(HISTORY)
    context, faults = browser.new_context(), []
    context.set_default_timeout(20_000)
    context.on("weberror", lambda event: faults.append(event.error))
    context.on("request", lambda sent: sent.url.startswith(service.url) or faults.append(sent.url))
    (page := context.new_page()).goto(new_link())
    expect(page.get_by_label("Query")).to_be_focused()
    yield page
    planted = page.locator("body script, body img").count()
    assert (faults, page.title(), planted) == ([], "tailrecall", 0)
    context.close()
