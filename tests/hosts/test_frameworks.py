"""The examples for Python frameworks, run with the real libraries against a scripted model."""

import json
import os
import subprocess
import sys

import pytest

from helpers import ROOT, archived, said

FACT = "The ledger gateway listens on port 8417."
ASK = "Which port does the ledger gateway listen on?"


@pytest.mark.parametrize("example", ["openai_agents_host.py", "langgraph_host.py"])
def test_a_fact_arrives_once_at_the_tail_and_the_session_is_archived(example, memory, model_server):
    memory.add([said(FACT)])
    model_server.script.extend(["It is as it was.", "Still so."])
    environment = {name: os.environ[name] for name in ("HOME", "TAILRECALL_STORE")}
    environment |= {"OPENAI_BASE_URL": f"{model_server.url}/v1", "OPENAI_API_KEY": "any"}
    environment |= {"OPENAI_AGENTS_DISABLE_TRACING": "1"}
    command = [sys.executable, ROOT / "examples" / example, ASK, ASK]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["It is as it was.", "Still so."], done.stderr
    first, second = (each.get("messages") or each["input"] for each in model_server.requests)
    assert FACT in first[-1]["content"]
    assert (second[: len(first)], json.dumps(second).count(FACT)) == (first, 1)
    assert [each.text for each in archived(memory)[1:]] == [
        ASK,
        "It is as it was.",
        ASK,
        "Still so.",
    ]
