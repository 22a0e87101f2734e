"""Hide the turns that a person took back, and let the model's view lose them too."""

from tailrecall_indexers.core.hashing import short_id
from tailrecall_indexers.ledger import Change, Writer, changes
from tailrecall_indexers.logs.reader import Rewind


def apply_rewind(writer: Writer, rewind: Rewind) -> None:
    """Hide the events that the rewind took back, and record that the model no longer sees them.

    The change has a fixed key, so reading the same log again does not apply it twice.
    """
    session, key = rewind.session, f"rewind {short_id(rewind.session, rewind.id)}"
    entries, steps = writer.history_of(session)
    left = [entry for entry in entries if not rewind.keeps(entry.event)]
    body = changes.Rewound(session=session, refs=[entry.ref for entry in left])
    if writer.record(Change(body, actor="ingest", key=key)) and left:
        kept = (e.seq for e in entries if e.seq < left[-1].seq and rewind.keeps(e.event))
        fork = max(kept, default=-1)
        # A pack that was given after the last event belongs to the prompt that follows the rewind,
        # so it stays in view.
        packs = [change.key for change in steps if fork < change.position <= left[-1].seq]
        lost = changes.LostFromView(events=body.refs, packs=packs)
        writer.record(Change(lost, session, "ingest", f"{key} lost"))
