"""Move a session whose log turns out to belong to another workspace."""

from tailrecall_indexers.ledger import Change, Ledger, changes


def may_leave(ledger: Ledger, session: str) -> bool:
    """What the person has forgotten or isolated is recorded here, so such a session stays."""
    isolated = {change.data["session"] for change in ledger.changes_of_kind(changes.Isolated)}
    bodies = [body for _, body in ledger.forgettings()]
    entries = ledger.by_ref([ref for body in bodies for ref in body.refs]).values()
    forgotten = {entry.event.session for entry in entries}.union(*(b.sessions for b in bodies))
    facts = ledger.session_facts(with_parent=True).get(session)
    return not {session, facts and facts.parent} & (isolated | forgotten)


def refile(source: Ledger, target: Ledger, session: str) -> None:
    """Hides it in one. The caller then reads its log into the other, where it may have been."""
    refs = [entry.ref for entry in source.follow(session=session)]
    for ledger, gone in ((source, refs), (target, [])):
        if ledger.seqs(session):
            with ledger.writing() as writer:
                writer.record(Change(changes.Refiled(session=session, refs=gone), actor="ingest"))
