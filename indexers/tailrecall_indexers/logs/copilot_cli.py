"""GitHub Copilot CLI's event logs. A subagent's events are among those of its session."""

import re
from collections.abc import Iterator

from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.logs.reader import Item, Json, Reader
from tailrecall_indexers.text.frame import packs_in

_EXIT = re.compile(r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,9})>\s*\Z")
_FROM_HOOKS = re.compile(
    r'\n\nTool "[^"\n]+" succeeded\. Additional guidance from postToolUse hooks:'
)


def copilots_result(text: str) -> tuple[str, int | None]:
    """What a command printed, and its exit code."""
    ending = _EXIT.search(text, max(len(text) - 100, 0))
    return (text[: ending.start()], int(ending[1])) if ending else (text, None)


class CopilotCli(Reader):
    format = "copilot-cli"
    copies_ids = True
    left_out = re.compile(
        r"(?:session|assistant|system|subagent|hook|skill|permission|model)\.\w+|abort"
        r"|tool\.(?:execution_(?:progress|partial_result)|user_requested)"
    )

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session.start" and isinstance(record.get("data"), dict)

    def read(self, record: Json, line: int) -> Iterator[Item]:
        state, kind, data = self.state, record["type"], record.get("data") or {}
        id, agent = record.get("id") or str(line), record.get("agentId")
        self.set_time(record.get("timestamp"))
        if kind == "session.start":
            place = data.get("context") or {}
            state.session = state.extra["main"] = data["sessionId"]
            state.folder = place.get("cwd")
            state.remote = self.label(str(place.get("repository") or "")) or None
            yield from self.describe(branch=place.get("branch"))
        main = state.extra.get("main", state.session)
        state.session, state.delegated = f"{main}/{agent}" if agent else main, bool(agent)
        if kind == "user.message":
            yield from self.describe(parent=agent and main, relation=agent and "subagent")
            if agent or data.get("source", "user") == "user":  # others are a skill's or the host's
                yield from self.message(id, "user", data["content"])
        elif kind == "assistant.message":
            yield from self.message(id, "assistant", data.get("content") or "")
        elif kind == "tool.execution_start":
            call = data.get("toolCallId", "")
            yield from self.call(id, call, data["toolName"], data.get("arguments"))
        elif kind == "tool.execution_complete":
            yield from self._result(id, data)
        elif kind == "session.context_changed":
            yield from self.visit(data.get("cwd"))
        elif kind == "session.compaction_complete" and data.get("success", True):
            yield self.change(id, Compacted())
        else:
            yield from self.pass_over(kind)

    def _result(self, id: str, data: Json) -> Iterator[Item]:
        text = (data.get("result") or {}).get("content") or (data.get("error") or {}).get("message")
        own, *from_hooks = _FROM_HOOKS.split(text or "", 1)
        text, code = copilots_result(own)
        text = "\n".join(filter(None, [text, *map(packs_in, from_hooks)]))
        failed = not data.get("success", True) or bool(code)
        yield from self.result(id, data.get("toolCallId", ""), text, failed, exit_code=code)
