"""Claude Code transcripts."""

import re
from collections.abc import Iterator
from pathlib import Path

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.ledger.rows import SessionFacts
from tailrecall_indexers.logs import saved_results
from tailrecall_indexers.logs.blocks import read_content
from tailrecall_indexers.logs.prompt_queue import PromptQueue
from tailrecall_indexers.logs.reader import DERIVED, Item, Json, Reader, RecordKey, text_of
from tailrecall_indexers.logs.tags import inside

_NOTIFICATIONS = ("<task-notification>", "<agent-notification>")


class ClaudeCode(Reader):
    format = "claude-code"
    copies_ids = True
    left_out = re.compile(
        r"summary|progress|file-history-\w+|(?:custom|ai)-title|last-prompt|pr-link|tag"
        r"|(?:permission-)?mode|agent-(?:name|color|setting)|api-request(?:-\w+)?|tools-used"
        r"|cost-state|atis-latch|worktree-state"
    )

    @staticmethod
    def recognises(record: Json) -> bool:
        is_snapshot = record.get("type") == "file-history-snapshot"
        return is_snapshot or ("type" in record and ("sessionId" in record or "leafUuid" in record))

    def read(self, record: Json, line: int) -> Iterator[Item]:
        kind = record["type"]
        if title := record.get("customTitle") or record.get("aiTitle"):
            yield SessionFacts(record["sessionId"], self.format, title=title)
        if kind not in ("user", "assistant", "system", "attachment", "queue-operation"):
            yield from self.pass_over(kind)
            return
        yield from self._place(record)
        id, queue = record.get("uuid") or str(line), PromptQueue(self, self._redact)
        yield RecordKey(self.state.session, id)
        if kind == "queue-operation":
            yield from queue.operation(record)
        elif kind == "attachment":
            yield from self._attachment(id, record["attachment"], queue)
        elif kind == "system":
            if record.get("subtype") == "compact_boundary":
                yield self.change(id, Compacted())
        elif any(map(record.get, ("isMeta", "isCompactSummary", "isApiErrorMessage"))):
            return
        elif kind == "user":
            yield from self._user(id, record["message"]["content"], queue)
        else:
            yield from read_content(self, id, kind, record["message"]["content"])

    def copied_from(self, record: Json) -> Path | None:
        origin = record.get("requestSessionId")
        is_copy = self.path and isinstance(origin, str) and origin != record.get("sessionId")
        return self.path.parent / f"{origin}.jsonl" if self.path and is_copy else None

    def whole(self, result: str) -> str:
        return saved_results.from_claude_code(result, self.path) if self.path else result

    def _place(self, record: Json) -> Iterator[Item]:
        state = self.state
        # The shell wanders during a session; where it started is the project.
        state.folder = state.folder or record.get("cwd")
        state.delegated = bool(record.get("isSidechain"))
        main = record.get("sessionId") or state.extra.get("main", state.session)
        state.extra["main"] = main
        state.session = f"{main}/{record.get('agentId', 'subagent')}" if state.delegated else main
        self.set_time(record.get("timestamp"))
        if record["type"] != "queue-operation":
            lineage = {"parent": main, "relation": "subagent"} if state.delegated else {}
            yield from self.describe(branch=record.get("gitBranch"), **lineage)

    def _attachment(self, id: str, attachment: Json, queue: PromptQueue) -> Iterator[Item]:
        if attachment.get("type") == "hook_additional_context":
            yield from self.packs(id, attachment["content"])
        elif attachment.get("type") == "queued_command":
            yield from self._notification(id, text_of(attachment.get("prompt")))
            yield from queue.attachment(attachment)

    def _user(self, id: str, content: object, queue: PromptQueue) -> Iterator[Item]:
        text = text_of(content).strip()
        if text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
            yield from self._shell(id, text)
            return
        yield from self._notification(id, text)
        for item in read_content(self, id, "user", content):
            if not (isinstance(item, Event) and item.id == id and queue.repeats(item)):
                yield item

    def _notification(self, id: str, text: str) -> Iterator[Item]:
        """A subagent that ran in the background reports in one of these."""
        if text.lstrip().startswith(_NOTIFICATIONS):
            yield from self.report(f"{id}{DERIVED}report", inside("result", text))

    def _shell(self, id: str, text: str) -> Iterator[Item]:
        """The person typed the command after a `!`. What it printed is not their words."""
        if command := inside("bash-input", text).strip():
            self.state.calls["!"] = ["shell", self.label(command), id]
            yield from self.message(id, "user", f"! {command}")
        if "<bash-stdout>" in text or "<bash-stderr>" in text:
            streams = (self.whole(inside(name, text)) for name in ("bash-stdout", "bash-stderr"))
            output = "\n".join(filter(None, streams))
            yield from self.result(
                f"{id}{DERIVED}output" if command else id, "!", output, tool="shell"
            )
