"""Move one workspace into another, in one transaction."""

import heapq
from collections.abc import Iterable
from dataclasses import replace

from tailrecall.governance.forgetting import Forgetter
from tailrecall.governance.transfer import Importer, Survey, TransferCounts
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import ConflictError, InputError, NotFoundError
from tailrecall_indexers.intake import Store
from tailrecall_indexers.ledger import Change, Draft, Entry, Writer, changes, in_order, move_cursors


def merge(source: Workspace, target: Workspace, store: Store, sync: NoteSync) -> TransferCounts:
    if source.name == target.name:
        raise InputError(f"both names mean the workspace {source.name}")
    if USER_WORKSPACE in (source.name, target.name):
        raise InputError("the user's notes belong to no project, and cannot be merged")
    if not source.ledger.version().events:
        raise NotFoundError(f"no workspace {source.name}: `tailrecall ls` lists them")
    for workspace in (source, target):
        sync.fresh(workspace)
    moved, survey = TransferCounts(), Survey()
    with source.database.lock("notes"), source.ledger.writing() as old:
        new, recorded = Writer(old.connection, target.name), source.ledger.changes()
        for change in recorded:
            survey.note(change)
        importer = Importer(target, store.redact, survey, moved, on_conflict=_refuse)
        for facts in source.ledger.session_facts().values():
            new.describe(facts)
        both: list[Iterable[Change | Entry]] = [recorded, source.ledger.follow()]
        for item in heapq.merge(*both, key=in_order):
            where = item.ref if isinstance(item, Entry) else item.key
            importer.take(new, _rehomed(item, source.name, target.name), where)
        old.close_into(target.name)
        move_cursors(old.connection, source.name, target.name)
    # Remove the index and note files of the old name, since a later purge would not find them.
    store.index_manager(source.name).remove()
    replace(sync, in_workspace=False).folder(source).clear()
    Forgetter(target, store, sync).finish_purges(survey.purges)
    return moved


def _rehomed(item: Change | Entry, source: str, target: str) -> Draft | Change:
    if isinstance(item, Entry):
        return item.as_draft()
    if isinstance(item.body, changes.NoteWritten) and item.body.cited_in == source:
        return item.edited(cited_in=target)
    return item


def _refuse(ref: str) -> None:
    raise ConflictError(f"the two workspaces hold different texts as {ref}, so nothing was changed")
