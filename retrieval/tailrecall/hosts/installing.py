"""What installing or uninstalling changes in a host's own settings files."""

import json
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from tailrecall.hosts.host import Editor, Host, Setup
from tailrecall_indexers.core import InputError, content_hash, replace_text

_LEFTOVERS = "layouts.json"
_BOM = "\ufeff"


@dataclass(frozen=True)
class SettingsEdit:
    """A change to one settings file. An empty `before` or `after` stands for a missing file."""

    path: Path
    before: str
    after: str
    editor: Editor


def edits(host: Host, setup: Setup | None) -> list[SettingsEdit]:
    """List the edits that would install tailrecall as `setup` says, or with None, remove it."""
    found = []
    for path, editor in host.settings_files(host.home).items():
        try:
            before = path.read_bytes().decode() if path.exists() else ""
            after = _edited(editor, before, setup)
        except (ValueError, YAMLError) as error:
            raise InputError(f"{path} cannot be read, so nothing was changed: {error}") from None
        except (TypeError, AttributeError):
            raise InputError(f"{path} is not laid out as {host.name} expects") from None
        if after != before:
            found.append(SettingsEdit(path, before, after, editor))
    return found


def _edited(editor: Editor, text: str, setup: Setup | None) -> str:
    """Run the editor on the text without its byte-order mark and CRLFs, and then put them back.

    The line endings are converted only if every line ends in CRLF.
    """
    has_returns = text.count("\r\n") == text.count("\n") > 0
    plain = text.removeprefix(_BOM)
    if has_returns:
        plain = plain.replace("\r\n", "\n")
    if (after := editor(plain, setup)) == plain:
        return text
    if has_returns:
        after = after.replace("\n", "\r\n")
    return _BOM + after if after and text.startswith(_BOM) else after


def apply(edit: SettingsEdit, store: Path, *, installing: bool) -> None:
    """Write the edit to the host's settings file, or delete the file if nothing is left in it.

    Removing tailrecall's entries does not always give the original file back: for example, an
    empty `hooks` may or may not have been there before. So installing saves the difference as a
    patch in the store, and uninstalling applies it, unless the user has changed the file meanwhile.
    """
    path, name = store / _LEFTOVERS, str(edit.path.absolute())
    known: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}
    before, text, stays = dict(known), edit.after, edit.path.is_symlink()
    if not installing:
        if (noted := known.pop(name, None)) and noted["hash"] == content_hash(text):
            text, stays = _patched(text, noted["patch"]), True
    elif edit.path.exists() and _edited(edit.editor, edit.before, None) == edit.before:
        left = _edited(edit.editor, edit.after, None)
        known.pop(name, None)
        if left != edit.before or not left:
            known[name] = {"hash": content_hash(left), "patch": _patch(left, edit.before)}
    if text or stays:
        replace_text(edit.path, text)
    else:
        edit.path.unlink()
    if known != before:
        store.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_text(path, json.dumps(known))


def _patch(text: str, wanted: str) -> list[tuple[int, int, str]]:
    old, new = text.splitlines(keepends=True), wanted.splitlines(keepends=True)
    found = SequenceMatcher(None, old, new).get_opcodes()
    return [(i, j, "".join(new[k:m])) for kind, i, j, k, m in found if kind != "equal"]


def _patched(text: str, patch: list[tuple[int, int, str]]) -> str:
    lines = text.splitlines(keepends=True)
    for start, end, new in reversed(patch):
        lines[start:end] = [new]
    return "".join(lines)
