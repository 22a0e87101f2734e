"""Hide the turns that a person took back, and let the model's view lose them too."""

from tailrecall_indexers.core.hashing import handle
from tailrecall_indexers.ledger import Change, Writer, changes
from tailrecall_indexers.logs.reader import DERIVED, Rewind


def apply_rewind(writer: Writer, rewind: Rewind) -> None:
    """Once for each rewind, however often its log is read."""
    session, key = rewind.session, f"rewind {handle(rewind.session, rewind.id)}"
    entries, steps = writer.history_of(session)
    stays = [
        each.event.id.partition("/")[0].partition(DERIVED)[0] in rewind.kept for each in entries
    ]
    left = [each for each, kept in zip(entries, stays, strict=True) if not kept]
    body = changes.Rewound(session=session, refs=[each.ref for each in left])
    if writer.record(Change(body, actor="ingest", key=key)) and left:
        fork = max(
            (each.seq for each, kept in zip(entries, stays, strict=True) if kept), default=-1
        )
        # A pack for the prompt that follows the rewind has been given since the last event.
        packs = [each.key for each in steps if fork < each.position <= left[-1].seq]
        lost = changes.LostFromView(events=body.refs, packs=packs)
        writer.record(Change(lost, session, "ingest", f"{key} lost"))
