"""Gemini CLI's chats: JSON Lines, in which a message is written again as it grows, or old JSON."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.logs import parts
from tailrecall_indexers.logs.reader import Item, Json, Reader, RecordKey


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
            yield from self._take_back(record, line)
        elif "$set" in record or "$patch" in record:
            extra["restating"] = False
            changed = record.get("$set", {})
            if changed.get("summary"):
                yield from self.describe(title=changed["summary"])
            # Once the conversation has begun, a list only repeats what is in the model's context.
            if not extra.get("begun"):
                for message in changed.get("messages", ()):
                    yield from self._message(message)
            if listed := changed.get("messages"):
                is_rewritten = extra.get("first") != listed[0]["id"]
                extra["first"] = listed[0]["id"]
                if is_rewritten:
                    yield from self._take_back(record, line)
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
        """Return the project's folder, of which the log records only a hash.

        If it cannot be found, Gemini's own folder for the project is used, to keep projects apart.
        """
        above = self.path.absolute().parents[:3] if self.path else ()
        project = next((path.parent for path in above if path.name == "chats"), None)
        candidates = [*named, *map(str, (Path.cwd(), *Path.cwd().parents))]
        if project:
            with suppress(OSError):
                return (project / ".project_root").read_text(encoding="utf-8").strip()
            with suppress(OSError, ValueError, KeyError):
                candidates += json.loads((project / "../../projects.json").read_bytes())["projects"]
        found = (
            candidate
            for candidate in candidates
            if hashlib.sha256(candidate.encode()).hexdigest() == digest
        )
        return next(found, str(project) if project else None)

    def _message(self, message: Json) -> Iterator[Item]:
        id, kind, content = message["id"], message["type"], message.get("content")
        self.set_time(message.get("timestamp"))
        self.state.extra.setdefault("first", id)
        yield RecordKey(self.state.session, id)
        if kind == "user" and "</state_snapshot>" in parts.text_in(content):
            self.state.extra["restating"] = True  # the turns that it keeps follow, under new ids
            yield self.change(id, Compacted())
        elif kind == "user":  # these also hold results, which are read with their calls instead
            words = parts.persons_words(content)
            self.state.extra["begun"] = self.state.extra.get("begun") or bool(words)
            yield from parts.read_prompt(self, id, content)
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
        responses = (part["functionResponse"] for part in given if "functionResponse" in part)
        response = next(responses, {"response": {"output": parts.text_in(given)}})["response"]
        text, failed, code = parts.outcome(response)
        self.set_time(call.get("timestamp") or self.time)
        failed |= call.get("status") == "error"
        yield from self.result(f"{id}/result", id, text, failed, exit_code=code)

    def _take_back(self, record: Json, line: int) -> Iterator[Item]:
        said, kept = _standing([*self.earlier_records(line), record])
        if len(kept) < len(said):
            yield from self.rewind(str(line), kept, said)


def _standing(records: list[Json]) -> tuple[set[str], list[str]]:
    """The ids of all messages, and of those that were neither taken back nor only written again.

    Once old results pass a size, the host masks them, logs every turn anew under a fresh id, and
    then gives the new list.
    """
    line: dict[str, Json] = {}
    said, listed_before, originals = set[str](), set[str](), dict[str, str]()
    for record in records:
        if (end := originals.get(named := record.get("$rewindTo", ""), named)) in line:
            line = dict(list(line.items())[: list(line).index(end)])
        listed = record.get("$set", {}).get("messages") or []
        for message in listed or ([record] if "id" in record else []):
            if message["id"] in line or message["id"] not in said:
                line[message["id"]] = message
            said.add(message["id"])
        ids = [message["id"] for message in listed if message["id"] in line]
        if ids and listed_before.isdisjoint(ids) and list(line)[-len(ids) :] == ids:
            originals |= _repeats(list(line.values())[: -len(ids)], listed)
            line = {id: message for id, message in line.items() if id not in originals}
        listed_before.update(message["id"] for message in listed)
    return said, list(line)


def _repeats(earlier: list[Json], listed: list[Json]) -> dict[str, str]:
    """For each listed message that says what an earlier one said, the id of that one."""
    old, new = (
        [
            (message.get("type"), parts.text_in(message.get("content")).strip())
            for message in messages
        ]
        for messages in (earlier, listed)
    )
    runs = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return {listed[j + n]["id"]: earlier[i + n]["id"] for i, j, size in runs for n in range(size)}
