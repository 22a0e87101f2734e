"""A note as a Markdown file: optional YAML front matter, then its text."""

import io
import re
from pathlib import Path
from typing import Any

from tailrecall.state.note import MAX_NOTE_BYTES, Note, note_to_json
from tailrecall_indexers.core import InputError, LimitError

# The header's fields. `authority` is not one of them, so that a file cannot claim any.
_FIELDS = ("kind", "domain", "valid_from", "valid_until", "citations")
_AS_TYPED = ("when", "command")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADER_BYTES = 4096


def render(note: Note) -> str:
    from ruamel.yaml import YAML

    record, text = note_to_json(note) | {"citations": list(note.citations)}, io.StringIO()
    YAML().dump({name: record[name] for name in (*_FIELDS, *_AS_TYPED) if record[name]}, text)
    return f"---\n{text.getvalue()}---\n{note.text}\n"


def read(path: Path) -> str:
    if path.is_symlink() or not path.is_file():
        raise InputError("it is a link or a folder, and a note must be a plain file")
    if path.stat().st_size > MAX_NOTE_BYTES + _HEADER_BYTES:
        raise LimitError("it is over the limit of 1 MiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text: save it as UTF-8") from None


def parse(content: str) -> dict[str, Any]:
    """The `text`, and whichever fields the header gives."""
    if not (match := _FRONT_MATTER.match(content)):
        return {"text": content}
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        header = YAML(typ="base").load(match[1]) or {}  # every scalar stays a string
    except (YAMLError, RecursionError) as error:
        raise InputError(f"its header is not YAML: {' '.join(str(error).split()):.160}") from None
    if not isinstance(header, dict):  # two horizontal rules with prose between them
        return {"text": content}
    header = {str(name).lower(): value for name, value in header.items()}
    fields: dict[str, Any] = {n: str(header[n]).lower() for n in _FIELDS if header.get(n)}
    fields |= {name: str(header.get(name, "")) for name in _AS_TYPED}
    cited = re.findall(r"[a-z2-7]{8,16}", fields.get("citations", ""))
    return fields | {"citations": cited, "text": content[match.end() :]}
