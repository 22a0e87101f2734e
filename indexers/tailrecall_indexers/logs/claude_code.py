"""Claude Code transcripts."""

from collections.abc import Iterator

from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.ledger.rows import SessionFacts
from tailrecall_indexers.logs.blocks import read_content
from tailrecall_indexers.logs.reader import Item, Json, Reader


class ClaudeCode(Reader):
    format = "claude-code"

    @staticmethod
    def recognises(record: Json) -> bool:
        return "type" in record and ("sessionId" in record or "leafUuid" in record)

    def read(self, record: Json, line: int) -> Iterator[Item]:
        kind = record["type"]
        if title := record.get("customTitle") or record.get("aiTitle"):
            yield SessionFacts(record["sessionId"], self.format, title=title)
        if kind not in ("user", "assistant", "system", "attachment"):
            return
        state = self.state
        # The shell wanders during a session; where it started is the project.
        state.folder = state.folder or record.get("cwd")
        state.delegated = bool(record.get("isSidechain"))
        main = state.extra["main"] = record.get("sessionId") or state.extra.get(
            "main", state.session
        )
        state.session = f"{main}/{record.get('agentId', 'subagent')}" if state.delegated else main
        self.set_time(record.get("timestamp"))
        lineage = {"parent": main, "relation": "subagent"} if state.delegated else {}
        yield from self.describe(branch=record.get("gitBranch"), **lineage)
        id = record.get("uuid") or str(line)
        if kind == "attachment":
            if record["attachment"].get("type") == "hook_additional_context":
                yield from self.packs(id, record["attachment"]["content"])
        elif kind == "system":
            if record.get("subtype") == "compact_boundary":
                yield self.change(id, Compacted())
        elif not any(map(record.get, ("isMeta", "isCompactSummary", "isApiErrorMessage"))):
            yield from read_content(self, id, kind, record["message"]["content"])
