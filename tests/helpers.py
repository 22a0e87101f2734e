import json
from itertools import count
from pathlib import Path

from tailrecall import Event

ROOT = Path(__file__).parent.parent
LOGS = ROOT / "tests/fixtures/logs"
HISTORY = ROOT / "examples/history"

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
