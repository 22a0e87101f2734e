"""Stream the JSON records of a file: JSON Lines, the same in zstd frames, or one document."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

import ijson
import zstandard

from tailrecall_indexers.core.errors import InputError, LimitError

MAX_LINE_BYTES = 64 << 20

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LISTS = ("item", "messages.item", "steps.item")
_PROBE_EVENTS = 200_000
# The C parser refuses lone surrogates, which JavaScript hosts write.
_IJSON = ijson.get_backend("python")
_DECODER = json.JSONDecoder(strict=False)
_MAX_DEPTH = 200
_MAX_RESTARTS = 8
_FIRST_KEY = re.compile(r'\{\s*"\w+"')
_GAP = re.compile(r"[\s\0]*")


class Position(NamedTuple):
    """A place to resume from: a byte offset, and the lines that end before it."""

    offset: int = 0
    line: int = 0


@dataclass(slots=True)
class Record:
    line: int
    value: Any = None
    error: str | None = None
    resume: Position | None = None  # set where reading can go on after this record
    glued: int = 0  # for a record that shares its line, its number within the line


def records(file: BinaryIO, start: Position) -> Iterator[Record]:
    file.seek(0)
    opening = file.read(4)
    if opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("it is UTF-16 text: save it as UTF-8")
    first = len(codecs.BOM_UTF8) if opening.startswith(codecs.BOM_UTF8) else 0
    if opening == _ZSTD_MAGIC:
        return _frames(file, start)
    if not start.offset and _is_document(file, first):
        return _entries(file, first)
    return _lines(file, start)


def _parse(line: int, data: bytes) -> list[Record]:
    """Return the records on one line. There is always at least one, though it may have no value."""
    if len(data) > MAX_LINE_BYTES:
        return [Record(line, error=f"the line is over the limit of {MAX_LINE_BYTES >> 20} MiB")]
    try:
        text = data.decode("utf-8", "surrogatepass").strip("\ufeff\0 \t\r\n")
        return [Record(line, _DECODER.decode(text) if text else None)]
    except UnicodeDecodeError:
        return [Record(line, error="not UTF-8 text")]
    except (ValueError, RecursionError) as error:
        torn = Record(line, error=f"torn or malformed JSON ({getattr(error, 'msg', 'too deep')})")
    values, is_whole = _glued(text, 0)
    # A host that was killed mid-record writes its next one on the same line, with the same opening.
    if not values and (key := _FIRST_KEY.match(text)):
        restarts = islice(re.compile(re.escape(key[0])).finditer(text, 1), _MAX_RESTARTS)
        tails = (_glued(text, match.start()) for match in restarts)
        values = next((found for found, ends in tails if ends and _is_record(found[0])), [])
    found = [Record(line, value, glued=number) for number, value in enumerate(values, 1)]
    return found if is_whole else [*found, torn]


def _glued(text: str, position: int) -> tuple[list[Any], bool]:
    """Parse consecutive JSON objects from `position`. Also return whether they end the text."""
    values = []
    with suppress(ValueError, RecursionError):
        while text.startswith("{", position):
            value, end = _DECODER.raw_decode(text, position)
            values.append(value)
            position = gap.end() if (gap := _GAP.match(text, end)) else end
    return values, position == len(text)


def _is_record(value: dict[str, Any]) -> bool:
    """Return whether the object is a whole record, and not a block from inside a torn one.

    Such a block has no time and no session.
    """
    return any(name in value for name in ("timestamp", "time", "session"))


def _lines(file: BinaryIO, start: Position) -> Iterator[Record]:
    offset, ended = start
    file.seek(offset)
    for data in iter(partial(file.readline, MAX_LINE_BYTES + 1), b""):
        *others, record = _parse(ended + 1, data)
        offset += len(data)
        while record.error and not data.endswith(b"\n") and (data := file.readline(1 << 20)):
            offset += len(data)
        ended += data.endswith(b"\n")
        # A broken last line may be one that the host is still writing.
        if data.endswith(b"\n") or not record.error:
            record.resume = Position(offset, ended)
            yield from others
        yield record


def _frames(file: BinaryIO, start: Position) -> Iterator[Record]:
    """Yield the records of a file of zstd frames.

    A host drops a torn frame when it resumes, so reading can resume only at the end of a frame.
    """
    offset, line = start
    file.seek(offset)
    decompressor = zstandard.ZstdDecompressor()
    frame, pending, torn = decompressor.decompressobj(), bytearray(), False
    while chunk := file.read(1024):  # little at a time, since it may expand a thousandfold
        try:
            *ended, rest = frame.decompress(chunk).split(b"\n")
        except zstandard.ZstdError as error:
            yield Record(line + 1, error=f"damaged zstd frame; the rest is unreadable ({error})")
            return
        for data in ended:
            line += 1
            yield from _parse(line, bytes(pending + data))
            pending.clear()
        pending += rest[: MAX_LINE_BYTES + 1 - len(pending)]
        offset += len(chunk) - len(frame.unused_data)
        torn = not frame.eof
        if frame.eof:
            file.seek(offset)
            frame = decompressor.decompressobj()
            if not pending:
                yield Record(line, resume=Position(offset, line))
    if torn:
        yield Record(line + 1, error="torn zstd frame")
    elif pending:
        yield from _parse(line + 1, bytes(pending))


def _is_document(file: BinaryIO, first: int) -> bool:
    """Whether the file opens with a list of objects, bare or under `messages` or `steps`."""
    file.seek(first)
    line = file.readline(1 << 20)
    if not (b'"messages"' in line or b'"steps"' in line) and line.endswith(b"\n"):
        opening = line.strip()
        if opening.startswith(b"{") and opening.endswith(b"}"):
            return False
    file.seek(first)
    try:
        for prefix, event, _ in islice(_IJSON.parse(_not_too_deep(file)), _PROBE_EVENTS):
            if prefix in _LISTS:
                return bool(event == "start_map")
            if not prefix and event.startswith("end_"):
                break
    except (ijson.JSONError, ValueError):
        pass
    return False


def _entries(file: BinaryIO, first: int) -> Iterator[Record]:
    """Each entry of the list, after a header that holds the document's leading strings."""
    file.seek(first)
    header: dict[str, Any] | None = None
    builder, count = None, 0
    try:
        for prefix, event, value in _IJSON.parse(_not_too_deep(file)):
            if builder is None and prefix in _LISTS:
                if header is not None:
                    yield Record(count, {"document": header})
                builder, header, within = ijson.ObjectBuilder(), None, prefix
            if builder is not None:
                builder.event(event, value)
                if prefix == within and event not in ("start_map", "start_array", "map_key"):
                    count += 1
                    yield Record(count, builder.value)
                    builder = None
            elif not prefix and event.startswith("start_"):
                header = {}
            elif header is not None and event == "string" and "." not in prefix:
                header[prefix] = value
    except LimitError:
        raise
    except (ijson.JSONError, ValueError) as error:
        yield Record(count + 1, error=f"torn or malformed JSON ({str(error)[:60]})")


def _not_too_deep(file: BinaryIO) -> Iterator[tuple[str, Any]]:
    """Yield the file's parser events, and raise `LimitError` if they are nested too deeply.

    The parser builds the full path to each value, so its time grows with the square of the depth.
    """
    depth = 0
    for event, value in _IJSON.basic_parse(file, use_float=True, multiple_values=True):
        depth += event.startswith("start_") - event.startswith("end_")
        if depth > _MAX_DEPTH:
            raise LimitError(f"the document is nested more than {_MAX_DEPTH} levels deep")
        yield event, value
