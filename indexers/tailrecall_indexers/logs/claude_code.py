"""Claude Code transcripts."""

import re
from collections.abc import Iterator
from pathlib import Path

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.times import parse_time
from tailrecall_indexers.ledger.changes import Compacted
from tailrecall_indexers.ledger.rows import SessionFacts
from tailrecall_indexers.logs import saved_results
from tailrecall_indexers.logs.blocks import agents_messages, read_content
from tailrecall_indexers.logs.prompt_queue import PromptQueue
from tailrecall_indexers.logs.reader import DERIVED, Item, Json, Reader, RecordKey, text_of
from tailrecall_indexers.logs.tags import inside

_NOTIFICATIONS = ("<task-notification>", "<agent-notification>")
# Interactive editors and apps use the TypeScript SDK, so `sdk-ts` is not among these.
_SCRIPTED = ("sdk-cli", "sdk-py", "mcp", "claude-code-github-action")
_PERSONS_ORIGINS = (None, "human", "voice-call", "unclassified")
_MOST_FORK_POINTS = 400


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
            yield from self._user(id, record, line, queue)
        else:
            yield from self._command_that_asked()
            self.state.extra["reply"] = id
            yield from read_content(self, id, kind, record["message"]["content"])

    def copied_from(self, record: Json) -> Path | None:
        named = record.get("forkedFrom")
        origin = named.get("sessionId") if isinstance(named, dict) else None
        origin = origin or record.get("requestSessionId")
        is_copy = self.path and isinstance(origin, str) and origin != record.get("sessionId")
        return self.path.parent / f"{origin}.jsonl" if self.path and is_copy else None

    def whole(self, result: str) -> str:
        return saved_results.from_claude_code(result, self.path) if self.path else result

    def _place(self, record: Json) -> Iterator[Item]:
        state = self.state
        # The shell changes folder during a session, so the first folder is taken as the project.
        state.folder = state.folder or record.get("cwd")
        state.delegated = bool(record.get("isSidechain"))
        main = record.get("sessionId") or state.extra.get("main", state.session)
        state.extra["main"] = main
        state.session = f"{main}/{record.get('agentId', 'subagent')}" if state.delegated else main
        if record.get("entrypoint"):
            state.scripted = record["entrypoint"] in _SCRIPTED and _origin(record) != "human"
        self.set_time(record.get("timestamp"))
        yield from self.visit(record.get("cwd"))
        if record["type"] != "queue-operation":
            lineage = {"parent": main, "relation": "subagent"} if state.delegated else {}
            yield from self.describe(branch=record.get("gitBranch"), **lineage)

    def _attachment(self, id: str, attachment: Json, queue: PromptQueue) -> Iterator[Item]:
        if attachment.get("type") == "hook_additional_context":
            yield from self.packs(id, attachment["content"])
        elif attachment.get("type") == "queued_command":
            yield from self._from_agents(id, text_of(attachment.get("prompt")))
            if _origin(attachment) in _PERSONS_ORIGINS:
                yield from queue.attachment(attachment)

    def _user(self, id: str, record: Json, line: int, queue: PromptQueue) -> Iterator[Item]:
        content, extra = record["message"]["content"], self.state.extra
        text = text_of(content).strip()
        extra.pop("command", None)
        if text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
            yield from self._shell(id, text)
            return
        reports = list(self._from_agents(id, text))
        items = list(read_content(self, id, "user", content))
        events = (item for item in items if isinstance(item, Event))
        prompt = next((event for event in events if event.id == id), None)
        is_command = text.startswith("<command-")
        if prompt and _origin(record) not in _PERSONS_ORIGINS:
            reports += self.report(f"{id}{DERIVED}report", prompt.text)
            items.remove(prompt)
        elif prompt or is_command:
            yield from self._take_back(record, line)
            if prompt and queue.repeats(prompt):
                items.remove(prompt)
        if is_command and not prompt:
            name = self.label(inside("command-name", text))
            extra["command"] = [id, name, self.time and self.time.isoformat()]
        yield from (*reports, *items)

    def _command_that_asked(self) -> Iterator[Event]:
        """Yield the pending slash command without arguments, if there is one, as a prompt.

        This is called when the model replies, since only a reply shows that it was a prompt.
        """
        if command := self.state.extra.pop("command", None):
            now, (id, name, time) = self.time, command
            self.time = time and parse_time(time)
            yield from self.message(id, "user", name)
            self.time = now

    def _from_agents(self, id: str, text: str) -> Iterator[Event]:
        """Yield the reports in a background subagent's notification or in teammates' messages."""
        if text.lstrip().startswith(_NOTIFICATIONS):
            yield from self.report(f"{id}{DERIVED}report", inside("result", text))
        for n, (sender, said) in enumerate(agents_messages(text)):
            yield from self.report(f"{id}{DERIVED}message{n}", said, sender)

    def _take_back(self, prompt: Json, line: int) -> Iterator[Item]:
        """Yield a `Rewind` if this prompt shows that the user went back to an earlier point.

        Claude Code keeps the abandoned turns in the log, and gives the next prompt the same
        `parentUuid` as the first of them.
        """
        if self.state.delegated or "parentUuid" not in prompt:
            return
        points, parent = self.state.extra.setdefault("fork points", []), prompt["parentUuid"]
        if _short(parent) in points:
            history = [
                (record, events)
                for record, events in self.earlier_events(line)
                if not record.get("isSidechain")
            ]
            said = [event.id for _, events in history for event in events]
            if len(kept := _standing([*history, (prompt, [])])) < len(said):
                yield from self.rewind(prompt["uuid"], kept, said)
        points += {_short(parent), _short(self.state.extra.get("reply"))} - {*points}
        del points[:-_MOST_FORK_POINTS]

    def _shell(self, id: str, text: str) -> Iterator[Item]:
        """Yield a `!` command as the user's message, and its output as a tool's result."""
        if command := inside("bash-input", text).strip():
            self.expect_output(id, command)
            yield from self.message(id, "user", f"! {command}")
        if "<bash-stdout>" in text or "<bash-stderr>" in text:
            streams = (self.whole(inside(name, text)) for name in ("bash-stdout", "bash-stderr"))
            output = "\n".join(filter(None, streams))
            output_id = f"{id}{DERIVED}output" if command else id
            yield from self.result(output_id, "!", output, tool="shell")


def _origin(record: Json) -> object:
    return origin.get("kind") if isinstance(origin := record.get("origin"), dict) else None


def _short(uuid: object) -> str:
    return str(uuid)[-8:]


def _standing(history: list[tuple[Json, list[Event]]]) -> list[str]:
    """The ids of the events that no later prompt has taken back. The last record is a prompt."""
    is_linked = any(record.get("parentUuid") for record, _ in history)
    line: list[tuple[Json, list[Event]]] = []
    seen: set[object] = set()
    for number, (record, events) in enumerate(history, 1):
        if (uuid := record.get("uuid")) and uuid in seen:  # a resumed session repeats records
            continue
        seen.add(uuid)
        names_parent = is_linked and "parentUuid" in record
        if names_parent and (number == len(history) or _asks(record, events)):
            uuids = [None, *(earlier.get("uuid", "") for earlier, _ in line)]
            at = uuids.index(parent) if (parent := record["parentUuid"]) in uuids else len(line)
            del line[next((n for n in range(at, len(line)) if _asks(*line[n])), len(line)) :]
        line.append((record, events))
    return [event.id for _, events in line for event in events]


def _asks(record: Json, events: list[Event]) -> bool:
    content = record.get("type") == "user" and record.get("message", {}).get("content")
    is_command = isinstance(content, str) and content.startswith("<command-message>")
    return is_command or any(e.role == "user" and e.id == record.get("uuid") for e in events)
