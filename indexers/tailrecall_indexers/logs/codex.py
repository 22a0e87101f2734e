"""Codex rollouts: current ones wrap each record in `payload`, early ones do not."""

import re
from collections.abc import Iterator

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.ledger.changes import Compacted, Forked, Reverted
from tailrecall_indexers.logs import code_mode, responses
from tailrecall_indexers.logs.reader import (
    DERIVED,
    Item,
    Json,
    Reader,
    RecordKey,
    text_blocks,
    text_of,
)
from tailrecall_indexers.logs.tags import Tags, inside
from tailrecall_indexers.text.frame import without_packs

_HOST_TAGS = Tags(
    *("environment_context", "user_instructions", "INSTRUCTIONS", "skill", "turn_aborted"),
    *("subagent_notification", "hook_prompt", "recommended_plugins", "image_resize_notice"),
    r"codex_\w+|goal_context|skills_instructions|in-app-browser-context",
)
_INSTRUCTIONS = "# AGENTS.md instructions"
# Codex's app and editor extension put a description of what is open before the prompt.
_WHAT_IS_OPEN = re.compile(
    r"\A(?:.*## My request for Codex:|\s*# (?:Context from my IDE|Files mentioned by the user"
    r"|Selected text|In app browser|Browser comments|Diff comments|Review findings)"
    r".*?\n## My request:)[ \t]*\r?\n",
    re.DOTALL,
)
_FOLDER = re.compile(r"<cwd>(.+?)</cwd>|Current working directory: (.+)")
_SHELL_RESULT = re.compile(r"\s*Exit code: (-?\d{1,9})\n.*?Output:\n?(.*)", re.DOTALL)
_ID = re.compile(rf"(\d+)(?:g\d+)?(?:{DERIVED}(?:r(\d+)-)?.*)?")


class Codex(Reader):
    """Reads Codex's rollouts.

    Few records have ids, and a rollout only grows, so an event's id is its record's number. After a
    revert the session continues in a second rollout, whose events' ids also include that rollout
    and the record's ordinal.
    """

    format = "codex"
    named_by_file = True
    left_out = re.compile(r"world_state|token_usage_record|inter_agent_communication(?:_metadata)?")

    @staticmethod
    def recognises(record: Json) -> bool:
        wrapped = record.get("type") in ("session_meta", "response_item") and "payload" in record
        bare = record.get("type") in responses.CALLS or (
            record.get("type") == "message" and "role" in record
        )
        return wrapped or bare or "record_type" in record or _is_early_header(record)

    def read(self, record: Json, line: int) -> Iterator[Item]:
        if _is_early_header(record) or record.get("type") == "session_meta":
            yield from self._start(record.get("payload", record), record.get("ordinal") or 0)
            return
        if "record_type" in record:
            return
        extra, kind, id = self.state.extra, record.get("type", "message"), self._id(record)
        self.set_time(record.get("timestamp") or extra.get("started"))
        yield RecordKey(self.state.session, id)
        if record.get("ordinal", extra["count"]) < extra.get("own_from", 0):
            return  # a subagent's copy of its parent's turns
        if kind == "compacted":
            yield self.change(id, Compacted())
        elif kind == "response_item" or "payload" not in record:
            yield from self._item(record.get("payload", record), id)
        elif kind == "turn_context":
            yield from self.visit(record["payload"].get("cwd"))
        elif kind != "event_msg":  # most `event_msg` records only repeat items for display
            yield from self.pass_over(kind)
        elif record["payload"].get("type") == "item_completed":
            yield from code_mode.operation(self, id, record["payload"]["item"])
        elif _turns_rolled_back(record):
            history = [*self.earlier_events(line), (record, [])]
            said = (event.id for _, events in history for event in events)
            yield from self.rewind(id, _standing(history), said)

    def _id(self, record: Json) -> str:
        extra = self.state.extra
        # Records that share a line are numbered apart, so that a torn line shifts no later id.
        count = extra["count"] = extra.get("count", 0) + (not self.glued)
        id = f"{count}g{self.glued}" if self.glued else str(count)
        if revert := extra.get("revert"):
            ordinal = record.get("ordinal", revert["start"] + count)
            return f"{id}{DERIVED}r{ordinal}-{revert['rollout']}"
        return id

    def _start(self, meta: Json, ordinal: int) -> Iterator[Item]:
        state = self.state
        if "started" in state.extra:  # an older fork repeats its parent's header, then its turns
            if meta["id"] != state.session and "own_from" not in state.extra:
                copying = state.extra.setdefault("copying", {"parent": meta["id"], "count": 0})
                (copying or {}).pop("perhaps", None)
            return
        name = self.path.stem if self.path else str(meta.get("timestamp"))
        state.session, state.folder = meta["id"], meta.get("cwd")
        state.delegated = isinstance(meta.get("source"), dict) and "subagent" in meta["source"]
        # Interactive apps run `codex exec` too, but give their own name as the originator.
        is_exec = meta.get("source") == "exec"
        state.scripted = meta.get("originator", is_exec and "codex_exec") == "codex_exec"
        state.remote = self.label(str((meta.get("git") or {}).get("repository_url") or "")) or None
        state.extra["started"] = meta.get("timestamp")
        self.set_time(meta.get("timestamp"))
        if own_from := meta.get("subagent_history_start_ordinal"):
            state.extra["own_from"] = own_from
        parent, base = _parent(meta), meta.get("history_base") or {}
        relation = parent and ("subagent" if state.delegated else "fork")
        branch = (meta.get("git") or {}).get("branch")
        yield from self.describe(branch=branch, parent=parent, relation=relation)
        is_revert = (
            f"{state.session}_" in name
            or (base and not parent)
            or base.get("thread_id") == meta["id"]
        )
        if is_revert:
            start, rollout = base.get("end_ordinal_exclusive", ordinal), short_id(name)[:6]
            state.extra["revert"] = {"start": start, "rollout": rollout}
            yield self.change(rollout, Reverted(start=start))
        elif parent and meta.get("forked_from_id"):
            if not (ordinal or base or own_from):  # nothing says where its own turns start
                state.extra["copying"] = {"parent": parent, "count": 0, "perhaps": True}
            yield self.change(parent, Forked(parent=parent, ordinal=ordinal))

    def _item(self, item: Json, id: str) -> Iterator[Item]:
        kind = item.get("type", "message")
        if kind == "message" and item["role"] in ("user", "assistant"):
            yield from self._message(item, id)
        elif kind == "message":
            yield from self.packs(id, item["content"])
        elif kind == "agent_message":
            yield from self._from_agent(item, id)
        elif kind == "custom_tool_call" and item.get("name") == "exec":
            yield from code_mode.script(self, id, item)
        elif kind == "custom_tool_call_output" and code_mode.is_scripts(self, item):
            yield from code_mode.script_output(self, id, item)
        else:
            yield from responses.read_item(self, id, item)

    def _message(self, item: Json, id: str) -> Iterator[Item]:
        texts, role = text_blocks(item["content"]), item["role"]
        if role == "user" and (text := "\n".join(texts).strip()).startswith("<user_shell_command>"):
            yield from self._shell(id, text)
            return
        for n, text in enumerate(texts if role == "user" else ()):
            if text.lstrip().startswith("<subagent_notification>"):
                yield from self.report(f"{id}{DERIVED}{n}", inside("subagent_notification", text))
        said = filter(None, map(self._own_words, texts)) if role == "user" else texts
        yield from self.message(id, role, "\n".join(said))

    def _shell(self, id: str, text: str) -> Iterator[Item]:
        """Yield a `!` command as the user's message, and its output as a tool's result."""
        command = inside("command", text.partition("<result>")[0]).strip()
        output = inside("result", text)
        parts, typed = _SHELL_RESULT.fullmatch(output), f"{id}{DERIVED}command"
        code, output = (int(parts[1]), parts[2]) if parts else (None, output)
        self.expect_output(typed, command)
        yield from self.message(typed, "user", f"! {command}")
        yield from self.result(id, "!", output.strip("\n"), bool(code), exit_code=code)

    def _from_agent(self, item: Json, id: str) -> Iterator[Item]:
        text = text_of(item["content"])
        heading, _, payload = text.partition("Payload:\n")
        if "NEW_TASK" in heading[:40] and self.state.delegated:
            yield from self.message(id, "user", payload)
        else:
            yield from self.report(id, payload if payload else text, item.get("author"))

    def _own_words(self, text: str) -> str:
        if text.lstrip().startswith(_INSTRUCTIONS):
            _, closing_tag, rest = text.rpartition("</INSTRUCTIONS>")
            text = rest.strip() if closing_tag else ""
        words = _HOST_TAGS.strip(text)
        if not self.state.folder and words != text and (folder := _FOLDER.search(text)):
            self.state.folder = folder[1] or folder[2].strip()
        return _WHAT_IS_OPEN.sub("", words, 1)


def ordinal_of(id: str, first: int) -> tuple[int, bool]:
    """Return the ordinal of the event with this id, and whether it came after a revert.

    `first` is the ordinal at which the session starts.
    """
    if not (parts := _ID.fullmatch(id)):
        return -1, False
    return (int(parts[2]), True) if parts[2] else (first + int(parts[1]), False)


def _turns_rolled_back(record: Json) -> int:
    event = record.get("payload") if record.get("type") == "event_msg" else None
    is_rollback = isinstance(event, dict) and event.get("type") == "thread_rolled_back"
    return int(event.get("num_turns") or 0) if event and is_rollback else 0


def _standing(history: list[tuple[Json, list[Event]]]) -> list[str]:
    """The ids of the events that no rollback has taken back."""
    line: list[Event] = []
    for record, events in history:
        line += events
        if turns := _turns_rolled_back(record):
            starts = [n for n, event in enumerate(line) if _opens_turn(event)]
            del line[min(starts[-turns:], default=len(line)) :]
    return [event.id for event in line]


def _opens_turn(event: Event) -> bool:
    """Return whether Codex counts the event as the start of a turn. A `!` command is not one."""
    is_prompt = event.role == "user" and not (event.result_of or event.id.endswith("command"))
    return is_prompt and bool(without_packs(event.text))


def _parent(meta: Json) -> str | None:
    origin = meta["source"].get("subagent") if isinstance(meta.get("source"), dict) else None
    spawn = origin.get("thread_spawn", {}) if isinstance(origin, dict) else {}
    found = meta.get("parent_thread_id") or spawn.get("parent_thread_id")
    return found or meta.get("forked_from_id") or None


def _is_early_header(record: Json) -> bool:
    return {"id", "timestamp"} <= record.keys() and not {"type", "role", "text"} & record.keys()
