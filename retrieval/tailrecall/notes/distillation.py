"""Turn what was said into proposals, which wait in the inbox."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tailrecall.base.settings import Endpoint
from tailrecall.notes import proposers, writing
from tailrecall.notes.proposers import Proposal
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note import Note
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import InputError, NotFoundError, TailrecallError
from tailrecall_indexers.ledger import Entry, changes

_MESSAGES_PER_CALL = 40
_MESSAGES_PER_PASS = 5000  # of the rules


@dataclass(frozen=True)
class Distiller:
    space: Workspace
    sync: NoteSync
    endpoints: Sequence[Endpoint]

    def run(self, at_least: int) -> list[Note]:
        if len(list(islice(self._unseen(), at_least))) < at_least:
            return []
        made, size = list[Note](), _MESSAGES_PER_CALL if self.endpoints else _MESSAGES_PER_PASS
        with self.space.database.lock("distillation"):
            messages = self._unseen()
            while entries := list(islice(messages, size)):
                run = changes.Distilled(upto=entries[-1].ref, messages=len(entries), error=None)
                try:
                    method, outcomes = self._propose(entries)
                except TailrecallError as error:
                    self.space.record(run.model_copy(update={"error": str(error)}))
                    raise
                made += (new := [note for note in outcomes if note])
                counts = {"proposed": [note.ref for note in new], "discarded": outcomes.count(None)}
                self.space.record(run.model_copy(update={**counts, "method": method}))
        return made

    def _unseen(self) -> Iterator[Entry]:
        """The messages after the last one that was distilled."""
        register, ledger = self.space.register(), self.space.ledger
        last = ledger.by_ref([register.distilled] if register.distilled else []).values()
        for entry in ledger.follow(max((each.seq + 1 for each in last), default=0)):
            event = entry.event
            private = entry.seq in register.forgotten or event.session in register.isolated
            if not (private or event.is_note or event.role == "tool" or event.is_call):
                yield entry

    def _propose(self, entries: list[Entry]) -> tuple[str, list[Note | None]]:
        self.sync.fresh(self.space)
        if self.endpoints:
            proposals, model = proposers.by_endpoint(self.endpoints, entries, self._standing())
            return model, [self._file(each, entries) for each in proposals]
        outcomes, notes = [], self._standing()
        for entry in entries:
            for proposal in list(proposers.by_rules(entry, notes)):
                outcomes.append(self._file(proposal, [entry]))
                notes = self._standing()  # a later message may correct this one
        return "rules", outcomes

    def _standing(self) -> list[Note]:
        return [
            note for note in self.space.register().notes if note.state in ("active", "proposed")
        ]

    def _file(self, proposal: Proposal, entries: Sequence[Entry]) -> Note | None:
        """None if it cites what it was not shown, is malformed, or has been proposed before."""
        shown = {entry.ref for entry in entries}
        known = {note.text for note in self.space.register().notes if note.state != "superseded"}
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
            with self.sync.changing(self.space):
                return writing.write(self.space, revision, self.sync.redact)
        except (InputError, NotFoundError):
            return None
