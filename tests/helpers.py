import json
import os
import re
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import zstandard

from tailrecall import Event

ROOT = Path(__file__).parent.parent
LOGS = ROOT / "tests/fixtures/logs"
HISTORY = ROOT / "examples/history"

TAILRECALL = [sys.executable, "-m", "tailrecall"]

_ids = count()


def said(text, session=None, role="user", **details):
    """An event in a session of its own, unless one is named."""
    id = str(next(_ids))
    return Event(session or f"alone-{id}", id, role, text, **details)


def texts(hits):
    return [hit.event.text for hit in hits]


def archived(memory):
    return [event for _, event in memory.events()]


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(as_lines(records), encoding="utf-8")
    return path


def eventually(check, seconds=40):
    """Wait for background work. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def with_frames_opened(data):
    """A file's bytes, and those of any zstd frames in it, where the ledger keeps long texts."""
    opened = [data]
    for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), data):
        with suppress(zstandard.ZstdError):
            rest = data[frame.start() : frame.start() + 100_000]
            opened.append(zstandard.ZstdDecompressor().decompressobj().decompress(rest))
    return b"".join(opened)


def files_holding(folder, text):
    found = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a service may be tidying up
                data = with_frames_opened(Path(parent, name).read_bytes())
                found += [name] * (text.encode() in data)
    return found


def operations(session, count, start=0, lines=80):
    """Calls with long results, each of which holds one fact of its own."""
    for n in range(start, start + count):
        body = "".join(f"row {row} of listing {n} is in order\n" for row in range(lines))
        body += f"crate{n} is sealed with code {7000 + n}\n3 passed\n[exit code: 0]"
        details = {"tool": "bash", "target": f"inspect crate{n}"}
        yield Event(session, f"call{n}", "assistant", f"command: inspect crate{n}", **details)
        yield Event(session, f"result{n}", "tool", body, **details)
