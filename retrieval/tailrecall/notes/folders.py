"""Keep a folder of Markdown files and the ledger's notes in step, in both directions."""

import json
import logging
import time
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tailrecall.notes import markdown, writing
from tailrecall.state import note_names as names
from tailrecall.state.note import USER_WORKSPACE, Note
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import (
    InputError,
    NotFoundError,
    Places,
    content_hash,
    replace_text,
    short_id,
    storable,
)
from tailrecall_indexers.text import Redactor

log = logging.getLogger("tailrecall")

_MANY_FILES = 200
_STAMP_SECONDS = 90  # how long a stamp may be reused; the service takes one every minute


@dataclass(frozen=True)
class Stamp:
    files: dict[str, tuple[int, int, int]]  # each one's size and times
    listed: int = field(compare=False)  # when the folder's own list of files last changed
    taken: float = field(compare=False)


def _record(note: Note, content: str) -> dict[str, str]:
    record = {"ref": note.ref, "hash": content_hash(content), "authority": note.authority}
    return record | _repeats(note)


def _repeats(note: Note) -> dict[str, str]:
    """Return the note's count of repeats, as a field for the manifest.

    A repeat adds a citation without making a new revision, so only this count shows that the file
    must be written again.
    """
    return {"repeats": str(note.repeats)} if note.repeats else {}


def _name(path: Path, files_of: Mapping[str, str]) -> str:
    """Return the name for a new file's note, made distinct if another file's note has it."""
    name = names.name_from(path.stem)
    return name if files_of.get(name, path.name) == path.name else names.distinct(name, path.name)


class Folder:
    """The folder of Markdown files for one workspace's notes.

    A manifest records each file's note and content hash as of the last sync. A file whose hash
    differs from the manifest's was edited by someone other than tailrecall.
    """

    def __init__(self, space: Workspace, store: Path, in_workspace: bool, redact: Redactor) -> None:
        """With `in_workspace`, the files are in the project's own folder, if it has one."""
        self._space, self._redact = space, redact
        self._scope = "user" if space.name == USER_WORKSPACE else "workspace"
        project = self._project = Places(store).folder(space.name) if in_workspace else Path()
        label = f"{names.slug(Path(space.name).name)}-{short_id(space.name)[:8]}"
        private = store / "notes" / ("_user" if self._scope == "user" else label)
        self.in_workspace = in_workspace and project.is_absolute() and project.is_dir()
        self.path = project / ".tailrecall" / "notes" if self.in_workspace else private
        self._manifest = private / (".workspace.json" if self.in_workspace else ".synced.json")

    def files(self) -> list[Path]:
        if self.in_workspace:
            expected = self._project.resolve() / ".tailrecall" / "notes"
            if self.path.resolve() != expected:
                raise InputError(f"{self.path} is a link, and notes must stay in their folder")
        return sorted(path for path in self.path.glob("*.[mM][dD]") if path.name[0] != ".")

    def stamp(self, earlier: Stamp | None = None) -> Stamp:
        """Return a stamp of the folder, which changes whenever one of its files does.

        Looking at thousands of files would hold up a prompt, so a recent `earlier` stamp of a large
        folder stands until a file is added, replaced or removed.
        """
        listed = self.path.stat().st_mtime_ns if self.path.is_dir() else 0
        is_recent = earlier and time.monotonic() - earlier.taken < _STAMP_SECONDS
        if earlier and is_recent and earlier.listed == listed and len(earlier.files) > _MANY_FILES:
            return earlier
        stats = {path.name: path.lstat() for path in self.files()}
        files = {name: (s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()}
        return Stamp(files, listed, time.monotonic())

    def was_edited(self) -> bool:
        """Whether someone has added, changed or deleted a file. This only reads."""
        notes = self._space.state().all_notes
        with self._synced() as synced:
            known = {
                name: record["ref"] in notes and record["hash"] for name, record in synced.items()
            }
        return known != {path.name: content_hash(markdown.read(path)) for path in self.files()}

    def faults(self) -> dict[str, str]:
        """Return why each file that cannot be imported is left out. This writes nothing."""
        found = {}
        with self._synced() as synced:
            for path in self.files():
                try:
                    content = markdown.read(path)
                    if synced.get(path.name, {}).get("hash") != content_hash(content):
                        given = writing.Revision(
                            **markdown.parse(content), authority="user_explicit"
                        )
                        writing.completed(self._space, given, self._redact)
                except (InputError, NotFoundError, OSError) as error:
                    found[storable(str(path))] = self._redact(storable(str(error)))
        return found

    def sync(self, *, write_files: bool) -> None:
        with self._synced() as synced:
            refused = self._take_in(synced)
            if write_files:
                self._give_out(synced, refused)

    def purge(self, refs: Container[str], renamed: Mapping[str, str]) -> None:
        """Delete the files of the notes in `refs`, even if they cannot be read.

        A file whose name is in `renamed`, because it contains purged words, gets its new name.
        """
        with self._synced() as synced:
            for path in self.files() if synced else ():
                if synced.get(path.name, {}).get("ref", "") in refs:
                    path.unlink()
                    del synced[path.name]
                elif path.name in synced and path.stem in renamed:
                    moved = path.rename(path.with_stem(renamed[path.stem]))
                    synced[moved.name] = synced.pop(path.name)

    def clear(self) -> None:
        """Delete the files that are just as they were written, and leave any other."""
        with self._synced() as synced:
            for path in self.files():
                with suppress(InputError):
                    if synced.get(path.name, {}).get("hash") == content_hash(markdown.read(path)):
                        path.unlink()
                        del synced[path.name]

    @contextmanager
    def _synced(self) -> Iterator[dict[str, dict[str, str]]]:
        before = self._manifest.read_text(encoding="utf-8") if self._manifest.exists() else "{}"
        yield (synced := json.loads(before))
        if (after := json.dumps(synced)) != before:
            replace_text(self._manifest, after)

    def _take_in(self, synced: dict[str, dict[str, str]]) -> set[str]:
        files, refused = self.files(), set()
        state = self._space.state()
        notes = {note.ref: note for note in state.notes}
        for name in synced.keys() - {path.name for path in files}:
            if (note := notes.get(synced.pop(name)["ref"])) and note.state == "active":
                writing.set_state(self._space, note, "dropped", "its file was deleted")
        every = state.all_notes
        files_of = {every[e["ref"]].name: file for file, e in synced.items() if e["ref"] in every}
        for path in files:
            try:
                content = markdown.read(path)
                known = synced.get(path.name, {})
                is_unchanged = known.get("hash") == content_hash(content)
                # An unchanged file whose note this ledger lacks is imported too. The ledger that
                # wrote it may have been lost, which would make the file the last copy.
                if not (is_unchanged and known["ref"] in state.all_notes):
                    old = notes.get(known.get("ref", ""))
                    name = old.name if old else _name(path, files_of)
                    note = self._revise(
                        name, content, old, known.get("authority") if is_unchanged else None
                    )
                    synced[path.name], files_of[note.name] = _record(note, content), path.name
                else:
                    known.setdefault("authority", state.all_notes[known["ref"]].authority)
            except (InputError, NotFoundError, OSError) as error:
                log.warning("%s is left out: %s", path, error)
                refused.add(path.name)
        return refused

    def _revise(self, name: str, content: str, old: Note | None, authority: str | None) -> Note:
        """Record a file's content as a revision of the note called `name`, and return the note.

        `authority` is given only if nobody has edited the file. It is then the authority of the
        note that was written to it.
        """
        state = self._space.state()
        current = next(reversed(state.active(name, self._scope)), None)
        # While an editor had the file open, the note may have been revised with other first words,
        # which gave it a new name and a new file. The edit then applies to that revision.
        earlier = [] if current else state.among(state.by_name.get(name, ()))
        heirs = [n for note in earlier[-1:] for n in state.standing(note) if n.scope == self._scope]
        current = current or next(reversed(heirs), None)
        if current and markdown.render(current) == content:  # we wrote it, and were interrupted
            return current
        fields = markdown.parse(content)
        if current:
            fields = {"kind": current.kind, "citations": current.citations} | fields
            cites_the_same = tuple(fields["citations"])[:1] == current.citations[:1]
            fields["quote"] = current.quote if cites_the_same else None
        # Anyone who can commit to the repository can put a file in the workspace.
        authority = authority or ("external_information" if self.in_workspace else "user_explicit")
        reason = "its file was edited" if old or heirs else "its file was added"
        revision = writing.Revision(
            **fields, authority=authority, name=name, scope=self._scope, reason=reason
        )
        revision = replace(revision, supersedes=[note.ref for note in heirs])
        return writing.write(self._space, revision, self._redact)

    def _give_out(self, synced: dict[str, dict[str, str]], refused: set[str]) -> None:
        state, shown = self._space.state(), self._shown()
        waiting = {note.ref for note in state.notes if note.state in ("proposed", "rejected")}
        for file in list(synced):
            note = state.all_notes.get(synced[file]["ref"])
            current = shown.pop(note.name, None) if note else None
            is_current = note and note == current and _repeats(note).items() <= synced[file].items()
            if file in refused or is_current or (note and note.ref in waiting):
                continue
            if current:
                self._write(synced, file, current)
            else:
                (self.path / file).unlink(missing_ok=True)
                del synced[file]
        for name, note in shown.items():
            if f"{name}.md" not in refused:
                self._write(synced, f"{name}.md", note)

    def _write(self, synced: dict[str, dict[str, str]], file: str, note: Note) -> None:
        content = markdown.render(note)
        replace_text(self.path / file, content)
        synced[file] = _record(note, markdown.read(self.path / file))

    def _shown(self) -> dict[str, Note]:
        notes = self._space.state().notes
        return {n.name: n for n in notes if n.scope == self._scope and n.state == "active"}
