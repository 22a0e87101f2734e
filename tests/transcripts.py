"""Made-up logs in the hosts' own formats."""

import subprocess
from itertools import count

from helpers import write_lines

_numbers = count()


def stamp():
    return f"2026-03-10T12:00:00.{next(_numbers):06}Z"


def record(kind, content=None, **more):
    message = {} if content is None else {"message": {"role": kind, "content": content}}
    return {"type": kind, "uuid": f"u{next(_numbers)}", "timestamp": stamp(), **message, **more}


def tool(name, arguments, output, failed=False):
    id = f"t{next(_numbers)}"
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    call = {"type": "tool_use", "id": id, "name": name, "input": arguments}
    return [record("assistant", [call]), record("user", [result])]


def queue(operation, content=None):
    return {
        "type": "queue-operation",
        "operation": operation,
        "content": content,
        "timestamp": stamp(),
    }


def claude_log(folder, session, records, cwd="/srv/shop", **common):
    common |= {"sessionId": session, "cwd": str(cwd)}
    return write_lines(folder / f"{session}.jsonl", [each | common for each in records])


def item(kind, **fields):
    return "response_item", {"type": kind, **fields}


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def completed(kind, **fields):
    return "event_msg", {"type": "item_completed", "item": {"type": kind, **fields}}


def codex_log(folder, name, records, first=0, **meta):
    header = {"id": name.partition("_")[0], "cwd": "/srv/shop", "timestamp": stamp(), **meta}
    lines = [
        {"timestamp": stamp(), "ordinal": ordinal, "type": kind, "payload": payload}
        for ordinal, (kind, payload) in enumerate([("session_meta", header), *records], first)
    ]
    return write_lines(folder / f"rollout-{name}.jsonl", lines)


def dsh_log(folder, session, rows):
    header = {"type": "session", "id": session, "createdAt": 1, "version": 4, "cwd": "/srv/shop"}
    records = [{"type": kind, "seq": seq, "data": data} for seq, (kind, data) in enumerate(rows)]
    return write_lines(folder / f"{session}.jsonl", [header, *records])


def dsh_tool(name, output):
    call = {"type": "tool-call", "id": "c", "name": name, "arguments": "{}"}
    result = {"id": f"r{next(_numbers)}", "role": "tool", "toolCallId": "c", "content": output}
    reply = {"id": f"m{next(_numbers)}", "content": [call]}
    return [("assistant/message", {"message": reply}), ("tool/result", {"message": result})]


def git(folder, *words):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *who, *map(str, words)], cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", f"Start {next(_numbers)}")
    return folder
