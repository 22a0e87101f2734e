"""Turn what was said into proposals, which wait in the inbox."""

from collections.abc import Iterator, Sequence
from itertools import islice

from tailrecall.notes import proposers, syncing, writing
from tailrecall.notes.note import Note
from tailrecall.notes.proposers import Proposal
from tailrecall.workspace import Workspace
from tailrecall_indexers.errors import InputError, NotFoundError, TailrecallError
from tailrecall_indexers.ledger import Entry

_MESSAGES_PER_CALL = 40


def _unseen(space: Workspace) -> Iterator[Entry]:
    """The messages past the watermark."""
    register = space.register()
    mark = space.ledger.by_ref([register.distilled] if register.distilled else []).values()
    for entry in space.ledger.follow(max((each.seq + 1 for each in mark), default=0)):
        event = entry.event
        private = entry.seq in register.forgotten or event.session in register.isolated
        if not (private or event.is_note or event.role == "tool" or event.is_call):
            yield entry


def distil(space: Workspace, at_least: int) -> list[Note]:
    if len(list(islice(_unseen(space), at_least))) < at_least:
        return []
    endpoints, made = space.settings.distillation.endpoints, list[Note]()
    with space.store.database.lock("distillation"):
        messages = _unseen(space)
        while entries := list(islice(messages, _MESSAGES_PER_CALL if endpoints else 5000)):
            run = {"upto": entries[-1].ref, "messages": len(entries)}
            try:
                method, outcomes = _propose(space, entries)
            except TailrecallError as error:
                space.record("distillation", **run, error=str(error))
                raise
            made += (new := [note for note in outcomes if note])
            counts = {"proposed": [note.ref for note in new], "discarded": outcomes.count(None)}
            space.record("distillation", **run, **counts, method=method, error=None)
    return made


def _propose(space: Workspace, entries: list[Entry]) -> tuple[str, list[Note | None]]:
    syncing.fresh(space)
    if endpoints := space.settings.distillation.endpoints:
        proposals, model = proposers.by_endpoint(endpoints, entries, _standing(space))
        return model, [_file(space, each, entries) for each in proposals]
    outcomes, notes = [], _standing(space)
    for entry in entries:
        for proposal in list(proposers.by_rules(entry, notes)):
            outcomes.append(_file(space, proposal, [entry]))
            notes = _standing(space)  # a later message may correct this one
    return "rules", outcomes


def _standing(space: Workspace) -> list[Note]:
    return [note for note in space.register().notes if note.state in ("active", "proposed")]


def _file(space: Workspace, proposal: Proposal, entries: Sequence[Entry]) -> Note | None:
    """None if it cites what it was not shown, is malformed, or has been proposed before."""
    shown = {entry.ref for entry in entries}
    known = {note.text for note in space.register().notes if note.state != "superseded"}
    if not proposal.citations or not shown.issuperset(proposal.citations):
        return None
    if proposal.text.strip() in known:
        return None
    revision = writing.Revision(
        proposal.text,
        "agent_inference",
        kind=proposal.kind,
        citations=proposal.citations,
        supersedes=[proposal.note] if proposal.note and proposal.relation != "add" else [],
        state="proposed",
        reason=f"distilled: {proposal.relation}",
    )
    try:
        with syncing.changing(space):
            return writing.write(space, revision)
    except (InputError, NotFoundError):
        return None
