"""Gemini CLI's chats: JSON Lines, in which a message is written again as it grows, or old JSON."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.logs import parts
from tailrecall_indexers.logs.reader import Item, Json, Reader


class GeminiCli(Reader):
    format = "gemini-cli"
    reads_documents = True
    left_out = re.compile("info|error|warning")

    @staticmethod
    def recognises(record: Json) -> bool:
        header = record.get("document", record)
        return isinstance(header, dict) and {"sessionId", "projectHash"} <= header.keys()

    def read(self, record: Json, line: int) -> Iterator[Item]:
        extra = self.state.extra
        if self.recognises(record):
            yield from self._start(record.get("document", record))
        elif "$rewindTo" in record:
            yield from self.rewind(str(line), self._line_until(record["$rewindTo"], line))
        elif "$set" in record or "$patch" in record:
            extra["restating"] = False
            changed = record.get("$set", {})
            yield from self.describe(title=changed["summary"]) if changed.get("summary") else ()
            # Later lists are the same messages again, as the model's context has them by then.
            for message in () if extra.get("begun") else changed.get("messages", ()):
                yield from self._message(message)
        elif not (extra.get("restating") or "document" in record):
            yield from self._message(record)

    def _start(self, header: Json) -> Iterator[Item]:
        state = self.state
        state.session, state.delegated = header["sessionId"], header.get("kind") == "subagent"
        state.folder = self._folder(header["projectHash"], header.get("directories") or [])
        is_nested = state.delegated and self.path and self.path.parent.name != "chats"
        parent = self.path.parent.name if self.path and is_nested else None
        yield from self.describe(parent=parent, relation=parent and "subagent")

    def _folder(self, digest: str, named: list[str]) -> str | None:
        """The log has only the folder's hash. A project that cannot be found is kept apart."""
        above = self.path.absolute().parents[:3] if self.path else ()
        project = next((each.parent for each in above if each.name == "chats"), None)
        candidates = [*named, *map(str, (Path.cwd(), *Path.cwd().parents))]
        if project:
            with suppress(OSError):
                return (project / ".project_root").read_text(encoding="utf-8").strip()
            with suppress(OSError, ValueError, KeyError):
                candidates += json.loads((project / "../../projects.json").read_bytes())["projects"]
        found = (each for each in candidates if hashlib.sha256(each.encode()).hexdigest() == digest)
        return next(found, str(project) if project else None)

    def _message(self, message: Json) -> Iterator[Item]:
        id, kind, content = message["id"], message["type"], message.get("content")
        self.set_time(message.get("timestamp"))
        if kind == "user" and "</state_snapshot>" in parts.text_in(content):
            self.state.extra["restating"] = True  # the turns that it keeps follow, under new ids
            yield self.change(id, Compacted())
        elif kind == "user":  # results are here too, and are taken from beside their calls
            words = parts.persons_words(content)
            self.state.extra["begun"] = self.state.extra.get("begun") or bool(words)
            yield from self.message(id, "user", words)
        elif kind == "gemini":
            yield from self.message(id, "assistant", parts.text_in(content))
            for call in message.get("toolCalls") or ():
                if call.get("result"):
                    yield from self._operation(f"{id}/{call['id']}", call)
        else:
            yield from self.pass_over(kind)

    def _operation(self, id: str, call: Json) -> Iterator[Item]:
        yield from self.call(id, id, call["name"], call.get("args"))
        given = parts.parts_of(call["result"])
        responses = (each["functionResponse"] for each in given if "functionResponse" in each)
        response = next(responses, {"response": {"output": parts.text_in(given)}})["response"]
        text, failed, code = parts.outcome(response)
        self.set_time(call.get("timestamp") or self.time)
        failed |= call.get("status") == "error"
        yield from self.result(f"{id}/result", id, text, failed, exit_code=code)

    def _line_until(self, end: str, line: int) -> list[str]:
        """The messages that stand once the session has been taken back to before that one."""
        kept: list[str] = []
        for record in [*self.earlier_records(line), {"$rewindTo": end}]:
            if record.get("$rewindTo") in kept:
                del kept[kept.index(record["$rewindTo"]) :]
            messages = record.get("$set", {}).get("messages") or [record]
            kept += (each["id"] for each in messages if "id" in each and each["id"] not in kept)
        return kept
