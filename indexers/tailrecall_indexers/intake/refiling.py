"""Move a session whose log turns out to belong to another workspace."""

from tailrecall_indexers.ledger import Change, Ledger, changes


def may_leave(ledger: Ledger, session: str) -> bool:
    """Return whether the session may be moved out of this workspace.

    It may not if it or its parent was isolated, or forgotten in whole or in part: the record of
    that is in this workspace's ledger, and would not move with it.
    """
    isolated = {change.data["session"] for change in ledger.changes_of_kind(changes.Isolated)}
    bodies = [body for _, body in ledger.forgettings()]
    entries = ledger.by_ref([ref for body in bodies for ref in body.refs]).values()
    forgotten = {entry.event.session for entry in entries}.union(*(b.sessions for b in bodies))
    facts = ledger.session_facts(with_parent=True).get(session)
    return not {session, facts and facts.parent} & (isolated | forgotten)


def refile(source: Ledger, target: Ledger, session: str) -> None:
    """Hide the session's events in `source`, and unhide any that `target` has from earlier.

    Nothing is copied: the caller then reads the session's log again, into `target`.
    """
    refs = [entry.ref for entry in source.follow(session=session)]
    for ledger, gone in ((source, refs), (target, [])):
        if ledger.seqs(session):
            with ledger.writing() as writer:
                writer.record(Change(changes.Refiled(session=session, refs=gone), actor="ingest"))
