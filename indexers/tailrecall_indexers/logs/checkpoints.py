"""Find the sessions that Entire has committed to a git repository, as its checkpoints.

They lie on the branch `entire/checkpoints/v1`, or under one ref each. A checkpoint has a folder for
each of its sessions, with the host's whole log so far, so only a session's last one is read.
"""

import json
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from pydantic import BaseModel, ValidationError

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.times import parse_time

_REFS = (
    "refs/entire/checkpoints",
    "refs/heads/entire/checkpoints/v1",
    "refs/remotes/*/entire/checkpoints/v1",
)
_CHUNK = re.compile(r"(full\.jsonl|agent-[^/]+\.jsonl)(?:\.\d{3,})?")
_TRAILER = re.compile(r"Entire-Checkpoint: *(\w+)")
# Git is to take no lock, and to fetch nothing that a partial clone lacks.
_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}


_Files = dict[str, list[tuple[str, int]]]  # by name, the id and the size of each chunk


class Metadata(BaseModel):
    checkpoint_id: str
    session_id: str
    created_at: datetime
    files_touched: list[str] | None = None


class Commit(NamedTuple):
    id: str
    author: str


@dataclass
class Transcript:
    """The log of a session or a subagent. `checkpoints` lists those that include the session."""

    name: str
    blobs: list[str] = field(default_factory=list)  # its chunks, in order
    checkpoints: list[Metadata] = field(default_factory=list)


class Repository:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.problems: dict[str, str] = {}  # by the place in the repository

    def transcripts(self) -> list[Transcript]:
        """The sessions in order of time, and then the subagents."""
        sessions, subagents = dict[str, Transcript](), dict[str, tuple[int, Transcript]]()
        folders = dict(self._folders())
        described = {place: files for place, files in folders.items() if "metadata.json" in files}
        for metadata, files in sorted(self._described(described), key=_by_time):
            name = metadata.session_id
            found = sessions.setdefault(name, Transcript(name))
            found.checkpoints.append(metadata)
            found.blobs = [blob for blob, _ in files.get("full.jsonl", ())] or found.blobs
        for files in folders.values():
            for name, chunks in files.items():
                size = sum(size for _, size in chunks)
                if name.startswith("agent-") and size > subagents.get(name, (0,))[0]:
                    subagents[name] = size, Transcript(name, [blob for blob, _ in chunks])
        every = [*sessions.values(), *(transcript for _, transcript in subagents.values())]
        return [transcript for transcript in every if transcript.blobs]

    def commits(self) -> dict[str, list[Commit]]:
        """Return, for each checkpoint, the code commits that name it, oldest first."""
        found = defaultdict[str, list[Commit]](list)
        # A squashed commit has the trailers in the middle of its message, where git sees none.
        options = "--reverse", "--no-show-signature", "--grep=Entire-Checkpoint:", "-z"
        refs = "--exclude=entire/*", "--branches", "--exclude=*/entire/*", "--remotes", "--tags"
        listing = self._git("log", *options, "--format=%H%n%an%n%B", *refs, "--")
        for entry in filter(None, listing.decode(errors="replace").split("\0")):
            id, author, message = entry.split("\n", 2)
            for checkpoint in _TRAILER.findall(message):
                found[checkpoint].append(Commit(id, author))
        return found

    def write(self, transcript: Transcript, file: BinaryIO) -> None:
        """Write the transcript's chunks to `file`, with a newline between them.

        Entire splits a long log between two lines, and drops the newline at the split.
        """
        for number, blob in enumerate(transcript.blobs):
            file.write(b"\n" if number else b"")
            file.write(self._git("cat-file", "blob", blob))
        file.flush()

    def _folders(self) -> Iterator[tuple[str, _Files]]:
        """Each folder's logs and metadata."""
        refs = self._git("for-each-ref", "--format=%(refname)", *_REFS).split()
        if not refs:
            raise InputError(
                "it has no checkpoints. A clone gets those under refs only with `git fetch origin "
                "'refs/entire/checkpoints/*:refs/entire/checkpoints/*'`"
            )
        for ref in map(os.fsdecode, refs):
            folders = defaultdict[PurePosixPath, _Files](dict)
            for line in filter(None, self._git("ls-tree", "-rlz", "--full-tree", ref).split(b"\0")):
                facts, _, name = line.decode(errors="replace").partition("\t")
                (_, kind, blob, size), path = facts.split(), PurePosixPath(name)
                chunk = _CHUNK.fullmatch(path.name)
                if kind == "blob" and size.isdecimal() and (chunk or path.name == "metadata.json"):
                    whole = chunk[1] if chunk else path.name
                    folders[path.parent].setdefault(whole, []).append((blob, int(size)))
            yield from ((f"{ref}:{path}", files) for path, files in folders.items())

    def _described(self, folders: dict[str, _Files]) -> Iterator[tuple[Metadata, _Files]]:
        wanted = [files["metadata.json"][0] for files in folders.values()]
        batch = "".join(f"{blob}\n" for blob, _ in wanted).encode()
        printed, end = self._git("cat-file", "--batch=", given=batch), 0
        for (place, files), (_, size) in zip(folders.items(), wanted, strict=True):
            start, end = end + 1, end + size + 2  # an empty line, the content, and a line's end
            try:
                record = json.loads(printed[start : end - 1])
                # The checkpoint's own file lists its sessions, and names none.
                if "full.jsonl" in files or "session_id" in record:
                    yield Metadata.model_validate(record), files
            except (ValueError, TypeError, ValidationError):
                self.problems[place] = "its metadata.json does not describe a session"

    def _git(self, *words: str, given: bytes = b"") -> bytes:
        command, environment = ["git", "-C", str(self._folder), *words], os.environ | _READ_ONLY
        done = subprocess.run(command, input=given, capture_output=True, env=environment)
        if done.returncode:
            raise InputError(f"git: {done.stderr.decode(errors='replace').strip():.300}")
        return done.stdout


def _by_time(found: tuple[Metadata, _Files]) -> tuple[datetime, int]:
    metadata, files = found
    return parse_time(metadata.created_at), sum(size for _, size in files.get("full.jsonl", ()))
