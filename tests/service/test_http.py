import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import httpx
import psutil
import pytest

from helpers import HISTORY, TAILRECALL, eventually, operations, said
from tailrecall import Memory
from tailrecall.api.table import OPERATIONS
from tailrecall.base import client, wire
from tailrecall.service import routes
from tailrecall_indexers.core.errors import NotFoundError
from tailrecall_indexers.core.events import event_to_json

SHOP = {"workspace": "shop"}


@pytest.fixture
def http(service):
    headers = {"Authorization": f"Bearer {service.token}"}
    with httpx.Client(base_url=service.url, headers=headers, trust_env=False, timeout=60) as opened:
        yield opened


def test_it_offers_what_memory_offers(service, http, memory, cli):
    event = {"session": "s", "id": "1", "role": "user", "text": "Staging listens on 8417 \ud83d."}
    assert service.call("add", SHOP | {"events": [event]}) == {"added": 1}
    pack = service.call("recall", SHOP | {"query": "staging \ud83d", "role": "user"})
    assert pack["text"] == memory.recall("staging").text != ""
    assert "8417" in service.call("step", SHOP | {"session": "t", "prompt": "staging"})["text"]
    with pytest.raises(NotFoundError):
        service.call("read", SHOP | {"ref": "none"})

    long = SHOP | {"session": "long"}
    service.call("add", SHOP | {"events": list(map(event_to_json, operations("long", 15)))})
    assert len(service.call("cool", long)["receipts"]) == 10
    assert len(service.call("cooling", long | {"on": False})["restored"]) == 10

    assert "8417" in cli("recall", "staging", "--workspace", "shop")[1]
    assert (
        'tailrecall_requests_total{route="/v1/recall",status="200"} 2.0'
        in http.get("/metrics").text
    )
    described = http.get("/openapi.json").json()["paths"]
    assert {f"/v1/{name}" for name, each in OPERATIONS.items() if each.public} < described.keys()


def test_strangers_and_bad_requests_are_refused(http, service, store):
    def post(body=None, **options):
        reply = http.post("/v1/recall", json=body, **options)
        return reply.status_code, reply.json()["error"]

    good = SHOP | {"query": "x"}
    assert (store / "service.token").stat().st_mode & 0o777 == 0o600
    assert httpx.get(f"{service.url}/health", trust_env=False).json()["status"] == "ok"
    assert post(good, headers={"Authorization": "Bearer wrong"})[0] == 401
    assert post(good, headers={"Host": "shop.example"})[0] == 403
    for origin in ("http://shop.example", "null", "http://127.0.0.1:1"):
        assert post(good, headers={"Origin": origin})[0] == 403
    for field, value in {
        "budget": -1,
        "query": 3,
        "colour": 1,
        "role": "x",
        "workspace": "",
    }.items():
        status, message = post(good | {field: value})
        assert status == 422
        assert field in message
    assert post(content=b"{", headers={"Content-Type": "application/json"})[0] == 422
    assert post(good | {"query": "x" * 300_000})[0] == 413
    assert post(good | {"query": "x" * (33 << 20)})[0] == 413
    assert post(content=iter([b" " * (1 << 20)] * 34))[0] == 413


def test_there_is_one_service_and_it_leaves_when_idle(store, cli):
    with subprocess.Popen([*TAILRECALL, "serve", "--idle", "4"]) as first:
        eventually(lambda: client.running(store))
        second = subprocess.run([*TAILRECALL, "serve"], capture_output=True, text=True)
        assert "has a service" in second.stderr
        assert first.wait(60) == 0
    assert "not running" in cli("stop")[1]


@pytest.mark.parametrize("can_prove", [True, False])
def test_it_gives_way_to_a_newer_version(store, cli, can_prove):
    """One that cannot prove itself is not sent the token, and is ended by a signal instead."""
    script = (
        "from tailrecall.base import version; version.VERSION = '0.0.1'\n"
        f"from tailrecall.base import wire; wire.HELLO += {'' if can_prove else '-not'!r}\n"
        "from tailrecall.cli.main import run; run(['serve'])"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as old:
        assert eventually(lambda: client.running(store)).outdated
        assert client.connect(store, 60).pid != old.pid
        assert (old.wait(60) == 0) == can_prove
    assert "Stopped" in cli("stop")[1]


def test_it_embeds_in_the_background_and_again_after_a_change_of_model(store, service, model):
    from tailrecall_indexers.models.prepared import prepare

    prepare(other := "sentence-transformers/all-MiniLM-L6-v2", "embedding")
    with Memory.open(store, "shop") as memory:
        memory.ingest(HISTORY)
    for settings in ("", f'model = "{other}"'):
        (store / "settings.toml").write_text(settings)

        def embedded():
            assert "8417" in service.call("recall", SHOP | {"query": "staging port"})["text"]
            status = service.call("status", SHOP)
            return status["vectors"] == status["highlights"] > 0

        eventually(embedded, 120)
        found = service.call("recall", SHOP | {"query": "double billing"})
        assert "charged twice" in found["text"]
    assert len(list(store.glob("vectors/*.lance"))) == 2
    assert not any("torch" in each.path for each in psutil.Process(service.pid).memory_maps())


def test_a_step_past_its_deadline_records_but_injects_nothing(memory):
    memory.add([said("Staging listens on 8417.")])
    assert memory.step("s", [said("staging?", "s")], deadline=time.time() - 1).text == ""
    assert "8417" in memory.step("s", [], "staging?").text


def test_a_token_reaches_only_its_workspaces(service, http, memory, cli):
    secret = memory.using("payroll")
    secret.add([said("Salaries are in the zeppelin.")])
    memory.add([said("Staging listens on 8417.")])
    ref = secret.search("zeppelin")[0].ref
    reader = partial(
        client.call_other,
        service.url,
        cli("token", "issue", "ci", "--workspace", "shop")[1].strip(),
    )
    token = memory.tokens.issue("builder", ["shop"], writes=True)
    http.headers["Authorization"] = f"Bearer {token}"

    given = {"query": "zeppelin", "ref": ref, "session": "s", "pattern": "zeppelin", "events": []}
    given |= {
        "text": "A note.",
        "parent": "p",
        "on": True,
        "undo": "x",
        "path": "a.py",
        "name": "s",
    }
    given |= {
        "lessons": [],
        "command": "ls",
        "answer": "{}",
        "upto": 1,
        "model": "m",
        "key": "step 1",
        "before": "a",
        "after": "b",
    }
    given |= {"call": {"id": "1", "role": "assistant", "text": "ls", "tool": "bash"}}
    for name, operation in OPERATIONS.items():
        fields = routes._body(operation).model_json_schema()
        body = {
            n: given[n]
            for n in {*fields.get("required", []), "ref"}
            & fields["properties"].keys() - {"workspace"}
        }
        there, nowhere, own = (
            http.post(f"/v1/{name}", json=body | {"workspace": each})
            for each in ("payroll", "none", "shop")
        )
        assert (there.status_code, there.text) == (nowhere.status_code, nowhere.text)
        assert there.status_code == 403 or name == "workspaces"
        assert own.status_code in ((422,) if name == "copy_note" else (200, 404))  # no folder
        assert not any(
            word in reply.text for reply in (there, own) for word in ("payroll", "Salaries")
        )
    for route in ("stop", "sign-in-code", "latency"):
        assert http.post(f"/v1/{route}").status_code == 403
    assert http.post("/v1/remember", json=SHOP | {"text": "x", "scope": "user"}).status_code == 422
    acted = {(change.actor, change.kind == "token") for change in memory.audit()}
    assert acted - {("distillation", False)} == {("builder", False), ("user", True)}

    assert reader("status", SHOP)["events"] == 1
    with pytest.raises(Exception, match="may only read"):
        reader("add", SHOP | {"events": []})
    cli("token", "revoke", "builder")
    assert http.post("/v1/status", json=SHOP).status_code == 401
    assert token not in json.dumps(cli("token", "list", "--json"))


def test_listening_beyond_loopback_needs_tokens(cli):
    status, _, err = cli("serve", "--host", "0.0.0.0")
    assert status == 1
    assert "needs tokens" in err


def test_health_fails_while_requests_do(service, store):
    def health():
        return httpx.get(f"{service.url}/health", trust_env=False).status_code

    (store / "settings.toml").write_text("budget = [")
    assert health() == 503
    (store / "settings.toml").write_text('model = ""')
    assert health() == 200


def test_a_terminated_service_withdraws_its_address(service, store):
    os.kill(service.pid, signal.SIGTERM)
    eventually(lambda: not (store / wire.ADDRESS).exists())
