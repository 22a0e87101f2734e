"""DeepSeek Harness session logs, versions 0 to 4."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.times import from_micros
from tailrecall_indexers.ledger import Change
from tailrecall_indexers.ledger.changes import Compacted, Forked, Shortened
from tailrecall_indexers.logs import saved_results
from tailrecall_indexers.logs.reader import Item, Json, Reader, text_blocks, text_of

_NEWEST_VERSION = 4
_RECENT_EVENTS = 400
_EARLIEST_MILLIS = 10**11  # 1973: any smaller number counts seconds
_AGENT_SOURCES = ("coordinator", "subagent-report", "agent-message", "subagent-settled")
_CLOSING_MESSAGE = "Its closing message:"
_SUBAGENT_BOILERPLATE = "Your parent agent id is "
_EXIT_CODE = re.compile(r"\[exit code: (-?\d+)\]\s*$")


class Dsh(Reader):
    """Events take the host's message ids, which unlike `seq` survive a migration of the log."""

    format = "dsh"
    left_out = re.compile(
        r"(?:agent|agent-preset|approval|command|compaction|deliverables|developer|feedback|goal"
        r"|hook|image|job|llm|model|permission|plan|request|sandbox|schedule|session|step|subagent"
        r"|session-log-deepseek|system|team|todo|tool-workflow|turn|web|working-directory"
        r"|workspace)/.+|assistant/(?:attempt|chunk)|tool/(?:call|\w+-dispatch-start)|.+-chunks"
    )

    @staticmethod
    def recognises(record: Json) -> bool:
        if record.get("type") != "session" or not {"id", "createdAt"} <= record.keys():
            return False
        if isinstance(version := record.get("version"), int) and version > _NEWEST_VERSION:
            raise InputError(f"DeepSeek Harness log version {version} is newer than this reader")
        return True

    def read(self, record: Json, line: int) -> Iterator[Item]:
        kind = record["type"]
        if kind == "session":
            yield from self._start(record)
            return
        data = record.get("data") or {}
        seq = self._advance(record, data)
        yield from self._leave_seed(kind, seq, data)
        self.time = _time(record.get("time") or self.state.extra.get("created"))
        if kind == "session/title":
            yield from self.describe(title=data.get("title"))
        elif isinstance(record.get("surfaceOp"), dict):
            yield from self._replacement(record, data, seq)
        else:
            recent = self.state.extra.setdefault("recent", [])
            for item in self._events(kind, data, str(seq)):
                if isinstance(item, Event):
                    recent.append([seq, item.id])
                yield item
            del recent[:-_RECENT_EVENTS]
        self.state.extra["pruning"] = kind == "compaction/prune"

    def _events(self, kind: str, data: Json, fallback_id: str) -> Iterator[Item]:
        if kind == "user/message":
            yield from self._prompt(data, fallback_id)
        elif kind == "assistant/message":
            yield from self._reply(data["message"], fallback_id)
        elif kind == "tool/result":
            yield from self._result(data["message"], fallback_id)
        elif kind in ("tool/ptc-dispatch", "tool/code-dispatch"):
            id, text = data["subCallId"], self.whole(text_of(data.get("content")))
            yield from self.call(id, id, data["name"], data.get("arguments"))
            yield from self.result(f"{id}/result", id, text, bool(data.get("isError")))
        else:
            yield from self.pass_over(kind)

    def whole(self, result: str) -> str:
        return saved_results.from_dsh(result, self.state.session)

    def _replacement(self, record: Json, data: Json, seq: int) -> Iterator[Change]:
        """Yield the change for a record that replaces earlier messages in the model's context.

        The originals are archived already, so this only records that the model has lost them.
        """
        if record["type"] == "tool/result" and self.state.extra.get("pruning"):
            yield self.change(data["message"]["id"], Shortened(event=data["message"]["id"]))
        elif record["type"] == "user/message":
            recent = self.state.extra.get("recent", [])
            sources = record.get("sourceEventSeqs", [])
            spans = [source if isinstance(source, list) else [source, source] for source in sources]
            gone = [at for at, _ in recent if any(first <= at <= last for first, last in spans)]
            kept = (id for at, id in recent if at > max(gone, default=-1))
            yield self.change(data.get("id") or str(seq), Compacted(keep_from=next(kept, None)))

    def _start(self, header: Json) -> Iterator[Item]:
        state, parent = self.state, header.get("parentSession")
        state.session, state.folder = header["id"], header.get("cwd")
        state.delegated = header.get("origin") == "subagent"
        state.extra = {"seq": 0, "created": header.get("createdAt")}
        is_fork = header.get("isSeeded") or header.get("seedLength")
        relation = "fork" if is_fork else "subagent"
        yield from self.describe(parent=parent, relation=parent and relation)
        if parent and is_fork:
            # A fork opens with a copy of its parent's turns, which are filed under the parent.
            own = [state.session, state.delegated]
            state.extra["seed"] = {"own": own, "length": header.get("seedLength")}
            state.session, state.delegated = parent, header.get("delegationDepth", 0) > 1

    def _advance(self, record: Json, data: Json) -> int:
        given = [record.get("seq"), record.get("seq0"), self.state.extra.get("seq"), 0]
        seq = int(next(number for number in given if number is not None))
        packed = record["type"].endswith("-chunks") and (data.get("texts") or data.get("args"))
        self.state.extra["seq"] = seq + (len(packed) if packed else 1)
        return seq

    def _leave_seed(self, kind: str, seq: int, data: Json) -> Iterator[Item]:
        if not (seed := self.state.extra.get("seed")):
            return
        marked = kind == "session/end-seed" and data.get("inherited")
        has_ended = seq >= seed["length"] if seed["length"] else marked
        if has_ended:
            parent = self.state.session
            self.state.session, self.state.delegated = self.state.extra.pop("seed")["own"]
            recent = self.state.extra.pop("recent", None)
            last_copied = recent[-1][1] if recent else None
            yield self.change(parent, Forked(parent=parent, after=last_copied))

    def _prompt(self, message: Json, fallback_id: str) -> Iterator[Event]:
        source, id = message["source"]["kind"], message.get("id") or fallback_id
        blocks = text_blocks(message["content"])
        said = [block for block in blocks if not block.startswith(_SUBAGENT_BOILERPLATE)]
        if source == "user":
            yield from self.message(id, "user", "\n".join(said))
        elif source in _AGENT_SOURCES:
            text = "\n".join(said)
            if source == "subagent-settled":  # it opens with the host's notice
                text = text.partition(_CLOSING_MESSAGE)[2]
            yield from self.report(id, text, message["source"].get("senderSessionId"))
        else:
            yield from self.packs(id, said)

    def _reply(self, message: Json, fallback_id: str) -> Iterator[Event]:
        id = message.get("id") or fallback_id
        yield from self.message(id, "assistant", text_of(message["content"]))
        for block in message["content"]:
            if block["type"] == "tool-call":
                call = block["id"]
                yield from self.call(f"{id}/{call}", call, block["name"], block.get("arguments"))

    def _result(self, message: Json, fallback_id: str) -> Iterator[Event]:
        result = message if message.get("role") == "tool" else message["content"][0]  # before v4
        text = self.whole(text_of(result["content"]))
        code = _EXIT_CODE.search(text[-40:])
        failed = bool(result.get("isError") or (code and code[1] != "0"))
        yield from self.result(message.get("id") or fallback_id, result["toolCallId"], text, failed)


def _time(given: Any) -> datetime | None:
    if not given:
        return None
    number = int(given)
    return from_micros(number * (1000 if number >= _EARLIEST_MILLIS else 1_000_000))
