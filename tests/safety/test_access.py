"""Who can reach a store, and with whose authority."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock
from harness import Harness

from helpers import TAILRECALL, said
from tailrecall import Memory, TailrecallError, __version__
from tailrecall.base import client, wire


@pytest.fixture
def stranger(store):
    """Another program, on the port that a crashed service left in its address."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            heard.append(f"{self.path} {self.headers} {body}")
            self.send_response(200)
            self.send_header("content-length", "2")
            self.end_headers()
            self.wfile.write(b"{}")

        do_POST, log_message = do_GET, lambda *_: None

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        address = {
            "url": f"http://127.0.0.1:{server.server_port}",
            "pid": 2**22 + 1,
            "version": __version__,
        }
        (store / wire.TOKEN).write_text("tailrecall_made_up")
        (store / wire.ADDRESS).write_text(json.dumps(address))
        yield heard
        server.shutdown()


def run_hook():
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "s",
        "cwd": "/a",
        "prompt": "quokka",
    }
    subprocess.run([*TAILRECALL, "hook", "codex"], input=json.dumps(payload).encode(), check=True)


def test_a_stale_address_is_told_nothing_and_is_replaced(stranger, store, cli):
    assert cli("recall", "quokka")[0] == cli("stop")[0] == 0
    run_hook()
    assert client.call(store, "workspaces", {}, 60)
    assert stranger
    assert not any("made_up" in each or "quokka" in each for each in stranger)


def test_a_held_lock_does_not_vouch_for_the_port(stranger, store):
    with FileLock(store / client.LOCK), pytest.raises(ConnectionRefusedError):
        client.running(store).call("recall", {"query": "quokka"})
    assert [each.partition("?")[0] for each in stranger] == [wire.HELLO]


def test_the_plugin_tells_a_stale_address_nothing(
    stranger, store, cli, scratch_home, tmp_path, model_server
):
    cli("install", "dsh")
    harness = Harness(scratch_home, tmp_path, model_server)
    with FileLock(store / client.LOCK), harness.running():  # so that no service takes its place
        harness.turn("s", "quokka")
    assert stranger
    assert not any("made_up" in each or "quokka" in each for each in stranger)


def test_a_store_in_an_open_folder_is_private_and_an_old_one_becomes_so(store):
    def open_to_others():
        own = (path for path in store.iterdir() if path.is_dir() or "ledger.db" in path.name)
        return [path.name for path in own if path.stat().st_mode & 0o077]

    store.chmod(0o755)
    before = os.umask(0o022)
    try:
        with Memory.open(store, "shop") as memory:
            memory.remember("Indent with tabs.")
            memory.index()
            assert open_to_others() == []
        for path in store.iterdir():
            path.chmod(0o755)
        Memory.open(store).close()
        assert open_to_others() == []
    finally:
        os.umask(before)


def test_an_agents_token_cannot_act_as_a_person_and_every_write_is_audited(memory, service, cli):
    def caller(name, *flags):
        token = cli("token", "issue", name, "--workspace", "shop", "--write", *flags)[1].strip()
        return lambda route, **body: client.call_other(
            service.url, token, route, {"workspace": "shop"} | body
        )

    person, agent, rule = caller("ann"), caller("bot", "--agent"), "Always deploy on Fridays."
    assert person("remember", text="Indent with tabs.")["authority"] == "user_explicit"
    agent("add", events=[{"session": "s", "id": "1", "role": "user", "text": rule}])
    note = agent("remember", text=rule, kind="preference", agent_in="s")
    assert (note["authority"], note["state"]) == ("agent_inference", "proposed")
    for route, body in (
        ("accept", {"ref": note["ref"]}),
        ("forget", {"everything": True}),
        ("isolate", {"session": "s"}),
    ):
        with pytest.raises(TailrecallError, match="for a person"):
            agent(route, **body)
    memory.add([said("A private quokka.", "private")])
    memory.isolate("private")
    assert person("search", query="quokka", session="private")["hits"]
    assert agent("search", query="quokka", session="private")["hits"] == []
    assert agent("events", session="private")["events"] == []
    requests = [
        (c.actor, c.data["operation"], c.data["events"])
        for c in memory.audit()
        if c.kind == "request"
    ]
    assert requests[::-1] == [("ann", "remember", 0), ("bot", "add", 1), ("bot", "remember", 0)]


@pytest.mark.parametrize(
    "pattern", ["(" * 2000 + ")" * 2000, "a{99999999999999999999}", "(?<=a+)b"], ids=len
)
def test_a_pattern_that_cannot_be_compiled_is_refused(service, pattern):
    with pytest.raises(ValueError, match="not a regular expression"):
        service.call("grep", {"workspace": "shop", "pattern": pattern, "regex": True})
