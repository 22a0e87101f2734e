"""What all log readers share: building events, and joining each result to its call."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, NamedTuple

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import MAX_NAME_CHARS, Event, Role
from tailrecall_indexers.core.times import from_micros, now, parse_time
from tailrecall_indexers.ledger import Change
from tailrecall_indexers.ledger.changes import Body
from tailrecall_indexers.ledger.rows import SessionFacts
from tailrecall_indexers.logs import parsing
from tailrecall_indexers.logs.parsing import Position, Record
from tailrecall_indexers.logs.replies import split_reply
from tailrecall_indexers.logs.tags import WRAPPERS
from tailrecall_indexers.text.frame import packs_in
from tailrecall_indexers.text.own_output import target_to_keep
from tailrecall_indexers.text.redaction import Redactor

Json = dict[str, Any]

# An event that was split out of another, such as a reply out of a result, has an id that begins
# with the other's id and this mark.
DERIVED = "#"
REPORT_TOOL = "subagent"


class Unknown(NamedTuple):
    """A type of record that the reader has no rule for."""

    kind: str


class RecordKey(NamedTuple):
    """The key that a record's event would have, whether or not the record yields an event.

    Intake uses it to retract an event that older readers made from a record that now yields none.
    """

    session: str
    id: str


class Rewind(NamedTuple):
    """The user rewound a session, and only the records in `kept` are still part of it.

    An event belongs to a record if its id, whole or up to the first `/` or `#`, is that record's.
    If `among` is given, only records in it can be dropped. That protects the records after the
    rewind, which are archived already when a log is read again.
    """

    session: str
    id: str
    kept: frozenset[str]
    among: frozenset[str] | None = None

    def keeps(self, event: Event) -> bool:
        names = {event.id, event.id.partition("/")[0].partition(DERIVED)[0]}
        return bool(names & self.kept) or (self.among is not None and not names & self.among)


class Visit(NamedTuple):
    """Says that the session has moved to this folder."""

    folder: str


Item = Event | Change | SessionFacts | Unknown | RecordKey | Rewind | Visit

_MAX_OPEN_CALLS = 256
_TARGET_KEYS = (
    *("file_path", "filePath", "absolute_path", "notebook_path", "command", "cmd", "keystrokes"),
    *("pattern", "query", "url", "path", "description", "input"),
)


@dataclass
class ReaderState:
    """All that a reader remembers between records. It is saved, so that a grown log resumes."""

    session: str
    folder: str | None = None
    delegated: bool = False
    scripted: bool = False  # a program wrote its prompts, with nobody at a terminal
    remote: str | None = None  # of its repository
    calls: dict[str, list[Any]] = field(default_factory=dict)  # tool, target and event id
    extra: Json = field(default_factory=dict)


class Reader(ABC):
    """Turns one format's records into events. A malformed record raises, and is skipped."""

    format: ClassVar[str]
    left_out: ClassVar[re.Pattern[str]]  # the types of record that it drops knowingly
    copies_ids: ClassVar[bool] = False  # whether a fork repeats its parent's events with their ids
    reads_documents: ClassVar[bool] = False  # whether it is given a JSON document's header
    named_by_file: ClassVar[bool] = False  # whether a log may lack a name for its session
    hashes_ids: ClassVar[bool] = False  # whether an event's id is made from what it says
    is_verbatim: ClassVar[bool] = False  # whether a record is its event, with nothing to correct
    file_name: ClassVar[str | None] = None  # for logs that cannot be told by their content

    def __init__(self, state: ReaderState, redact: Redactor, path: Path | None = None) -> None:
        self.state = state
        self.path = path
        self.glued = 0  # for a record that shares its line, its number within the line
        self.time: datetime | None = None
        self._redact = redact
        self._described: object = None
        self._visited: object = None
        self._is_replaying = False

    @staticmethod
    @abstractmethod
    def recognises(record: Json) -> bool: ...

    @abstractmethod
    def read(self, record: Json, line: int) -> Iterator[Item]: ...

    @staticmethod
    def opens(file: BinaryIO) -> bool:
        """Return whether the file is in this format. Only formats that are not JSON need this."""
        return False

    @staticmethod
    def records(file: BinaryIO, start: Position) -> Iterator[Record]:
        return parsing.records(file, start)

    def earlier_records(self, line: int) -> Iterator[Json]:
        """Yield the log's records before `line`, by reading the file again from its start.

        They are seldom needed, mostly at a rewind, so the reader does not keep them in memory.
        """
        return (record.value for record in self._records_before(line))

    def earlier_events(self, line: int) -> Iterator[tuple[Json, list[Event]]]:
        """Yield each of the log's records before `line`, with the events that it made."""
        replay = type(self)(ReaderState(self.state.session), self._redact, self.path)
        replay._is_replaying = True
        for record in self._records_before(line):
            replay.glued = record.glued
            items = read_record(replay, record.value, record.line)[0]
            yield record.value, [item for item in items if isinstance(item, Event)]

    def _records_before(self, line: int) -> Iterator[Record]:
        if self.path and not self._is_replaying:
            with self.path.open("rb") as file:
                before = takewhile(
                    lambda record: record.line < line, self.records(file, Position())
                )
                yield from (record for record in before if isinstance(record.value, dict))

    def rewind(
        self, id: str, kept: Iterable[str], among: Iterable[str] | None = None
    ) -> Iterator[Rewind]:
        if self.path:  # without the log, there is no telling what is kept
            others = None if among is None else frozenset(among)
            yield Rewind(self.state.session, id, frozenset(kept), others)

    def visit(self, folder: object) -> Iterator[Visit]:
        if folder and isinstance(folder, str) and folder != self._visited:
            self._visited = folder
            yield Visit(folder)

    def copied_from(self, record: Json) -> Path | None:
        """Return the log that this record was copied from, if any, which should be read first."""
        return None

    def whole(self, result: str) -> str:
        """Return the full result if this one is a preview and the host saved the rest to a file."""
        return result

    def pass_over(self, kind: object) -> Iterator[Unknown]:
        if not self.left_out.fullmatch(str(kind)):
            yield Unknown(f"{self.format} {kind!s:.60}")

    def set_time(self, value: object) -> None:
        """Set the current time. An unreadable timestamp gives None, so the record is still kept."""
        try:
            self.time = parse_time(value) if value else None
        except InputError:
            self.time = None

    def set_milliseconds(self, value: object) -> None:
        is_time = isinstance(value, int | float) and 0 < value < 1e14
        self.time = from_micros(int(value * 1000)) if is_time else None  # type: ignore[operator]

    def message(
        self, id: str, role: Role, text: str, speaker: str | None = None
    ) -> Iterator[Event]:
        text = WRAPPERS.strip(text) if role == "user" else text
        if text.strip():
            delegated = (self.state.delegated or self.state.scripted) and role == "user"
            yield Event(self.state.session, id, role, text, self.time, speaker, delegated=delegated)

    def typed_command(
        self, id: str, command: str, output: str, code: int | None
    ) -> Iterator[Event]:
        """Yield a `!` command as the user's message, and its output as a tool's result."""
        self.expect_output(id, command)
        yield from self.message(id, "user", f"! {command}")
        yield from self.result(f"{id}/output", "!", output, bool(code), exit_code=code)

    def expect_output(self, id: str, command: str) -> None:
        self.state.calls["!"] = ["shell", target_to_keep("shell", self.label(command)), id]

    def reply(self, result: Event, words: str) -> Iterator[Event]:
        """A person's words that the host logged inside a result."""
        if words.strip():
            id, call = f"{result.id}{DERIVED}reply", result.result_of or result.id
            yield Event(result.session, id, "user", words.strip(), result.time, result_of=call)

    def report(self, id: str, text: str, sender: str | None = None) -> Iterator[Event]:
        """Yield another agent's message as a tool result.

        The message answers no call, so its `result_of` is its own id.
        """
        if text.strip():
            details = {"tool": REPORT_TOOL, "target": sender, "result_of": id}
            yield Event(self.state.session, id, "tool", text.strip(), self.time, **details)  # type: ignore[arg-type]

    def packs(self, id: str, content: object) -> Iterator[Event]:
        """Yield the packs that tailrecall injected into a record that is otherwise the host's."""
        for n, text in enumerate(text_blocks(content)):
            if packs := packs_in(text):
                yield Event(self.state.session, f"{id}/{n}", "user", packs, self.time)

    def call(self, id: str, call_id: str, tool: str, arguments: object) -> Iterator[Event]:
        text, target = describe_call(arguments)
        # The target is redacted before it is cut short, and before it is saved with the open calls.
        target = target and self.label(target)
        calls = self.state.calls
        calls[call_id] = [tool, target_to_keep(tool, target), id]
        if len(calls) > _MAX_OPEN_CALLS:
            del calls[next(iter(calls))]
        yield Event(self.state.session, id, "assistant", text, self.time, None, tool, target)

    def result(
        self,
        id: str,
        call_id: str,
        text: str,
        failed: bool = False,
        tool: str | None = None,
        exit_code: int | None = None,
    ) -> Iterator[Event]:
        tool, target, call = self.state.calls.pop(call_id, (tool, None, None))
        details = tool, target, failed, False, call, exit_code
        event = Event(self.state.session, id, "tool", text, self.time, None, *details)
        rest, words = split_reply(event)
        yield replace(event, text=rest) if words else event
        yield from self.reply(event, words)

    def label(self, target: str) -> str:
        return " ".join(self._redact(target[:20_000]).split())[:MAX_NAME_CHARS]

    def change(self, id: str, body: Body) -> Change:
        session = self.state.session
        return Change(body, session, self.format, f"{body.KIND} {session} {id}", self.time or now())

    def describe(self, **facts: Any) -> Iterator[SessionFacts]:
        """Yield facts about the current session, unless they are the same as those last yielded."""
        if (said := (self.state.session, self.state.folder, facts)) != self._described:
            self._described = said
            known: Json = {
                name: value for name, value in facts.items() if value and isinstance(value, str)
            }
            yield replace(SessionFacts(self.state.session, self.format, self.state.folder), **known)


def read_record(reader: Reader, record: object, line: int) -> tuple[list[Item], str | None]:
    """Return the record's items, and its problem if any. Items read before a problem are kept."""
    items: list[Item] = []
    if not isinstance(record, dict):
        return items, f"expected a JSON object, found {type(record).__name__}"
    if record.keys() == {"document"} and not reader.reads_documents:
        return items, None
    try:
        items.extend(reader.read(record, line))
    except InputError as error:
        return items, str(error)
    except KeyError as error:
        return items, f"the record has no {error}"
    except (TypeError, AttributeError, IndexError, ValueError, OverflowError, RecursionError):
        return items, f"not the shape of a {reader.format} record"
    return items, None


def ancestry(parents: Mapping[str, str | None], leaf: str | None) -> list[str]:
    """Return the ids of `leaf` and its ancestors, in a log whose records form a tree."""
    found: dict[str, None] = {}
    while leaf and leaf not in found:
        found[leaf] = None
        leaf = parents.get(leaf)
    return list(found)


def describe_call(arguments: object) -> tuple[str, str | None]:
    """A call's arguments as plain lines, and the one of them that is its target."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except ValueError:
            arguments = {"input": arguments}
    if not isinstance(arguments, dict):
        arguments = {} if arguments is None else {"input": arguments}
    shown = {name: _plain(value) for name, value in arguments.items()}
    keys = ("path", *_TARGET_KEYS) if "command" in shown else _TARGET_KEYS
    named = (shown[key] for key in keys if shown.get(key))
    first_string = (value for value in arguments.values() if isinstance(value, str))
    text = "\n".join(f"{name}: {value}" for name, value in shown.items())
    return text, next(named, None) or next(first_string, None)


def _plain(value: object) -> str:
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return " ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def text_blocks(content: Any) -> list[str]:
    """The texts of a message's content, which is a string or a list of blocks."""
    if content is None or isinstance(content, str):
        return [content] if content else []
    if not isinstance(content, list):
        return [_plain(content)]
    kinds = ("text", "input_text", "output_text")
    return [
        block if isinstance(block, str) else block["text"]
        for block in content
        if isinstance(block, str) or block.get("type") in kinds
    ]


def text_of(content: Any) -> str:
    return "\n".join(text_blocks(content))
