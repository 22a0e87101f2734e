"""What the page says of the service, and whom it talks to."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

from playwright.sync_api import expect

from pressing import SCRIPT, follow, region
from tailrecall.service import process


def test_status_follows_counts_what_was_not_read_and_the_audit_trail(page, memory, tmp_path):
    follow(page, "Status")
    expect(region(page, "Not read")).to_contain_text("No log, record or note’s file")
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/torn.jsonl").write_text(
        '{"session": "s", "id": 1, "role": "user", "text": "a"}\n{'
    )
    (tmp_path / "logs/odd.jsonl").write_text('{"what": "else"}')
    memory.ingest(tmp_path / "logs")
    note = memory.remember("A note.", reason=SCRIPT)
    memory.remember("A better note.", supersedes=note.ref)
    (memory.notes.folder / "bad.md").write_text("---\nkind: [\n---\nText.")
    for text in ("Events22", "/v1/workspaces", "torn.jsonl:2", "odd.jsonl", "not YAML", SCRIPT):
        expect(page.locator("main")).to_contain_text(text)
    expect(region(page, "Audit trail").locator("b")).to_contain_text(
        ["corrected a note", "created a note"]
    )


def test_a_link_works_once_and_another_site_gets_nothing(
    page, browser, new_link, service, model_server
):
    page.goto(link := new_link("other"))
    expect(page.get_by_label("Workspace")).to_have_value("other")
    (stranger := browser.new_page()).goto(link)
    expect(stranger.get_by_role("alert")).to_contain_text("has been used")
    assert "default-src 'none'" in stranger.reload().headers["content-security-policy"]
    expect(stranger.get_by_role("alert")).to_contain_text("Not signed in")
    stranger.goto(model_server.url)
    with stranger.expect_response(stop := f"{service.url}/v1/stop") as answered:
        stranger.evaluate("url => fetch(url, {method: 'POST', mode: 'no-cors'})", stop)
    assert answered.value.status == 403


def test_a_program_that_takes_the_port_is_sent_only_a_challenge(page, service, store):
    seen = []

    class Squatter(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(
                f"{self.command} {self.path.partition('?')[0]} {self.headers['authorization']}"
            )
            self.send_response(200)
            self.end_headers()

        def do_POST(self):
            self.do_GET()

    process.stop(store)
    with HTTPServer(("127.0.0.1", urlsplit(service.url).port), Squatter) as squatter:
        threading.Thread(target=squatter.serve_forever, daemon=True).start()
        page.get_by_label("Query").fill("a private question")
        expect(page.get_by_role("alert")).to_contain_text("Not signed in")
        squatter.shutdown()
    assert set(seen) - {"GET /ui/icon.svg None"} == {"GET /v1/hello None"}
