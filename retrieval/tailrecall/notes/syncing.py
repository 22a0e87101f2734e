"""Bring in what happened to notes elsewhere: in their files, and in the user's scope."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from tailrecall.notes.folders import Folder
from tailrecall.notes.note import USER_WORKSPACE
from tailrecall.notes.register import Register
from tailrecall.workspace import Workspace
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.ledger import Draft

log = logging.getLogger("tailrecall")


def fresh(space: Workspace) -> Register:
    """The register, up to date. Where nothing has changed, this takes no lock."""
    if space.store.database.shared:
        return space.register()
    register, user = space.register(), space.named(USER_WORKSPACE)
    stamp = [register.version, user.ledger.heads(), *map(_stamp, (space, user))]
    if space.registers.synced.get(key := (space.name, space.settings.notes.user_scope)) == stamp:
        return register
    with space.store.database.lock("notes"):
        _sync(space)
    space.registers.synced[key] = stamp
    return space.register()


@contextmanager
def changing(space: Workspace) -> Iterator[None]:
    """Files are read before the block and written after it."""
    with space.store.database.lock("notes"):
        _sync(space)
        try:
            yield
        finally:
            _sync(space)


def _stamp(space: Workspace) -> object:
    try:
        return Folder(space).stamp()
    except (InputError, OSError) as error:
        return str(error)


def _sync(space: Workspace) -> None:
    if space.store.database.shared:
        return
    user = space.named(USER_WORKSPACE)
    for each in (user, space):
        if each is user and not space.settings.notes.user_scope:
            continue
        try:
            Folder(each).sync()
        except (InputError, OSError, ValueError) as error:  # recall goes on from the ledger
            log.warning("the notes' files of %s are not in step: %s", each.name, error)
        if each is user and user is not space:
            _mirror(user, space)


def _mirror(user: Workspace, space: Workspace) -> None:
    """A copy in each workspace lets user notes go through its ranker like anything else."""
    if not (changes := user.ledger.changes(session="")) or space.ledger.change(changes[-1].key):
        return
    drafts = [Draft(e.event, e.redacted, e.ref, e.recorded) for e in user.ledger.follow()]
    with space.ledger.writing() as writer:
        writer.append(drafts)
        for change in changes:
            writer.record(change)
