"""Aider's chat history: Markdown, with each session under a heading that gives its local time."""

import codecs
import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import BinaryIO

from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.logs.parsing import MAX_LINE_BYTES, Position, Record
from tailrecall_indexers.logs.reader import Item, Json, Reader

_HEADING, _PROMPT, _NOTICE = "# aider chat started at ", "#### ", "> "
_PROBE_BYTES = 1 << 16
_MARKS = {"started": _HEADING, "prompt": _PROMPT, "notice": _NOTICE}
_ASKS = re.compile(r"/(?:ask|code|architect|context) +")
_RUNS = re.compile(r"/(?:run|test) +|!")
_EDIT_OR_COMMIT = re.compile(r"Applied edit to (?P<edit>.+)|Commit [\da-f]{7,} (?P<commit>.+)")


class Aider(Reader):
    """Reads Aider's history, which has no ids and only grows, so an id is made from a count."""

    format = "aider"

    @staticmethod
    def recognises(record: Json) -> bool:
        return False

    @staticmethod
    def opens(file: BinaryIO) -> bool:
        file.seek(0)
        return file.read(200).removeprefix(codecs.BOM_UTF8).lstrip().startswith(_HEADING.encode())

    @staticmethod
    def records(file: BinaryIO, start: Position) -> Iterator[Record]:
        """Yield the file's records, joining the lines of each prompt or reply into one.

        Aider writes a whole prompt or reply at once, so reading can safely resume after it.
        """
        kind, lines, first, end = "", list[str](), 0, start
        for now, text, after in _lines(file, start):
            if lines and (now != kind or kind in ("started", "notice")):
                yield Record(first, {kind: "\n".join(lines).strip()}, resume=end)
                lines = []
            first = first if lines else after.line
            kind, end = now, after
            lines.append(text)
        if lines:
            yield Record(first, {kind: "\n".join(lines).strip()}, resume=end)

    def read(self, record: Json, line: int) -> Iterator[Item]:
        state, ((kind, text),) = self.state, record.items()
        if kind == "started":
            state.session = f"aider-{re.sub('[^0-9]', '', text)}"
            state.folder = str(self.path.absolute().parent) if self.path else None
            state.extra = {"started": datetime.fromisoformat(text).astimezone().isoformat()}
            return
        # Anything before the first prompt is Aider's start-up output, and not a reply.
        if not text or not (kind == "prompt" or state.extra.get("count")):
            return
        count = state.extra["count"] = state.extra.get("count", 0) + 1
        id = short_id(state.session, str(count))
        self.set_time(state.extra["started"])
        yield from self.describe()
        if kind == "prompt":
            yield from self.message(id, "user", _typed(text))
        elif kind == "reply":
            yield from self.message(id, "assistant", text)
        elif action := _EDIT_OR_COMMIT.fullmatch(text):
            given = {"path": action["edit"]} if action["edit"] else {"message": action["commit"]}
            yield from self.call(id, id, str(action.lastgroup), given)
            yield from self.result(f"{id}/result", id, text)


def _typed(text: str) -> str:
    if asks := _ASKS.match(text):
        return text[asks.end() :]
    if runs := _RUNS.match(text):
        return f"! {text[runs.end() :]}"
    return "" if re.match(r"/[a-z-]+(?: |$)|<blank>$", text) else text


def _lines(file: BinaryIO, start: Position) -> Iterator[tuple[str, str, Position]]:
    """Each line's kind and its text, and where the next one starts.

    Aider ends its own lines with two spaces, which tells them from a reply's headings and
    quotations. Where an editor has trimmed those, only a code fence can.
    """
    file.seek(0)
    has_breaks = re.search(rb"^(?:####|>) .*  \r?$", file.read(_PROBE_BYTES), re.MULTILINE)
    file.seek(start.offset)
    (offset, number), is_fenced = start, False
    for data in iter(partial(file.readline, MAX_LINE_BYTES), b""):
        offset, number = offset + len(data), number + 1
        text = data.decode("utf-8-sig", "replace").rstrip("\r\n")
        kind = next((k for k, mark in _MARKS.items() if f"{text} ".startswith(mark)), "reply")
        if kind != "started" and (not text.endswith("  ") if has_breaks else is_fenced):
            kind = "reply"
        is_fenced = kind == "reply" and is_fenced != text.startswith("```")
        said = text if kind == "reply" else text[len(_MARKS[kind]) :].rstrip()
        yield kind, said, Position(offset, number)
