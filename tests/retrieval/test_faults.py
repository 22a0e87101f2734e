import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import anyio
from benchmarks.kills import ON_WORDS, WITH_VECTORS, kill_and_check
from mcp import Client, StdioServerParameters

from helpers import HISTORY, TAILRECALL, archived, eventually, said, texts, write_lines

LIBRARY = """
import sys
from tailrecall import Event, Memory
with Memory.open(workspace="/srv/shop") as memory:
    for n in range(20):
        word = f"{sys.argv[1]}x{n}"
        memory.step(sys.argv[1], [Event(sys.argv[1], str(n), "user", word)])
        assert memory.search(word)[0].text == word
"""
FULL_DISK = """
import resource, signal, sys
from tailrecall.cli.main import run
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
sys.exit(run(sys.argv[1:]))
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_killed_writer_loses_nothing_that_it_acknowledged(tmp_path, model):
    assert kill_and_check(tmp_path / "kills", [*WITH_VECTORS, *ON_WORDS])["added"] > 0


def test_eight_processes_share_one_store(memory, service, store, tmp_path):
    shop = ("--workspace", "/srv/shop")

    def by_library(name):
        run(sys.executable, "-c", LIBRARY, name)

    def by_command(name):
        for n in range(3):
            event = {"session": name, "id": n, "role": "user", "text": f"{name}x{n}"}
            run(*TAILRECALL, "ingest", write_lines(tmp_path / f"{name}{n}.jsonl", [event]), *shop)
            assert event["text"] in run(*TAILRECALL, "recall", event["text"], *shop)

    def by_hook(name):
        for n in range(6):
            payload = {"hook_event_name": "UserPromptSubmit", "session_id": name, "cwd": shop[1]}
            run(*TAILRECALL, "hook", "codex", input=json.dumps(payload | {"prompt": f"{name}x{n}"}))
            eventually(
                lambda n=n: f"{name}x{n}" in texts(memory.using(shop[1]).search(f"{name}x{n}"))
            )

    async def over_mcp(name):
        arguments = [*TAILRECALL[1:], "mcp", "--store", str(store), *shop]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            for n in range(6):
                assert not (await client.call_tool("remember", {"text": f"{name}x{n}"})).is_error
                found = await client.call_tool("recall", {"query": f"{name}x{n}"})
                assert f"{name}x{n}" in found.content[0].text

    ways = [by_library, by_command, by_hook, lambda name: anyio.run(over_mcp, name)] * 2
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda way, n: way(f"p{n}"), ways, range(8)))
    stored = [event.text for event in archived(memory.using(shop[1]))]
    assert len(stored) == len(set(stored)) == 2 * (20 + 3 + 6)
    assert len(memory.using(shop[1]).notes.list()) == 12


def test_a_full_disk_gives_a_clear_error_and_a_store_that_opens(memory, tmp_path):
    memory.add([said("Staging listens on 8417.")])
    events = [
        {"session": "s", "id": n, "role": "tool", "text": Random(n).randbytes(1500).hex(" ", 2)}
        for n in range(400)
    ]
    log = write_lines(tmp_path / "big.jsonl", events)
    command = [sys.executable, "-c", FULL_DISK, "ingest", log, "--workspace", "shop"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "disk" in done.stderr
    assert (memory.verify(), texts(memory.search("staging"))) == ([], ["Staging listens on 8417."])
    assert memory.ingest(log).added == 400


def test_doctor_finds_an_event_that_fails_its_hash(memory, cli, store):
    memory.ingest(HISTORY)
    assert cli("doctor")[0] == 0
    with sqlite3.connect(store / "ledger.db") as ledger:
        ledger.execute("UPDATE events SET text = 'tampered' WHERE seq = 3")
    status, out, _ = cli("doctor")
    assert status == 1
    assert "fails its content hash" in out


OUT_OF_FILES = """
import os, resource, sys
from tailrecall import Memory, TailrecallError
memory = Memory.open(workspace="shop")
memory.using("other").search("warm")
resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))
held = []
try:
    while True:
        held.append(open(os.devnull))
except OSError:
    pass
while True:
    held.pop().close()
    try:
        print(memory.search("staging")[0].text)
        break
    except (TailrecallError, OSError) as error:
        print(error)
"""


def test_too_many_open_files_is_reported_and_costs_no_index(memory, store):
    memory.add([said("Staging listens on 8417.")])
    memory.index()
    (stamp,) = store.glob("index/*/stamp")
    before = stamp.read_bytes()
    *errors, found = run(sys.executable, "-c", OUT_OF_FILES).splitlines()
    assert errors and all("Too many open files" in each for each in errors)
    assert (found, stamp.read_bytes()) == ("Staging listens on 8417.", before)
