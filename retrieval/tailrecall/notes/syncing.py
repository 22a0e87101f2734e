"""Bring in what happened to notes elsewhere: in their files, and in the user's scope."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tailrecall.notes.folders import Folder, Stamp
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.workspace import Workspace
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall_indexers.core import InputError
from tailrecall_indexers.ledger import Change, Draft
from tailrecall_indexers.text import Redactor

log = logging.getLogger("tailrecall")

_FILE_FAULTS = (InputError, OSError, ValueError)


@dataclass(frozen=True)
class NoteSync:
    store: Path
    in_workspace: bool
    redact: Redactor
    # `checked` has each workspace's state when its ledger and files were last found to agree, and
    # `stamps` has each folder's latest stamp.
    checked: dict[object, object] = field(default_factory=dict)
    stamps: dict[Path, Stamp] = field(default_factory=dict)

    def folder(self, space: Workspace) -> Folder:
        return Folder(space, self.store, self.in_workspace, self.redact)

    def fresh(self, space: Workspace, *, quickly: bool = False) -> WorkspaceState:
        """Sync the ledger and the files, and return the state. No lock is taken if none changed.

        With `quickly`, an edit within one file of a large folder can be missed for a minute.
        """
        self._check(space, write_files=True, quickly=quickly)
        return space.state()

    def take_in_edits(self, space: Workspace) -> None:
        """Record what a person has done to notes elsewhere, so that a search can find it.

        Unless they have done something, this writes nothing. It never touches a note's file.
        """
        self._check(space, write_files=False, quickly=True)

    def faults(self, space: Workspace) -> dict[str, str]:
        """The notes' files and folders that are left out, each with the cause."""
        found: dict[str, str] = {}
        for folder in map(self.folder, [] if space.shared else _scopes(space)):
            try:
                found |= folder.faults()
            except _FILE_FAULTS as error:
                found[str(folder.path)] = str(error)
        return found

    @contextmanager
    def changing(self, space: Workspace) -> Iterator[None]:
        """Hold the notes lock, importing edited files before the block and writing files after."""
        with space.database.lock("notes"):
            self._sync(space, write_files=True)
            try:
                yield
            finally:
                self._sync(space, write_files=True)

    def _check(self, space: Workspace, *, write_files: bool, quickly: bool) -> None:
        if space.shared or space.database.read_only:
            return
        user, state = space.named(USER_WORKSPACE), space.state()
        folders = [self._stamp(scope, quickly) for scope in (space, user)]
        stamp = [state.all_notes, state.forgotten, user.ledger.version(), *folders]
        key = space.name, space.caller.sees_user_notes, self.in_workspace
        if self.checked.get((key, write_files)) != stamp:
            if write_files or self._was_edited(space):
                with space.database.lock("notes"):
                    self._sync(space, write_files=write_files)
            self.checked[key, write_files] = self.checked[key, False] = stamp

    def _stamp(self, space: Workspace, quickly: bool) -> Stamp | str:
        try:
            folder = self.folder(space)
            earlier = self.stamps.get(folder.path) if quickly else None
            stamp = self.stamps[folder.path] = folder.stamp(earlier)
        except _FILE_FAULTS as error:
            return str(error)
        return stamp

    def _was_edited(self, space: Workspace) -> bool:
        try:
            edited = any(self.folder(workspace).was_edited() for workspace in _scopes(space))
        except _FILE_FAULTS:  # syncing says what is wrong
            return True
        return edited or bool(_not_mirrored(space))

    def _sync(self, space: Workspace, *, write_files: bool) -> None:
        for workspace in [] if space.shared else _scopes(space):
            try:
                self.folder(workspace).sync(write_files=write_files)
            except _FILE_FAULTS as error:  # recall goes on from the ledger
                log.warning("the notes' files of %s are not in step: %s", workspace.name, error)
            if workspace is not space:
                _mirror(workspace, space)


def _scopes(space: Workspace) -> list[Workspace]:
    """The user's own workspace, where the caller may see it, and then this one."""
    user = space.named(USER_WORKSPACE)
    return [user, space] if space.caller.sees_user_notes and user is not space else [space]


def _not_mirrored(space: Workspace) -> list[Change]:
    """Return all changes to user notes if this workspace lacks the latest one, and otherwise []."""
    found = _scopes(space)[0].ledger.changes(session="") if len(_scopes(space)) > 1 else []
    return found if found and not space.ledger.change(found[-1].key) else []


def _mirror(user: Workspace, space: Workspace) -> None:
    """Copy the user's notes into the workspace, so that they are ranked like anything else."""
    if missing := _not_mirrored(space):
        drafts = [Draft(e.event, e.redacted, e.ref, e.recorded) for e in user.ledger.follow()]
        with space.ledger.writing() as writer:
            writer.append(drafts)
            for change in missing:
                writer.record(change)
